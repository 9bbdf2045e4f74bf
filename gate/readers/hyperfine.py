"""hyperfine's --export-json. Its CSV has the same entries, and comes here too."""

from collections.abc import Sequence

from gate.model.errors import quote
from gate.readers.documents import Node
from gate.readers.names import told_apart, with_params
from gate.readers.results import Results


def read_json(document: Node, out: Results) -> None:
    """A case for each command."""
    read_rows(list(document["results"]), out)


def read_rows(rows: Sequence[Node], out: Results) -> None:
    """The median of each command's runs."""
    commands = [(row["command"].text(), {k: v.words() for k, v in row.get("parameters").items()}) for row in rows]
    names = told_apart([(command, with_params(command, params)) for command, params in commands])
    for row, name, (_, params) in zip(rows, names, commands, strict=True):
        out.add(name, row.middle(), "s", row.get("times").numbers(), params=params)
        for metric in ("user", "system"):
            out.secondary(name, metric, row.get(metric).raw, "s")
        if any(memory := row.get("memory_usage_byte").numbers()):
            out.add(name, None, "B", memory, metric="memory")
        if failures := [code.raw for code in row.get("exit_codes") if code.raw != 0]:
            how = "was killed" if failures[0] is None else f"exited with {quote(failures[0])}"
            out.warn(f"{quote(name)} {how} in {len(failures)} of its runs, so its time may be that of a failure")
