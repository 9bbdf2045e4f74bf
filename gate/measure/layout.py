"""Builds both sides again with every function aligned, which shows whether a small slowdown is only code layout.

An unrelated edit moves the functions that follow it, and a hot loop that then crosses a cache line is a few percent
slower. Go needs none of this, since each of its rounds is linked with aligned functions.
"""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath

from gate import trees
from gate.git import Repository
from gate.git.diff import changed_files
from gate.measure.first_runs import BUILD_SECONDS
from gate.measure.sides import Side

_COMPILED = {".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inl", ".rs", ".pyx"}
_COMPILERS = ("cc", "c++", "gcc", "g++", "clang", "clang++")
_C_FLAG = "-falign-functions=64"
_RUST_FLAG = "-Cllvm-args=-align-all-functions=6"
_NOBODY = ("-c", "user.name=speed-gate", "-c", "user.email=speed-gate@invalid")


def may_have_moved(repository: Repository, base: Side, head: Side) -> bool:
    """Whether the change edits code that is compiled ahead of time."""
    if os.name != "posix" or not base.tree.commit:
        return False
    changed = changed_files(
        repository, base.tree.commit, None if head.tree.root == repository.root else head.tree.commit
    )
    return any(PurePosixPath(name).suffix.lower() in _COMPILED or name.endswith("Cargo.lock") for name in changed)


@contextmanager
def aligned(repository: Repository, base: Side, head: Side) -> Iterator[tuple[Side, Side]]:
    """Both sides in new trees, whose compilers get one more flag. The user's own flags stay."""
    plan = head.launch.plan
    with ExitStack() as stack:
        wrappers = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="speed-gate-")))
        env = dict(os.environ if plan.env is None else plan.env)
        plan = replace(plan, env=env | _wrap_compilers(wrappers, env), reuse_builds=False)

        def rebuilt(side: Side) -> Side:
            tree = stack.enter_context(trees.checked_out(repository, _commit_of(repository, side), plan))
            # Without `setup`, the first run builds it.
            limit = plan.timeout or max(base.launch.timeout_seconds or 0, BUILD_SECONDS)
            return replace(side, launch=replace(side.launch, tree=tree, timeout_seconds=limit))

        yield rebuilt(base), rebuilt(head)


def _commit_of(repository: Repository, side: Side) -> str:
    """For the working tree, a commit with its edits. That changes no branch, no file and no list of stashes."""
    edits = side.tree.root == repository.root and repository.git.maybe(*_NOBODY, "stash", "create")
    return edits or side.tree.commit or "HEAD"


def _wrap_compilers(folder: Path, env: dict[str, str]) -> dict[str, str]:
    """A variable such as CFLAGS would be ignored by many builds, or would replace their own flags."""
    variables = {"PATH": f"{folder}{os.pathsep}{env.get('PATH', '')}", "RUSTC_WRAPPER": str(folder / "rustc-wrapper")}
    named = {variable: env[variable] for variable in ("CC", "CXX") if shutil.which(env.get(variable, ""))}
    for name, compiler in {**dict(zip(_COMPILERS, _COMPILERS, strict=True)), **named}.items():
        if real := shutil.which(compiler, path=env.get("PATH")):
            # With the former PATH, since a cache such as ccache looks for the real compiler there.
            _script(folder / name, f'PATH={shlex.quote(env.get("PATH", ""))} exec {shlex.quote(real)} {_C_FLAG} "$@"')
    _script(
        folder / "rustc-wrapper",
        f'exec {shlex.quote(env["RUSTC_WRAPPER"]) if env.get("RUSTC_WRAPPER") else ""} "$@" {_RUST_FLAG}',
    )
    return variables | {variable: str(folder / variable) for variable in named}


def _script(path: Path, line: str) -> None:
    path.write_text(f"#!/bin/sh\n{line}\n", encoding="utf-8")
    path.chmod(0o700)
