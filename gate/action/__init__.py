"""The GitHub Action: wiring between the runner, a Project and the pull request."""

import os

from gate.action import failure, publish, shards, verdict
from gate.action.step import Step
from gate.github.api import ApiError
from gate.github.runner import annotate
from gate.model import GateError

__all__ = ["main"]


def main() -> int:
    """Do what the step's inputs and the event ask for, and return the exit code."""
    if os.environ.get("SPEED_GATE_JOB_STATUS") == "cancelled":
        print("The job was cancelled, so the label and the comment stay as they are.")
        return 0
    try:
        step = Step(dict(os.environ))
        if step.inputs.mode == "ci-failed":
            return failure.ci_failed(step)
        if step.inputs.mode == "publish":
            return publish.publish(step)
        return shards.save(step) if step.inputs.shard else verdict.deliver(step)
    except KeyboardInterrupt:
        print("Cancelled.")
        return 130
    except (GateError, OSError) as error:
        annotate("error", str(error))
    except ApiError as error:
        remedy = "Check the token's permissions, and run the job again."
        annotate("error", f"The API failed ({error}), so the label may still be on. {remedy}")
    return 2
