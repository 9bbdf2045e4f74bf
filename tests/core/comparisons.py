"""Finished sequential tests, as `run --against` hands them to the judge."""

from gate.judge import Context
from gate.model import Side
from gate.model.rounds import CaseId, Comparison, Round


def comparison(finding, change, seconds_needed=None):
    rounds = (Round(Side(200.0), Side(200 * (1 + change))),) * 12
    return Comparison(
        "lockstep", rounds, finding, change, (change - 0.009, change + 0.009), 0.01, 0.035, seconds_needed
    )


def compared(**findings):
    """A context in which each named case has the given finding and change."""
    comparisons = {CaseId(None, name, None): comparison(*finding) for name, finding in findings.items()}
    return Context(commit="abcdef0123", base_commit="1234567890", comparisons=comparisons)
