"""Catch2: its XML and console reporters."""

import re
from collections.abc import Sequence

from gate.harnesses import command_line
from gate.harnesses.protocol import Harness, Selection, TextForm
from gate.model import Case
from gate.parsing.log import Log
from gate.parsing.results import Results


def _read_xml(log: Log, out: Results) -> None:
    from gate.harnesses.catch2 import xml_report

    xml_report.read(log, out)


def _read_console(log: Log, out: Results) -> None:
    from gate.harnesses.catch2 import console

    console.read(log, out)


def _select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """Catch2 chooses whole test cases. An option for the reporter shows that the words reach it."""
    test_cases = command_line.handles(cases)
    if not test_cases or not command_line.has_option(words, "--reporter", "-r") or "--" in words:
        return None
    # These have a meaning in a test spec that no backslash takes away in every version.
    if any(re.search(r'^(?:[-~]|exclude:)|[*"\\]', name) for name in test_cases):
        return None
    return Selection([*words, ",".join(re.sub(r"[,\[\]]", r"\\\g<0>", name) for name in test_cases)])


HARNESS = Harness(
    "catch2",
    forms=(
        TextForm(("<Catch",), r"<Catch(?:2TestRun)?[\s>]", _read_xml),
        TextForm(("benchmark name",), r"^benchmark name ++samples", _read_console),
    ),
    select=_select,
)
