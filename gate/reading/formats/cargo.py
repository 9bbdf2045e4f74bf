"""What the Rust formats share: cargo's own lines around their results."""

import re
from collections import Counter
from typing import Any, Literal, NamedTuple

from gate.reading.parsing.log import Log, at_line
from gate.reading.parsing.names import told_apart
from gate.reading.parsing.node import Statistics
from gate.reading.parsing.results import Results

_RUNNING = r"\s*+Running .*[/\\](?:deps|out)[/\\](\w++)(?:-[0-9a-f]{16})?(?:\.exe)?(?=[) ]|$)"
_PACKAGE = r"[/\\]build[/\\]([\w-]++)[/\\][0-9a-f]{16}[/\\]"
"""Since cargo 1.100, a binary's folder names its package."""
_CRASH = (
    r"(?m)^(?:error: (?:(?:bench|test|\d++ targets?) failed|could not compile|process didn't exit)"
    r"|test result: FAILED).*"
)


class Target(NamedTuple):
    """One start of a bench target's binary. The fields are empty where cargo's lines are not in the log."""

    name: str = ""
    package: str = ""
    binary: str = ""
    line: int | None = None


class Result(NamedTuple):
    """One benchmark of one bench target."""

    target: Target
    name: str
    value: float
    unit: str
    line: int | None
    throughput: tuple[float, str] | None = None


def target(line: str, line_number: int | None) -> Target | None:
    """The bench target that cargo says it is starting."""
    if not (running := re.match(_RUNNING, line)):
        return None
    package = re.search(_PACKAGE, running[0])
    return Target(running[1], package[1] if package else "", running[0].strip(), line_number)


def add(results: list[Result], statistic: Literal["median", "mean"], out: Results) -> None:
    """Add the results. Where two have one name, the target goes in front, and if need be the package."""
    in_targets = [f"{result.target.name}: {result.name}" for result in results]
    in_packages = [f"{result.target.package}/{name}" for result, name in zip(results, in_targets, strict=True)]
    full_names = told_apart(list(zip(in_targets, in_packages, strict=True)))
    names = told_apart([(result.name, full_name) for result, full_name in zip(results, full_names, strict=True)])
    seen = Counter[tuple[Target, str]]()
    for name, full_name, result in zip(names, full_names, results, strict=True):
        seen[result.target, name] += 1
        stated = Statistics(median=None, mean=None, best=None)
        stated[statistic] = result.value
        identity: dict[str, Any] = {"handle": result.name, "full_name": full_name if result.target.name else None}
        # Only another start of the same binary repeats a benchmark. Two crates may have targets of one name.
        origin = result.target.binary, seen[result.target, name]
        with at_line(result.line):
            out.add(name, result.value, result.unit, **stated, **identity, origin=origin)
            if result.throughput:
                out.secondary(name, "throughput", *result.throughput)


def check_ending(log: Log, out: Results) -> None:
    """A failure that no benchmark accounts for still breaks the run: the benchmarks after it never ran."""
    out.note_open_end(log.text)
    if not out.failed and "... FAILED" not in log.text and (crash := re.search(_CRASH, log.text)):
        out.fail("cargo bench", crash[0])
