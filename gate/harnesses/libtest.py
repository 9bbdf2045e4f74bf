"""libtest"""

import re
from collections.abc import Sequence

from gate.harnesses.command_line import handles, program
from gate.harnesses.protocol import Harness, Selection
from gate.model import Case


def select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """Only for nightly's own harness: the crates that imitate its lines take one filter at most."""
    names = handles(cases)
    is_nightly = len(words) > 2 and words[1].startswith("+nightly") and words[2] == "bench"
    if not names or program(words[0]) != "cargo" or not is_nightly or "--" in words:
        return None
    if not all(re.fullmatch(r"\w+(?:::\w+)*", name) for name in names):
        return None
    return Selection([*words, "--", "--exact", *names])


HARNESS = Harness("libtest", select)
