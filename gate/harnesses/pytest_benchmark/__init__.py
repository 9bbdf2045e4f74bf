"""pytest-benchmark's JSON, from --benchmark-json or --benchmark-save."""

import re
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from gate.harnesses.protocol import CsvForm, Harness, Imported, JsonForm, Project, Recipe, Selection, Table, TextForm
from gate.model import Case, units
from gate.model.errors import quote
from gate.parsing.log import Log
from gate.parsing.node import Node
from gate.parsing.results import Results
from gate.parsing.shapes import has, lists

if TYPE_CHECKING:
    from gate.harnesses.profiling import Profiler
    from gate.harnesses.turns import Turns


def read_json(document: Node, out: Results) -> None:
    """The median of each test's rounds, which one stalled round does not move."""
    machine = document.get("machine_info")
    cpu = machine.get("cpu")
    if isinstance(cpu.raw, dict):
        out.on(
            cpu.get("brand_raw").words() or cpu.get("brand").words(),
            cpu.get("count").words(),
            machine.get("system").words(),
        )
    out.built_with(machine.get("python_implementation").words(), machine.get("python_version").words())
    if re.fullmatch(r"[0-9a-f]{7,64}", commit := document.get("commit_info").get("id").words()):
        out.commit = commit
    out.at(document.get("datetime").raw)
    for entry in document["benchmarks"]:
        name, stats = entry["fullname"].text(), entry["stats"]
        samples = _samples(name, stats.get("data"), out)
        out.add(name, stats.middle(), "s", samples, **stats.statistics(), params=entry.get("params").raw)
        for metric, value in entry.get("extra_info").items():
            if metric and type(value.raw) in (int, float):
                out.secondary(name, metric, value.raw, "")


def _samples(name: str, data: Node, out: Results) -> list[float]:
    """The rounds make the file huge, so people put a remark in their place. The statistics are whole without them."""
    if isinstance(data.raw, list) and str in map(type, data.raw):
        out.warn(f"The samples of {quote(name)} are left out: {data.path} holds text")
        return []
    return data.numbers()


def _read_csv(table: Table, out: Results) -> None:
    for row in table:
        times = Node({key: table.number(row, key) for key in ("median", "mean", "min") if key in row})
        out.add(row["name"], times["median"].number(), "s", **times.statistics(), params=table.prefixed(row, "param:"))


def _fits(document: Any) -> bool:
    """The first mitata gave its benchmarks `stats` too, and named its runtime."""
    listed = lists(document, "benchmarks", "fullname", "stats") and not has(document, "layout", "runtime")
    return listed or has(document, "machine_info")


def _recipe(project: Project) -> Recipe:
    root = project.root
    files = dict.fromkeys(name.partition("::")[0] for name in project.names if "::" in name)
    tests = [file for file in files if (root / file).is_file()]
    command = shlex.join(["python", "-m", "pytest", *tests, "--benchmark-only", "--benchmark-json", project.results])
    return Recipe(command)


def _read_table(log: Log, out: Results) -> None:
    from gate.harnesses.pytest_benchmark import table

    table.read(log, out)


def _read_imported(benches: list[Node], out: Results) -> None:
    for bench in benches:
        value, unit = bench["value"].number(), bench["unit"].text()
        # It stores calls per second, the inverse of the mean.
        if units.factor(unit, "ops/s") == 1 and value:
            value, unit = 1 / value, "s"
        out.add(bench["name"].text(), value, unit)


def _select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    from gate.harnesses.pytest_benchmark.turns import select

    return select(words, cases)


def _turns() -> "Turns":
    from gate.harnesses.pytest_benchmark.turns import TURNS

    return TURNS


def _profiler() -> "Profiler":
    from gate.harnesses.pytest_benchmark.profile import profiler

    return profiler


HARNESS = Harness(
    "pytest-benchmark",
    forms=(
        JsonForm(_fits, read_json),
        CsvForm({"name", "median", "rounds"}, _read_csv),
        TextForm(("Name (time in ",), r"^ *+Name \(time in \w++\) ", _read_table),
    ),
    advice={"Name (time in ": "a damaged table of pytest-benchmark; run it with --benchmark-json FILE"},
    recipe=_recipe,
    project_file="pyproject.toml",
    imported=(Imported("pytest", _read_imported, lambda bench: bench.get("unit").raw == "iter/sec"),),
    select=_select,
    turns=_turns,
    profiler=_profiler,
)
