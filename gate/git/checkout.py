"""A commit's files in a folder of their own, with the submodules and LFS files that the user's checkout has."""

import os
import shutil
import tempfile
from pathlib import Path

from gate.git.command import Git, GitError
from gate.git.diff import new_files
from gate.git.ownership import trusting
from gate.git.repository import Repository, with_retries
from gate.model.errors import located

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_LFS_LATER = (("filter.lfs.process", ""), ("filter.lfs.smudge", ""), ("filter.lfs.required", "false"))
_LFS_NOW = (("filter.lfs.process", "git-lfs filter-process"), ("filter.lfs.required", "true"))
_SUBMODULE_MODE = "160000"


def check_out(repository: Repository, commit: str, folder: Path, no_hooks: Path) -> None:
    """Make `folder` a worktree of `commit`. `no_hooks` is an empty hooks folder, so the user's hooks do not run."""
    config = [("core.hooksPath", str(no_hooks)), ("core.fsmonitor", ""), ("submodule.recurse", "false")]
    add = "worktree", "add", "--quiet", "--detach", "--no-checkout", str(folder), commit
    repository.online_in(repository.root, config).run(*add)
    _fill(repository, repository.online_in(folder, config), commit, config)


def remove(repository: Repository, folder: Path) -> None:
    """Delete a worktree, and git's record of it."""
    repository.git.maybe("worktree", "remove", "--force", "--force", str(folder))


def commit_of_edits(repository: Repository) -> str | None:
    """A commit with the working tree's files, or None if HEAD has the same. It changes no branch and no index."""
    new = new_files(repository)
    with tempfile.TemporaryDirectory(prefix="speed-gate-") as folder:
        author = {f"GIT_{who}_{what}": "speed-gate" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        git = Git(repository.root, env={**trusting(repository.root), **author, "GIT_INDEX_FILE": f"{folder}/index"})
        shutil.copy2(repository.root / repository.git.text("rev-parse", "--git-path", "index"), f"{folder}/index")
        git.run("add", "--update")
        git.run("update-index", "--add", "-z", "--stdin", stdin=b"".join(os.fsencode(name) + b"\0" for name in new))
        tree = git.text("write-tree")
        if tree == git.text("rev-parse", "HEAD^{tree}"):
            return None
        return git.text("commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Uncommitted edits", tree)


def _fill(source: Repository, git: Git, commit: str, config: list[tuple[str, str]]) -> None:
    with_retries(lambda: git.configured(_LFS_LATER).run("reset", "--quiet", "--hard", commit))
    _fill_large_files(source, git)
    theirs = _submodules(source.git)
    for path, pinned in _submodules(git).items():
        with located(f"the submodule {path}"):
            if submodule := source.submodule(path):
                _fill(
                    submodule, _repository_sharing_objects(submodule, git.folder / path, pinned, config), pinned, config
                )
            elif path not in theirs:
                # The change removed or moved it. Unlike --init, this setting stays out of the user's configuration.
                git.configured([("submodule.active", ".")]).run("submodule", "update", "--quiet", "--", path)
                source.online_in(git.folder / path, config).run("submodule", "update", "-q", "--init", "--recursive")


def _submodules(git: Git) -> dict[str, str]:
    entries = (entry.partition("\t") for entry in git.text("ls-files", "--stage", "-z").split("\0"))
    return {path: stage.split()[1] for stage, _, path in entries if stage.startswith(_SUBMODULE_MODE)}


def _repository_sharing_objects(source: Repository, folder: Path, commit: str, config: list[tuple[str, str]]) -> Git:
    """A new repository that has the objects of `source`, and `commit`.

    Not a worktree: `git submodule update` in one would point the user's own submodule at it.
    """
    folder.mkdir(parents=True, exist_ok=True)
    git = Git(folder, [*source.network, *config, ("lfs.storage", str(source.git_dir / "lfs"))])
    hashing = source.setting("extensions.objectformat") or "sha1"
    git.run("init", "--quiet", "--template=", f"--object-format={hashing}")
    (folder / ".git/objects/info/alternates").write_bytes(bytes(source.git_dir / "objects") + b"\n")
    if source.shallow_commits:
        shutil.copy(source.git_dir / "shallow", folder / ".git")
    if not git.present([commit]):
        depth = ["--depth=1"] if source.shallow_commits else []
        with_retries(lambda: git.run("fetch", "--quiet", "--no-tags", *depth, "origin", commit))
    return git


def _fill_large_files(source: Repository, git: Git) -> None:
    """Replace LFS pointers by their contents, except those that the user's checkout has left as pointers."""
    listed = git.text("ls-files", "-z", "--", ":(attr:filter=lfs)").split("\0")[:-1]
    pointers = [path for path in listed if _is_pointer(git.folder / path)]
    left = {path for path in pointers if _is_pointer(source.root / path)}
    wanted = [path for path in pointers if path not in left]
    if not wanted or (left and not any((source.root / path).exists() for path in wanted)):
        return
    for path in wanted:
        (git.folder / path).unlink()
    paths = "\0".join(wanted).encode(errors="surrogateescape")
    with located("its LFS files"):
        git.configured(_LFS_NOW).run("checkout-index", "--force", "--index", "-z", "--stdin", stdin=paths)
        if missing := next((path for path in wanted if _is_pointer(git.folder / path)), None):
            raise GitError(f"{missing} was not fetched; unset GIT_LFS_SKIP_SMUDGE and lfs.fetchexclude")


def _is_pointer(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_LFS_POINTER)) == _LFS_POINTER
