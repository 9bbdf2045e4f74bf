"""How the action reports an exception."""

import traceback

from gate.ci.forge.api import ApiError
from gate.ci.forge.runner import annotate, commands_stopped
from gate.model import GateError
from gate.output.escaping import code
from gate.redaction import Redactor


def reason(error: Exception) -> str:
    """A message for the error that is safe to publish. The details that it leaves out are written to the log."""
    if isinstance(error, GateError | OSError):
        message = Redactor.from_environment().message(str(error))
        if message != str(error):
            log(str(error))
        return message
    if isinstance(error, ApiError):
        return f"the API failed ({error}); run the job again"
    log("".join(traceback.format_exception(error)))
    return f"speed-gate itself failed with {type(error).__name__}; the job's log has the traceback to report"


def log(text: str) -> None:
    """Print text that may hold a secret which the gate does not know. The runner masks those in the log."""
    with commands_stopped():
        print(Redactor.from_environment().hide(text), flush=True)


def failure_note(what: str, error: Exception, remedy: str = "") -> str:
    """Annotate a failure, and return the same as Markdown for the summary."""
    why = str(error) if isinstance(error, ApiError) else reason(error)
    annotate("error", f"{what} ({why}). {remedy}".rstrip())
    return f"**{what}** ({code(why)}). {remedy}".rstrip()
