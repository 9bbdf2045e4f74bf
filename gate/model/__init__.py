"""The frozen data that passes between the parts. Nothing here touches a file, a process or the network."""

from gate.model.case import Case, Key, Printed, Side, label
from gate.model.errors import GateError
from gate.model.record import Column, Record, Restart
from gate.model.run import LogLine, Run
from gate.model.units import Direction
from gate.model.verdict import (
    Baseline,
    CaseVerdict,
    Doubt,
    Drift,
    LimitCheck,
    MarkedLine,
    Outcome,
    ScopeSummary,
    Status,
    Verdict,
)

__all__ = [
    "Baseline",
    "Case",
    "CaseVerdict",
    "Column",
    "Direction",
    "Doubt",
    "Drift",
    "GateError",
    "Key",
    "LimitCheck",
    "LogLine",
    "MarkedLine",
    "Outcome",
    "Printed",
    "Record",
    "Restart",
    "Run",
    "ScopeSummary",
    "Side",
    "Status",
    "Verdict",
    "label",
]
