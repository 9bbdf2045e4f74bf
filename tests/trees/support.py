"""A repository with a base and a change, and what a command prints in each."""

import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from venv import EnvBuilder

import psutil
import pytest

from gate import trees
from gate.git import Repository
from gate.measure.plan import Plan
from gate.process import started
from gate.trees.results import repeated_without_old_results, result_files
from tests.support import commit, git

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and virtualenv")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify or /proc")


def put(files, folder=Path()):
    """Writes files; one that starts with #! can be run."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        if text.startswith("#!"):
            path.chmod(0o755)


def save(files, folder=Path()):
    """Commits files, and no others."""
    put(files, folder)
    git("add", "--force", *files, cwd=folder)
    return commit(cwd=folder)


def change(files, before=None):
    """Commits the files with `base` for SIDE, and then with `head`."""
    base = save({**(before or {}), **{name: text.replace("SIDE", "base") for name, text in files.items()}})
    save({name: text.replace("SIDE", "head") for name, text in files.items()})
    return base


@contextmanager
def sides(command="true", base="HEAD^", **options):
    """The plan, the head and the base, set up."""
    plan, repository = Plan(command, against=base, **options), Repository.find(Path.cwd())
    with (
        trees.working_tree(repository, plan) as head,
        trees.checked_out(repository, base, plan) as other,
    ):
        yield plan, head, other


def output(command, tree):
    with result_files(tree, (), first=False), started(tree.program(command), capture=True) as process:
        text = process.wait(300).decode().strip()
    tree.verify()
    return text


def written(command, tree, name, *, first=True):
    """What the gate reads of the results files that the command writes."""

    def run():
        with result_files(tree, [name], first=first) as files, started(tree.program(command)) as process:
            process.wait(300)
            return tree.as_in_checkout(b"".join(files.written().values())).decode()

    return repeated_without_old_results(tree, run) if first else run()


def printed(command, **options):
    """What the head and the base print."""
    with sides(command, **options) as (_, head, base):
        return [output(command, tree) for tree in (head, base)]


def venv(folder, monkeypatch=None, *, pip=False):
    """Makes a virtualenv, activates it if `monkeypatch` is given, and returns its site-packages."""
    folder = Path(folder).absolute()
    EnvBuilder(symlinks=True, with_pip=pip).create(folder)
    if monkeypatch:
        monkeypatch.setenv("PATH", f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.setenv("VIRTUAL_ENV", str(folder))
    return next(folder.glob("lib/*/site-packages"))


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path: path.read_bytes() for path in files if not path.is_symlink()}


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
