"""cProfile, in every Python process that the command starts."""

import json
import math
import os
import random
import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from gate.harnesses.protocol import Addition
from gate.process import Program
from gate.profile.profilers.protocol import PLUGINS, Place, Profiler, Recording, Session, Stack, with_variables
from gate.profile.sources import Sources

_WALKS = 3000
"""How many stacks are drawn from all call graphs of one run."""
_LONGEST_WALK = 300
_SAMPLES_PER_SECOND = 2000
"""cProfile times every call. Its shares are trusted as much as if it had taken this many samples."""
_COMPREHENSION = re.compile(r"(\.<locals>)?(\.<(listcomp|setcomp|dictcomp|genexpr)>)+$")


def _attach(program: Program, session: Session) -> Program:
    # The plug-in saves beside itself, since pyperf starts its workers with few variables.
    shutil.copy(PLUGINS / "sitecustomize.py", session.folder)
    # asv drops PYTHONPATH, and gives its benchmarks the other variable in its place.
    names = "PYTHONPATH", "ASV_PYTHONPATH"
    return with_variables(program, *(Addition(name, str(session.folder), os.pathsep) for name in names))


def _read(session: Session) -> list[Recording]:
    saved = [json.loads(path.read_bytes()) for path in sorted(session.folder.glob("*.json"))]
    recordings = []
    for each in saved:
        seconds = stacks_of(each["functions"], session.sources, max(_WALKS // len(saved), 100))
        recordings.append(Recording(seconds, sum(seconds.values()) * _SAMPLES_PER_SECOND, case=each["case"]))
    return recordings


def stacks_of(functions: Sequence[dict[str, Any]], sources: Sources, walks: int) -> dict[Stack, float]:
    """cProfile knows who called whom, but no whole stacks.

    So each function's own time is spread over random walks up to the root, which choose callers by their time.
    """
    callers: list[dict[int | None, float]] = [{} for _ in functions]
    for caller, function in enumerate(functions):
        for callee, seconds in function["calls"]:
            if callee != caller and seconds > 0:
                callers[callee][caller] = seconds
    for function, known in zip(functions, callers, strict=True):
        # None stands for a caller that was already running when the recording began.
        known[None] = max(function["total"] - sum(known.values()), 1e-12)
    choices = [(list(known), list(accumulate(known.values()))) for known in callers]
    places = [_place(function, sources) for function in functions]
    whole, rng = sum(function["own"] for function in functions), random.Random(0)
    stacks: dict[Stack, float] = defaultdict(float)
    for start, function in enumerate(functions):
        count = math.ceil(function["own"] / whole * walks) if whole else 0
        for _ in range(count):
            chain = [start]
            for _ in range(_LONGEST_WALK):
                options, weights = choices[chain[-1]]
                if (step := rng.choices(options, cum_weights=weights)[0]) is None:
                    break
                # Recursion leads back to a function of the chain. The loop is cut out.
                chain = chain[: chain.index(step) + 1] if step in chain else [*chain, step]
            stacks[tuple(place for number in reversed(chain) if (place := places[number]))] += function["own"] / count
    return stacks


def _place(function: dict[str, Any], sources: Sources) -> Place | None:
    """None for the import machinery, whose time counts towards the code that imports."""
    path, name = Path(function["file"]), _COMPREHENSION.sub("", function["name"])
    if path.name.startswith("<frozen importlib"):
        return None
    if not (file := sources.find(function["file"])):
        module = path.parent.name if path.stem == "__init__" else path.stem.removeprefix("<frozen ").strip("<>")
        return Place(f"{module}.{name}")
    if name != function["name"]:
        # Before Python 3.12 a comprehension is a function of its own. Its time belongs to the one around it.
        return Place(name, file, line=function["first_line"])
    return Place(name, file, first_line=function["first_line"], last_line=function["last_line"])


PROFILER = Profiler(_attach, _read)
