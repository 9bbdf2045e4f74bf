"""Turns the bytes that a harness wrote into a Run. Each format has a module in `formats`; `parsing` has their tools."""

from gate.reading.file import NoResultsError, parse, read
from gate.reading.registry import NAMES as FORMATS
from gate.reading.registry import check_name, every, get

__all__ = ["FORMATS", "NoResultsError", "check_name", "every", "get", "parse", "read"]
