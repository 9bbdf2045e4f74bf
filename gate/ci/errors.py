"""What the action says of an exception."""

import traceback

from gate.ci.forge.api import ApiError
from gate.ci.forge.runner import annotate, commands_stopped
from gate.model import GateError
from gate.output.escaping import code


def reason(error: Exception) -> str:
    """Why something could not be done. A bug of ours also leaves its traceback in the log."""
    if isinstance(error, GateError | OSError):
        return str(error)
    if isinstance(error, ApiError):
        return f"the API failed ({error}); run the job again"
    with commands_stopped():
        print("".join(traceback.format_exception(error)), flush=True)
    return f"speed-gate itself failed with {type(error).__name__}; the job's log has the traceback to report"


def failure_note(what: str, error: Exception, remedy: str = "") -> str:
    """Annotate a failure, and return the same as Markdown for the summary."""
    why = str(error) if isinstance(error, ApiError) else reason(error)
    annotate("error", f"{what} ({why}). {remedy}".rstrip())
    return f"**{what}** ({code(why)}). {remedy}".rstrip()
