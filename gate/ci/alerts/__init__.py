"""`alert`: reporting a slowdown that has merged. Only a confirmed one counts, and each is reported once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gate.ci.alerts import posting, text
from gate.ci.alerts.alert import Alert, slow_cases
from gate.ci.alerts.confirming import ConfirmedSlowdown, Confirmer, confirmer_for
from gate.ci.alerts.span import Search, Span
from gate.ci.errors import failure_note
from gate.ci.forge.api import ApiError
from gate.ci.step import Step
from gate.commands.project import Project
from gate.model import Run
from gate.model.verdict import CaseVerdict, Verdict
from gate.redaction import Redactor

__all__ = ["Watched", "watch"]

_PERMISSIONS = "Give the job `permissions:` with `issues: write` and `pull-requests: write`."


@dataclass
class Watched:
    """Markdown for the job's summary."""

    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def watch(step: Step, project: Project, runs: Sequence[Run], verdict: Verdict) -> Watched:
    """Report what has got slower up to this run, and what is fast again."""
    watched = Watched()
    if not step.inputs.alert or not runs or verdict.incomplete:
        return watched
    try:
        _Watch(step, project, confirmer_for(step, project, runs, verdict), watched.notes).run()
    except Exception as error:
        remedy = _PERMISSIONS if isinstance(error, ApiError) and error.denied else ""
        watched.failures.append(failure_note("A slowdown may have gone unreported", error, remedy))
    return watched


class _Watch:
    def __init__(self, step: Step, project: Project, confirmer: Confirmer, notes: list[str]) -> None:
        self._step, self._project, self._confirmer, self._notes = step, project, confirmer, notes
        self._issue = posting.AlertIssue(step)
        self._reported: list[Alert] = []

    def run(self) -> None:
        earlier = self._issue.outstanding()
        for good, suspects in self._confirmer.suspects().items():
            self._examine(Span(self._step, self._project, good), suspects)
        # This comes after the new slowdowns, so that one run does not close the issue and then open another.
        if over := [alert for alert in earlier if self._confirmer.is_over(alert)]:
            self._notes.append(self._issue.resolve(over, self._project.head or ""))

    def _examine(self, span: Span, suspects: Sequence[CaseVerdict]) -> None:
        known = [*self._reported, *self._issue.known(), *posting.on_pulls(self._step, span)]
        within = [alert for alert in known if alert.bad in span.commits]

        def unreported(cases: Sequence[CaseVerdict]) -> list[CaseVerdict]:
            return [case for case in cases if not any(alert.covers(case) for alert in within)]

        if not unreported(suspects):
            return
        slowdown = self._confirmer.confirm(span.good)
        if cases := span.unaccepted(slowdown.verdict, unreported(slowdown.cases)):
            self._report(span, ConfirmedSlowdown(slowdown.verdict, cases))

    def _report(self, span: Span, slowdown: ConfirmedSlowdown) -> None:
        alert = Alert(span.good, span.bad, slow_cases(slowdown.cases))
        found = self._bisect(span, slowdown)
        body = text.alert(self._step, span, Redactor.from_environment().publishable(slowdown), found)
        pulls = span.pulls_to_notify(found) if self._step.inputs.alert == "pull-request" else []
        self._notes += [posting.comment(self._step, number, alert, body) for number in pulls]
        if not pulls:
            self._notes.append(self._issue.add(alert, body))
        self._reported.append(alert)

    def _bisect(self, span: Span, slowdown: ConfirmedSlowdown) -> Search:
        if not self._step.inputs.bisect:
            return Search()
        from gate.ci.bisection import for_alert

        return for_alert(self._step, self._project, span, list(dict.fromkeys(case.label for case in slowdown.cases)))
