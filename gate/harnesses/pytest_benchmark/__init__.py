"""pytest-benchmark's JSON, from --benchmark-json or --benchmark-save."""

import re
import shlex
from typing import Any

from gate.harnesses.protocol import CsvForm, Harness, JsonForm, Project, Recipe, Table, TextForm
from gate.model.errors import quote
from gate.parsing.log import Log
from gate.parsing.node import Node
from gate.parsing.results import Results
from gate.parsing.shapes import has, lists


def read_json(document: Node, out: Results) -> None:
    """The median of each test's rounds, which one stalled round does not move."""
    cpu = document.get("machine_info").get("cpu")
    if isinstance(cpu.raw, dict):
        out.on(cpu.get("brand_raw").words() or cpu.get("brand").words(), cpu.get("count").words())
    if re.fullmatch(r"[0-9a-f]{7,64}", commit := document.get("commit_info").get("id").words()):
        out.commit = commit
    out.at(document.get("datetime").raw)
    for entry in document["benchmarks"]:
        name, stats = entry["fullname"].text(), entry["stats"]
        out.add(name, stats.middle(), "s", _samples(name, stats.get("data"), out), params=entry.get("params").raw)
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
        out.add(row["name"], table.number(row, "median"), "s", params=table.prefixed(row, "param:"))


def _fits(document: Any) -> bool:
    """The first mitata gave its benchmarks `stats` too, and named its runtime."""
    listed = lists(document, "benchmarks", "fullname", "stats") and not has(document, "layout", "runtime")
    return listed or has(document, "machine_info")


def _recipe(project: Project) -> Recipe:
    root = project.root
    files = dict.fromkeys(name.partition("::")[0] for name in project.names if "::" in name)
    tests = [file for file in files if (root / file).is_file()]
    command = shlex.join(["python", "-m", "pytest", *tests, "--benchmark-only", "--benchmark-json", project.results])
    install = "python -m pip install pytest-benchmark"
    if (root / "pyproject.toml").exists() or (root / "setup.py").exists():
        install += " -e ."
    if (root / "requirements.txt").exists():
        install += " -r requirements.txt"
    python = {"uses": "actions/setup-python@v7", "with": {"python-version": "3.13"}}
    return Recipe(command, [python, {"run": install}])


def _read_table(log: Log, out: Results) -> None:
    from gate.harnesses.pytest_benchmark import table

    table.read(log, out)


HARNESS = Harness(
    "pytest-benchmark",
    forms=(
        JsonForm(_fits, read_json),
        CsvForm({"name", "median", "rounds"}, _read_csv),
        TextForm(("Name (time in ",), r"^ *+Name \(time in \w++\) ", _read_table),
    ),
    advice={"Name (time in ": "pytest-benchmark's table; run it with --benchmark-json FILE"},
    recipe=_recipe,
    project_file="pyproject.toml",
)
