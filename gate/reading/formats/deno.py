"""`deno bench`: its `--json`, and its table in the layouts of Deno 1 and 2."""

import re
from collections.abc import Sequence
from typing import Any

from gate.reading.parsing.console import Quantity, duration, nested
from gate.reading.parsing.log import Log, at_line, unreadable
from gate.reading.parsing.names import path_endings
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import number
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import has
from gate.reading.protocol import Format, JsonForm, TextForm

_HEADER = r"^[ |]*+benchmark[ |]++time(?:/iter)? \(avg\)[ |]++iter/s"
_CPU = r"(?:CPU \||cpu:) (.*)"
_RANGE = r"\( *+[0-9][0-9.,]*+ \w++ … *+[0-9][0-9.,]*+ \w++\)"
_ERROR = r"(?<=[^\s|])[ |]++error: "

Place = tuple[str, str, str]
"""A benchmark's file, group and own name."""


def _names(places: Sequence[Place]) -> list[str]:
    files = path_endings(origin for origin, _, _ in places)
    return [nested(files[origin], group, name) for origin, group, name in places]


def _read_json(document: Node, out: Results) -> None:
    """The mean, since Deno gives no median."""
    out.on(document.get("cpu").words())
    benches = list(document["benches"])
    places = [(bench.get("origin").words(), bench.get("group").words(), bench["name"].text()) for bench in benches]
    for name, bench in zip(_names(places), benches, strict=True):
        origin = object()
        for result in bench["results"]:
            if failure := result.get("failed"):
                out.fail(name, failure.get("message").words() or failure.get("exceptionMessage").words(), origin=origin)
            else:
                mean = result["ok"]["avg"].number()
                out.add(name, mean, "ns", mean=mean, best=result["ok"]["min"].number(), origin=origin)
                out.secondary(name, "p99", result["ok"].get("p99").raw, "ns")


def _read_table(log: Log, out: Results) -> None:
    found: list[tuple[Place, int | None, str]] = []
    origin = group = ""
    in_table = False
    for line in map(str.strip, log.lines(lambda line: " … " in line)):
        if (cpu := re.match(_CPU, line)) and not re.search(_RANGE, line):
            out.on(cpu[1])
        elif line.startswith("file://"):
            origin, in_table = line, False
        elif re.match(_HEADER, line):
            group, in_table = "", True
        elif not in_table:
            continue
        elif mark := re.search(_RANGE, line):
            found.append(((origin, group, _split(line[: mark.start()])[0]), log.line, line))
        elif error := re.search(_ERROR, line):
            found.append(((origin, group, line[: error.start()].removeprefix("| ")), log.line, line))
        elif line.startswith("group "):
            group = line.removeprefix("group ")
        elif "s … " in line or (line.startswith("|") and line.strip("| -")):
            raise unreadable(line, "deno bench")
    out.note_open_end(log.text)
    for name, (_, line_number, line) in zip(_names([place for place, *_ in found]), found, strict=True):
        with at_line(line_number):
            _add_row(name, line, out)


def _split(head: str) -> tuple[str, Quantity, float]:
    """The name, time and iterations per second that stand before a row's range."""
    if head.startswith("|"):
        parts = head.strip("| ").rsplit("|", 2)
    else:
        words = head.rsplit(None, 3)
        parts = [*words[:1], " ".join(words[1:3]), *words[3:]]
    if len(parts) < 3:
        raise unreadable(head, "deno bench")
    return parts[0].strip(), duration(parts[1]), number(parts[2].strip())


def _add_row(name: str, line: str, out: Results) -> None:
    if not (mark := re.search(_RANGE, line)):
        out.fail(name, line.partition("error: ")[2])
        return
    _, time, rate = _split(line[: mark.start()])
    # The time may have only two digits, and the rate has four, unless it is below 100.
    mean = time.refined(Quantity(1 / rate, "s", "").to(time.unit)) if rate >= 100 else time.value
    out.add(name, mean, time.unit, mean=mean, best=duration(mark[0][1:]).to(time.unit))
    percentiles = line[mark.end() :].replace("|", " ").split()
    if len(percentiles) != 6:
        raise unreadable(line, "deno bench")
    p99 = duration(" ".join(percentiles[2:4]))
    out.secondary(name, "p99", p99.value, p99.unit)


def _fits(document: Any) -> bool:
    return has(document, "benches") and has(document, "runtime")


FORMAT = Format(
    "deno",
    forms=(JsonForm(_fits, _read_json), TextForm(("iter/s",), _HEADER, _read_table)),
    failure=r"^error: (?:Bench failed|Uncaught|Module not found).*",
)
