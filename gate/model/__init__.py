"""The frozen data that passes between the parts. Nothing here touches a file, a process or the network."""

from gate.model.case import Case, Key, Measurement, Printed, label
from gate.model.errors import GateError
from gate.model.record import Column, Record, Restart
from gate.model.run import LogLine, Run
from gate.model.units import Direction

__all__ = [
    "Case",
    "Column",
    "Direction",
    "GateError",
    "Key",
    "LogLine",
    "Measurement",
    "Printed",
    "Record",
    "Restart",
    "Run",
    "label",
]
