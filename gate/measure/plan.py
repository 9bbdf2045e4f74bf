"""What to run, and how often."""

from dataclasses import dataclass
from typing import Literal

from gate.model import GateError
from gate.model.rounds import Method
from gate.trees.job import Job

MAX_RETRIES = 5
"""The best attempt counts against a limit, so with many more a slow case would pass by luck."""


@dataclass(frozen=True)
class Plan(Job):
    """How to measure."""

    retries: int | None = None
    """How often the harness may be started again; left out, as often as the way of measuring needs."""
    against: str | None = None
    max_time: float | None = None
    """Seconds for all measuring against the base; left out, it follows from the harness's own time."""
    method: Method | None = None
    """Left out, the best one that is safe."""
    profile: bool = False
    recording: Literal["always", "if measured"] | None = None
    """Whether the run goes into the history, which needs a value for every case."""

    def __post_init__(self) -> None:
        if not self.command:
            raise GateError(
                "there is no command to run; give --time COMMAND, or write it after --, as in `run -- pytest`"
            )
        if self.retries is not None and not 0 <= self.retries <= MAX_RETRIES:
            raise GateError(
                f"retries is {self.retries}; choose 0 to {MAX_RETRIES}; with more, a slow case could pass by chance"
            )
        if self.timeout is not None and not 0 < self.timeout < 1e7:
            raise GateError(f"timeout is {self.timeout:g}; give the seconds that one run of the harness may take")
        if self.max_time is not None and not 0 < self.max_time < 1e7:
            raise GateError(f"max-time is {self.max_time:g}; give the seconds that measuring against the base may take")
