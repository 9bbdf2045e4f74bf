"""hyperfine's --export-json, versions 1 and 2. Its CSV has the entries of version 1, and comes here too."""

from collections.abc import Sequence

from gate.model.errors import quote
from gate.parsing.names import told_apart, with_params
from gate.parsing.node import Node
from gate.parsing.results import Results

# Version 2's metrics keep the names that they had in version 1, and so their history.
_METRICS = {"time_user": "user", "time_system": "system", "memory_peak_resident": "memory"}


def read_json(document: Node, out: Results) -> None:
    """A case for each command."""
    read_rows(list(document["results"]), out)


def read_rows(rows: Sequence[Node], out: Results) -> None:
    """The median of each command's runs."""
    commands = [((row.get("name") or row["command"]).text(), _params(row)) for row in rows]
    names = told_apart([(command, with_params(command, params)) for command, params in commands])
    for row, name, (_, params) in zip(rows, names, commands, strict=True):
        codes = (_add_version_2 if row.get("summary") else _add_version_1)(row, name, params, out)
        if failures := [code.raw for code in codes if code.raw != 0]:
            how = "was killed" if failures[0] is None else f"exited with {quote(failures[0])}"
            out.warn(f"{quote(name)} {how} in {len(failures)} of its runs, so its time may be that of a failure")


def _params(row: Node) -> dict[str, str]:
    values = row.get("parameters").items()
    return {key: (value.get("value") if isinstance(value.raw, dict) else value).words() for key, value in values}


def _add_version_1(row: Node, name: str, params: dict[str, str], out: Results) -> list[Node]:
    """Add a command's cases, and give its exit codes."""
    out.add(name, row.middle(), "s", row.get("times").numbers(), params=params)
    for metric in ("user", "system"):
        out.secondary(name, metric, row.get(metric).raw, "s")
    if any(memory := row.get("memory_usage_byte").numbers()):
        out.add(name, None, "B", memory, metric="memory")
    return list(row.get("exit_codes"))


def _add_version_2(row: Node, name: str, params: dict[str, str], out: Results) -> list[Node]:
    """Add a command's cases, and give its exit codes."""
    runs, wall = list(row.get("measurements")), row["summary"]["time_wall_clock"]
    samples = [run["time_wall_clock"]["value"].number() for run in runs]
    out.add(name, wall.middle(), wall["unit"].text(), samples, params=params)
    for key, summary in row["summary"].items():
        if key and key != "time_wall_clock":
            unit = summary.get("unit").words().replace("byte", "B")
            out.secondary(name, _METRICS.get(key, key), summary.get("median").raw, unit, better="lower")
    return [run.get("exit_code") for run in runs]
