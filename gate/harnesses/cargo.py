"""The harnesses that `cargo bench` starts."""

import re
from collections.abc import Sequence

from gate.harnesses.command_line import handles, literal, program
from gate.harnesses.protocol import Harness, Selection
from gate.model import Case

# Criterion cuts a printed name after 100 bytes, and numbers those that then look alike.
_CUT_ENDING = re.compile(r"\.\.\.(?: #\d+)?$")


def _with_filter(words: Sequence[str], pattern: str) -> Selection | None:
    """If the command has a filter already, it fails or runs more, and the whole harness runs instead."""
    if program(words[0]) != "cargo" or "bench" not in words[1:3]:
        return None
    return Selection([*words, *([] if "--" in words else ["--"]), pattern])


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
    """Only for nightly's own harness: the crates that imitate its lines take one filter at most."""
    names = handles(cases)
    is_nightly = len(words) > 2 and words[1].startswith("+nightly") and words[2] == "bench"
    if not names or program(words[0]) != "cargo" or not is_nightly or "--" in words:
        return None
    if not all(re.fullmatch(r"\w+(?:::\w+)*", name) for name in names):
        return None
    return Selection([*words, "--", "--exact", *names])


CRITERION = Harness("criterion", _select_criterion, builds=True)
DIVAN = Harness("divan", _select_divan, builds=True)
LIBTEST = Harness("libtest", _select_libtest, builds=True)
