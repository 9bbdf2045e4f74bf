"""The cases that the change cannot affect. They pass without being compared."""

import re
from collections.abc import Mapping, Sequence

from gate.judge.context import Context, Why
from gate.model.rounds import CaseId
from gate.model.scope import ScopeRuns
from gate.model.verdict import CaseVerdict
from gate.thresholds import Thresholds


def passed(
    cases: Sequence[CaseVerdict], scopes: Sequence[ScopeRuns], thresholds: Thresholds, context: Context
) -> list[CaseVerdict]:
    """Mark the unaffected cases as passed, and add the benchmarks that were not run and are not listed yet."""
    measured = {(each.suite, each.machine, each.name): each.why for each in context.unaffected if each.has_run}
    left_out = {(each.suite, each.name): each.why for each in context.unaffected if not each.has_run}
    gone, listed = set(context.base_only), set()
    result = []
    for case in cases:
        why = measured.get((case.suite, case.machine, case.name))
        if key := left_out_as(case.id, left_out):
            listed.add(key)
            why = left_out[key] if case.status == "missing" else why
        # Identical code must still keep its limits, which the change may have tightened.
        misses_a_limit = why == "identical" and not all(limit.passed for limit in case.limits)
        keeps_status = case.status == "failed" or case.id in gone or misses_a_limit
        result.append(_as_passed(case, why) if why and not keeps_status else case)
    machines = {scope.suite: scope.machine for scope in scopes}
    for (suite, name), why in left_out.items():
        rule = thresholds.rule(name, None, suite, machines.get(suite))
        if (suite, name) not in listed and not rule.ignore:
            case = CaseVerdict(
                name, None, "ok", False, suite=suite, machine=machines.get(suite), advisory=not rule.gates
            )
            result.append(_as_passed(case, why))
    return result


def left_out_as(id_: CaseId, left_out: Mapping[tuple[str | None, str], Why]) -> tuple[str | None, str] | None:
    """The suite and name under which a case was left out. A Go function covers its sub-benchmarks too."""
    if (id_.suite, id_.name) in left_out:
        return id_.suite, id_.name
    function = re.match(r".*?\.Benchmark\w*(?=[-/])", id_.name)
    return (id_.suite, function[0]) if function and left_out.get((id_.suite, function[0])) == "identical" else None


def _as_passed(case: CaseVerdict, why: Why) -> CaseVerdict:
    return CaseVerdict(
        case.name,
        case.metric,
        "ok",
        False,
        value=case.value,
        unit=case.unit,
        suite=case.suite,
        machine=case.machine,
        better=case.better,
        attempts=case.attempts,
        limits=case.limits if why == "identical" else (),
        advisory=case.advisory,
        unaffected=why,
    )
