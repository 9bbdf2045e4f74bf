"""OneFlow's speed test, and any log of its shape."""

from gate.harnesses.protocol import Harness, Recipe, TextForm
from gate.parsing.log import Log
from gate.parsing.results import Results

_SIGN = r"^[^\w\n+]{0,20}+(?:Relative speed: |\w\S*+ (?>[^\n]{1,2000}? time: )\S++ (?:\w++ )?\(=)"


def read(log: Log, out: Results) -> None:
    """A case for each block."""
    from gate.harnesses.oneflow import reader

    reader.read(log, out)


HARNESS = Harness(
    "oneflow",
    forms=(TextForm(("Relative speed: ", "(= "), _SIGN, read),),
    recipe=lambda _: Recipe(prints=True),
)
