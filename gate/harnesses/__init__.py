"""Harness output in, a Run out. Each harness has one module or folder here; `protocol` says what it holds."""

from gate.harnesses.reading import NoResultsError, parse, read
from gate.harnesses.registry import NAMES as FORMATS
from gate.harnesses.registry import check_name, every, get

__all__ = ["FORMATS", "NoResultsError", "check_name", "every", "get", "parse", "read"]
