"""Vitest 1 to 5: `--outputJson`, the JSON reporter, and the tables that `vitest bench` prints."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from gate.model import GateError
from gate.model.errors import quote
from gate.reading.parsing.console import Quantity, nested, note_rounding
from gate.reading.parsing.log import Log, at_line, unreadable
from gate.reading.parsing.names import path_endings, told_apart, with_full_names
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.results import REPEATS, Results
from gate.reading.parsing.shapes import has, lists
from gate.reading.protocol import Format, JsonForm, TextForm

_HEADER = r" *+name ++hz ++min ++max ++mean "
_TITLE = r"( *+)([✓√\u276f×↓]) (.*)"
_PROJECT = r"(?:\|([^|]++)\| | (\S++(?: \(bench\))?)  )?(.*)"
_REMARKS = (
    r"(?: \([0-9]++(?: tests?[^()]*+)?\))?(?: [0-9]++ms)?"
    r"(?: \((?:retry|repeat) x[0-9]++\))*+(?: [0-9]++ MB heap used)?$"
)
_MARGIN = rf"(?<= )±{NUMBER}% ++([0-9]++)"
_FAILED = r" *+FAIL  (.* > .*|.*(?= \[ .* \]$))"
_ERROR = r"\w++(?<=Error): "
_NO_COMPARISON = "NaNx faster than "
_MANY_SAMPLES = 20
_COLUMNS = ("hz", "min", "max", "mean", "p75", "p99", "p995", "p999")


def _read_json(document: Node, out: Results) -> None:
    """A case for each benchmark, named with its file and groups."""
    report = document.get("testResults")
    if isinstance(report.raw, list):
        _read_tests(list(report), out)
    elif report:
        _read_groups([(group, "", benchmarks) for group, benchmarks in report.items()], out)
    else:
        files = list(document["files"])
        paths = path_endings(file.get("filepath").words() for file in files)
        groups = [(paths[file.get("filepath").words()], group) for file in files for group in file["groups"]]
        _read_groups([(group["fullName"].text(), path, group["benchmarks"]) for path, group in groups], out)


def _read_groups(groups: list[tuple[str, str, Node]], out: Results) -> None:
    """Each group has its name, the end of its file's path, and its benchmarks."""
    entries = [(nested(group, entry["name"].text()), path, entry) for group, path, listed in groups for entry in listed]
    by_file = told_apart([(name, f"{name} ({path})") for name, path, _ in entries])
    # Projects finish in any order. The file does not name them, but an id begins with a hash of file and project.
    hashes = [
        entry.get("id").words().partition("_")[0] if "_" in entry.get("id").words() else "" for *_, entry in entries
    ]
    names = told_apart([(name, f"{name} (project {hashed})") for name, hashed in zip(by_file, hashes, strict=True)])
    for name, (*_, entry) in zip(names, entries, strict=True):
        samples = entry.get("samples").numbers()
        if samples or any(entry.get(key) for key in ("mean", "median", "hz")):
            quantiles, handle = _quantiles(entry), entry["name"].text()
            out.add(name, entry.middle(), "ms", samples, **entry.statistics(), quantiles=quantiles, handle=handle)
        else:
            out.fail(name, "it has no 'mean', as when it throws")


def _quantiles(statistics: Node) -> list[float]:
    """Readings that show the clock's resolution. Of few samples, a percentile often lies between two readings."""
    readings = statistics.quantiles("min", "max", "p75")
    count = statistics.quantiles("sampleCount", "samplesCount")
    return readings if len(readings) > 1 and max(count, default=_MANY_SAMPLES) >= _MANY_SAMPLES else []


def _read_tests(files: list[Node], out: Results) -> None:
    """Since version 5, benchmarks run inside tests."""
    paths = [file["name"].text() for file in files]
    endings, long_endings = path_endings(paths), path_endings(paths, at_least=2)
    file_of: dict[str, int] = {}
    for position, (path, file) in enumerate(zip(paths, files, strict=True)):
        tests = list(file["assertionResults"])
        has_failed = file.get("status").raw == "failed" and all(test["status"].raw != "failed" for test in tests)
        if (message := file.get("message").words()) or has_failed:
            out.fail(endings[path], message.partition("\n")[0], origin=REPEATS)
        for test in tests:
            titles = [*(group.text() for group in test.get("ancestorTitles")), test["title"].text()]
            _note_status(nested(endings[path], *titles), test, out)
            for task in _measured_tasks(test):
                name, full_name = (nested(each[path], *titles, task["name"].text()) for each in (endings, long_endings))
                if file_of.setdefault(name, position) != position:
                    raise GateError(
                        f"{quote(name)} ran in several projects, and the JSON does not say which result is whose; "
                        "run one project at a time with --project NAME, each as its own suite, or give Vitest's table"
                    )
                latency = task["latency"]
                samples, stated = latency.get("samples").numbers(), latency.statistics("p50")
                more: dict[str, Any] = {"quantiles": _quantiles(latency), "handle": titles[-1], "full_name": full_name}
                out.add(name, latency.middle("p50"), "ms", samples, **stated, **more)


def _measured_tasks(test: Node) -> list[Node]:
    """Without the stored results that `bench.from` adds, and without those of a try that failed."""
    tasks: list[Node] = []
    for benchmark in test.get("benchmarks"):
        measured = [task for task in benchmark["tasks"] if not task.get("fromStore").raw]
        _check_distinct([task["name"].text() for task in measured])
        tasks += measured
    was_retried = bool(list(test.get("failureMessages")))
    return list({task["name"].text(): task for task in tasks}.values()) if was_retried else tasks


def _check_distinct(names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise GateError(f"{count} compared benchmarks are named {quote(name)}, and are listed by speed; rename one")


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


@dataclass(frozen=True, slots=True)
class _Row:
    project: str
    path: str
    """The file, the groups and, since version 5, the test."""
    name: str
    in_test: bool
    """Version 5 runs benchmarks inside tests, and prints no dot before their names."""
    cells: tuple[str, ...]
    samples: str

    @property
    def place(self) -> tuple[str, str, str]:
        return self.project, self.path, self.name


def _read_table(log: Log, out: Results) -> None:
    """The mean, under the names of the JSON."""
    # A table may be printed twice, and the same digits make it the same result.
    rows: dict[_Row, int | None] = {}
    titles: list[tuple[int, str]] = []
    failures: dict[str, str] = {}
    in_table = was_retried = False
    project = failed = fastest = ""
    for line in log.lines(lambda line: "% " in line and "±" in line):
        if re.match(_HEADER, line):
            in_table = True
        elif in_table and (margin := re.search(_MARGIN, line)):
            if not line.endswith("(baseline)"):
                row = _row(line, margin, project, titles)
                if was_retried:
                    rows = {other: at for other, at in rows.items() if other.place != row.place}
                rows.setdefault(row, log.line)
        elif in_table and line.lstrip().startswith("↓ ") and line.endswith("[skipped]"):
            out.skip(nested(*(title for _, title in titles), line.strip()[2:].removesuffix("[skipped]").strip()))
        elif title := re.match(_TITLE, line):
            in_table = False
            while titles and titles[-1][0] >= len(title[1]):
                titles.pop()
            named_project, text = _split_project(title[3])
            project, was_retried = named_project or (project if titles else ""), " (retry x" in text
            titles.append((len(title[1]), re.sub(_REMARKS, "", text, count=1)))
        elif in_table and re.search(r"^ *+· |  [0-9]++\.[0-9]{4}\b", line):
            raise unreadable(line, "Vitest")
        elif heading := re.match(_FAILED, line):
            failed = _split_project(heading[1])[1]
            failures[failed] = ""
        elif failed and re.match(_ERROR, line):
            failures[failed] = failures[failed] or line
        elif line.startswith("  ") and " - " in line and "x faster than " not in line:
            fastest = line.rpartition(" - ")[2].removesuffix(" >")
        elif fastest and line.lstrip().startswith(_NO_COMPARISON):
            # Versions 2 to 4 print no table for a group in which a benchmark throws.
            failures[fastest] = "a benchmark of this group has no result"
    out.note_open_end(log.text)
    _add(rows, failures, out)


def _split_project(title: str) -> tuple[str, str]:
    """A title may begin with its project: between bars, or in a coloured badge."""
    match = re.fullmatch(_PROJECT, title)
    return ((match[1] or match[2] or "").removesuffix(" (bench)"), match[3]) if match else ("", title)


def _row(line: str, margin: re.Match[str], project: str, titles: list[tuple[int, str]]) -> _Row:
    head = line[: margin.start()].strip()
    name, *cells = head.removeprefix("· ").rsplit(None, len(_COLUMNS)) or [""]
    if len(cells) != len(_COLUMNS):
        raise unreadable(line, "Vitest")
    path = nested(*(title for _, title in titles))
    return _Row(project, path, name, not head.startswith("· "), tuple(cells), margin[1])


def _add(rows: dict[_Row, int | None], errors: dict[str, str], out: Results) -> None:
    shown = {row.path for row in rows}
    failures = [(path, error) for path, error in errors.items() if path not in shown]
    paths = [*(row.path for row in rows), *(path for path, _ in failures)]
    if any(row.in_test for row in rows):
        paths = _without_folders(paths)
    short_names = [nested(path, row.name) for path, row in zip(paths, rows, strict=False)]
    pairs = [
        (name, f"{name} ({row.project})" if row.project else name) for name, row in zip(short_names, rows, strict=True)
    ]
    for (name, full_name), (row, line_number) in zip(with_full_names(pairs), rows.items(), strict=True):
        with at_line(line_number):
            _add_row(name, full_name, row, out)
    for path, (_, error) in zip(paths[len(rows) :], failures, strict=True):
        out.fail(path, error)


def _without_folders(paths: list[str]) -> list[str]:
    """Version 5's JSON has absolute paths, of which the names keep only the end."""
    short = path_endings(path.partition(" > ")[0] for path in paths)
    return [nested(short[file], rest) for file, _, rest in (path.partition(" > ") for path in paths)]


def _add_row(name: str, full_name: str, row: _Row, out: Results) -> None:
    if row.samples == "0":
        out.fail(name, "it has no samples, as when it throws")
        return
    cells = dict(zip(_COLUMNS, row.cells, strict=True))
    printed = Quantity(number(cells["mean"]), "ms", cells["mean"])
    rate = number(cells["hz"])
    # The mean has four decimals, too few below a microsecond. Up to version 4, `hz` is its exact inverse.
    if rate and (not row.in_test or not printed.value):
        mean = printed.refined(1000 / rate)
    else:
        mean = printed.value
        note_rounding(name, printed, "use Vitest's JSON reporter", out)
    readings = [number(cells[column]) for column in ("min", "max", "p75")]
    out.add(name, mean, "ms", mean=mean, best=number(cells["min"]), quantiles=readings, full_name=full_name)


FORMAT = Format(
    "vitest",
    forms=(
        JsonForm(_fits, _read_json),
        TextForm((" p995 ",), r"^ *+name ++hz ++min ++max ++mean ", _read_table),
    ),
    failure=r"^ *+⎯++ (?:Failed Suites|Unhandled (?:Errors?|Rejection)).*",
    advice={
        "BENCH  Summary": "Vitest's summary alone; run it with --outputJson FILE (since version 5, --reporter json)"
    },
)
