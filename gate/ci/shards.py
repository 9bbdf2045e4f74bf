"""Matrices: each shard's job saves its runs, and one job gathers them for one verdict."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from gate.ci import files, judging, recording
from gate.ci.errors import reason
from gate.ci.forge.hidden import digest
from gate.ci.forge.runner import annotate
from gate.ci.shard_file import Shard
from gate.ci.step import Step
from gate.judge.context import Context
from gate.model import GateError, Run
from gate.model.errors import located, quote
from gate.model.listing import some
from gate.thresholds import Thresholds

# A job does not know how many shards there are, so it measures until its findings would hold with this many.
_ASSUMED_SHARDS = 32


def save(step: Step) -> int:
    """Read or measure one shard. It fails only when it is broken, and then it still saves why."""
    shard = Shard(step.inputs.shard or "", step.event.sha)
    advisory = step.inputs.advisory
    try:
        step.validate()
        if not step.inputs.skip:
            with step.project(partial=True, needs_history=False) as project:
                advisory = advisory or project.thresholds.advisory
                if step.inputs.measures:
                    recording.admit_merged(step, project)
                runs, measured = judging.measure(step, project, Context(shards=_ASSUMED_SHARDS))
            shard = replace(shard, runs=runs, problems=measured.problems, measured=measured)
    except Exception as error:
        shard = replace(shard, problems=[reason(error)])
    # A name of its own, so that the shards' artifacts can be downloaded into one folder.
    step.output_file("shard-file", f"shard-{digest(step.inputs.suite, shard.name)}.json", json.dumps(shard.to_dict()))
    for message in shard.problems:
        annotate("warning" if advisory else "error", message)
    print(f"Saved {len(shard.runs)} run(s) of this shard for the job that gathers them.")
    return 2 if shard.problems and not advisory else 0


@dataclass(frozen=True)
class Gathered:
    """The results that the shards saved."""

    shards: Sequence[Shard] = ()
    missing: Sequence[str] = ()
    warnings: Sequence[str] = ()

    @property
    def runs(self) -> list[Run]:
        """The runs of all shards, with their rounds."""
        return [run for shard in self.shards for run in shard.runs_with_rounds]

    @property
    def problems(self) -> list[str]:
        """Why the run is broken."""
        broken = [f"the shard {quote(shard.name)} broke: {text}" for shard in self.shards for text in shard.problems]
        return broken + [
            f"the shard {quote(name)} left no results; see why its job ended early" for name in self.missing
        ]

    @property
    def skipped(self) -> list[str]:
        """The shards that were left out on purpose."""
        idle = (shard for shard in self.shards if not shard.runs and not shard.problems)
        return [shard.name for shard in idle if not (shard.measured.outside_paths or shard.measured.unaffected)]

    @property
    def lacks_results(self) -> bool:
        """Whether some shard has no results, for whatever reason."""
        return bool(self.problems) or not all(shard.runs for shard in self.shards)

    def added_to(self, context: Context) -> Context:
        """`context` with what the shards found out."""
        measured = [shard.measured for shard in self.shards]
        skipped = [f"The shard {name!r} was skipped on purpose." for name in self.skipped]
        unaffected = tuple(dict.fromkeys(case for each in measured for case in each.unaffected))
        outside = [shard.name for shard in self.shards if shard.measured.outside_paths]
        all_outside = bool(outside) and not (self.runs or self.problems or unaffected)
        if outside and not all_outside:
            skipped.append(
                f"Not measured: the shards {some(outside)}, because this change touches no file in their 'paths'."
            )
        warnings = [*context.warnings, *skipped, *self.warnings, *(text for each in measured for text in each.warnings)]
        return replace(
            context,
            problems=tuple(self.problems),
            warnings=tuple(dict.fromkeys(warnings)),
            base_commit=next((each.base_commit for each in measured if each.base_commit), None),
            base_failure=next((each.base_failure for each in measured if each.base_failure), None),
            shared_dependencies=tuple(dict.fromkeys(name for each in measured for name in each.shared_dependencies)),
            base_only=tuple(dict.fromkeys(case for each in measured for case in each.base_only)),
            needs_person=tuple(dict.fromkeys(text for each in measured for text in each.needs_person)),
            adds_benchmarks=context.adds_benchmarks or any(each.adds_benchmarks for each in measured),
            outside_paths=all_outside,
            unaffected=unaffected,
            explains_edits=any(each.explains_edits for each in measured),
            profiles={case: profile for each in measured for case, profile in each.profiles.items()},
        )

    def with_variants_apart(self, thresholds: Thresholds) -> Self:
        """Give separate suites to shards that measure the same case on the same machine, as `py311` and `py312` may."""
        shards_of: dict[tuple[object, ...], set[str | None]] = {}
        for run in self.runs:
            for case in run.cases:
                shards_of.setdefault((run.suite, run.machine, case.key), set()).add(run.shard)
        variants = {name for names in shards_of.values() if len(names) > 1 for name in names}
        if not variants:
            return self
        warning = (
            f"The shards {', '.join(sorted(map(quote, variants)))} share cases, so each is judged as a suite of its "
            "own. Give each one's job a 'suite', which keeps their histories apart on whatever machines they land."
        )
        shards = [_as_own_suite(shard, thresholds) if shard.name in variants else shard for shard in self.shards]
        return replace(self, shards=shards, warnings=[warning])


def gather(step: Step) -> Gathered:
    """Read the shards' files. Every expected shard must be there once, from this commit."""
    shards = []
    waiting = list(step.inputs.shards)
    for path in files.find(step.inputs.results, "shard-*.json"):
        with located(str(path)):
            shard = Shard.from_dict(files.load(path))
            name = quote(shard.name)
            if shard.name not in waiting:
                fault = "is here twice" if shard.name in step.inputs.shards else "is not listed in the input 'shards'"
                raise GateError(f"the shard {name} {fault}; give each job of the matrix one name of that list")
            if shard.commit != step.event.sha:
                raise GateError(f"the shard {name} measured another commit; clear the folder before downloading")
        waiting.remove(shard.name)
        shards.append(shard.in_suite({run.suite: step.inputs.suite or run.suite for run in shard.runs}))
    return Gathered(shards, waiting)


def _as_own_suite(shard: Shard, thresholds: Thresholds) -> Shard:
    suites: dict[str | None, str | None] = {}
    for run in shard.runs:
        suite = suites[run.suite] = f"{run.suite}/{shard.name}" if run.suite else shard.name
        for entry in thresholds.entries:
            if entry.covers(run.suite, run.machine) and not entry.covers(suite, run.machine):
                raise GateError(
                    f"the shard {quote(shard.name)} shares cases with another, so its suite is {quote(suite)}, which "
                    f"the entry {quote(entry.name)} of the thresholds does not cover; end that entry's suite with '*'"
                )
    return shard.in_suite(suites)
