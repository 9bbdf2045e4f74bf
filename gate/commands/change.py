"""What git knows about the change that is being judged."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from os.path import relpath
from pathlib import Path

from gate.commands.project import Project
from gate.git import Lineage, Repository
from gate.git.command import GitError
from gate.git.diff import changed_files
from gate.git.scratch import Scratch
from gate.judge.context import Context
from gate.judge.edits import edited_benchmarks
from gate.model import GateError, Run
from gate.parsing.text import decode
from gate.thresholds import Thresholds, loosened

_THRESHOLDS_FILES = ("thresholds.yaml", "thresholds.yml")
_MOST_SOURCE_BYTES = 2**20


def describe_change(
    project: Project, runs: Sequence[Run], context: Context, *, commit: str | None, base: str | None
) -> Context:
    """The context with the base's branch and commits, and with what the change edits."""
    lineage = project.lineage(commit, base)
    if lineage is None:
        return replace(context, base_branch=project.options.base_branch)
    repository = lineage.repository
    branch = project.options.base_branch or repository.default_branch
    measured = (commit and repository.git.commit(commit)) or project.head or ""
    shared = lineage if base else _shared_with(branch, measured, project, lineage)
    commits = (shared.commits() or []) if shared else []
    before = context.base_commit or next(iter(commits), None)
    checked_out = measured == project.head
    context = replace(
        context,
        base_branch=branch,
        base_commits=tuple(each for each in commits if each != measured),
        edited_benchmarks=_edited(repository, before, runs, context.command) if before and checked_out else (),
    )
    return _with_loosened(project, runs, context, lineage) if base else context


def _shared_with(branch: str | None, measured: str, project: Project, own: Lineage) -> Lineage | None:
    """Outside a pull request, the change is what the default branch does not have yet."""
    repository = own.repository
    for ref in f"refs/heads/{branch}", f"refs/remotes/{repository.remote}/{branch}":
        if fork_point := repository.git.maybe("merge-base", "--end-of-options", measured, ref):
            return own if fork_point == measured else project.lineage(fork_point)
    return None


def _edited(repository: Repository, before: str, runs: Sequence[Run], command: str | None) -> tuple[str, ...]:
    try:
        changed = _changed_since(repository, before)
    except GitError:
        return ()  # A remark is not worth a broken run.
    paths = [Path(relpath(repository.root / path)).as_posix() for path in changed]
    return edited_benchmarks([path for path in paths if not path.startswith("../")], runs, command, _source)


def _changed_since(repository: Repository, commit: str) -> list[str]:
    """A shallow clone lacks the commit, and then only its listing is fetched."""
    if repository.git.commit(commit):
        return changed_files(repository, commit)
    with closing(Scratch(repository)) as scratch:
        scratch.fetch([commit], depth=1)
        before = set(scratch.git.text("ls-tree", "-rz", commit).split("\0"))
    now = set(repository.git.text("ls-tree", "-rz", "--full-tree", "HEAD").split("\0"))
    return sorted({entry.partition("\t")[2] for entry in before ^ now})


def _source(path: str) -> str:
    # A link could lead to a device or a pipe.
    if Path(path).is_symlink() or not Path(path).is_file():
        return ""
    with Path(path).open("rb") as file:
        return file.read(_MOST_SOURCE_BYTES).decode(errors="replace")


def _with_loosened(project: Project, runs: Sequence[Run], context: Context, lineage: Lineage) -> Context:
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
