"""The table of the whole run, as plain cells."""

from collections.abc import Callable, Sequence

from gate.model.verdict import CaseVerdict, LimitCheck
from gate.output import figures
from gate.output.change import with_interval
from gate.output.clusters import severity
from gate.output.numbers import number, share

NUMERIC = ("Value", "Baseline", "Change", "Spread", "Detects", "Relative", "Rounds")


def listed(cases: Sequence[CaseVerdict]) -> list[CaseVerdict]:
    """The cases that get a row, the worst first. A secondary metric gets none if it is unchanged and has no limit."""
    shown = [case for case in cases if not (case.metric and case.status == "ok" and not case.limits)]
    return sorted(shown or cases, key=severity)


def _status(case: CaseVerdict) -> str:
    if case.unaffected:
        return "not affected"
    if case.accepted:
        return f"{case.status} (accepted)"
    return f"{case.status} (advisory)" if case.advisory and case.faulty else case.status


def _limit(case: CaseVerdict, check: LimitCheck) -> str:
    measured, limit = figures.bounds(case, check)
    within, beyond = ("≤", ">") if check.key == "max" else ("≥", "<")
    sign = within if check.passed else beyond
    if check.key == "min_relative_speed":
        return f"{measured}× {sign} {limit}×"
    return f"{sign} {limit}" if measured == figures.value(case, case.value) else f"{measured} {sign} {limit}"


def _relative(case: CaseVerdict) -> str:
    limited = any(check.key == "min_relative_speed" for check in case.limits)
    return "" if case.relative_speed is None or limited else f"{number(case.relative_speed)}×"


_COLUMNS: dict[str, Callable[[CaseVerdict], str]] = {
    "Value": lambda case: figures.value(case, case.value),
    "Baseline": lambda case: figures.value(case, case.baseline),
    "Change": lambda case: "" if case.change is None else with_interval(case.change, case.interval),
    "Spread": lambda case: "" if case.spread is None else f"±{share(case.spread)}",
    "Detects": lambda case: "" if case.detectable is None else share(case.detectable),
    "Relative": _relative,
    "Limits": lambda case: ", ".join(_limit(case, check) for check in case.limits),
    "Attempts": lambda case: figures.attempts(case) if len(case.attempts) > 1 else "",
    "Rounds": lambda case: f"{case.rounds:,}" if case.method and case.rounds else "",
    "Status": _status,
    "Trend": figures.trend,
}


def columns(cases: Sequence[CaseVerdict]) -> dict[str, list[str]]:
    """Each heading with its cells; a column that is empty for every case is left out."""
    table = {heading: [cell(case) for case in cases] for heading, cell in _COLUMNS.items()}
    if any(case.rule is not None for case in cases):
        table["Min. change"] = [figures.min_change(case) for case in cases]
    return {heading: cells for heading, cells in table.items() if any(cells)}
