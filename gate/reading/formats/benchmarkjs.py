"""Benchmark.js: the line that `String(event.target)` gives."""

import re

from gate.reading.parsing.console import NODE_CRASH
from gate.reading.parsing.log import Log, unreadable
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.results import Results
from gate.reading.protocol import Format, TextForm

_RATE = rf" *+({NUMBER}) ops/sec (?:\S{{1,40}}% )?\(([0-9]++) runs? sampled\)"


def read(log: Log, out: Results) -> None:
    """A case for each line. A benchmark that threw prints no marker, so it shows only as missing."""
    for line in log.lines(lambda line: " ops/sec" in line):
        name, x, rest = line.rpartition(" x ")
        if x and (rate := re.match(_RATE, rest)):
            if rate[2] == "0":
                out.fail(name.strip(), "no run was sampled")
            else:
                out.add(name.strip(), value := number(rate[1]), "ops/s", mean=value)
        elif (x and " ops/" in rest) or re.search(r"runs? sampled\)", line):
            raise unreadable(line, "Benchmark.js")
    if re.search(r" x(?: ++(?:[0-9][0-9,.]*+(?: o?p?s?)?)?)?\Z", log.text[-200:]):
        raise log.ends_early("inside a result")
    out.note_open_end(log.text)


FORMAT = Format(
    "benchmarkjs",
    forms=(TextForm((" ops/sec",), r" x ++\S{1,40}+ ops/sec", read),),
    failure=NODE_CRASH,
)
