"""Builds both sides again with every function aligned, which shows whether a small slowdown is only code layout.

An unrelated edit moves the functions that follow it, and a hot loop that then crosses a cache line is a few percent
slower. Go needs none of this, since each of its rounds is linked with aligned functions at a new address.

The head's code is also moved as a whole. Without address randomisation, which Google Benchmark switches off, two
programs take turns at the same addresses, and one of them can be steadily slower for that alone.
"""

import os
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath

from gate import trees
from gate.git import Repository
from gate.git.diff import changed_files
from gate.measure import tuning
from gate.measure.evidence import Evidence, Rounds
from gate.measure.first_runs import BUILD_SECONDS
from gate.measure.meter import Meter
from gate.measure.schedule import Allowance, take_rounds
from gate.measure.sides import Side
from gate.model import GateError
from gate.model.rounds import CaseId, Doubt
from gate.status import note

_COMPILED = {".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inl", ".rs", ".pyx"}
_COMPILERS = ("cc", "c++", "gcc", "g++", "clang", "clang++")
_C_FLAG = "-falign-functions=64"
_RUST_FLAG = "-Cllvm-args=-align-all-functions=6"
# The linker starts the code on a new page of this size. Only a call that links may get the flag.
_MOVE_CODE = (
    'case " $* " in *" -"[cES]" "*) ;; *" -o "*) set -- "$@" -Wl,-z,max-page-size=0x20000 ;; esac\n'
    if sys.platform == "linux"
    else ""
)
_NOBODY = ("-c", "user.name=speed-gate", "-c", "user.email=speed-gate@invalid")


def unconfirmed(
    repository: Repository,
    meter: Meter,
    sides: tuple[Side, Side],
    replaced: Mapping[str, Path | None],
    slowdowns: Mapping[CaseId, float],
    doubts: Callable[[Rounds], Mapping[CaseId, Doubt]],
) -> Rounds:
    """The aligned rounds of those small slowdowns that aligned builds do not show. `replaced` are the base's files."""
    base, head = sides
    small = {id_: change for id_, change in slowdowns.items() if change < tuning.LARGEST_LAYOUT_EFFECT}
    if not (small and _may_have_moved(repository, base, head)):
        return {}
    note("building both sides with aligned functions, to see whether code layout explains the slowdown")
    evidence = Evidence()

    def is_confirmed(id_: CaseId) -> bool:
        return evidence.confirms(id_, small[id_], head.cases[id_].cost_sign)

    def in_doubt(rounds: Rounds) -> Mapping[CaseId, Doubt]:
        found = doubts(rounds)
        # Clearing a case costs a round of the whole suite, so one low round is not enough to try that.
        too_few = {id_ for id_ in small if len(rounds.get(id_, ())) < tuning.CONFIRMING[0]}
        return {id_: Doubt.SUSPECT for id_ in small if not is_confirmed(id_) and (id_ in found or id_ in too_few)}

    try:
        with _aligned(repository, base, head, replaced) as aligned:
            allowance = Allowance(time.monotonic(), None, None)
            take_rounds(meter, evidence, *aligned, in_doubt, allowance, narrow_at_once=True)
            # Narrowed rounds may confirm a slowdown, but only the whole suite may clear it.
            if cleared := [id_ for id_ in small if not is_confirmed(id_)]:

                def also_whole(rounds: Rounds) -> Mapping[CaseId, Doubt]:
                    lacking = (id_ for id_ in cleared if not evidence.has_whole(id_))
                    return {**in_doubt(rounds), **dict.fromkeys(lacking, Doubt.LARGE)}

                take_rounds(meter, evidence, *aligned, also_whole, allowance)
            for side in aligned:
                side.tree.verify()
    except GateError as error:
        note(f"the slowdown stands, since the aligned builds could not be measured: {error}")
        return {}
    return {id_: evidence.rounds()[id_] for id_ in small if evidence.has_whole(id_) and not is_confirmed(id_)}


def _may_have_moved(repository: Repository, base: Side, head: Side) -> bool:
    """Whether the change edits code that is compiled ahead of time."""
    if os.name != "posix" or not base.tree.commit:
        return False
    changed = changed_files(repository, base.tree.commit, head.tree.commit if head.tree.is_temporary else None)
    return any(PurePosixPath(name).suffix.lower() in _COMPILED or name.endswith("Cargo.lock") for name in changed)


@contextmanager
def _aligned(
    repository: Repository, base: Side, head: Side, replaced: Mapping[str, Path | None]
) -> Iterator[tuple[Side, Side]]:
    """Both sides in new trees, whose compilers get more flags. The user's own flags stay."""
    env = dict(os.environ if head.launch.plan.env is None else head.launch.plan.env)
    with ExitStack() as stack:

        def rebuilt(side: Side, files: Mapping[str, Path | None]) -> Side:
            wrappers = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="speed-gate-")))
            own_env = env | _wrap_compilers(wrappers, env, _MOVE_CODE if side is head else "")
            plan = replace(head.launch.plan, env=own_env, reuse_builds=False)
            # A commit with the uncommitted edits. It changes no branch, no file and no list of stashes.
            edits = not side.tree.is_temporary and repository.git.maybe(*_NOBODY, "stash", "create")
            tree = stack.enter_context(trees.checked_out(repository, edits or side.tree.commit or "HEAD", plan, files))
            # Without `setup`, the first run builds it.
            limit = plan.timeout or max(base.launch.timeout_seconds or 0, BUILD_SECONDS)
            return replace(side, launch=replace(side.launch, tree=tree, timeout_seconds=limit))

        yield rebuilt(base, replaced), rebuilt(head, {})


def _wrap_compilers(folder: Path, env: dict[str, str], first_lines: str) -> dict[str, str]:
    """A variable such as CFLAGS would be ignored by many builds, or would replace their own flags."""
    variables = {"PATH": f"{folder}{os.pathsep}{env.get('PATH', '')}", "RUSTC_WRAPPER": str(folder / "rustc-wrapper")}
    named = {variable: env[variable] for variable in ("CC", "CXX") if shutil.which(env.get(variable, ""))}
    for name, compiler in {**dict(zip(_COMPILERS, _COMPILERS, strict=True)), **named}.items():
        if real := shutil.which(compiler, path=env.get("PATH")):
            # With the former PATH, since a cache such as ccache looks for the real compiler there.
            call = f'PATH={shlex.quote(env.get("PATH", ""))} exec {shlex.quote(real)} {_C_FLAG} "$@"'
            _script(folder / name, first_lines + call)
    _script(
        folder / "rustc-wrapper",
        f'exec {shlex.quote(env["RUSTC_WRAPPER"]) if env.get("RUSTC_WRAPPER") else ""} "$@" {_RUST_FLAG}',
    )
    return variables | {variable: str(folder / variable) for variable in named}


def _script(path: Path, line: str) -> None:
    path.write_text(f"#!/bin/sh\n{line}\n", encoding="utf-8")
    path.chmod(0o700)
