"""`go test -bench`."""

import os
import random
import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gate.harnesses.command_line import literal, program
from gate.harnesses.protocol import Addition, Harness, Selection
from gate.model import Case
from gate.process import Program, ProgramError, output_of

_ANSWER_SECONDS = 60
_USUAL_ADDRESS, _LARGEST_PAGE = 0x401000, 0x10000
# A second -ldflags would replace the user's, so this adds to the linker's own arguments. Go 1.25 can align functions.
# Go 1.23 can only shuffle them, which is much noisier.
_TOOL_WRAPPER = """#!/bin/sh
tool=$1
shift
case $tool in */link)
  for flag in -funcalign=64 -randlayout={seed}; do
    "$tool" $flag -V >/dev/null 2>&1 && set -- $flag "$@" && break
  done
  set -- {address} "$@"
esac
exec "$tool" "$@"
"""


def select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """By the pattern of `-bench`."""
    narrowed = _with_flags(words, "-bench=" + "|".join(dict.fromkeys(map(_pattern, cases))))
    return Selection(narrowed) if narrowed else None


def _only_build(words: Sequence[str]) -> Sequence[str] | None:
    return _with_flags(words, "-run=^$", "-bench=^$")


def _with_flags(words: Sequence[str], *flags: str) -> list[str] | None:
    """None unless it is `go test`. The last flag of a name wins, and what follows `-args` is the binary's."""
    if [program(words[0]), *words[1:2]] != ["go", "test"]:
        return None
    end = words.index("-args") if "-args" in words else len(words)
    return [*words[:end], *flags, *words[end:]]


def _pattern(case: Case) -> str:
    """Go matches each level of a name with an unanchored regex of its own."""
    levels = (case.handle or case.name).rpartition(" ")[2].split("/")
    pattern = "/".join(f"^{literal(level)}$" for level in levels)
    # With `-cpu 1,2`, a number at the end of a sub-benchmark's name may be its own or the CPUs'.
    return re.sub(r"(-\d+)\$$", r"(\1)?$", pattern)


def _for_rounds(go_test: Program, folder: Path) -> list[Addition]:
    """Link with aligned functions, at a new address each time.

    An unrelated edit could otherwise move a hot loop, which costs a few percent. And Go loads every program at one
    address, so two that take turns on a core could slow one of them steadily: an unchanged loop read as twice as slow.
    """
    if os.name != "posix":
        return []
    wrapper = folder / "go-tool"
    address = f"-T {_USUAL_ADDRESS + _LARGEST_PAGE * random.randrange(4096)}" if sys.platform == "linux" else ""
    wrapper.write_text(_TOOL_WRAPPER.format(seed=random.randrange(1, 2**31), address=address), encoding="utf-8")
    wrapper.chmod(0o700)
    saved = ""
    # Go ignores what `go env -w` has saved once the variable is set.
    if not go_test.env.get("GOFLAGS"):
        with suppress(ProgramError):
            saved = output_of(go_test.with_command("go", "env", "GOFLAGS"), _ANSWER_SECONDS).strip()
    return [Addition("GOFLAGS", f"{shlex.quote(f'-toolexec={wrapper}')} {saved}".strip(), " ")]


HARNESS = Harness("go", select, for_rounds=_for_rounds, only_build=_only_build)
