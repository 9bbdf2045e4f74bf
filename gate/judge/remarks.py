"""What the reader of a verdict should know besides its cases. Each remark becomes one of its warnings."""

import json
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np

from gate.baseline.table import RunTable
from gate.judge.context import Context
from gate.judge.findings import Subject
from gate.model import Run
from gate.model.errors import nearest, quote
from gate.model.listing import some
from gate.model.scope import ScopeRuns, same_commit
from gate.model.verdict import CaseVerdict, ScopeSummary

STALE_DAYS = 30
# Runners of one kind differ by up to twice, so a base this far from its history probably ran other code.
_IMPLAUSIBLE_RATIO = 3
_RECENT_RUNS = 5
# Every missing name is compared with every new one, so only the first few are tried.
_MOST_RENAMES = 3
_MOST_RENAME_TRIES = 10
_MOST_RENAME_CANDIDATES = 200
_ALIKE = 0.6


def on_the_change(context: Context) -> Iterator[str]:
    """What makes the comparison with the base less reliable."""
    if context.shared_dependencies:
        yield (
            f"This change edits {some(context.shared_dependencies)}, but the base ran on the head's installation, so "
            "a slower dependency would not show. Give a 'setup' command that installs them inside each tree."
        )
    if context.edited_benchmarks and not context.explains_edits:
        yield (
            f"This change edits the benchmarks themselves ({some(context.edited_benchmarks)}), so the numbers before "
            "and after may not measure the same work."
        )


def on_mixed_commits(scope: ScopeRuns) -> Iterator[str]:
    """Warn of results from different commits. They share no case, or they would have been refused earlier."""
    commits = list(dict.fromkeys(run.commit for run in scope.runs if run.commit))
    if not all(same_commit(commits[0], commit) for commit in commits):
        yield f"These results are of different commits ({some(commits)}). Check that no file is left over."


def on_the_toolchain(scope: ScopeRuns, past: RunTable, cases: Sequence[CaseVerdict]) -> Iterator[str]:
    """Warn if the interpreter or compiler differs from the baseline's."""
    now = next((run.toolchain for run in scope.runs if run.toolchain), None)
    before = past.rows[-1].toolchain if past.rows else None
    if now and before and now != before and any(case.against == "history" for case in cases):
        yield (
            f"The interpreter or compiler changed from {quote(before)}, in the baseline's last run, to {quote(now)}. "
            "That alone can move the numbers."
        )


def on_an_unused_base(measured: Sequence[tuple[Subject, CaseVerdict]]) -> Iterator[str]:
    """Cases that were compared with the history and not the base. One without a history says so in its note."""
    names: dict[str, list[str]] = {}
    for subject, case in measured:
        if case.against == "history" and (obstacle := subject.attempts[0].base_obstacle):
            names.setdefault(obstacle, []).append(case.label)
    for obstacle, labels in names.items():
        yield f"Compared with the history and not the base, because {obstacle}: {some(labels)}."


def on_an_implausible_base(measured: Sequence[tuple[Subject, CaseVerdict]], past: RunTable) -> Iterator[str]:
    """Warn if the base measures very differently from its own history."""
    ratios: dict[str, float] = {}
    for subject, case in measured:
        if case.against != "base" or case.advisory or not case.baseline:
            continue
        stored = past.values[:, subject.column]
        recent = stored[np.isfinite(stored) & (stored > 0)][-_RECENT_RUNS:].tolist()
        # The newest run is checked too, since the level may have just moved.
        if recent and all(_implausible(case.baseline / level) for level in (median(recent), recent[-1])):
            ratios[case.label] = case.baseline / median(recent)
    if ratios:
        ratio = next(iter(ratios.values()))
        size = f"{ratio:.3g} times" if ratio > 1 else f"1/{1 / ratio:.3g} of"
        yield (
            f"The base measures {size} its own history, in {some(list(ratios))}. It may have run the wrong code, or "
            "been built in another way: check 'setup', and where the benchmark imports from."
        )


def _implausible(ratio: float) -> bool:
    return not 1 / _IMPLAUSIBLE_RATIO < ratio < _IMPLAUSIBLE_RATIO


def on_renames(cases: Sequence[CaseVerdict]) -> Iterator[str]:
    """Warn of a likely rename: a case went missing, and one with a similar name appeared."""
    gone = [case.name for case in cases if case.status == "missing" and case.metric is None]
    new = [case.name for case in cases if case.metric is None and _has_no_past(case)]
    for old, name in _likely_renames(gone, new)[:_MOST_RENAMES]:
        # JSON strings are YAML strings. An apostrophe would end the quotation that holds the line.
        new_text, old_text = (json.dumps(each, ensure_ascii=False).replace("'", r"\x27") for each in (name, old))
        yield (
            f"{quote(name)} is new and {quote(old)} is missing. If it was renamed, keep it checked by adding "
            f"'{new_text}: {{renamed_from: {old_text}}}' under 'cases' in thresholds.yaml."
        )


def _has_no_past(case: CaseVerdict) -> bool:
    return not (case.broken or case.against or case.runs or case.incomparable)


def _likely_renames(gone: Sequence[str], new: Sequence[str]) -> list[tuple[str, str]]:
    if len(gone) == len(new) == 1:
        return [(gone[0], new[0])]
    candidates = list(new[:_MOST_RENAME_CANDIDATES])
    renames = []
    for old in gone[:_MOST_RENAME_TRIES]:
        if name := nearest(old, candidates, cutoff=_ALIKE):
            candidates.remove(name)
            renames.append((old, name))
    return renames


def on_stale_baselines(scopes: Sequence[ScopeSummary], runs: Sequence[Run], context: Context) -> Iterator[str]:
    """A baseline that ends long before these runs. Only a caller that says what time it is gets this remark."""
    if context.now is None:
        return
    now = max((run.time for run in runs if run.time), default=context.now)
    for scope in scopes:
        if scope.baseline.last_time and (days := (now - scope.baseline.last_time).days) > STALE_DAYS:
            yield (
                f"The baseline on {quote(scope.machine)} is stale: its last run is {days} days old. "
                "Check that runs are recorded."
            )
