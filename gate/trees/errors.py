"""The failure that isolation exists to prevent."""

from gate.model import GateError


class WrongCodeError(GateError):
    """One side would run the other's code. Unlike a base that fails, that leaves no verdict."""
