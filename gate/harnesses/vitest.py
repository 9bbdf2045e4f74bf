"""Vitest: `--outputJson` up to version 4, and its JSON reporter before and after that."""

import shlex
from pathlib import PureWindowsPath
from typing import Any

from gate.harnesses.protocol import Harness, JsonForm, Project, Recipe, TextForm
from gate.parsing.log import Log
from gate.parsing.names import numbered, told_apart
from gate.parsing.node import Node
from gate.parsing.results import Results
from gate.parsing.shapes import has, lists


def read_json(document: Node, out: Results) -> None:
    """A case for each benchmark, named with its file and groups."""
    report = document.get("testResults")
    if isinstance(report.raw, list):
        _read_tests(list(report), out)
    elif report:
        _read_groups(list(report.items()), out)
    else:
        groups = [group for file in document["files"] for group in file["groups"]]
        _read_groups([(group["fullName"].text(), group["benchmarks"]) for group in groups], out)


def _read_groups(groups: list[tuple[str, Node]], out: Results) -> None:
    entries = [(_joined(group, entry["name"].text()), entry) for group, benchmarks in groups for entry in benchmarks]
    for name, (_, entry) in zip(numbered([name for name, _ in entries]), entries, strict=True):
        samples = entry.get("samples").numbers()
        if samples or any(entry.get(key) for key in ("mean", "median", "hz")):
            out.add(name, entry.middle(), "ms", samples)
        else:
            out.fail(name, "it has no 'mean', as when it throws")


def _read_tests(files: list[Node], out: Results) -> None:
    """Since version 5, benchmarks run inside tests."""
    # The paths are absolute, so only their ends are the same on every machine. This class splits at either slash.
    paths = [PureWindowsPath(file["name"].text()) for file in files]
    tasks: list[tuple[str, Node]] = []
    for name, file in zip(told_apart([(p.name, f"{p.parent.name}/{p.name}") for p in paths]), files, strict=True):
        if message := file.get("message").words():
            out.fail(name, message.partition("\n")[0])
        for test in file["assertionResults"]:
            title = _joined(name, *(group.text() for group in test.get("ancestorTitles")), test["title"].text())
            if (status := test["status"].text()) == "failed":
                out.fail(title, next((m.words().partition("\n")[0] for m in test.get("failureMessages")), ""))
            elif status != "passed":
                out.skip(title)
            measured = [task for benchmark in test.get("benchmarks") for task in benchmark["tasks"]]
            tasks += [(_joined(title, task["name"].text()), task["latency"]) for task in measured]
    for name, (_, latency) in zip(numbered([name for name, _ in tasks]), tasks, strict=True):
        out.add(name, latency.middle("p50"), "ms", latency.get("samples").numbers())


def _joined(*parts: str) -> str:
    return " > ".join(filter(None, parts))


def _fits(document: Any) -> bool:
    """Its JSON reporter gave benchmarks by group in early versions, and gives them by test since version 5."""
    by_group = has(document, "testResults") and isinstance(document["testResults"], dict)
    return by_group or lists(document, "files", "groups") or lists(document, "testResults", "assertionResults")


def _recipe(project: Project) -> Recipe:
    shown = project.root / project.results
    before_version_5 = shown.is_file() and b'"groups"' in shown.read_bytes()
    flags = "--outputJson" if before_version_5 else "--reporter json --outputFile"
    return Recipe(f"npx vitest bench --run {flags} {shlex.quote(project.results)}", setup="npm ci")


def _read_table(log: Log, out: Results) -> None:
    from gate.harnesses import vitest_table

    vitest_table.read(log, out)


HARNESS = Harness(
    "vitest",
    forms=(
        JsonForm(_fits, read_json),
        TextForm((" p995 ",), r"^ *+name ++hz ++min ++max ++mean ", _read_table),
    ),
    advice={"BENCH  Summary": "Vitest's table; run it with --outputJson FILE (since version 5, --reporter json)"},
    recipe=_recipe,
)
