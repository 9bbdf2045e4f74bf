"""What libtest and Criterion share: cargo's own lines around their results."""

import re
from dataclasses import dataclass

from gate.parsing.names import told_apart
from gate.parsing.results import Results

_RUNNING = re.compile(r"\s*+Running .*deps[/\\](\w++)-[0-9a-f]{16}")
_CRASH = re.compile(
    r"(?m)^(?:error: (?:(?:bench|test|\d++ targets?) failed|could not compile|process didn't exit)"
    r"|test result: FAILED).*"
)


@dataclass(slots=True)
class Result:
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


def add(results: list[Result], out: Results) -> None:
    """Add the results, with their target in front where two targets use one name."""
    names = told_apart([(result.name, f"{result.target}: {result.name}") for result in results], may_repeat=True)
    for name, result in zip(names, results, strict=True):
        out.line = result.line
        out.add(name, result.value, result.unit, better="lower" if result.unit.startswith("cycles") else None)
        if result.throughput:
            out.secondary(name, "throughput", *result.throughput)
    out.line = None


def check_ending(text: str, out: Results) -> None:
    """A failure that no benchmark accounts for still breaks the run: the benchmarks after it never ran."""
    out.note_open_end(text)
    if not out.failed and "... FAILED" not in text and (crash := _CRASH.search(text)):
        out.fail("cargo bench", crash[0])
