"""Find the commits that made the code slower."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from gate.bisect.commits import Commits
from gate.bisect.search import SearchResult, SlowRange, search
from gate.commands.project import Project
from gate.commands.run import repository_of
from gate.git.line import Commit, first_parents
from gate.git.refs import resolve
from gate.measure.plan import Plan
from gate.model import GateError, label
from gate.model.bisection import Bisection, Culprit
from gate.model.errors import nearest, quote
from gate.model.listing import some
from gate.model.rounds import CaseId
from gate.output.words import count
from gate.process import interruptible
from gate.profile.difference import Slowdown
from gate.profile.recording import profiles
from gate.thresholds.rules import matches

_MOST_PROFILES = 3


def bisect(project: Project, plan: Plan, good: str, bad: str, *, cases: Sequence[str] = ()) -> Bisection:
    """Search the first-parent line from `good` to `bad`. `cases` are names, in which `*` stands for anything."""
    repository = repository_of(project)
    good_commit, bad_commit = (resolve(repository, ref) for ref in (good, bad))
    line = first_parents(repository, good_commit, bad_commit)
    notes = []
    if line[0].sha != good_commit:
        notes.append(f"{quote(good)} is not on the line of first parents, so the search began at {line[0].sha[:7]}.")
    with interruptible(), ExitStack() as stack:
        commits = Commits(stack, repository, line, plan, project.inputs)
        ends = commits.compare(0, commits.last, _chosen(project, commits, cases))
        if not ends:
            raise GateError("no case was compared between the two ends; give more time, or commits that share a case")
        if not any(each.regressed for each in ends.values()):
            # With nothing else to search for, the time is best spent on the suspects alone.
            suspects = [id_ for id_, each in ends.items() if each.status == "suspect"]
            ends |= commits.compare(0, commits.last, suspects) if suspects else {}
        if unproven := [_label(id_) for id_, each in ends.items() if each.status == "suspect"]:
            notes.append(
                f"Not searched, since it may be noise: {some(unproven)}. Name it with --case to give it more time."
            )
        if not (slower := {id_: each for id_, each in ends.items() if each.regressed}):
            return Bisection(notes=tuple(notes))
        commits.ids = list(slower)
        found = search(commits, SlowRange(0, commits.last, slower))
        single = [step for step in found.steps if step.new - step.old == 1]
        profiled = single[:_MOST_PROFILES] if plan.profile else []
        culprits = [_culprit(project, plan, commits, line[step.new], step, step in profiled) for step in single]
    ranges = [line[step.old + 1 : step.new + 1] for step in found.steps if step not in single]
    undecided = tuple(tuple(commit.sha for commit in each) for each in ranges)
    return Bisection(tuple(culprits), undecided, (*notes, *_remarks(found, commits, line)))


def _chosen(project: Project, commits: Commits, names: Sequence[str]) -> list[CaseId]:
    """The cases named with --case. Without names, the cases that a check would judge."""
    ids = [id_ for id_ in commits.bad.cases if id_ in commits.side(0).cases]
    for name in names:
        if not any(_is_named(id_, name) for id_ in ids):
            like = nearest(name, {_label(id_) for id_ in ids})
            raise GateError(f"--case: both ends measure no {quote(name)}" + (f"; try {quote(like)}" if like else ""))
    if names:
        return [id_ for id_ in ids if any(_is_named(id_, name) for name in names)]
    machine = commits.bad.runs[0].machine
    return [id_ for id_ in ids if project.thresholds.rule(id_.name, id_.metric, id_.suite, machine).asked]


def _is_named(id_: CaseId, name: str) -> bool:
    """A secondary metric is chosen only by its own name in brackets, after the benchmark's."""
    if id_.metric is None:
        return matches(name, id_.name)
    benchmark = name.removesuffix(f"[{id_.metric}]")
    return benchmark != name and matches(benchmark.removesuffix(" "), id_.name)


def _label(id_: CaseId) -> str:
    return label(id_.name, id_.metric)


def _culprit(
    project: Project, plan: Plan, commits: Commits, commit: Commit, step: SlowRange, profiled: bool
) -> Culprit:
    ids = sorted(step.slower, key=lambda id_: -(step.slower[id_].change or math.inf))
    worst = step.slower[ids[0]]
    profile = None
    if profiled and worst.change:
        sides = commits.side(step.old), commits.side(step.new)
        profile = profiles(
            repository_of(project),
            *sides,
            {ids[0]: Slowdown(worst.change, worst.interval)},
            plan.max_time and commits.seconds_left,
        ).get(ids[0])
    return Culprit(commit.sha, commit.subject, tuple(map(_label, ids)), worst.change, worst.interval, profile)


def _remarks(found: SearchResult, commits: Commits, line: Sequence[Commit]) -> Iterator[str]:
    if commits.broken:
        position, why = min(commits.broken.items())
        yield f"{count(len(commits.broken), 'commit')} did not run, such as {line[position].sha[:7]}: {why}"
    if found.out_of_time:
        yield "The time ran out. Raise --max-time, or search a range that is left."
