"""Only what a run wrote is read, and no file of the user's is lost."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gate import trees
from gate.git import Repository
from gate.model import GateError
from gate.trees import state
from tests.support import spawn
from tests.trees.support import change, eventually, posix, put, sides, written

pytestmark = [posix, pytest.mark.usefixtures("origin")]
LOG = "name,value,unit\na,900,ms\n"


def alone(**options):
    return trees.working_tree(Repository.find(Path.cwd()), trees.Job("true", **options), alone=True)


@pytest.fixture
def tree(origin):
    with alone() as tree:
        yield tree


def kept():
    return [file.read_text() for file in Path(".git/speed-gate").glob("replaced/*")]


@pytest.mark.parametrize("name", ["log.csv", "*.csv"])
def test_a_log_keeps_its_rows_and_gains_only_the_first_runs(tree, name):
    put({"log.csv": LOG})
    assert written("echo a,1,ms >> log.csv", tree, name) == "name,value,unit\na,1,ms\n"
    assert written("echo a,2,ms >> log.csv", tree, name, first=False) == "name,value,unit\na,2,ms\n"
    assert Path("log.csv").read_text() == LOG + "a,1,ms\n"


@pytest.mark.parametrize("name", ["log.csv", "*.csv"])
@pytest.mark.parametrize("harm", ["true", "echo x >> log.csv", "echo x > log.csv", "rm log.csv", "touch log.csv"])
def test_a_failed_run_leaves_the_file_as_it_was(tree, name, harm):
    put({"log.csv": LOG})
    os.utime("log.csv", (1e9, 1e9))
    with pytest.raises(GateError, match="failed with exit code"):
        written(f"{harm}; false", tree, name)
    assert (Path("log.csv").read_text(), Path("log.csv").stat().st_mtime) == (LOG, 1e9)


def test_an_old_file_is_not_read(tree):
    put({"log.csv": LOG})
    with pytest.raises(GateError, match="did not write it"):
        written("true", tree, "log.csv")
    assert written("echo new > new.csv", tree, "*.csv") == "new\n"
    assert Path("log.csv").read_text() == LOG


def test_a_harness_that_does_not_overwrite_can_be_run_again(tree):
    for value, first in (1, True), (2, True), (3, False):
        assert written(f"set -C; echo {value} > out", tree, "out", first=first) == f"{value}\n"
    assert (Path("out").read_text(), kept()) == ("2\n", [])


def test_an_older_document_that_is_in_the_way_is_replaced_and_kept(tree):
    put({"out.json": '{"a": 1}'})
    assert written("set -C; echo {} > out.json", tree, "out.json") == "{}\n"
    assert (Path("out.json").read_text(), kept()) == ("{}\n", ['{"a": 1}'])


def test_a_log_outlasts_a_harness_that_fails_only_once(tree):
    put({"log.csv": LOG})
    assert written("test -e tried || { touch tried; exit 1; }; echo a,1,ms >> log.csv", tree, "log.csv") == "a,1,ms\n"
    assert Path("log.csv").read_text() == LOG


def test_older_results_that_the_harness_merges_are_not_read(tree):
    put({"out.json": '{"runs": [1]}', "both": '{"runs": [1, 2]}', "new": '{"runs": [2]}'})
    command = "if test -e out.json; then cp both out.json; else cp new out.json; fi"
    assert json.loads(written(command, tree, "out.json")) == {"runs": [2]}
    assert Path("out.json").read_text() == '{"runs": [1]}'


def test_asv_finds_no_older_file_to_merge_and_the_user_keeps_it(tree):
    file = f"results/m/{tree.commit[:8]}-py3.json"
    put({file: "old", "results/m/12345678-py3.json": "another commit's"})
    assert written(f"echo new >> {file}", tree, "results/*/*-*.json") == "new\n"
    assert Path(file).read_text() == "old"


@pytest.mark.parametrize("inside", [True, False])
def test_an_absolute_results_file_is_left_with_the_heads_numbers(tmp_path, inside):
    change({"cost": "SIDE"})
    results = (Path.cwd() if inside else tmp_path) / "out/results.csv"
    results.parent.mkdir()
    command = f"cp cost {results}"
    with sides(command, results=[str(results)]) as (_, head, base):
        assert [written(command, tree, str(results)) for tree in (head, base)] == ["head", "base"]
    assert results.read_text() == "head"


def test_a_killed_gate_loses_nothing(tmp_path):
    put({"log.csv": LOG, "emptied.csv": LOG, "edited.csv": LOG})
    command = ": > emptied.csv; echo a,1,ms >> log.csv; touch ../started; sleep 120"
    with (tmp_path / "log").open("w") as log:
        gate = spawn("run", "--results", "*.csv", "--", command, stdout=log, stderr=log)
    assert eventually((tmp_path / "started").exists)
    gate.kill()
    gate.wait()
    assert Path("log.csv").read_text().startswith(LOG)
    put({"edited.csv": "by the user, since"})
    with alone(results=["*.csv"]):
        assert (Path("emptied.csv").read_text(), Path("edited.csv").read_text()) == (LOG, "by the user, since")
    assert kept() == [LOG]


def test_a_second_gate_waits_for_the_first(monkeypatch):
    notes = []
    monkeypatch.setattr(state, "note", notes.append)
    # Each gate has its own lock objects, as two processes have.
    monkeypatch.setattr(state, "_lock", state._lock.__wrapped__)

    def second():
        with alone() as tree:
            return written("echo second > out", tree, "out")

    with ThreadPoolExecutor() as pool:
        with alone(results=["out"]) as tree:
            later = pool.submit(second)
            assert eventually(lambda: notes)
            assert written("echo first > out", tree, "out") == "first\n"
        assert later.result() == "second\n"
