"""Which harness a command runs."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gate.harnesses import (
    asv,
    benchmarkdotnet,
    cargo,
    catch2,
    go,
    google_benchmark,
    hyperfine,
    jmh,
    python,
    shell,
    timer,
    vitest,
)
from gate.harnesses.command_line import program
from gate.harnesses.protocol import Harness
from gate.process import Command

# Where two signs are found, the first counts.
_KNOWN = (
    timer.HARNESS,
    python.PYTEST_CODSPEED,
    asv.HARNESS,
    python.PYPERF,
    python.PYTEST_BENCHMARK,
    vitest.HARNESS,
    vitest.TINYBENCH,
    benchmarkdotnet.HARNESS,
    cargo.CRITERION,
    cargo.DIVAN,
    cargo.LIBTEST,
    catch2.HARNESS,
    go.HARNESS,
    google_benchmark.HARNESS,
    hyperfine.HARNESS,
    jmh.HARNESS,
)
_TASK_FILES = {"make": "Makefile", "just": "justfile"} | dict.fromkeys(("npm", "pnpm", "yarn"), "package.json")
_LARGEST_SCRIPT = 2**17


def of_format(name: str | None) -> Harness:
    """The harness that writes this format. Most formats need nothing special."""
    return next((harness for harness in _KNOWN if harness.name == name), Harness(name or ""))


def is_known(harness: Harness) -> bool:
    """False for a home-made harness, of which only its format is known."""
    return harness in _KNOWN


def guess(command: Command, folder: Path) -> Harness | None:
    """The harness that the command names, or else one of its scripts. The results may prove the guess wrong."""
    words = shell.words_of(command)
    # hyperfine may time any of the others, and must get none of their plug-ins.
    if "hyperfine" in map(program, words):
        return None
    for text in (" ".join(words), scripts(words, folder)):
        if found := next((harness for harness in _KNOWN if harness.sign and re.search(harness.sign, text)), None):
            return found
    return None


def scripts(words: Sequence[str], folder: Path) -> str:
    """The text of the small files that a command names or takes its tasks from."""
    texts = []
    for word in words:
        with suppress(OSError, ValueError):
            path = folder / _TASK_FILES.get(word, word)
            if path.is_file() and path.stat().st_size < _LARGEST_SCRIPT:
                texts.append(path.read_text("utf-8"))
    return "\n".join(texts)


def results(command: Command, folder: Path) -> Sequence[str]:
    """The files to read where the user names none; none means the command's output."""
    harness = guess(command, folder)
    return harness.results(shell.words_of(command), folder) if harness and harness.results else ()
