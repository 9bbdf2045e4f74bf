"""Look at the stored runs, and repair them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from gate.commands.project import Project
from gate.history import encoding, layout, repair
from gate.history.layout import EVERY, StoredFile, slug
from gate.model import GateError, Record, Restart
from gate.model.errors import nearest, quote
from gate.thresholds.rules import matches

_SHORTEST_COMMIT = 7


class Changed(NamedTuple):
    """What a repair did, or would do."""

    stored: list[Record | Restart]
    damaged: list[str]
    """The ids of the changed files that could not be read."""
    unchanged: list[str]
    """The ids of the runs that were already in the requested state."""


def listing(project: Project, *, removed: bool = False) -> list[Record | Restart]:
    """The runs and restarts of every branch within the chosen suite and machine, oldest first."""
    archive = project.store.archive
    files = [mark.file for mark in archive.removals.removed] if removed else archive.listed
    chosen = _chosen(project, files)
    stored = list(archive.open(chosen).values())
    if chosen and not stored:
        raise GateError(f"{archive.name}: no run can be read, such as {chosen[-1].path}; replace them with good copies")
    return stored


def _chosen(project: Project, files: Sequence[StoredFile]) -> list[StoredFile]:
    def fits(name: str | None, folder: str) -> bool:
        return not name or folder in (slug(name), EVERY)

    suite, machine = project.options.suite, project.options.machine
    return sorted(
        file for file in files if not file.waiting and fits(suite, file.suite) and fits(machine, file.machine)
    )


def show(project: Project, id_: str) -> tuple[Record | Restart, bool]:
    """One run or restart, and whether it is removed."""
    archive = project.store.archive
    (file,) = repair.find(archive, [id_])
    if not (opened := archive.open([file])):
        raise GateError(archive.warnings[-1])
    return opened[file], archive.removals.is_removed(file)


def remove(project: Project, ids: Sequence[str], *, dry_run: bool, push: bool) -> Changed:
    """Remove runs or restarts."""
    return _remove(project, repair.find(project.store.archive, ids), dry_run=dry_run, push=push)


def prune(project: Project, before: datetime, *, dry_run: bool, push: bool) -> Changed:
    """Remove the runs from before a time."""
    old = [file for file in _chosen(project, project.store.runs) if file.time < layout.path_time(before)]
    return _remove(project, old, dry_run=dry_run, push=push)


def _remove(project: Project, files: Sequence[StoredFile], *, dry_run: bool, push: bool) -> Changed:
    archive = project.store.archive
    present = [file for file in files if not archive.removals.is_removed(file)]
    changed = _changed(project, files, present)
    if not dry_run:
        repair.remove(archive, present, push=push)
    return changed


def restore(project: Project, ids: Sequence[str] | None, *, dry_run: bool, push: bool) -> Changed:
    """Restore these runs. If `ids` is None, restore all removed runs of the chosen suite and machine."""
    archive = project.store.archive
    every_removed = _chosen(project, [mark.file for mark in archive.removals.removed])
    files = every_removed if ids is None else repair.find(archive, ids)
    removed = [file for file in files if archive.removals.is_removed(file)]
    changed = _changed(project, files, removed)
    if not dry_run:
        repair.restore(archive, removed, push=push)
    return changed


def _changed(project: Project, asked: Sequence[StoredFile], changing: Sequence[StoredFile]) -> Changed:
    opened = project.store.archive.open(sorted(changing))
    damaged = [file.id for file in changing if file not in opened]
    return Changed(list(opened.values()), damaged, [file.id for file in sorted(set(asked) - set(changing))])


def restart(project: Project, start: str | None, patterns: Sequence[str], *, dry_run: bool, push: bool) -> Restart:
    """Restart the baseline at a commit or a run, or at the next run if `start` is None.

    Without `patterns`, every case is restarted.
    """
    records = [stored for stored in listing(project) if isinstance(stored, Record)]
    if not records:
        raise GateError(f"{project.store.name} holds no runs to restart from; check --history, --suite and --machine")
    place = _place(project, start, records)
    new = replace(place, suite=project.options.suite, machine=project.options.machine, cases=_names(patterns, records))
    new = replace(new, id=encoding.restart_id(new))
    if any(mark.file.id == new.id for mark in project.store.archive.removals.removed):
        restore(project, [new.id], dry_run=dry_run, push=push)
    elif not dry_run:
        project.store.add([], restarts=[new], push=push)
    return new


def _place(project: Project, start: str | None, records: Sequence[Record]) -> Restart:
    if start is None:
        return Restart(datetime.now(UTC), project.head, verified=project.head is not None)
    commit = resolve(project, start)
    if first := next(iter(runs_at(start, commit, records)), None):
        return Restart(first.time or datetime.now(UTC), first.commit, verified=first.verified)
    if project.repository is None or commit is None:
        raise unknown_ref(project, start)
    seconds = project.repository.git.text("log", "--no-show-signature", "--max-count=1", "--format=%ct", commit, "--")
    return Restart(datetime.fromtimestamp(int(seconds), UTC), commit, verified=True)


def _names(patterns: Sequence[str], records: Sequence[Record]) -> frozenset[str]:
    known = {column.name for columns in {record.columns for record in records} for column in columns}
    names: set[str] = set()
    for pattern in patterns:
        if not (found := {name for name in known if matches(pattern, name)}):
            hint = f"the nearest name is {quote(nearest(pattern, known))}"
            raise GateError(f"--case {quote(pattern)} matches no stored case; {hint}")
        names |= found
    return frozenset(names)


def resolve(project: Project, ref: str) -> str | None:
    """The commit that the repository knows by this name."""
    return project.repository.git.commit(ref) if project.repository else None


def runs_at(ref: str, commit: str | None, records: Sequence[Record]) -> list[Record]:
    """The records at a resolved `commit`, or else those that `ref` names by their id or their stored commit."""

    def abbreviates(short: str | None, full: str | None) -> bool:
        return bool(short and full and len(short) >= _SHORTEST_COMMIT and full.startswith(short))

    if commit:
        # An imported run may name its commit by a tag, or by the start of its hash.
        return [record for record in records if record.commit == ref or abbreviates(record.commit, commit)]
    by_commit = [record for record in records if record.commit == ref or abbreviates(ref, record.commit)]
    if len({record.commit for record in by_commit}) > 1:
        raise GateError(f"{quote(ref)} is the start of several stored commits; give more of it")
    return by_commit or [record for record in records if abbreviates(ref, record.id)]


def unknown_ref(project: Project, ref: str) -> GateError:
    """The error for a name that neither the repository nor the history knows."""
    return GateError(
        f"{quote(ref)} is no commit here and no run in {project.store.name}; fetch it, or see `speed-gate history list`"
    )
