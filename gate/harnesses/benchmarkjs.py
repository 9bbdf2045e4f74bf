"""Benchmark.js: the line that `String(event.target)` gives."""

import re

from gate.parsing.names import numbered
from gate.parsing.numerals import NUMBER, number
from gate.parsing.results import Results, unreadable

_RATE = re.compile(rf" *+({NUMBER}) ops/sec (?:\S{{1,40}}% )?\(([0-9]++) runs? sampled\)")


def read(text: str, out: Results) -> None:
    """A case for each line. A benchmark that threw prints no marker, so it shows only as missing."""
    found = []
    for line in out.lines(text, lambda line: " ops/sec" in line):
        name, x, rest = line.rpartition(" x ")
        if x and (rate := _RATE.match(rest)):
            found.append((name.strip(), number(rate[1]), rate[2], out.line))
        elif (x and " ops/" in rest) or re.search(r"runs? sampled\)", line):
            raise unreadable(line, "Benchmark.js")
    if re.search(r" x(?: ++(?:[0-9][0-9,.]*+(?: o?p?s?)?)?)?\Z", text[-200:]):
        raise out.ends_early(text, "inside a result")
    out.note_open_end(text)
    for name, (_, value, runs, out.line) in zip(numbered([name for name, *_ in found]), found, strict=True):
        if runs == "0":
            out.fail(name, "no run was sampled")
        else:
            out.add(name, value, "ops/s")
    out.line = None
