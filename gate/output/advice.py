"""What to do next: about the whole verdict, and about one case that blocks or was accepted."""

from gate.model.verdict import CaseVerdict, LimitCheck, Verdict
from gate.output.clusters import severity
from gate.output.figures import bounds
from gate.output.headline import complaint
from gate.output.words import count


def next_step(
    verdict: Verdict, label: str | None = None, accept_label: str | None = None, *, pull_request: bool = True
) -> str:
    """The next step for a stopped merge. It is empty if a problem's own message already gives the step."""
    if verdict.needs_person and not verdict.stops_merge:
        if verdict.approved or not pull_request:
            return ""
        put_back = f"put the label '{label}' on again, or switch auto-merge on" if label else "merge it by hand"
        return f"If this is intended, a person must {put_back}. That approves this commit only."
    if verdict.problems:
        return ""
    blocking = [case for case in verdict.cases if case.blocks]
    if verdict.base_blocks and verdict.outcome == "broken" and not verdict.incomplete:
        otherwise = f" If the base cannot work with this change, {_accept(accept_label)}." if pull_request else ""
        return f"If a fresh checkout must be installed or built first, give a 'setup' command that does it.{otherwise}"
    if verdict.outcome == "regression":
        blocking = [case for case in blocking if case.worse]
    return advice(min(blocking, key=severity), verdict, accept_label, pull_request=pull_request) if blocking else ""


def advice(case: CaseVerdict, verdict: Verdict, accept_label: str | None = None, *, pull_request: bool = True) -> str:
    """The advice for a case that blocks or was accepted. Outside a pull request, it mentions no label."""
    if not (case.blocks or case.accepted):
        return ""
    file, accept = verdict.thresholds_file or "thresholds.yaml", _accept(accept_label)
    missed = [check for check in case.limits if not check.passed and not check.soft]
    edits = " and ".join(_edit(case, check, file) for check in missed)
    improve = "Make it faster" if complaint(case) == "too slow" else "Fix it"
    if case.accepted and case.required:
        return f"Remove its entry from {file}, or the next pull request is stopped too."
    if case.accepted:
        return f"Change {edits} or looser, or the next pull request misses this limit too." if missed else ""
    if case.status == "failed":
        return "Fix the benchmark; the job's log should say what went wrong."
    if case.required:
        return f"Measure it again or, if it is gone on purpose, remove its entry from {file}."
    if any(check.base_missed for check in missed):
        return f"The limit may be too tight for the noise: run again, or change {edits} or looser."
    if missed:
        return f"{improve} or, if this is intended, change {edits} or looser."
    if not pull_request:
        return ""
    if case.status == "missing":
        return (
            f"Bring the case back, give its new name a 'renamed_from' in {file}, or {accept} if it is gone on purpose."
        )
    if case.undecided:
        return f"Run it again with a larger 'max-time' and no 'retries' or, if the slowdown is intended, {accept}."
    if case.incomparable:
        return f"If this change fixes the benchmark, {accept}."
    if case.against == "history" and verdict.unrecorded:
        return (
            f"The cause may have merged already, in the base's last {count(verdict.unrecorded, 'commit')}: run again "
            f"when the base is recorded, or use 'against: base'. If this change is the cause, fix it or {accept}."
        )
    return f"{improve} or, if this is intended, {accept}."


def _accept(accept_label: str | None) -> str:
    return f"add the label '{accept_label}'" if accept_label else "accept it on the pull request"


def _edit(case: CaseVerdict, check: LimitCheck, file: str) -> str:
    place = f"{file}:{check.line}" if check.line else file
    measured = bounds(case, check)[0].replace(",", "")
    return f"{place} to '{check.key}: {measured}'"
