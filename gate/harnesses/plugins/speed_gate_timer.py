"""The harness behind `--time`: it times each argument as a command, and prints results.json."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

sys.path.insert(0, str(Path(__file__).parent))
if TYPE_CHECKING:
    from gate.harnesses.plugins.speed_gate_turns import chosen, turns
else:
    from speed_gate_turns import chosen, turns

_SECONDS = 1.0
"""About how long a command is timed for."""
_RUNS = 3, 200
_WARM_UP_SECONDS = 0.2
_MEMORY_POLL_SECONDS = 0.005
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`\\*?\[~{!#\n]")


def _words(line: str) -> list[str]:
    """A shell takes time to start, so it is left out where the line does not need it."""
    with suppress(ValueError):
        unquoted = re.sub(r"""'[^']*'|"[^"$`\\]*\"""", "", line)
        words = shlex.split(line, posix=os.name == "posix")
        if words and not _SHELL_SYNTAX.search(unquoted) and shutil.which(words[0]):
            return words
    if bash := shutil.which("bash"):
        return [bash, "-eo", "pipefail", "-c", line]
    return ["sh", "-c", line] if os.name == "posix" else ["cmd", "/c", line]


def _run(line: str, words: list[str], errors: IO[bytes], *, watch_memory: bool = False) -> tuple[float, int]:
    """The seconds of one run, and the peak memory in bytes."""
    errors.seek(0)
    errors.truncate()
    peaks, ended = [0], threading.Event()
    start = time.perf_counter()
    child = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors)

    def watch() -> None:
        while not ended.wait(_MEMORY_POLL_SECONDS):
            peaks.append(_memory_of_tree(child.pid))

    if watch_memory:
        threading.Thread(target=watch, daemon=True).start()
    if sys.platform != "win32":
        # The kernel knows the exact peak of the largest process. Only watching shows the sum of several.
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        peaks.append(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    code, seconds = child.wait(), time.perf_counter() - start
    ended.set()
    if code:
        errors.seek(0)
        sys.exit(f"{errors.read().decode(errors='replace')}The timed command failed with exit code {code}: {line}")
    return seconds, max(peaks)


def _memory_of_tree(pid: int) -> int:
    with suppress(OSError):
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        children = (
            child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
        )
        return own + sum(_memory_of_tree(int(child)) for child in children)
    return 0


def _measure(line: str) -> list[dict[str, object]]:
    words = _words(line)
    with tempfile.TemporaryFile() as errors, turns.case(line):
        # The first run may fill caches. The next show the memory, since watching it would slow a timed run.
        _run(line, words, errors)
        warm_ups: list[tuple[float, int]] = []
        while sum(seconds for seconds, _ in warm_ups) < _WARM_UP_SECONDS:
            turns.pause(0.0)
            warm_ups.append(_run(line, words, errors, watch_memory=True))
        runs = min(max(round(_SECONDS / warm_ups[-1][0]), _RUNS[0]), _RUNS[1])
        samples = []
        for number in range(runs):
            turns.pause((number + 0.5) / runs)
            samples.append(_run(line, words, errors)[0])
    cases: list[dict[str, object]] = [{"name": line, "unit": "s", "samples": samples}]
    if peak := max(memory for _, memory in warm_ups):
        cases.append({"name": line, "metric": "memory", "unit": "B", "value": peak})
    return cases


if __name__ == "__main__":
    names = chosen()
    lines = [line for line in dict.fromkeys(sys.argv[1:]) if names is None or line in names]
    turns.announce(lines)
    print(json.dumps({"cases": [case for line in lines for case in _measure(line)]}))
