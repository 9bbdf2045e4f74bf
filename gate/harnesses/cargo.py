"""The harnesses that `cargo bench` starts."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from gate.harnesses import shell
from gate.harnesses.command_line import handles, literal, program
from gate.harnesses.protocol import Harness, Selection
from gate.model import Case
from gate.process import Command, Program, ProgramError, output_of

# Criterion cuts a printed name after 100 bytes, and numbers those that then look alike.
_CUT_ENDING = re.compile(r"\.\.\.(?: #\d+)?$")
_PLAIN_NAME = re.compile(r"\w[\w:/ -]*")
_LIST_SECONDS = 60
LISTING = ("criterion", "libtest")
"""The harnesses whose programs can list their benchmarks."""


def is_bench(command: Command) -> bool:
    """Whether the command is a plain `cargo bench`."""
    simple = shell.simple(command)
    return bool(simple and _is_bench(simple.words))


def benchmark_programs(bench: Program, seconds: float) -> dict[str, Path]:
    """Build the programs that a plain `cargo bench` starts. Each is keyed by what it is called in any tree."""
    simple = shell.simple(bench.command)
    words = (simple and _only_build(simple.words)) or ()
    printed = output_of(bench.with_command(*words, "--message-format=json-render-diagnostics"), seconds)
    messages = (json.loads(line) for line in printed.splitlines() if line.startswith("{"))
    built = (Path(each["executable"]) for each in messages if each.get("executable") and each["profile"]["test"])
    return {file.name: file.resolve() for file in built}


def listed(benchmarks: Program) -> list[str]:
    """The names that one built program lists."""
    with suppress(ProgramError):
        printed = output_of(benchmarks.with_command(*benchmarks.command, "--bench", "--list"), _LIST_SECONDS)
        return re.findall(r"^(.+): bench(?:mark)?$", printed, re.MULTILINE)
    return []


def _is_bench(words: Sequence[str]) -> bool:
    return program(words[0]) == "cargo" and "bench" in words[1:3]


def _with_filter(words: Sequence[str], pattern: str) -> Selection | None:
    """If the command has a filter already, it fails or runs more, and the whole harness runs instead."""
    return Selection(_with_argument(words, pattern)) if _is_bench(words) else None


def _with_argument(words: Sequence[str], argument: str) -> list[str]:
    return [*words, *([] if "--" in words else ["--"]), argument]


def _select_criterion(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    names = (case.handle or case.name for case in cases)
    patterns = (
        literal(name[: cut.start()]) + ".*" if (cut := _CUT_ENDING.search(name)) else literal(name) for name in names
    )
    return _with_filter(words, f"^({'|'.join(patterns)})$")


def _select_divan(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """divan's filter does not see the number of threads, so this goes by the last part of each path before that."""
    last_parts = (re.sub(r"::t=\d+$", "", case.name).rpartition("::")[2] for case in cases)
    return _with_filter(words, f"::({'|'.join(map(literal, last_parts))})$")


def _select_libtest(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """cargo starts once for each case, since the crates that imitate libtest's lines take only one filter."""
    names = handles(cases)
    # Such a filter is a piece of a name to some of them, and a regex to Criterion.
    if not (names and _is_bench(words) and os.name == "posix" and all(map(_PLAIN_NAME.fullmatch, names))):
        return None
    filters = [name for name in names if not any(other != name and other in name for other in names)]
    return Selection(["sh", "-c", " && ".join(shlex.join(_with_argument(words, name)) for name in filters)])


def _only_build(words: Sequence[str]) -> Sequence[str] | None:
    return [*takewhile(lambda word: word != "--", words), "--no-run"] if _is_bench(words) else None


CRITERION = Harness("criterion", _select_criterion, only_build=_only_build)
DIVAN = Harness("divan", _select_divan, only_build=_only_build)
# One of its samples has five batches of calls, each of about a millisecond.
LIBTEST = Harness("libtest", _select_libtest, only_build=_only_build, sample_seconds=lambda call: 5 * max(call, 1e-3))
