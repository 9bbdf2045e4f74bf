"""The harness's own output lines, each marked as passed or failed."""

from collections import Counter
from collections.abc import Mapping

from gate.judge.limits import within
from gate.model import Key, LogLine
from gate.model.scope import ScopeRuns
from gate.model.verdict import CaseVerdict, MarkedLine


def marked_logs(scope: ScopeRuns, verdicts: Mapping[Key, CaseVerdict]) -> tuple[tuple[MarkedLine, ...], ...]:
    """One log for each file. A limit marks each attempt by its own number, whichever attempt counted."""
    if not all(run.log for run in scope.runs):
        return ()
    seen: Counter[Key] = Counter()
    logs = []
    for run in scope.runs:
        lines = []
        for line in run.log:
            key = line.name or "", line.metric
            hidden = key in scope.attempts and key not in verdicts
            if not hidden:
                lines.append(MarkedLine(line.text, _mark(line, verdicts.get(key), seen[key])))
        logs.append(tuple(lines))
        seen.update(case.key for case in run.cases)
    return tuple(logs)


def _mark(line: LogLine, case: CaseVerdict | None, attempt: int) -> bool | None:
    if case is None or line.shows is None:
        return None
    results = [
        within(check.key, check.limit, check.attempts[attempt])
        for check in case.limits
        if (check.key == "min_relative_speed") == (line.shows == "relative_speed") and attempt < len(check.attempts)
    ]
    if line.shows == "value" and case.against and not (case.advisory and case.metric):
        results.append(not case.regressed and not case.drifted)
    return all(results) if results else None
