"""The table of the whole run, as plain cells."""

from collections.abc import Callable, Sequence

from gate.model import CaseVerdict, LimitCheck
from gate.output import words
from gate.output.numbers import number, share, signed

NUMERIC = ("Value", "Baseline", "Change", "Spread", "Detects", "Relative")


def _status(case: CaseVerdict) -> str:
    excuse = "accepted" if case.accepted else "advisory" if case.advisory and case.status in words.BAD else ""
    return f"{case.status} ({excuse})" if excuse else case.status


def _limit(case: CaseVerdict, check: LimitCheck) -> str:
    measured, limit = words.bounds(case, check)
    sign = ("≤" if check.passed else ">") if check.key == "max" else ("≥" if check.passed else "<")
    if check.key == "min_relative_speed":
        return f"{measured}× {sign} {limit}×"
    return f"{sign} {limit}" if measured == words.value(case, case.value) else f"{measured} {sign} {limit}"


def _relative(case: CaseVerdict) -> str:
    limited = any(check.key == "min_relative_speed" for check in case.limits)
    return "" if case.relative_speed is None or limited else f"{number(case.relative_speed)}×"


_COLUMNS: dict[str, Callable[[CaseVerdict], str]] = {
    "Value": lambda case: words.value(case, case.value),
    "Baseline": lambda case: words.value(case, case.baseline),
    "Change": lambda case: "" if case.change is None else signed(case.change),
    "Spread": lambda case: "" if case.spread is None else f"±{share(case.spread)}",
    "Detects": lambda case: "" if case.detectable is None else share(case.detectable),
    "Relative": _relative,
    "Limits": lambda case: ", ".join(_limit(case, check) for check in case.limits),
    "Attempts": lambda case: words.attempts(case) if len(case.attempts) > 1 else "",
    "Status": _status,
    "Trend": words.trend,
}


def columns(cases: Sequence[CaseVerdict]) -> dict[str, list[str]]:
    """Each heading with its cells; a column that is empty for every case is left out."""
    table = {heading: [cell(case) for case in cases] for heading, cell in _COLUMNS.items()}
    if any(case.rule is not None for case in cases):
        table["Min. change"] = [words.rule(case) for case in cases]
    return {heading: cells for heading, cells in table.items() if any(cells)}
