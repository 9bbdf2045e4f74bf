"""vitest"""

from collections.abc import Sequence

from gate.harnesses.command_line import any_of, handles, has_option, program
from gate.harnesses.protocol import Harness, Selection
from gate.model import Case


def select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """Goes by the last part of each name, since versions join the parts differently. Vitest takes `-t` only once."""
    titles = handles(cases)
    programs = [program(word) for word in words[:3]]
    if not titles or "vitest" not in programs or "--" in words:
        return None
    if has_option(words, "-t", "--testNamePattern"):
        return None
    return Selection([*words, "-t", f"{any_of(titles)}$"])


HARNESS = Harness("vitest", select)
