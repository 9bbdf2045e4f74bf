"""Go's results as github-action-benchmark stores them."""

import re

from gate.reading.formats.go import reader
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results


def read(benches: list[Node], out: Results) -> None:
    """Put each line together again. A line of several metrics is stored whole, metric by metric, or both ways."""
    lines: list[reader.Line] = []
    # The units that the last line has had one by one. When one comes again, so does the line, as with -count.
    apart: set[str] = set()
    for bench in benches:
        stored, unit = bench["name"].text(), bench["unit"].text()
        whole = stored.removesuffix(f" - {unit}")
        name, _, package = whole.partition(" (")
        procs = re.search(r"([0-9]++) procs", bench.get("extra").words()[:200])
        line = reader.Line(package.removesuffix(")"), f"{name}-{procs[1]}" if procs else name, {})
        same = lines and (lines[-1].package, lines[-1].name) == (line.package, line.name)
        if whole == stored or unit in apart or not same:
            lines.append(line)
            apart.clear()
        if whole != stored:
            apart.add(unit)
        lines[-1].values |= reader.values(f"{bench['value'].number()!r} {unit.strip() or 'ns/op'}")
    reader.add(lines, out)
