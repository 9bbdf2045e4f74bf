"""criterion"""

from collections.abc import Sequence

from gate.harnesses.command_line import exactly, program
from gate.harnesses.protocol import Harness, Selection
from gate.model import Case


def select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """Criterion takes one filter. If the command has one already, it fails, and the whole harness runs instead."""
    if [program(words[0]), *words[1:2]] != ["cargo", "bench"]:
        return None
    return Selection([*words, *([] if "--" in words else ["--"]), exactly(cases)])


HARNESS = Harness("criterion", select)
