"""Vitest, and tinybench, with which it measures."""

from collections.abc import Sequence
from pathlib import Path

from gate.harnesses import hooks
from gate.harnesses.command_line import any_of, handles, has_option, option_values, program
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


def _results(words: Sequence[str], _: Path) -> list[str]:
    return option_values(words, "--outputFile")


HARNESS = Harness("vitest", select, hooks.tinybench, sign=r"\bvitest bench\b", results=_results)
TINYBENCH = Harness("tinybench", hook=hooks.tinybench, sign=r"""from ["']tinybench["']""")
