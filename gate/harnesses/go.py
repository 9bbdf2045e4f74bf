"""go"""

import re
from collections.abc import Sequence

from gate.harnesses.command_line import literal, program
from gate.harnesses.protocol import Harness, Selection
from gate.model import Case


def select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """The last `-bench` wins, and what follows `-args` is the binary's."""
    if not _is_go_test(words):
        return None
    end = words.index("-args") if "-args" in words else len(words)
    return Selection([*words[:end], "-bench=" + "|".join(dict.fromkeys(map(_pattern, cases))), *words[end:]])


def _is_go_test(words: Sequence[str]) -> bool:
    return [program(words[0]), *words[1:2]] == ["go", "test"]


def _pattern(case: Case) -> str:
    """Go matches each level of a name with an unanchored regex of its own."""
    levels = (case.handle or case.name).rpartition(" ")[2].split("/")
    pattern = "/".join(f"^{literal(level)}$" for level in levels)
    # With `-cpu 1,2`, a number at the end of a sub-benchmark's name may be its own or the CPUs'.
    return re.sub(r"(-\d+)\$$", r"(\1)?$", pattern)


HARNESS = Harness("go", select)
