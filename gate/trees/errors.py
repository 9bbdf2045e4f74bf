"""The failure that isolation exists to prevent."""

from gate.model import GateError


class WrongCodeError(GateError):
    """A side would not run its own code on equal terms. Unlike a base that fails, that leaves no verdict."""
