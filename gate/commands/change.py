"""What git knows about the change that is being judged."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gate.commands.project import Project
from gate.git import Lineage, Repository
from gate.git.command import GitError
from gate.judge.context import Context
from gate.model import GateError, Run
from gate.parsing.text import decode
from gate.thresholds import Thresholds, loosened

_THRESHOLDS_FILES = ("thresholds.yaml", "thresholds.yml")


def describe_change(
    project: Project, runs: Sequence[Run], context: Context, *, commit: str | None, base: str | None
) -> Context:
    """The context with the base's branch and commits, and with what the change edits."""
    repository = project.repository
    branch = project.options.base_branch or (repository.default_branch if repository else None)
    context = replace(context, base_branch=branch)
    if repository is None:
        return context
    if lineage := project.lineage(commit, base or _tip(repository, branch)):
        measured = (commit and repository.git.commit(commit)) or project.head
        context = replace(context, base_commits=tuple(each for each in lineage.commits() or () if each != measured))
    if lineage and base:
        context = _with_loosened(project, runs, context, lineage)
    return context


def _tip(repository: Repository, branch: str | None) -> str | None:
    """The branch that a local change would merge into."""
    if branch is None:
        return None
    return repository.git.commit(f"refs/heads/{branch}") or repository.git.commit(
        f"refs/remotes/{repository.remote}/{branch}"
    )


def _with_loosened(project: Project, runs: Sequence[Run], context: Context, lineage: Lineage) -> Context:
    source = project.thresholds.source
    try:
        before = _thresholds_at_base(lineage, [project.options.thresholds] if project.options.thresholds else None)
    except GitError as error:
        if source is None:
            return context
        warning = f"Changes to {Path(source).name} are not listed, since the base's version is out of reach: {error}"
        return replace(context, warnings=(*context.warnings, warning))
    except GateError:
        return context  # The base's file is invalid, and this change mends it.
    return replace(context, loosened=loosened(before, project.thresholds, runs)) if before else context


def _thresholds_at_base(lineage: Lineage, names: Sequence[str] | None) -> Thresholds | None:
    """The file that the base would have read, which this change may have renamed or deleted. None if not in git."""
    root = lineage.repository.root
    for path in (Path(name).resolve() for name in names or _THRESHOLDS_FILES):
        if not path.is_relative_to(root):
            return None
        if data := lineage.file_at_base(path.relative_to(root).as_posix()):
            return Thresholds.from_yaml(decode(data, path.name), path.name)
    return Thresholds()
