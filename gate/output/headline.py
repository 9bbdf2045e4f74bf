"""The verdict in one line, and what would turn a warning into a tick."""

from collections import Counter
from typing import NamedTuple

from gate.model.verdict import Doubt, Status, Verdict
from gate.output.marks import FAILED, PASSED, WARNED
from gate.output.words import count

_TALLIED: dict[Status, str] = {
    "slower": "slower (advisory)",
    "over-limit": "over-limit (advisory)",
    "failed": "failed (advisory)",
    "suspect": "suspect (advisory)",
    "faster": "faster",
    "new": "new",
    "missing": "not measured",
}
# The other doubts come with a warning of their own, which names the remedy.
_REMEDIES: dict[Doubt, str] = {
    "missing": (
        "A missing case could be slower and nobody would know. Check that the harness ran to its end. "
        "If the case is gone on purpose, nothing needs doing: the next recorded run drops it."
    ),
    "not-comparable": (
        "Such a case is checked again once the base measures the same thing, or the history has enough new runs. "
        "A limit can hold it meanwhile."
    ),
    "unchecked": (
        "To have every case checked, measure the base in the same job ('against: base'), record runs of the default "
        "branch, or set limits."
    ),
    "suspect": "A suspect case may be slower, or only noisy. Measure again, or for longer, to settle it.",
}


class Headline(NamedTuple):
    """✔️ only for a change that was checked."""

    mark: str
    text: str

    def __str__(self) -> str:
        return f"{self.mark} {self.text}"


def headline(verdict: Verdict, *, pull_request: bool = True) -> Headline:
    """Outside a pull request there is no merge to block."""
    blocking = [case for case in verdict.cases if case.blocks]
    total = count(len(verdict.cases), "case")
    if verdict.outcome == "broken":
        kinds = Counter(case.status for case in blocking if case.broken)
        causes = [f"{count(amount, 'case')} {status}" for status, amount in kinds.items()]
        return Headline(FAILED, f"Broken run: {', '.join(causes) or 'there is no verdict'}")
    if blocking:
        effect = f" {'blocks' if len(blocking) == 1 else 'block'} the merge" if pull_request else ""
        return Headline(FAILED, f"Too slow: {len(blocking):,} of {total}{effect}")
    nothing_gates = verdict.advisory or not verdict.expected
    if nothing_gates and (would_block := sum(case.advisory and case.faulty for case in verdict.cases)):
        return Headline(WARNED, f"Advisory only: {would_block:,} of {total} did not pass")
    if doubts := verdict.doubts:
        verb = "Not fully checked" if any(case.checked for case in verdict.cases) else "Not checked"
        return Headline(WARNED, f"{verb}: {'; '.join(_doubt(doubt, verdict) for doubt in doubts)}")
    return Headline(PASSED, ", ".join([f"Speed check passed: {total}", *_tally(verdict)]))


def remedies(verdict: Verdict) -> list[str]:
    """What to do about the doubts in the headline of a pass."""
    if verdict.outcome != "pass":
        return []
    return [_REMEDIES[doubt] for doubt in verdict.doubts if doubt in _REMEDIES]


def _doubt(doubt: Doubt, verdict: Verdict) -> str:
    statuses = Counter(case.status for case in verdict.expected)
    match doubt:
        case "base-failed":
            return "the base could not be measured"
        case "missing":
            return f"{_cases_are(statuses['missing'])} missing"
        case "not-comparable":
            return f"{_cases_are(sum(case.incomparable for case in verdict.expected))} not comparable"
        case "unchecked":
            return _nothing_compared(verdict)
        case "suspect":
            return f"{_cases_are(statuses['suspect'])} still suspect"
        case "shared-dependencies":
            return "the dependencies changed, and both sides ran on one installation"


def _nothing_compared(verdict: Verdict) -> str:
    if any(scope.baseline.other_machines for scope in verdict.uncompared_scopes):
        return "this machine has too little history" if len(verdict.parts) == 1 else "a machine has too little history"
    if not verdict.cases:
        return "every case is ignored"
    unchecked = sum(not case.checked and not case.broken for case in verdict.expected or verdict.cases)
    return f"there is nothing to hold {count(unchecked, 'case')} against yet"


def _cases_are(amount: int) -> str:
    return f"{count(amount, 'case')} {'is' if amount == 1 else 'are'}"


def _tally(verdict: Verdict) -> list[str]:
    accepted = sum(case.accepted for case in verdict.cases)
    statuses = Counter(case.status for case in verdict.cases if not case.accepted)
    tally = [(accepted, "accepted"), *((statuses[status], words) for status, words in _TALLIED.items())]
    return [f"{amount:,} {words}" for amount, words in tally if amount]
