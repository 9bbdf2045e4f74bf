"""The GitHub Action: wiring between the runner, a Project and the pull request."""

import os
from contextlib import chdir

from gate.ci import failure
from gate.ci.errors import reason
from gate.ci.forge.api import ApiError
from gate.ci.forge.runner import annotate
from gate.ci.step import Step
from gate.model import GateError

__all__ = ["main"]


def main() -> int:
    """Do what the step's inputs and the event ask for, and return the exit code."""
    if os.environ.get("SPEED_GATE_JOB_STATUS") == "cancelled":
        print("The job was cancelled, so the label and the comment stay as they are.")
        return 0
    try:
        step = Step(dict(os.environ))
    except GateError as error:
        annotate("error", str(error))
        return 2
    try:
        with chdir(step.folder):
            return _run(step)
    except KeyboardInterrupt:
        print("Cancelled.")
        return 130
    except ApiError as error:
        remedy = "Check the token's permissions, and run the job again."
        annotate("error", f"The API failed ({error}), so the label may still be on. {remedy}")
    except Exception as error:
        annotate("error", reason(error))
    failure.after_crash(step)
    return 2


def _run(step: Step) -> int:
    if step.inputs.mode == "ci-failed":
        return failure.ci_failed(step)
    # Imported here, so that a package that does not load still lets `main` stop the merge.
    if step.inputs.mode == "bisect":
        from gate.ci import bisection

        return bisection.on_demand(step)
    from gate.ci import publish, shards, verdict

    if step.inputs.mode == "publish":
        return publish.publish(step)
    return shards.save(step) if step.inputs.shard else verdict.deliver(step)
