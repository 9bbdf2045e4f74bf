"""cargo and asv choose for themselves where and what they build. Each side must still run its own code."""

import json
import sys
from pathlib import Path

import pytest

from gate.trees import WrongCodeError, cargo
from tests.support import git
from tests.trees.support import change, posix, printed, put, save, sides, written

pytestmark = [posix, pytest.mark.usefixtures("origin")]
ASV_RESULTS = "results/*/*-*.json"


@pytest.mark.harness
@pytest.mark.parametrize("setting", ["target-dir", "build-dir"])
@pytest.mark.parametrize("config", ["../cargo/config.toml", ".cargo/config.toml"])
def test_a_build_folder_from_cargos_configuration_is_not_shared(tmp_path, monkeypatch, setting, config):
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    put({config: f'[build]\n{setting} = "{tmp_path}/builds"\n'})
    git("add", "--all")
    change({"src/main.rs": 'fn main() { print!("SIDE") }'}, {"Cargo.toml": '[package]\nname = "kit"\n'})
    assert printed("cargo run -q --offline", setup="cargo build -q --offline") == ["head", "base"]


def test_only_dependencies_are_copied_from_cargos_newer_layout(tmp_path):
    lock = '[[package]]\nname = "kit"\n[[package]]\nname = "fetched"\nsource = "registry"\n'
    put({"Cargo.lock": lock, **{f"target/release/build/{name}/0a/out/lib": "" for name in ("kit", "fetched")}})
    cargo.copy_dependencies(Path("target"), tmp_path / "copy", [Path("Cargo.lock")])
    assert [path.name for path in (tmp_path / "copy/release/build").iterdir()] == ["fetched"]


def test_asv_is_given_a_commit_with_the_uncommitted_edits():
    change({"old.py": "SIDE "})
    put({"old.py": "edited ", "new.py": "new"})
    before = git("status", "--porcelain"), git("for-each-ref")
    command = "asv() { git show ${2%^!}:old.py; git show ${2%^!}:new.py || true; }; asv run HEAD^!"
    assert printed(command) == ["edited new", "base"]
    assert (git("status", "--porcelain"), git("for-each-ref")) == before


def test_results_for_which_asv_built_another_commit_are_refused():
    base = change({"file": "SIDE"})
    put({"made": json.dumps({"commit_hash": base, "env_name": "virtualenv-py3"})})
    with sides() as (_, head, _), pytest.raises(WrongCodeError, match=f"asv built the commit {base[:8]}"):
        written("cp made out.json", head, "out.json")


@pytest.mark.install
@pytest.mark.parametrize("how", ["HEAD^!", "--python=same --set-commit-hash HEAD"])
def test_asv_measures_the_working_tree_and_the_base(tmp_path, monkeypatch, how):
    config = {"version": 1, "project": "kit", "repo": ".", "branches": ["main"], "environment_type": "virtualenv"}
    config |= {"env_dir": ".asv/env", "build_command": ["python -m pip wheel -w {build_cache_dir} {build_dir}"]}
    files = {"asv.conf.json": json.dumps(config), "pyproject.toml": '[project]\nname = "kit"\nversion = "1"\n'}
    files |= {"benchmarks/__init__.py": "", "benchmarks/b.py": "import kit\ndef track_cost(): return kit.COST\n"}
    save(files | {"src/kit/__init__.py": "COST = 1\n", ".gitignore": ".asv\nresults\n"})
    put({"src/kit/__init__.py": "COST = 22\n"})
    # asv keeps the machine's description in the home folder, and pip its settings.
    monkeypatch.setenv("XDG_CONFIG_HOME", str(Path.home() / ".config"))
    monkeypatch.setenv("HOME", str(tmp_path))
    if "same" in how:
        monkeypatch.setenv("ASV_PYTHONPATH", str(Path("src").absolute()))
    command = f"{sys.executable} -m asv machine --yes; {sys.executable} -m asv run {how}"
    with sides(command, base="HEAD") as (_, head, base):
        results = [json.loads(written(command, tree, ASV_RESULTS)) for tree in (head, base)]
        for tree in head, base:
            tree.verify()
    assert [each["results"]["b.track_cost"][0] for each in results] == [[22], [1]]
    assert results[0]["commit_hash"] == head.commit
