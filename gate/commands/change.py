"""What git knows about the change that is being judged."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gate.commands.project import Project
from gate.git import Lineage, Repository
from gate.git.command import GitError
from gate.git.diff import changed_files
from gate.judge.context import Context
from gate.judge.edits import edited_benchmarks
from gate.model import GateError, Run
from gate.reading.parsing.text import decode
from gate.thresholds import Thresholds, loosened

_THRESHOLDS_FILES = ("thresholds.yaml", "thresholds.yml")
_MOST_SOURCE_BYTES = 2**20


def describe_change(
    project: Project, runs: Sequence[Run], context: Context, *, commit: str | None, base: str | None
) -> Context:
    """The context with the base's branch and commits, and with the benchmarks that the change edits."""
    lineage = project.lineage(commit, base)
    if lineage is None:
        return replace(context, base_branch=project.options.base_branch)
    repository = lineage.repository
    branch = project.options.base_branch or repository.default_branch
    measured = (commit and repository.git.commit(commit)) or project.head or ""
    # Outside a pull request, the change is what the default branch does not have yet.
    fork_point = None if base else _fork_point(repository, measured, branch)
    if fork_point and fork_point != measured:
        lineage = project.lineage(fork_point) or lineage
    commits = (lineage.commits() or []) if base or fork_point else []

    changed: list[str] = []
    # A remark is not worth a broken run.
    with suppress(GitError):
        if before := context.base_commit or fork_point:
            changed = changed_files(repository, before, None if measured == project.head else measured)
        elif base:
            changed = lineage.changed_files()
    return replace(
        context,
        base_branch=branch,
        base_commits=tuple(each for each in commits if each != measured),
        edited_benchmarks=edited_benchmarks(_within_project(repository, changed), runs, context.command, _source),
    )


def _fork_point(repository: Repository, commit: str, branch: str | None) -> str | None:
    refs = f"refs/heads/{branch}", f"refs/remotes/{repository.remote}/{branch}"
    found = (repository.git.maybe("merge-base", "--end-of-options", commit, ref) for ref in refs)
    return next(filter(None, found), None)


def _within_project(repository: Repository, paths: Sequence[str]) -> list[str]:
    """Those below the current folder, as seen from it."""
    folder = Path.cwd().resolve()
    absolute = (repository.root / path for path in paths)
    return [path.relative_to(folder).as_posix() for path in absolute if path.is_relative_to(folder)]


def _source(path: str) -> str:
    # A link could lead to a device or a pipe.
    if Path(path).is_symlink() or not Path(path).is_file():
        return ""
    with Path(path).open("rb") as file:
        return file.read(_MOST_SOURCE_BYTES).decode(errors="replace")


def with_loosened(project: Project, runs: Sequence[Run], context: Context, lineage: Lineage) -> Context:
    """The context with what a pull request loosens in thresholds.yaml."""
    source, named = project.thresholds.source, project.options.thresholds
    try:
        before = _thresholds_at_base(lineage, [named] if named else _THRESHOLDS_FILES)
    except GitError as error:
        if source is None:
            return context
        warning = f"Changes to {Path(source).name} are not listed, since the base's version is out of reach: {error}"
        return replace(context, warnings=(*context.warnings, warning))
    except GateError:
        return context  # The base's file is invalid, and this change mends it.
    return replace(context, loosened=loosened(before, project.thresholds, runs)) if before else context


def _thresholds_at_base(lineage: Lineage, names: Sequence[str]) -> Thresholds | None:
    """The file that the base would have read, which this change may have renamed or deleted. None if not in git."""
    root = lineage.repository.root
    for path in (Path(name).resolve() for name in names):
        if not path.is_relative_to(root):
            return None
        if data := lineage.file_at_base(path.relative_to(root).as_posix()):
            return Thresholds.from_yaml(decode(data, path.name), path.name)
    return Thresholds()
