"""Mitata, versions 0.1 and 1: its JSON, its console output and its Markdown."""

import re
from collections.abc import Iterator
from typing import Any

from gate.reading.parsing.console import NODE_CRASH, Quantity, binary_size, cells, duration, nested
from gate.reading.parsing.log import Log, at_line, unreadable
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import has, lists
from gate.reading.protocol import Format, JsonForm, TextForm

_HEADER = r"^[ |]*+benchmark ++(?:avg \(min … max\)|time \(avg\) ++\(min … max\)|\| ++avg \| ++min \| ++p75 )"
_SIGN = _HEADER + r"|^\| •[^|\n]++\| ++avg \| ++min \| ++p75 "
_ROW = r"s/iter(?:`|$| ++\([^()…]{1,30}+…| ++[0-9N][\w.]*+ [nµμmp]?s\b)"
_ERROR = r"(?<=\S)( ++(?:\| )?)error: "
_TIME_WIDTH = 14
"""How far the first rule under the header reaches past the start of a row's time."""
_HEAP = r"\) ++([0-9.]++ ++[kmg]?b)\b"


def _read_json(document: Node, out: Results) -> None:
    """The mean, which is all that the console shows, so that both forms have one history."""
    out.on(document.get("cpu").words() or document.get("context").get("cpu").get("name").words())
    for name, run in _runs(document):
        if error := run.get("error"):
            out.fail(name, error.get("message").words() if isinstance(error.raw, dict) else error.words())
            continue
        stats = run["stats"]
        mean = stats["avg"].number()
        median = stats["p50"].number() if stats.get("p50") else None
        out.add(name, mean, "ns", mean=mean, median=median, best=stats["min"].number(), params=run.get("args").raw)
        out.secondary(name, "memory", stats.get("heap").get("avg").raw, "B")


def _runs(document: Node) -> Iterator[tuple[str, Node]]:
    groups = {str(index): group.get("name").words() for index, group in enumerate(document.get("layout"))}
    for benchmark in document["benchmarks"]:
        group = benchmark.get("group").words()
        if benchmark.get("runs"):
            yield from ((nested(groups.get(group, ""), run["name"].text()), run) for run in benchmark["runs"])
        else:
            # Version 0.1 makes up a name for a group that has none.
            yield nested("" if group.startswith("$mitata_group") else group, benchmark["name"].text()), benchmark


def _read_log(log: Log, out: Results) -> None:
    found: list[tuple[str, int | None, Quantity | str]] = []
    memory: dict[int, float] = {}
    group = title = ""
    in_table = False
    time_column = 0
    for line in log.lines(lambda line: "/iter" in line):
        text = line.strip()
        in_table = in_table or bool(re.match(_SIGN, line))
        if text.startswith("cpu: ") and not re.search(_ROW, text):
            out.on(text.removeprefix("cpu: "))
        elif line.startswith("file://"):
            # Deno's table follows, and has rows like mitata's.
            in_table = False
        elif not in_table:
            continue
        elif text.startswith("|") and cells(text)[1:3] == ["avg", "min"]:
            group = cells(text)[0].removeprefix("• ") if text.startswith("| • ") else ""
        elif text.startswith("• "):
            title = text.removeprefix("• ")
        elif text.startswith("-----"):
            group, title = title, ""
            time_column = len(text.split()[0]) - _TIME_WIDTH
        elif re.search(_ROW, text):
            name, time = _result(text)
            found.append((nested(group, name), log.line, time))
        elif (error := re.search(_ERROR, text)) and (error[1] != " " or error.end(1) == time_column):
            name = text[: error.start()].removeprefix("| ")
            found.append((nested(group, name), log.line, text[error.end() :].removesuffix(" |")))
        elif text.startswith(("(", "gc(")) and (heap := re.search(_HEAP, text)):
            memory[len(found) - 1] = binary_size(heap[1])
    out.note_open_end(log.text)
    for index, (name, line_number, result) in enumerate(found):
        with at_line(line_number):
            if isinstance(result, str):
                out.fail(name, result)
            else:
                out.add(name, result.value, result.unit, mean=result.value)
                out.secondary(name, "memory", memory.get(index), "B")


def _result(line: str) -> tuple[str, Quantity]:
    head = line.rpartition("/iter")[0]
    if line.startswith("|"):
        name, _, time = head.removeprefix("|").rpartition("| `")
    else:
        words = head.rsplit(None, 2)
        name, time = words[0], " ".join(words[1:])
    if not name.strip() or not time:
        raise unreadable(line, "mitata")
    return name.strip(), duration(time)


def _fits(document: Any) -> bool:
    return lists(document, "benchmarks", "alias") or (
        lists(document, "benchmarks", "baseline") and has(document, "cpu")
    )


FORMAT = Format(
    "mitata",
    forms=(JsonForm(_fits, _read_json), TextForm(("/iter", "error: "), _SIGN, _read_log)),
    failure=NODE_CRASH,
)
