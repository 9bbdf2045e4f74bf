"""A pull request as one step finds it, and the notes on what the step did to it or could not do."""

from gate.ci.forge.api import ApiError
from gate.ci.forge.pull import Pull, State
from gate.ci.forge.runner import Level, annotate
from gate.ci.step import Step
from gate.output.escaping import code

PULLS_WRITE = "`pull-requests: write`"
_READ_ONLY = (
    "The token of a fork's or Dependabot's run is read-only: "
    "add a `workflow_run` workflow with `mode: publish` to do this for it."
)
_PERMISSIONS = "Give the job `permissions:` with {}; for a fork's pull request, see `mode: publish`."


class Conversation:
    """A request that fails is reported through `fail`, and the next thing is still tried."""

    def __init__(self, step: Step, number: int, head: str | None) -> None:
        self.step = step
        self.pull = Pull(step.api, number)
        self.notes: list[str] = []
        """Markdown for the comment and the summary."""
        self.failed = False
        self.state: State | None = None
        try:
            self.state = self.pull.state()
        except ApiError as error:
            self.fail("warning", "The pull request could not be read", error)
        self.head = head or (self.state.head if self.state else "")
        self.stale = self.state is not None and self.state.head != self.head
        if self.stale:
            self.notes.append("A newer commit has replaced this one, so the label and the comment stay as they are.")

    def fail(self, level: Level, what: str, error: ApiError, needs: str = PULLS_WRITE) -> str:
        """Annotate a failed request with its remedy, and return the note that is kept of it."""
        remedy = "Run the job again."
        if error.denied:
            remedy = _READ_ONLY if self.step.event.restricted else _PERMISSIONS.format(needs)
        self.failed = True
        self.notes.append(f"**{what}** ({code(str(error))}). {remedy}")
        annotate(level, f"{what} ({error}). {remedy}")
        return self.notes[-1]
