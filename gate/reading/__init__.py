"""Harness output in, a Run out. Each harness has one module or folder here; `protocol` says what it holds."""

from gate.reading.file import NoResultsError, parse, read
from gate.reading.registry import NAMES as FORMATS
from gate.reading.registry import check_name, every, get

__all__ = ["FORMATS", "NoResultsError", "check_name", "every", "get", "parse", "read"]
