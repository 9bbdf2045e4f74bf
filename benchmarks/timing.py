"""Times whole processes in turns, so that a machine that drifts slows each of them alike."""

import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

# A new process starts with its parent's peak memory on record, so a small one in between does the measuring.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(code, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_PEAK_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Job:
    """Arguments for Python, and what must happen before each run."""

    arguments: Sequence[str]
    folder: Path
    prepare: Callable[[], object] = lambda: None


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process, git's included."""


def unit(folder: Path) -> Job:
    """B, the least that a program with our dependencies could take."""
    return Job(["-c", "import numpy, yaml"], folder)


def gate(folder: Path, *words: str) -> Job:
    return Job(["-m", "gate", *words], folder)


def once(job: Job) -> Cost:
    job.prepare()
    command = [sys.executable, "-c", _WATCHER, sys.executable, *job.arguments]
    done = subprocess.run(command, cwd=job.folder, capture_output=True, text=True, check=True)
    code, seconds, peak = done.stdout.split()
    if code not in ("0", "1") or "Traceback" in done.stderr:
        raise SystemExit(f"{' '.join(job.arguments)} failed:\n{done.stderr}")
    return Cost(float(seconds), int(peak) * _PEAK_BYTES / 1e6)


def in_turns(jobs: Mapping[str, Job], repeats: int) -> dict[str, Cost]:
    """Each job's median time and highest peak, after one turn that warms the caches."""
    turns = [{name: once(job) for name, job in jobs.items()} for _ in range(repeats + 1)][1:]
    return {
        name: Cost(statistics.median(turn[name].seconds for turn in turns), max(turn[name].megabytes for turn in turns))
        for name in jobs
    }
