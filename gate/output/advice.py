"""What to do next about a case that blocks or was accepted."""

from gate.model.verdict import CaseVerdict, LimitCheck, Verdict
from gate.output.figures import bounds
from gate.output.words import count


def advice(case: CaseVerdict, verdict: Verdict, accept_label: str | None = None, *, pull_request: bool = True) -> str:
    """Nothing for any other case. Outside a pull request there is no label to add."""
    if not (case.blocks or case.accepted):
        return ""
    file = verdict.thresholds_file or "thresholds.yaml"
    missed = [check for check in case.limits if not check.passed and not check.soft]
    edits = " and ".join(_edit(case, check, file) for check in missed)
    if case.accepted:
        return f"Change {edits} or looser, or the next pull request misses this limit too." if missed else ""
    if case.status == "failed":
        return "Mend the benchmark; the job's log should say what went wrong."
    if case.status == "missing":
        return f"Measure it again or, if it is gone on purpose, remove its entry from {file}."
    if any(check.base_missed for check in missed):
        return f"The limit may be too tight for the noise: run again, or change {edits} or looser."
    if missed:
        return f"Make it faster or, if this is intended, change {edits} or looser."
    return _for_a_slowdown(case, verdict, accept_label) if pull_request else ""


def _edit(case: CaseVerdict, check: LimitCheck, file: str) -> str:
    place = f"{file}:{check.line}" if check.line else file
    measured = bounds(case, check)[0].replace(",", "")
    return f"{place} to '{check.key}: {measured}'"


def _for_a_slowdown(case: CaseVerdict, verdict: Verdict, accept_label: str | None) -> str:
    accept = f"add the label '{accept_label}'" if accept_label else "accept it on the pull request"
    if case.against == "history" and verdict.unrecorded:
        return (
            f"The cause may have merged already, in the base's last {count(verdict.unrecorded, 'commit')}: run again "
            f"when the base is recorded, or use 'against: base'. If this change is the cause, mend it or {accept}."
        )
    return f"Make it faster or, if this is intended, {accept}."
