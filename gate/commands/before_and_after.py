"""Detects when `check` is given an old and a new result file, which it would treat as two attempts."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from gate.model import Run

_BEFORE = {"old", "before", "base", "baseline", "main", "master", "prev", "previous"}
_AFTER = {"new", "after", "head", "pr", "current", "patched", "candidate"}
# Two attempts in one job seldom differ this much.
_FAR_APART = 1.5


def hint(names: Sequence[str], runs: Sequence[Run]) -> str | None:
    """A pointer to `compare`, if these two files look like a before and an after."""
    if not len(names) == len(runs) == 2 or runs[0].suite != runs[1].suite:
        return None
    first, second = ({case.name: case for case in run.cases if not case.metric and case.value} for run in runs)
    shared = [(case, second[name]) for name, case in first.items() if name in second]
    ratios = [a.value / b.value for a, b in shared if a.value and b.value and a.unit == b.unit]
    first_words, second_words = _own_words(*names), _own_words(*reversed(names))
    reversed_order = bool(first_words & _AFTER or second_words & _BEFORE)
    named_so = reversed_order or bool(first_words & _BEFORE or second_words & _AFTER)
    far_apart = runs[0].machine == runs[1].machine and any(max(r, 1 / r) >= _FAR_APART for r in ratios)
    two_commits = len({run.commit for run in runs} - {None}) == 2
    if not shared or not (named_so or far_apart or two_commits):
        return None
    command = shlex.join(["speed-gate", "compare", *(reversed(names) if reversed_order else names)])
    return f"Two files are not compared with each other here. If they are a before and an after, run: {command}"


def _own_words(name: str, other: str) -> set[str]:
    words, others = (set(re.findall("[a-z]+", Path(each).as_posix().lower())) for each in (name, other))
    return words - others
