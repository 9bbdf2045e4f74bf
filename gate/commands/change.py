"""What git knows about the change that is being judged."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from gate.commands.project import Project
from gate.git import Lineage, Repository
from gate.git.command import GitError
from gate.git.diff import changed_files
from gate.git.refs import resolve
from gate.inputs.settings import THRESHOLDS_FILES
from gate.judge.context import Context
from gate.judge.edits import edited_benchmarks, harness_scripts
from gate.model import GateError, Run
from gate.reading.parsing.text import decode
from gate.thresholds import Thresholds

_CI_FILES = ("*.yml", "*.yaml", "*Jenkinsfile*")
_MOST_SOURCE_BYTES = 2**20
_MOST_NAMES = 200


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
    start = None if base else fork_point(repository, measured, branch)
    if start and start != measured:
        lineage = project.lineage(start) or lineage
    commits = (lineage.commits() or []) if base or start else []

    changed: list[str] = []
    # The changed files are only used for a warning, so a failure of git must not break the run.
    with suppress(GitError):
        if before := context.base_commit or start:
            changed = changed_files(repository, before, None if measured == project.head else measured)
        elif base:
            changed = lineage.changed_files()
    return replace(
        context,
        base_branch=branch,
        base_commits=tuple(each for each in commits if each != measured),
        edited_benchmarks=edited_benchmarks(_within_project(repository, changed), runs, context.command, _source),
    )


def fork_point(repository: Repository, commit: str, branch: str | None) -> str | None:
    """The newest commit that `commit` shares with the branch, here or on the remote."""
    refs = f"refs/heads/{branch}", f"refs/remotes/{repository.remote}/{branch}"
    found = (repository.git.maybe("merge-base", "--end-of-options", commit, ref) for ref in refs)
    return next(filter(None, found), None)


def _within_project(repository: Repository, paths: Sequence[str]) -> list[str]:
    """The paths that are inside the current folder, relative to it."""
    folder = Path.cwd().resolve()
    absolute = (repository.root / path for path in paths)
    return [path.relative_to(folder).as_posix() for path in absolute if path.is_relative_to(folder)]


def _source(path: str) -> str:
    # A link could lead to a device or a pipe.
    if Path(path).is_symlink() or not Path(path).is_file():
        return ""
    with Path(path).open("rb") as file:
        return file.read(_MOST_SOURCE_BYTES).decode(errors="replace")


def thresholds_before(project: Project, context: Context, *, commit: str | None, base: str | None) -> Thresholds | None:
    """The settings as they were before the change, if there are any to compare with. Raises GitError."""
    lineage, named = project.lineage(commit, base), project.options.thresholds
    if lineage is None:
        return None
    repository, before = lineage.repository, None
    if not base:
        branch = project.options.base_branch or repository.default_branch
        before = context.base_commit or fork_point(repository, project.head or "", branch)
        if before is None or (before == project.head and not context.base_commit):
            return None
    # The change may have renamed or deleted the file.
    names = [named, *(name for name in THRESHOLDS_FILES if not Path(name).exists())] if named else THRESHOLDS_FILES
    for path in (Path(name).resolve() for name in names):
        if not path.is_relative_to(repository.root):
            return None
        if data := _file_before(lineage, before, path.relative_to(repository.root).as_posix()):
            try:
                return Thresholds.from_yaml(decode(data, path.name), project.thresholds.source or path.name)
            except GateError:
                return None  # The base's file is invalid, and this change fixes it.
    return Thresholds()


# Measuring asks for a verdict after every round, and a shallow clone would fetch the file each time.
@lru_cache(maxsize=8)
def _file_before(lineage: Lineage, commit: str | None, path: str) -> bytes | None:
    return lineage.repository.online.objects([f"{commit}:{path}"])[0] if commit else lineage.file_at_base(path)


def uses_the_gate(repository: Repository, commit: str | None) -> bool:
    """Whether a commit, or else the working tree, has a thresholds file or a CI file that starts the gate."""
    if commit and any(repository.online.objects([f"{commit}:{_here(repository)}{name}" for name in THRESHOLDS_FILES])):
        return True
    return bool(_grep(repository, commit, ["speed-gate", "-m gate"], _CI_FILES))


def adds_first_benchmarks(repository: Repository, base: str, runs: Sequence[Run], command: str | None) -> bool:
    """Whether the base failed only because it has no benchmarks yet. In doubt, the answer is no.

    A change can edit its own files and its command, but not the base. So most of the evidence comes from the base.
    """
    try:
        base = resolve(repository, base)
        if uses_the_gate(repository, base):
            return False
        git, here = repository.online, _here(repository)
        old_files = set(_within_project(repository, list(git.tree(base))))
        untracked = git.text("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
        changed = _within_project(repository, [*changed_files(repository, base), *untracked])
        copied = git.text("diff", "--find-copies-harder", "--diff-filter=CR", "--name-only", "-z", base, "--")

        def old_source(path: str) -> str:
            return (git.objects([f"{base}:{here}{path}"])[0] or b"").decode(errors="replace")

        added = edited_benchmarks([path for path in changed if Path(path).exists()], runs, command, _source)
        deleted = [path for path in changed if not Path(path).exists()]
        naming_a_case = _within_project(repository, _grep(repository, base, _function_names(runs), ["."]))
        base_has_benchmarks = (
            old_files & harness_scripts(command, runs)
            or set(added) & set(_within_project(repository, copied.split("\0")[:-1]))
            or edited_benchmarks([*deleted, *naming_a_case], runs, command, old_source)
        )
        return not base_has_benchmarks and (bool(added) or uses_the_gate(repository, None))
    except GateError:
        return False


def _function_names(runs: Sequence[Run]) -> list[str]:
    """What the cases are likely called in the source: `Put` for `store.Put/small`, `test_a` for `x.py::test_a[1]`."""
    names = (re.sub(r"\[.*", "", case.name).rpartition("::")[2] for run in runs for case in run.cases)
    longest_words = (max(re.findall(r"\w+", name), key=len, default="") for name in names)
    return [word for word in dict.fromkeys(longest_words) if word][:_MOST_NAMES]


def _grep(repository: Repository, commit: str | None, words: Sequence[str], paths: Sequence[str]) -> list[str]:
    """The files of a commit, or else of the working tree, that hold one of the words."""
    if not words:
        return []
    patterns = [argument for word in words for argument in ("-e", word)]
    listed = repository.online.maybe("grep", "-lIwFz", *patterns, commit or "--untracked", "--", *paths) or ""
    return [path.removeprefix(f"{commit}:") for path in listed.split("\0")[:-1]]


def _here(repository: Repository) -> str:
    """The current folder as a prefix for paths in the repository."""
    return "".join(f"{part}/" for part in Path.cwd().resolve().relative_to(repository.root).parts)
