"""OneFlow's speed test, and any log of its shape."""

from gate.reading.parsing.log import Log
from gate.reading.parsing.results import Results
from gate.reading.protocol import Format, TextForm

_SIGN = r"^[^\w\n+]{0,20}+(?:Relative speed: |\w\S*+ (?>[^\n]{1,2000}? time: )\S++ (?:\w++ )?\(=)"


def read(log: Log, out: Results) -> None:
    """A case for each block."""
    from gate.reading.formats.oneflow import reader

    reader.read(log, out)


FORMAT = Format(
    "oneflow",
    forms=(TextForm(("Relative speed: ", "(= "), _SIGN, read),),
)
