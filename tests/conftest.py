"""What the tests share: seeded properties, no trace of the user's git settings or CI, and a place to work in."""

import json
import os
from typing import NamedTuple

import pytest
from hypothesis import settings

from gate.cli import main
from tests.sides import on_side, save
from tests.support import commit, git

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GIT_", "GITHUB_", "INPUT_", "RUNNER_", "PYTEST_XDIST_", "SPEED_GATE_")) or name in (
                "NO_COLOR",
                "FORCE_COLOR",
                "COLUMNS",
            ):
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        yield


class Done(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs the command line in an empty folder that is in no repository."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))

    def call(*args):
        capfd.readouterr()
        done = Done(main([str(arg) for arg in args]), *capfd.readouterr())
        assert "internal error" not in done.err
        return done

    return call


@pytest.fixture
def origin(cli, tmp_path):
    """Makes the folder of `cli` a clone with one commit, and is the path of its remote."""
    bare = tmp_path / "origin.git"
    git("init", "--quiet", "--bare", "--initial-branch=main", bare)
    git("init", "--quiet", "--initial-branch=main")
    git("remote", "add", "origin", bare.as_uri())
    commit("first")
    git("push", "--quiet", "origin", "main")
    return bare


@pytest.fixture
def own_benchmarks(monkeypatch):
    """Each side keeps its benchmark files, for a project that has the timed code in them."""
    monkeypatch.setattr("gate.affected.own_files.benchmarks", lambda *_: [])


@pytest.fixture
def against(cli, origin, own_benchmarks):
    """Runs a command on both sides. In the files, `<<a|b>>` is `a` in the base and `b` in the head."""

    def call(files, command, *flags, max_time=60):
        save({name: on_side(text, "base") for name, text in files.items()})
        git("add", "--all")
        commit()
        save({name: on_side(text, "head") for name, text in files.items()})
        words = [command] if isinstance(command, str) else command
        return cli(
            "run", "--json", "--against", "HEAD", "--max-time", max_time, *flags, *(["--", *words] if words else [])
        )

    return call
