"""What Catch2's console and XML reporters share, so that both give the same cases."""

from dataclasses import dataclass

from gate.model import GateError
from gate.model.errors import quote
from gate.reading.parsing.log import at_line
from gate.reading.parsing.names import with_full_names
from gate.reading.parsing.results import Results

CRASH = "it crashed, so the benchmarks after it never ran"


@dataclass(slots=True)
class Benchmark:
    """One benchmark, and the test case and sections around it."""

    path: list[str]
    name: str
    line: int | None
    value: float | None = None
    unit: str = "ns"
    error: str | None = None
    test_case: str | None = None
    """Known for sure only from XML: the console wraps a long name."""


def add(found: list[Benchmark], out: Results) -> None:
    """Add the benchmarks, with their test case and sections in front where a name repeats."""
    names = with_full_names([(benchmark.name, " / ".join([*benchmark.path, benchmark.name])) for benchmark in found])
    for (name, full_name), benchmark in zip(names, found, strict=True):
        with at_line(benchmark.line):
            if benchmark.error:
                out.fail(name, benchmark.error)
            elif benchmark.value is None:
                raise GateError(f"{quote(name)} has no <mean>; give the file as the harness wrote it")
            else:
                mean = benchmark.value
                out.add(name, mean, benchmark.unit, mean=mean, handle=benchmark.test_case, full_name=full_name)
