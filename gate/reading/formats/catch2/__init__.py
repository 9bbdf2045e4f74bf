"""Catch2: its XML and console reporters."""

from gate.reading.parsing.log import Log
from gate.reading.parsing.results import Results
from gate.reading.protocol import Format, TextForm


def _read_xml(log: Log, out: Results) -> None:
    from gate.reading.formats.catch2 import xml_report

    xml_report.read(log, out)


def _read_console(log: Log, out: Results) -> None:
    from gate.reading.formats.catch2 import console

    console.read(log, out)


FORMAT = Format(
    "catch2",
    forms=(
        TextForm(("<Catch",), r"<Catch(?:2TestRun)?[\s>]", _read_xml),
        TextForm(("benchmark name",), r"^benchmark name ++samples", _read_console),
    ),
)
