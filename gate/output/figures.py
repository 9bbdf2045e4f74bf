"""One case's numbers, in its own unit."""

from datetime import datetime

from gate.model import units
from gate.model.errors import quote
from gate.model.verdict import CaseVerdict, LimitCheck
from gate.output.numbers import number, quantity, share, sparkline

_MOST_ATTEMPTS = 20
_MOST_BARS = 30
# A limit this many times above or below the value, as under a wildcard, reads better in a unit of its own.
_FAR = 100


def is_speed(case: CaseVerdict) -> bool:
    """Whether it is a time or a rate."""
    return units.is_timed(case.unit)


def values_disagree(case: CaseVerdict) -> bool:
    """Whether `value` and `baseline`, which may come from single runs, suggest another change than the rounds gave."""
    if not (case.rounds and case.value and case.baseline) or case.change is None:
        return False
    ratio = case.baseline / case.value if case.better == "higher" else case.value / case.baseline
    return abs(ratio - 1 - case.change) > max(0.01, abs(case.change) / 10)


def value(case: CaseVerdict, amount: float | None, *, exact: bool = False) -> str:
    """One of the case's numbers with its unit."""
    return "" if amount is None else quantity(amount, case.unit, like=case.value, exact=exact)


def bounds(case: CaseVerdict, check: LimitCheck) -> tuple[str, str]:
    """What was measured and what the limit is, in the digits that were compared."""
    if check.key == "min_relative_speed":
        return number(check.value, exact=True), number(check.limit, exact=True)
    like = case.value if check.value / _FAR < check.limit < check.value * _FAR else None
    return value(case, check.value, exact=True), quantity(check.limit, case.unit, like=like, exact=True)


def min_change(case: CaseVerdict) -> str:
    """The `min_change` that applied, and where it came from."""
    if case.min_change is None:
        return ""
    sizes = [share(case.min_change)] if case.min_change or not case.min_amount else []
    if case.min_amount:
        sizes.append(value(case, case.min_amount))
    source = "by default" if case.rule is None else f"from {quote(case.rule)}"
    return f"{' and '.join(sizes)} {source}"


def attempts(case: CaseVerdict) -> str:
    """Every attempt's value."""
    return ", ".join(value(case, each) for each in case.attempts[:_MOST_ATTEMPTS])


def trend(case: CaseVerdict) -> str:
    """Recent history and then this run, for a case that changed."""
    if len(case.recent) < 2 or case.value is None:
        return ""
    return sparkline([*case.recent[-_MOST_BARS:], case.value])


def run_name(commit: str | None, time: datetime | None) -> str:
    """A stored run, by its commit and its day."""
    day = time.date().isoformat() if time else ""
    if commit and day:
        return f"{commit[:7]} ({day})"
    return (commit or "")[:7] or day or "an undated run"
