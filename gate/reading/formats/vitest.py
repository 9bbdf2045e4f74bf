"""Vitest: `--outputJson` up to version 4, and its JSON reporter before and after that."""

from pathlib import PureWindowsPath
from typing import Any

from gate.reading.parsing.console import nested
from gate.reading.parsing.log import Log
from gate.reading.parsing.names import numbered, with_full_names
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import has, lists
from gate.reading.protocol import Format, JsonForm, TextForm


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
    entries = [(nested(group, entry["name"].text()), entry) for group, benchmarks in groups for entry in benchmarks]
    for name, (_, entry) in zip(numbered([name for name, _ in entries]), entries, strict=True):
        samples = entry.get("samples").numbers()
        if samples or any(entry.get(key) for key in ("mean", "median", "hz")):
            out.add(name, entry.middle(), "ms", samples, **entry.statistics(), handle=entry["name"].text())
        else:
            out.fail(name, "it has no 'mean', as when it throws")


def _read_tests(files: list[Node], out: Results) -> None:
    """Since version 5, benchmarks run inside tests."""
    # The paths are absolute, so only their ends are the same on every machine. This class splits at either slash.
    paths = [PureWindowsPath(file["name"].text()) for file in files]
    file_names = with_full_names([(path.name, f"{path.parent.name}/{path.name}") for path in paths])
    names, full_names, tasks = list[str](), list[str](), list[tuple[str, Node]]()
    for (file_name, full_file_name), file in zip(file_names, files, strict=True):
        if message := file.get("message").words():
            out.fail(file_name, message.partition("\n")[0])
        for test in file["assertionResults"]:
            titles = [*(group.text() for group in test.get("ancestorTitles")), test["title"].text()]
            _note_status(nested(file_name, *titles), test, out)
            for task in (task for benchmark in test.get("benchmarks") for task in benchmark["tasks"]):
                names.append(nested(file_name, *titles, task["name"].text()))
                full_names.append(nested(full_file_name, *titles, task["name"].text()))
                tasks.append((titles[-1], task["latency"]))
    for name, full_name, (title, latency) in zip(numbered(names), numbered(full_names), tasks, strict=True):
        samples, stated = latency.get("samples").numbers(), latency.statistics("p50")
        out.add(name, latency.middle("p50"), "ms", samples, **stated, handle=title, full_name=full_name)


def _note_status(name: str, test: Node, out: Results) -> None:
    status = test["status"].text()
    if status == "failed":
        messages = [message.words().partition("\n")[0] for message in test.get("failureMessages")]
        out.fail(name, messages[0] if messages else "")
    elif status != "passed":
        out.skip(name)


def _fits(document: Any) -> bool:
    """Its JSON reporter gave benchmarks by group in early versions, and gives them by test since version 5."""
    by_group = has(document, "testResults") and isinstance(document["testResults"], dict)
    return by_group or lists(document, "files", "groups") or lists(document, "testResults", "assertionResults")


def _read_table(log: Log, out: Results) -> None:
    from gate.reading.formats import vitest_table

    vitest_table.read(log, out)


FORMAT = Format(
    "vitest",
    forms=(
        JsonForm(_fits, read_json),
        TextForm((" p995 ",), r"^ *+name ++hz ++min ++max ++mean ", _read_table),
    ),
    advice={
        "BENCH  Summary": "Vitest's summary alone; run it with --outputJson FILE (since version 5, --reporter json)"
    },
)
