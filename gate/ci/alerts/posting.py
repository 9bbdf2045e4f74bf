"""Where alerts are posted: on merged pull requests, or in the job's one open issue. All of it raises ApiError."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from gate.ci.alerts import alert as stored
from gate.ci.alerts import text
from gate.ci.alerts.alert import Alert
from gate.ci.alerts.span import Span
from gate.ci.forge import hidden, issues
from gate.ci.forge.api import ApiError
from gate.ci.forge.issues import Issue
from gate.ci.forge.thread import Thread
from gate.ci.step import Step


def on_pulls(step: Step, span: Span) -> list[Alert]:
    """The alerts that were posted on the span's pull requests."""
    threads = [Thread(step.api, pull.number) for pull in span.pulls] if step.inputs.alert == "pull-request" else []
    return [
        alert
        for thread in threads
        for comment in thread.comments
        for alert in stored.read(step, comment.body) or ()
        if thread.is_ours(comment)
    ]


def comment(step: Step, number: int, alert: Alert, body: str) -> str:
    """Post an alert on a pull request, and return a note for the summary."""
    Thread(step.api, number).post(hidden.append(body, stored.line(step, [alert])))
    return f"The slowdown is confirmed, and reported on {text.link(step, number)}."


class _IssueWithAlerts(NamedTuple):
    issue: Issue
    alerts: list[Alert]


class AlertIssue:
    """The job's alert issue.

    Its body reports the first slowdown, and its comments report the later ones. A person accepts the slowdowns by
    closing it.
    """

    def __init__(self, step: Step) -> None:
        self._step = step

    @cached_property
    def _found(self) -> list[_IssueWithAlerts]:
        """This job's issues, the open ones first."""
        try:
            own = issues.own(self._step.api)
        except ApiError as error:
            # A job that alerts on pull requests may have no right to issues, or the repository may have none.
            if self._step.inputs.alert == "issue" or not (error.denied or error.status in (404, 410)):
                raise
            return []
        read = ((issue, stored.read(self._step, issue.body)) for issue in own)
        return [_IssueWithAlerts(issue, alerts) for issue, alerts in read if alerts is not None]

    @property
    def _open(self) -> _IssueWithAlerts | None:
        return next((found for found in self._found if found.issue.is_open), None)

    def known(self) -> list[Alert]:
        """Every slowdown that an issue reported and that is not over."""
        return [alert for found in self._found for alert in found.alerts]

    def outstanding(self) -> list[Alert]:
        """The open issue's slowdowns."""
        return list(self._open.alerts) if self._open else []

    def add(self, alert: Alert, body: str) -> str:
        """Open the issue or add to it, and return a note for the summary."""
        if found := self._open:
            number = found.issue.number
            Thread(self._step.api, number).post(hidden.append(body))
            found.alerts.append(alert)
            self._save(found)
        else:
            marked = hidden.append(f"{body}\n\n{text.HOW_IT_CLOSES}", stored.line(self._step, [alert]))
            number = issues.create(self._step.api, text.title(self._step), marked)
            self._found.insert(0, _IssueWithAlerts(Issue(number, self._step.api.login, marked, is_open=True), [alert]))
        return f"The slowdown is confirmed, and reported in {text.link(self._step, number)}."

    def resolve(self, over: Sequence[Alert], commit: str) -> str:
        """Say that these slowdowns are over, close the issue if none is left, and return a note for the summary."""
        found = self._open
        assert found, "only the open issue has slowdowns that can end"
        found.alerts[:] = [alert for alert in found.alerts if alert not in over]
        Thread(self._step.api, found.issue.number).post(text.recovery(self._step, over, commit, len(found.alerts)))
        self._save(found)
        state = "stays open for another slowdown" if found.alerts else "is closed"
        return f"The speed is back, and {text.link(self._step, found.issue.number)} {state}."

    def _save(self, found: _IssueWithAlerts) -> None:
        body = hidden.append(hidden.without(stored.TAG, found.issue.body), stored.line(self._step, found.alerts))
        closing = {} if found.alerts else {"state": "closed"}
        issues.update(self._step.api, found.issue.number, body=body, **closing)
