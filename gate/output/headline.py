"""The verdict in one line, and what to do about its warnings. Neither contains an untrusted name."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from gate.model import units
from gate.model.verdict import CaseVerdict, DoubtReason, Status, Verdict
from gate.output.figures import is_speed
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
# The other doubts come with a message of their own, which names the remedy.
_REMEDIES: dict[DoubtReason, str] = {
    "not-comparable": (
        "Such a case is checked again once the base measures the same thing, or the history has enough new runs. "
        "Until then, only a limit can check it."
    ),
    "unchecked": (
        "To have every case checked, measure the base in the same job ('against: base'), record runs of the default "
        "branch, or set limits."
    ),
    "suspect": "A suspect case may be slower, or only noisy. Measure again, or for longer, to settle it.",
}


class Headline(NamedTuple):
    """The headline and its mark, which is ✔️ only for a change that was checked."""

    mark: str
    text: str

    def __str__(self) -> str:
        return f"{self.mark} {self.text}"


class _Counter:
    """Counts benchmarks, so that one with three metrics counts once."""

    def __init__(self, verdict: Verdict) -> None:
        self._noun = "benchmark" if any(case.metric for case in verdict.cases) else "case"

    @staticmethod
    def number(cases: Iterable[CaseVerdict]) -> int:
        return len({(case.suite, case.machine, case.name) for case in cases})

    def __call__(self, cases: Iterable[CaseVerdict], one: str = "", several: str = "") -> str:
        """`2 cases`, followed by the verb that fits the number."""
        number = self.number(cases)
        return f"{count(number, self._noun)} {one if number == 1 else several or one}".rstrip()


def headline(verdict: Verdict, *, pull_request: bool = True) -> Headline:
    """The verdict in one line. Outside a pull request, it does not mention the merge."""
    counted = _Counter(verdict)
    total = counted(verdict.cases)
    if verdict.outcome == "broken":
        return Headline(FAILED, _why_broken(verdict, counted))
    if worse := [case for case in verdict.cases if case.blocks and case.worse]:
        number = counted.number(worse)
        effect = f" {'blocks' if number == 1 else 'block'} the merge" if pull_request else ""
        what = ", ".join(dict.fromkeys(complaint(case) for case in sorted(worse, key=lambda case: case.metric or "")))
        return Headline(FAILED, f"{what.capitalize()}: {number:,} of {total}{effect}")
    if verdict.needs_person:
        if verdict.approved:
            return Headline(WARNED, "Approved by a person: the check alone could not pass this change")
        return Headline(WARNED, "Needs a person: the check alone cannot pass this change")
    if verdict.outside_paths:
        return Headline(PASSED, "Speed check passed: this change cannot affect the benchmarks")
    nothing_gates = verdict.advisory or not verdict.expected
    if nothing_gates and (faulty := [case for case in verdict.cases if case.advisory and case.faulty]):
        return Headline(WARNED, f"Advisory only: {counted.number(faulty):,} of {total} did not pass")
    if doubts := verdict.doubts:
        verb = "Not fully checked" if any(case.checked for case in verdict.cases) else "Not checked"
        return Headline(WARNED, f"{verb}: {'; '.join(_doubt(doubt, verdict, counted) for doubt in doubts)}")
    return Headline(PASSED, ", ".join([f"Speed check passed: {total}", *_tally(verdict)]))


def complaint(case: CaseVerdict) -> str:
    """What is wrong with a case that got worse, in two words."""
    if is_speed(case):
        return "too slow"
    metric = (case.metric or "").lower()
    is_size = units.factor(case.unit, "B") is not None or case.unit == "B/op"
    if "alloc" in metric and not is_size:
        return "more allocations"
    if any(word in metric for word in ("mem", "alloc", "heap", "rss")):
        return "more memory"
    return "too large" if is_size else "worse results"


def remedies(verdict: Verdict) -> list[str]:
    """What to do about the doubts in the headline of a pass."""
    if verdict.outcome != "pass":
        return []
    # Where the base was measured, a case without a baseline is simply new, and nothing needs doing.
    only_new = any(case.against == "base" for case in verdict.cases) and not verdict.uncompared_scopes
    return [
        _REMEDIES[doubt] for doubt in verdict.doubts if doubt in _REMEDIES and (doubt != "unchecked" or not only_new)
    ]


def _why_broken(verdict: Verdict, counted: _Counter) -> str:
    kinds: list[tuple[Callable[[CaseVerdict], bool], str, str]] = [
        (lambda case: case.status == "failed", "failed", ""),
        (lambda case: case.status == "missing", "is missing", "are missing"),
        (lambda case: case.status == "new", "failed on the base", ""),
        (lambda case: case.status == "suspect", "may be much slower", ""),
    ]
    causes = ["the base could not be measured"] * verdict.base_blocks
    for is_of_kind, one, several in kinds:
        if cases := [case for case in verdict.cases if case.blocks and is_of_kind(case)]:
            causes.append(counted(cases, one, several))
    if verdict.incomplete:
        return f"Broken run: {', '.join(causes) or 'there is no verdict'}"
    return f"Could not be checked: {', '.join(causes)}"


def _doubt(doubt: DoubtReason, verdict: Verdict, counted: _Counter) -> str:
    cases = verdict.expected
    match doubt:
        case "base-failed" if verdict.base_excuse == "new-benchmarks":
            return "this change adds the first benchmarks, so there is nothing to compare with yet"
        case "base-failed":
            return "the base could not be measured"
        case "missing":
            return f"{counted((case for case in cases if case.status == 'missing'), 'is', 'are')} missing"
        case "not-comparable":
            return f"{counted((case for case in cases if case.incomparable), 'is', 'are')} not comparable"
        case "unchecked":
            return _nothing_compared(verdict, counted)
        case "suspect":
            return f"{counted((case for case in cases if case.status == 'suspect'), 'is', 'are')} still suspect"
        case "shared-dependencies":
            return "the dependencies changed, and both sides ran on one installation"


def _nothing_compared(verdict: Verdict, counted: _Counter) -> str:
    if any(scope.baseline.other_machines for scope in verdict.uncompared_scopes):
        return "this machine has too little history" if len(verdict.parts) == 1 else "a machine has too little history"
    if not verdict.cases:
        return "every case is ignored"
    unchecked = [case for case in verdict.expected or verdict.cases if not case.checked and not case.broken]
    return (
        f"there is nothing to compare {counted(unchecked)} with yet" if unchecked else "no case that gates has a value"
    )


def _tally(verdict: Verdict) -> list[str]:
    accepted = _Counter.number(case for case in verdict.cases if case.accepted)
    main = [case for case in verdict.cases if not case.accepted and case.metric is None]
    tally = [(sum(case.status == status for case in main), words) for status, words in _TALLIED.items()]
    return [f"{amount:,} {words}" for amount, words in [(accepted, "accepted"), *tally] if amount]
