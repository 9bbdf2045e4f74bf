"""Runs a recipe once, in a temporary tree, as the workflow would."""

import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gate.git import Git, Repository
from gate.harnesses import timer
from gate.init.ecosystems.python import ASV_MACHINE_FILE
from gate.init.files import Files
from gate.init.recipe import Recipe
from gate.inputs import Inputs, matching
from gate.measure.first_runs import BUILD_SECONDS, first_launch
from gate.measure.plan import Plan
from gate.model import GateError, Run
from gate.model.listing import some
from gate.process import Program, started
from gate.status import note
from gate.trees import Tree, checked_out, working_tree

_PYTHON_INSTALLER = re.compile(r"\b(?:pip3?|uv|poetry)\b")
_OTHER_ENVIRONMENTS = ("CONDA_PREFIX", "PYTHONPATH", "UV_PROJECT_ENVIRONMENT")
# A folder with one of these holds installed packages or a build, even where nobody has told git to ignore it.
_NOT_SOURCE_SIGNS = ("pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt", ".git", ".package-lock.json", ".modules.yaml")
_AUTHOR = {f"GIT_{role}_{part}": "speed-gate" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


class Trial(NamedTuple):
    """What a recipe that works has shown."""

    runs: Sequence[Run]
    results: Sequence[str]
    """The recipe's results files, without one that the command turned out not to write."""
    setup_seconds: float
    run_seconds: float


def try_out(recipe: Recipe, files: Files, repository: Repository | None, inputs: Inputs, timeout: float) -> Trial:
    """Raises GateError if it does not work. The commands' output goes to standard error."""
    command = recipe.command or timer.command(recipe.timed)
    plan = Plan(command, recipe.results, recipe.setup, timeout, keep_stdout_clean=True, reuse_builds=False)
    with (
        tempfile.TemporaryDirectory(prefix="speed-gate-") as scratch,
        _restored(Path(ASV_MACHINE_FILE).expanduser(), recipe),
    ):
        if _PYTHON_INSTALLER.search(recipe.setup or ""):
            plan = replace(plan, env=_new_python_environment(Path(scratch, "python"), files.folder))
        if recipe.setup:
            note(f"trying the setup command in a temporary tree: {recipe.setup}")
        began = time.monotonic()
        with _tree(files, repository, replace(plan, timeout=max(timeout, BUILD_SECONDS)), Path(scratch)) as tree:
            built = time.monotonic()
            note(f"trying the benchmarks: {recipe.command or ', '.join(recipe.timed)}")
            runs, results = _run(plan, inputs, tree)
            ended = time.monotonic()
            tree.verify()
    if failed := [case.name for run in runs for case in run.cases if case.error]:
        raise GateError(f"these benchmarks failed: {some(failed)}")
    return Trial(runs, results, built - began, ended - built)


def _run(plan: Plan, inputs: Inputs, tree: Tree) -> tuple[Sequence[Run], Sequence[str]]:
    if len(plan.results) != 1 or plan.results[0] in str(plan.command):
        return first_launch(plan, inputs, tree).run().runs, plan.results
    # The command may write the file that the user showed, or the user may have redirected its output into it.
    (name,) = plan.results
    (tree.folder / name).unlink(missing_ok=True)
    with first_launch(replace(plan, results=()), inputs, tree).started() as running:
        running.process.wait(plan.timeout)
        if written := matching(name, tree.folder):
            return [inputs.read_one(path) for path in written], plan.results
        return running.results(), ()


@contextmanager
def _tree(files: Files, repository: Repository | None, plan: Plan, scratch: Path) -> Iterator[Tree]:
    """The project as it would be after a commit of everything, set up."""
    with ExitStack() as stack:
        if repository:
            stack.enter_context(chdir(files.folder))
            yield stack.enter_context(checked_out(repository, _snapshot(repository, scratch / "index"), plan))
        else:
            stack.enter_context(
                chdir(shutil.copytree(files.folder, scratch / "copy" / files.folder.name, symlinks=True))
            )
            yield stack.enter_context(working_tree(None, plan))


def _snapshot(repository: Repository, index: Path) -> str:
    """A commit of the working tree. It is on no branch, and is made with a copy of the user's index."""
    root = repository.root
    original = root / repository.git.text("rev-parse", "--git-path", "index")
    if original.exists():
        shutil.copy2(original, index)
    git = Git(root, env={"GIT_INDEX_FILE": str(index), **_AUTHOR})
    new = [Path(name) for name in git.text("ls-files", "-z", "--others", "--exclude-standard").split("\0") if name]
    folders = {up for name in new for up in (name, *name.parents[:-1])}
    skipped = {up for up in folders if any(os.path.lexists(root / up / sign) for sign in _NOT_SOURCE_SIGNS)}
    names = [name.as_posix() for name in new if skipped.isdisjoint((name, *name.parents))]
    git.run("add", "--update")
    git.run("update-index", "--add", "--replace", "-z", "--stdin", stdin=os.fsencode("".join(f"{n}\0" for n in names)))
    parent = ["-p", head] if (head := git.commit("HEAD")) else []
    return git.text("commit-tree", "--no-gpg-sign", *parent, "-m", "speed-gate init", git.text("write-tree"))


def _new_python_environment(prefix: Path, folder: Path) -> dict[str, str]:
    """The variables for an empty virtualenv. A package that only the user's has would be missing in the workflow."""
    env = {name: value for name, value in os.environ.items() if name not in _OTHER_ENVIRONMENTS}
    python = shutil.which("python") or shutil.which("python3") or sys.executable
    with started(Program([python, "-m", "venv", str(prefix)], folder, env, "`python -m venv`")) as process:
        process.wait(BUILD_SECONDS)
    programs = prefix / ("Scripts" if sys.platform == "win32" else "bin")
    return env | {"VIRTUAL_ENV": str(prefix), "PATH": os.pathsep.join([str(programs), env.get("PATH", os.defpath)])}


@contextmanager
def _restored(file: Path, recipe: Recipe) -> Iterator[None]:
    """Take back asv's change to its file in the user's home folder."""
    before = file.read_bytes() if file.is_file() else None
    try:
        yield
    finally:
        if recipe.harness == "asv":
            if before is None:
                file.unlink(missing_ok=True)
            else:
                file.write_bytes(before)
