"""What libtest and Criterion share: cargo's own lines around their results."""

from typing import Literal, NamedTuple

from gate.reading.parsing.log import Log, at_line
from gate.reading.parsing.names import with_full_names
from gate.reading.parsing.node import Statistics
from gate.reading.parsing.regexes import Regex
from gate.reading.parsing.results import Results

_RUNNING = Regex(r"\s*+Running .*deps[/\\](\w++)-[0-9a-f]{16}")
_CRASH = Regex(
    r"(?m)^(?:error: (?:(?:bench|test|\d++ targets?) failed|could not compile|process didn't exit)"
    r"|test result: FAILED).*"
)


class Result(NamedTuple):
    """One benchmark of one bench target."""

    target: str
    name: str
    value: float
    unit: str
    line: int | None
    throughput: tuple[float, str] | None = None


def target(line: str) -> str | None:
    """The bench target that cargo says it is starting."""
    return match[1] if (match := _RUNNING.match(line)) else None


def add(results: list[Result], statistic: Literal["median", "mean"], out: Results) -> None:
    """Add the results, with their target in front where two targets use one name. `statistic` is what they are."""
    names = with_full_names([(result.name, f"{result.target}: {result.name}") for result in results], may_repeat=True)
    for (name, full_name), result in zip(names, results, strict=True):
        with at_line(result.line):
            full = full_name if result.target else None
            stated = Statistics(median=None, mean=None, best=None)
            stated[statistic] = result.value
            out.add(name, result.value, result.unit, **stated, handle=result.name, full_name=full)
            if result.throughput:
                out.secondary(name, "throughput", *result.throughput)


def check_ending(log: Log, out: Results) -> None:
    """A failure that no benchmark accounts for still breaks the run: the benchmarks after it never ran."""
    out.note_open_end(log.text)
    if not out.failed and "... FAILED" not in log.text and (crash := _CRASH.search(log.text)):
        out.fail("cargo bench", crash[0])
