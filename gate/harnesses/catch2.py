"""Catch2."""

import re
from collections.abc import Sequence

from gate.harnesses.command_line import handles, has_option
from gate.harnesses.protocol import Harness, Selection
from gate.model import Case


def select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """Catch2 chooses whole test cases. An option for the reporter shows that the words reach it."""
    test_cases = handles(cases)
    if not test_cases or not has_option(words, "--reporter", "-r") or "--" in words:
        return None
    # These have a meaning in a test spec that no backslash takes away in every version.
    if any(re.search(r'^(?:[-~]|exclude:)|[*"\\]', name) for name in test_cases):
        return None
    return Selection([*words, ",".join(re.sub(r"[,\[\]]", r"\\\g<0>", name) for name in test_cases)])


HARNESS = Harness("catch2", select)
