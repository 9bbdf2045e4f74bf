"""Catch2: its XML and console reporters."""

from gate.harnesses.protocol import Harness, TextForm
from gate.parsing.log import Log
from gate.parsing.results import Results


def _read_xml(log: Log, out: Results) -> None:
    from gate.harnesses.catch2 import xml_report

    xml_report.read(log, out)


def _read_console(log: Log, out: Results) -> None:
    from gate.harnesses.catch2 import console

    console.read(log, out)


HARNESS = Harness(
    "catch2",
    forms=(
        TextForm(("<Catch",), r"<Catch(?:2TestRun)?[\s>]", _read_xml),
        TextForm(("benchmark name",), r"^benchmark name ++samples", _read_console),
    ),
)
