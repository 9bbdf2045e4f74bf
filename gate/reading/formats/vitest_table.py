"""The tables that `vitest bench` prints, in versions 1 to 5."""

import re
from dataclasses import dataclass

from gate.reading.parsing.console import Quantity, nested, note_rounding
from gate.reading.parsing.log import Log, at_line, unreadable
from gate.reading.parsing.names import numbered, told_apart
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.results import Results

_HEADER = re.compile(r" *+name ++hz ++min ++max ++mean ")
_TITLE = re.compile(r"( *+)([✓√\u276f×↓]) (.*)")
_PROJECT = re.compile(r"^(?:\|[^|]++\| | \S++  )")
_COUNT_AND_TIME = re.compile(r"(?: \([0-9]++(?: tests?[^()]*+)?\))?(?: [0-9]++ms)?$")
_MARGIN = re.compile(rf"(?<= )±{NUMBER}% ++([0-9]++)")
_FAILED = re.compile(r" *+FAIL  (.* > .*)")
_ERROR = re.compile(r"\w++(?<=Error): ")
_NO_COMPARISON = "NaNx faster than "
_COLUMNS = ("hz", "min", "max", "mean", "p75", "p99", "p995", "p999")


@dataclass(frozen=True, slots=True)
class _Row:
    path: str
    """The file, the groups and, since version 5, the test."""
    name: str
    in_test: bool
    """Version 5 runs benchmarks inside tests, and prints no dot before their names."""
    cells: tuple[str, ...]
    samples: str


def read(log: Log, out: Results) -> None:
    """The mean, under the names of the JSON."""
    # A table may be printed twice, and the same digits make it the same result.
    rows: dict[_Row, int | None] = {}
    titles: list[tuple[int, str]] = []
    failures: dict[str, str] = {}
    in_table = False
    failed = fastest = ""
    for line in log.lines(lambda line: "% " in line and "±" in line):
        if _HEADER.match(line):
            in_table = True
        elif in_table and (margin := _MARGIN.search(line)):
            if not line.endswith("(baseline)"):
                rows.setdefault(_row(line, margin, titles), log.line)
        elif in_table and line.lstrip().startswith("↓ ") and line.endswith("[skipped]"):
            out.skip(nested(*(title for _, title in titles), line.strip()[2:].removesuffix("[skipped]").strip()))
        elif title := _TITLE.match(line):
            in_table = False
            while titles and titles[-1][0] >= len(title[1]):
                titles.pop()
            titles.append((len(title[1]), _COUNT_AND_TIME.sub("", _PROJECT.sub("", title[3]))))
        elif in_table and re.search(r"^ *+· |  [0-9]++\.[0-9]{4}\b", line):
            raise unreadable(line, "Vitest")
        elif heading := _FAILED.match(line):
            failed = _PROJECT.sub("", heading[1])
            failures[failed] = ""
        elif failed and _ERROR.match(line):
            failures[failed] = failures[failed] or line
        elif line.startswith("  ") and " - " in line and "x faster than " not in line:
            fastest = line.rpartition(" - ")[2].removesuffix(" >")
        elif fastest and line.lstrip().startswith(_NO_COMPARISON):
            # Versions 2 to 4 print no table for a group in which a benchmark throws.
            failures[fastest] = "a benchmark of this group has no result"
    out.note_open_end(log.text)
    _add(rows, failures, out)


def _row(line: str, margin: re.Match[str], titles: list[tuple[int, str]]) -> _Row:
    head = line[: margin.start()].strip()
    name, *cells = head.removeprefix("· ").rsplit(None, len(_COLUMNS)) or [""]
    if len(cells) != len(_COLUMNS):
        raise unreadable(line, "Vitest")
    path = nested(*(title for _, title in titles))
    return _Row(path, name, not head.startswith("· "), tuple(cells), margin[1])


def _add(rows: dict[_Row, int | None], errors: dict[str, str], out: Results) -> None:
    shown = {row.path for row in rows}
    failures = [(path, error) for path, error in errors.items() if path not in shown]
    paths = [*(row.path for row in rows), *(path for path, _ in failures)]
    if any(row.in_test for row in rows):
        paths = _without_folders(paths)
    names = numbered([nested(path, row.name) for path, row in zip(paths, rows, strict=False)])
    for name, (row, line_number) in zip(names, rows.items(), strict=True):
        with at_line(line_number):
            _add_row(name, row, out)
    for path, (_, error) in zip(paths[len(rows) :], failures, strict=True):
        out.fail(path, error)


def _without_folders(paths: list[str]) -> list[str]:
    """Version 5's JSON has absolute paths, of which the names keep only the end."""
    files = list(dict.fromkeys(path.partition(" > ")[0] for path in paths))
    ends = [file.split("/")[-2:] for file in files]
    short = dict(zip(files, told_apart([(end[-1], "/".join(end)) for end in ends]), strict=True))
    return [nested(short[file], rest) for file, _, rest in (path.partition(" > ") for path in paths)]


def _add_row(name: str, row: _Row, out: Results) -> None:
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
    out.add(name, mean, "ms", mean=mean, best=number(cells["min"]))
