"""github-action-benchmark's history: data.js, or the JSON of its external-data-json-path."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from gate.harnesses import custom_json, google_benchmark, jmh
from gate.harnesses.go import reader as go
from gate.model import GateError, Run, fields, units
from gate.model.errors import located, quote
from gate.parsing import documents
from gate.parsing.names import numbered
from gate.parsing.node import Node
from gate.parsing.results import Results


def fits(text: str) -> bool:
    """Whether the text is such a history."""
    return "window.BENCHMARK_DATA" in text or ('"lastUpdate"' in text and '"entries"' in text)


def runs(text: str, source: str) -> Iterator[Run]:
    """A run for each entry. The action records no machine, and names a suite even where there is only one."""
    with located(source):
        history = _history(text)
        repository = fields.text_if_any(history.get("repoUrl").raw)
        suites, empty = list(history["entries"].items()), True
        for suite, entries in suites:
            name = fields.optional_text(suite, "a suite's name") if len(suites) > 1 else None
            for run in filter(None, map(_run, entries)):
                empty = False
                yield replace(run, suite=name, repository=repository)
        if empty:
            raise GateError("its 'entries' hold no results; check that it is the right file")


def _history(text: str) -> Node:
    found = documents.find(text)
    for document in found.documents:
        if isinstance(document, dict) and "entries" in document:
            return Node(document)
    raise GateError(found.fault or "it has no JSON with the key 'entries'; give the data.js that the action wrote")


def _run(entry: Node) -> Run | None:
    out = Results()
    out.commit = entry.get("commit").get("id").words() or None
    out.at(entry.get("date").raw or entry.get("commit").get("timestamp").raw)
    benches = []
    for bench in entry["benches"]:
        # The action stores NaN as null. One such value is no reason to lose years of history.
        if bench["value"]:
            benches.append(bench)
        else:
            out.warn(f"{quote(bench['name'].text())} has no value in {entry.path}, and is left out")
    if not benches:
        return None
    read = _TOOLS.get(entry.get("tool").words(), _as_stored)
    with located(entry.path):
        read([Node(bench.raw, f"benches[{index}]") for index, bench in enumerate(benches)], out)
        return out.run() if out.has_cases else None


def _as_stored(benches: list[Node], out: Results, *, may_repeat: bool = False) -> None:
    names = numbered([bench["name"].text().strip() for bench in benches], may_repeat=may_repeat)
    for name, bench in zip(names, benches, strict=True):
        unit = bench["unit"].text().replace("ops/sec", "ops/s")
        out.add(name, bench["value"].number(), unit, better="lower" if unit.startswith("cycles") else None)


def _pytest(benches: list[Node], out: Results) -> None:
    for bench in benches:
        value, unit = bench["value"].number(), bench["unit"].text()
        # It stores calls per second, the inverse of the mean.
        if units.factor(unit, "ops/s") == 1 and value:
            value, unit = 1 / value, "s"
        out.add(bench["name"].text(), value, unit)


def _go(benches: list[Node], out: Results) -> None:
    """Put each line together again. A line of several metrics is stored whole, metric by metric, or both ways."""
    lines: list[go.Line] = []
    # The units that the last line has had one by one. When one comes again, so does the line, as with -count.
    apart: set[str] = set()
    for bench in benches:
        stored, unit = bench["name"].text(), bench["unit"].text()
        whole = stored.removesuffix(f" - {unit}")
        name, _, package = whole.partition(" (")
        procs = re.search(r"([0-9]++) procs", bench.get("extra").words()[:200])
        line = go.Line(package.removesuffix(")"), f"{name}-{procs[1]}" if procs else name, {})
        same = lines and (lines[-1].package, lines[-1].name) == (line.package, line.name)
        if whole == stored or unit in apart or not same:
            lines.append(line)
            apart.clear()
        if whole != stored:
            apart.add(unit)
        lines[-1].values |= go.values(f"{bench['value'].number()!r} {unit.strip() or 'ns/op'}")
    go.add(lines, out)


def _google_benchmark(benches: list[Node], out: Results) -> None:
    rows = []
    for bench in benches:
        extra = dict(line.split(": ", 1) for line in bench.get("extra").words().splitlines() if ": " in line)
        row = {"name": bench["name"].text(), "real_time": bench["value"].raw, "iterations": extra.get("iterations")}
        row["time_unit"] = bench["unit"].text().removesuffix("/iter")
        if cpu := re.match(r"[0-9]++(?:\.[0-9]++)?(?:e[-+]?[0-9]++)? ", extra.get("cpu", "")):
            row["cpu_time"] = float(cpu[0])
        # It keeps a benchmark that failed or was skipped as one that took no time.
        row["skipped"] = row["real_time"] == 0
        rows.append(Node(row, bench.path))
    google_benchmark.read_rows(rows, out)


def _jmh(benches: list[Node], out: Results) -> None:
    """The mode is not stored. The unit shows a throughput, and JMH lists the timed modes in a fixed order."""
    rows, timed = [], Counter[str]()
    for bench in benches:
        stored, unit = bench["name"].text(), bench["unit"].text()
        method, _, params = stored.partition(" ( ")
        is_time = units.parse(unit).kind == "time"
        mode = ("avgt", "sample", "ss")[min(timed[stored], 2)] if is_time else "thrpt"
        timed[stored] += is_time
        primary = {"score": bench["value"].raw, "scoreUnit": unit}
        threads = re.search(r"threads: ([0-9]++)", bench.get("extra").words())
        row = {"benchmark": method, "mode": mode, "threads": threads and threads[1], "primaryMetric": primary}
        rows.append(Node({**row, "params": next(iter(documents.find(params).documents), None)}, bench.path))
    jmh.read_rows(rows, out)


def _julia(benches: list[Node], out: Results) -> None:
    for bench in benches:
        name = bench["name"].text()
        out.add(name, bench["value"].number(), bench["unit"].text())
        for key, value in re.findall(r"(?m)^(memory|allocs)=([0-9]{1,30})$", bench.get("extra").words()):
            metric, unit = ("memory", "B") if key == "memory" else ("allocations", "allocs")
            out.secondary(name, metric, int(value), unit, better="lower")


def _custom(benches: list[Node], out: Results, *, higher: bool) -> None:
    custom_json.read_json(Node([bench.raw for bench in benches], "benches"), out, "higher" if higher else "lower")


_TOOLS: dict[str, Callable[[list[Node], Results], None]] = {
    "pytest": _pytest,
    "go": _go,
    "googlecpp": _google_benchmark,
    "jmh": _jmh,
    "julia": _julia,
    "cargo": partial(_as_stored, may_repeat=True),
    "customBiggerIsBetter": partial(_custom, higher=True),
    "customSmallerIsBetter": partial(_custom, higher=False),
}
