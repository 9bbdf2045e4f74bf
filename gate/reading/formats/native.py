"""results.json, the gate's own format."""

from dataclasses import replace
from typing import Any

from gate.model import GateError, Run
from gate.model.errors import quote
from gate.model.reading import Statistic
from gate.reading.formats import bmf
from gate.reading.parsing.node import Repeated
from gate.reading.parsing.shapes import has
from gate.reading.parsing.statistic import Chooser, Stated
from gate.reading.protocol import Format


def read(documents: list[Any], statistic: Statistic | None) -> Run:
    """The one run that a file holds."""
    if len(documents) > 1:
        raise GateError(f"it holds {len(documents)} runs; save each in a file of its own")
    data = documents[0]
    cases = data.get("cases") if isinstance(data, dict) else None
    for index, entry in enumerate([data, *(cases if isinstance(cases, list) else ())], -1):
        if isinstance(entry, Repeated):
            place = f"cases[{index}]: " if index >= 0 else ""
            raise GateError(f"{place}the key {quote(entry.key)} is given twice; remove one")
    run, chooser = Run.from_dict(data), Chooser(statistic)
    settled = tuple(chooser.settle(case, Stated()) for case in run.cases)
    return replace(run, cases=settled, warnings=(*run.warnings, *chooser.warnings()), harness="native")


def fits(document: Any) -> bool:
    """In Bencher's format a benchmark may be called `cases`."""
    return has(document, "cases") and not bmf.fits(document)


FORMAT = Format("native", forms=())
