"""Rounds of base and head, as `run --against` hands them to the judge."""

from gate.judge import Context
from gate.model import Measurement
from gate.model.rounds import CaseId, Round


def rounds(*heads, base=100.0, method="lockstep", **more):
    return [Round(Measurement(base), Measurement(head), method, **more) for head in heads]


def measured(final=True, **cases):
    """A context in which each named case has the given rounds."""
    by_id = {CaseId(None, name, None): own for name, own in cases.items()}
    return Context(commit="abcdef0123", base_commit="1234567890", rounds=by_id, final=final)


def compared(**findings):
    """A context in which each named case has 12 rounds around the given change; a suspect's scatter widely."""

    def around(finding, change, *_):
        scatter = 1.4 if finding == "suspect" else 1.014
        return rounds(*[100 * (1 + change) * scatter**sign for sign in (1, -1) * 6])

    return measured(**{name: around(*finding) for name, finding in findings.items()})
