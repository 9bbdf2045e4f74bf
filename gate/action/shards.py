"""Matrices: each shard's job saves its runs, and one job gathers them for one verdict."""

import json
from dataclasses import dataclass, field, replace

from gate.action import files, recording
from gate.action.errors import reason
from gate.action.judging import judge
from gate.action.step import Step
from gate.github.hidden import digest
from gate.github.runner import annotate
from gate.judge.context import Context
from gate.model import GateError, Run, fields
from gate.model.errors import located, quote
from gate.thresholds import Thresholds


@dataclass
class Gathered:
    """What the shards left."""

    runs: list[Run] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def added_to(self, context: Context) -> Context:
        """`context` with what the verdict must say of the shards."""
        skipped = [f"The shard {name!r} was skipped on purpose." for name in self.skipped]
        return replace(context, problems=tuple(self.problems), warnings=(*context.warnings, *skipped, *self.warnings))


def save(step: Step) -> int:
    """Read or measure one shard. It fails only when it is broken, and then it still saves why."""
    name = step.inputs.shard
    runs: list[Run] = []
    problems: list[str] = []
    advisory = step.inputs.advisory
    try:
        step.validate()
        if not step.inputs.skip:
            with step.project(partial=True, needs_history=False) as project:
                advisory = advisory or project.thresholds.advisory
                if step.inputs.run:
                    recording.admit_merged(step, project)
                    runs, verdict = judge(step, project, Context())
                    problems += verdict.problems
                else:
                    runs = project.inputs.read(step.inputs.results)
    except Exception as error:
        problems.append(reason(error))
    saved = {"shard": name, "commit": step.event.sha, "problems": problems, "runs": [run.to_dict() for run in runs]}
    # A name of its own, so that the shards' artifacts can be downloaded into one folder.
    step.output_file("shard-file", f"shard-{digest(step.inputs.suite, name)}.json", json.dumps(saved))
    for message in problems:
        annotate("warning" if advisory else "error", message)
    print(f"Saved {len(runs)} run(s) of this shard for the job that gathers them.")
    return 2 if problems and not advisory else 0


def gather(step: Step) -> Gathered:
    """Read the shards' files. Every expected shard must be there once, from this commit."""
    gathered = Gathered()
    waiting = list(step.inputs.shards)
    for path in files.find(step.inputs.results, "shard-*.json"):
        with located(str(path)):
            saved = files.load(path)
            if not isinstance(name := saved.get("shard"), str):
                raise GateError("it is not a shard's file; upload the action's output 'shard-file'")
            if name not in waiting:
                fault = "is here twice" if name in step.inputs.shards else "is not listed in the input 'shards'"
                raise GateError(f"the shard {quote(name)} {fault}; give each job of the matrix one name of that list")
            if saved.get("commit") != step.event.sha:
                raise GateError(f"the shard {quote(name)} measured another commit; clear the folder before downloading")
            runs = [Run.from_dict(run) for run in fields.sequence(saved.get("runs"), "'runs'")]
            problems = [str(text) for text in fields.sequence(saved.get("problems"), "'problems'")]
        waiting.remove(name)
        gathered.runs += [replace(run, suite=step.inputs.suite or run.suite, shard=name) for run in runs]
        gathered.problems += [f"the shard {quote(name)} broke: {text}" for text in problems]
        if not runs and not problems:
            gathered.skipped.append(name)
    gathered.problems += [f"the shard {quote(name)} left no results; see why its job ended early" for name in waiting]
    return gathered


def separate_variants(gathered: Gathered, thresholds: Thresholds) -> None:
    """Shards that measure one case on one machine, as `py311` and `py312` may, become a suite each."""
    shards: dict[tuple[object, ...], set[str | None]] = {}
    for run in gathered.runs:
        for case in run.cases:
            shards.setdefault((run.suite, run.machine, case.key), set()).add(run.shard)
    variants = {name for names in shards.values() if len(names) > 1 for name in names}
    if not variants:
        return
    gathered.runs = [_as_own_suite(run, thresholds) if run.shard in variants else run for run in gathered.runs]
    names = ", ".join(sorted(map(quote, variants)))
    gathered.warnings.append(
        f"The shards {names} share cases, so each is judged as a suite of its own. Give each one's job a `suite`, "
        "which keeps their histories apart even when they land on different machines."
    )


def _as_own_suite(run: Run, thresholds: Thresholds) -> Run:
    suite = f"{run.suite}/{run.shard}" if run.suite else run.shard
    for entry in thresholds.entries:
        if entry.covers(run.suite, run.machine) and not entry.covers(suite, run.machine):
            raise GateError(
                f"the shard {quote(run.shard)} shares cases with another, so its suite is {quote(suite)}, which the "
                f"entry {quote(entry.name)} of the thresholds does not cover; end that entry's suite with '*'"
            )
    return replace(run, suite=suite)
