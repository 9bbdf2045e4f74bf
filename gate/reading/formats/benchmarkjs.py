"""Benchmark.js: the line that `String(event.target)` gives."""

import re

from gate.reading.parsing.log import Log, at_line, unreadable
from gate.reading.parsing.names import numbered
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.regexes import Regex
from gate.reading.parsing.results import Results
from gate.reading.protocol import Format, TextForm

_RATE = Regex(rf" *+({NUMBER}) ops/sec (?:\S{{1,40}}% )?\(([0-9]++) runs? sampled\)")


def read(log: Log, out: Results) -> None:
    """A case for each line. A benchmark that threw prints no marker, so it shows only as missing."""
    found = []
    for line in log.lines(lambda line: " ops/sec" in line):
        name, x, rest = line.rpartition(" x ")
        if x and (rate := _RATE.match(rest)):
            found.append((name.strip(), number(rate[1]), rate[2], log.line))
        elif (x and " ops/" in rest) or re.search(r"runs? sampled\)", line):
            raise unreadable(line, "Benchmark.js")
    if re.search(r" x(?: ++(?:[0-9][0-9,.]*+(?: o?p?s?)?)?)?\Z", log.text[-200:]):
        raise log.ends_early("inside a result")
    out.note_open_end(log.text)
    names = numbered([name for name, *_ in found])
    for name, (_, value, runs, line_number) in zip(names, found, strict=True):
        with at_line(line_number):
            if runs == "0":
                out.fail(name, "no run was sampled")
            else:
                out.add(name, value, "ops/s", mean=value)


FORMAT = Format(
    "benchmarkjs",
    forms=(TextForm((" ops/sec",), r" x ++\S{1,40}+ ops/sec", read),),
)
