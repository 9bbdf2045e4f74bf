"""Using a commit's verdict again when only a label has changed. Each new measurement risks a false block."""

import json
import zlib
from dataclasses import replace
from typing import Any, NamedTuple

from gate.ci.comment import marked_comments
from gate.ci.forge.api import ApiError
from gate.ci.forge.pull import Pull
from gate.ci.step import Step
from gate.model import GateError
from gate.model.verdict import Verdict

_MAX_BYTES = 12_000
"""Compressed. In base64 that is a quarter of a comment."""
_UNREMARKABLE_KEPT = 20


class Recalled(NamedTuple):
    """An earlier run's verdict, before anything was accepted."""

    verdict: Verdict
    memo: Any
    note: str


def of(step: Step, verdict: Verdict) -> Any:
    """What the comment keeps of a verdict: all of it or, where that is too much, the cases that matter."""
    if verdict.head_failed:
        return None
    remarkable = [case for case in verdict.cases if case.blocks or case.status not in ("ok", "new")]
    plain = [case for case in verdict.cases if not case.blocks and case.status in ("ok", "new")]
    plain.sort(key=lambda case: case.checked or case.advisory)  # An unchecked case must stay, to keep its warning.
    parts = tuple(replace(part, logs=()) for part in verdict.parts)
    shortened = replace(verdict, cases=(*remarkable, *plain[:_UNREMARKABLE_KEPT]), parts=parts)
    for kept in (verdict, shortened):
        data = kept.to_dict()
        if len(zlib.compress(json.dumps(data).encode())) <= _MAX_BYTES:
            return {"settings": _settings(step), "run": step.run_url, "cases": len(verdict.cases), "verdict": data}
    return None


def recall(step: Step) -> Recalled | None:
    """This job's verdict on this commit, if a label started the run and the comment has it."""
    event = step.event
    if not event.pull or event.action not in ("labeled", "unlabeled") or event.rerun:
        return None
    try:
        markers = [found.marker for found in marked_comments(Pull(step.api, event.pull))]
        own = [marker for marker in markers if (marker.step, marker.shown) == (step.origin, event.head)]
        # With several machines, which of the comments is this job's shows only after measuring.
        if len({marker.machines for marker in own}) != 1:
            return None
        memo = own[0].memo
        if memo["settings"] != _settings(step):
            return None
        verdict = Verdict.from_dict(memo["verdict"])
        return Recalled(verdict, memo, _note(verdict, memo))
    except (ApiError, GateError, KeyError, TypeError):
        return None


def _settings(step: Step) -> str:
    """A digest of the inputs. They are compared because a workflow may choose its inputs by the labels."""
    return step.digest(repr(step.inputs), step.event.base_branch)


def _note(verdict: Verdict, memo: Any) -> str:
    run = f"[an earlier run]({memo['run']})" if memo["run"] else "an earlier run"
    note = f"Only a label changed, so this is the verdict of {run} on the same commit."
    if len(verdict.cases) < memo["cases"]:
        note += f" That run's summary has all {memo['cases']:,} cases."
    return f"{note} To measure again, run the job again."
