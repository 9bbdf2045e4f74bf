"""airspeed velocity."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from gate.harnesses import hooks
from gate.harnesses.command_line import handles, literal, option_values, program, without_option
from gate.harnesses.protocol import Harness, Selection
from gate.model import Case

_RESULTS_FOLDER = re.compile(r'^(?:(?!//).)*?"results_dir"\s*:\s*"([^"]+)"', re.MULTILINE)


def _is_asv_run(words: Sequence[str]) -> bool:
    return ("asv", "run") in pairwise(map(program, words))


def _select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """The user's own `-b` would add to ours, so it is removed."""
    if not handles(cases) or not _is_asv_run(words) or "--" in words:
        return None
    # The name of a case leaves out the address in an object's repr, so all of that benchmark's parameters run.
    patterns = (rf"{literal(case.handle or '')}\(.*" if "<" in case.name else literal(case.name) for case in cases)
    return Selection([*without_option(words, "-b", "--bench"), "--bench", f"^(?:{'|'.join(patterns)})$"])


def _results(words: Sequence[str], folder: Path) -> list[str]:
    if not _is_asv_run(words):
        return []
    config = Path(*option_values(words, "--config")[-1:] or ["asv.conf.json"])
    with suppress(OSError):
        named = _RESULTS_FOLDER.search((folder / config).read_text("utf-8", errors="replace"))
        return [(config.parent / (named[1] if named else "results") / "*/*-*.json").as_posix()]
    return []


HARNESS = Harness("asv", _select, hooks.python, sign=r"\basv run\b", results=_results, keeps_old_results=True)
