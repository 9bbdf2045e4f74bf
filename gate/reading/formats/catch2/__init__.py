"""Catch2: its XML and console reporters."""

from gate.reading.formats.catch2 import console, xml_report
from gate.reading.protocol import Format, TextForm

FORMAT = Format(
    "catch2",
    forms=(
        TextForm(("<Catch",), r"<Catch(?:2TestRun)?[\s>]", xml_report.read),
        TextForm(("benchmark name",), r"^benchmark name ++samples", console.read),
    ),
)
