"""`mode: bisect`, and the same search for an alert."""

import json
from collections.abc import Sequence
from dataclasses import replace

from gate.ci.alerts.span import Search, Span
from gate.ci.errors import reason
from gate.ci.forge.runner import add_summary, annotate, commands_stopped
from gate.ci.step import Step
from gate.commands.bisect import bisect
from gate.commands.project import Project
from gate.model import GateError
from gate.model.bisection import Bisection
from gate.output import bisect as output
from gate.output.escaping import code
from gate.redaction import Redactor


def on_demand(step: Step) -> int:
    """Search between the inputs `good` and `bad`. Like the command, it exits with 1 if it finds a slowdown."""
    step.output("outcome", "broken")
    step.validate()
    inputs = step.inputs
    with step.project(needs_history=False) as project:
        found = _search(step, project, inputs.good or "", inputs.bad or "HEAD", profile=inputs.profile)
    step.output("outcome", "regression" if found.exit_code else "pass")
    step.output_file("verdict", "bisection.json", json.dumps(found.to_dict()))
    add_summary(step.env, output.markdown(found, step.event.repository_url))
    with commands_stopped():
        print(output.terminal(found))
    for culprit in found.culprits:
        annotate("error", f"The commit {culprit.commit[:7]} made it slower: {culprit.subject}")
    return 0 if inputs.advisory else found.exit_code


def for_alert(step: Step, project: Project, span: Span, cases: Sequence[str]) -> Search:
    """The commits that made these cases slower, with their profiles. An alert goes out even if the search fails."""
    try:
        found = _search(step, project, span.good, span.bad, profile=True, cases=cases)
    except GateError as error:
        return Search(f"The search for the commit failed: {code(reason(error))}")
    return Search(
        output.markdown(found, step.event.repository_url),
        [culprit.commit for culprit in found.culprits],
        [commit for commits in found.undecided for commit in commits],
    )


def _search(
    step: Step, project: Project, good: str, bad: str, *, profile: bool, cases: Sequence[str] = ()
) -> Bisection:
    with commands_stopped():
        found = bisect(project, replace(step.plan(None), profile=profile), good, bad, cases=cases)
    redactor = Redactor.from_environment()
    return replace(redactor.hide(found), notes=tuple(map(redactor.message, found.notes)))
