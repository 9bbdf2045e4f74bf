"""A verdict on the run's page: the log, the annotations, the summary and the outputs."""

import json
from collections.abc import Sequence
from pathlib import Path

from gate.ci.forge.runner import SUMMARY_BYTES, Level, add_summary, annotate
from gate.ci.step import Step
from gate.git import Repository
from gate.model.verdict import Verdict
from gate.output import markdown, profile, terminal
from gate.output.reasons import reason

# GitHub shows ten of a kind for a step, and fifty for a job.
_MAX_ANNOTATIONS = 50
_MAX_FUNCTIONS = 5


def text(step: Step, verdict: Verdict, notes: Sequence[str], limit: int) -> str:
    """The comment, which with a larger `limit` is the summary."""
    event = step.event
    return markdown.comment(
        verdict,
        commit_url=f"{event.repository_url}/commit/{verdict.commit}" if verdict.commit else None,
        run_url=step.run_url,
        repository_url=event.repository_url,
        label=step.inputs.label,
        accept_label=step.inputs.accept_label,
        notes=notes,
        limit=limit,
        pull_request=step.event.is_merging,
    )


def show(step: Step, verdict: Verdict, notes: Sequence[str], *, blocking: bool, share: int = 1) -> None:
    """Write the log, annotations, summary and outputs. `share` is the number of verdicts that share the summary."""
    step.output("outcome", verdict.outcome)
    step.output_file("verdict", "verdict.json", json.dumps(verdict.to_dict()))
    add_summary(step.env, text(step, verdict, notes, SUMMARY_BYTES // share))
    print(terminal.table(verdict, colour=not step.env.get("NO_COLOR"), pull_request=step.event.is_merging), flush=True)
    _annotate(verdict, "error" if blocking else "warning")


def _annotate(verdict: Verdict, level: Level) -> None:
    _annotate_functions(verdict)
    for problem in verdict.problems[:_MAX_ANNOTATIONS]:
        annotate(level, problem)
    if verdict.base_failure is not None and verdict.base_excuse != "new-benchmarks":
        annotate(level if verdict.base_blocks else "warning", f"The base could not be measured: {verdict.base_failure}")
    for why in () if verdict.approved else verdict.needs_person[:_MAX_ANNOTATIONS]:
        annotate("warning", f"{why} A person must approve it.")
    blocking = [case for case in verdict.cases if case.blocks]
    thresholds_file = _in_checkout(verdict.thresholds_file) if blocking and verdict.thresholds_file else None
    for case in blocking[:_MAX_ANNOTATIONS]:
        line = next((limit.line for limit in case.limits if not limit.passed), None)
        file = thresholds_file if line else None
        annotate(level, f"{case.label}: {reason(case)}", file=file or "", line=line if file else None)
    if len(blocking) > _MAX_ANNOTATIONS:
        annotate(level, f"{len(blocking) - _MAX_ANNOTATIONS:,} more cases block; the job's summary lists them.")
    for part in [part for part in verdict.parts if part.baseline.other_machines][:_MAX_ANNOTATIONS]:
        annotate(
            "warning",
            f"This machine ({part.machine}) has too little history, and other machines' runs are no baseline for it. "
            "Limits still apply. `against: base` needs no history.",
        )
    for warning in verdict.warnings[:_MAX_ANNOTATIONS]:
        annotate("warning", warning)


def _annotate_functions(verdict: Verdict) -> None:
    """Mark in the diff where each case gained most time. For a library's function, mark the line that calls it."""
    messages: dict[tuple[str, int], str] = {}
    for case in sorted(verdict.cases, key=lambda case: -(case.change or 0.0)):
        for function in case.profile:
            own = function.caller or function
            if own.file and own.line:
                messages.setdefault((own.file, own.line), profile.as_annotation(case.label, function))
                break
    for (file, line), message in list(messages.items())[:_MAX_FUNCTIONS]:
        annotate("warning", message, title="speed-gate: this got slower", file=file, line=line)


def _in_checkout(path: str) -> str:
    """An annotation names its file from the top of the repository."""
    checkout, folder = Repository.find(Path.cwd()), Path.cwd().resolve()
    return (folder.relative_to(checkout.root) / path).as_posix() if checkout else path
