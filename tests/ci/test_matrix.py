"""Shards and machines, gathered into one verdict."""

import shutil

import pytest

from gate.model.rounds import METHODS
from tests.ci import payloads
from tests.ci.project import FINE, SLOW
from tests.ci.test_measuring import RUN, tree


@pytest.fixture
def pull(project):
    return project.open_pull(files={"thresholds.yaml": "cases:\n  render:\n    max: 60ms\n"})


def shard(project, pull, name, values=None, machine="box", **settings):
    project.write(values or {}, machine=machine)
    ended = project.check(pull, shard=name, **settings)
    (project.root / "shards").mkdir(exist_ok=True)
    shutil.copy(ended.outputs["shard-file"], project.root / "shards")
    return ended


def gather(project, pull, names="one, two"):
    return project.check(pull, shards=names, results=project.root / "shards")


@pytest.mark.parametrize("names", ["one, two", "one\ntwo\n", '["one", "two"]'])
def test_shards_end_in_one_comment_and_one_verdict(project, pull, names):
    assert shard(project, pull, "one", {"parse": 150}).code == 0
    assert shard(project, pull, "two", {"render": 50}).code == 0
    assert project.forge.calls == []
    ended = gather(project, pull, names)
    assert {name: case["status"] for name, case in ended.cases.items()} == {"parse": "slower", "render": "ok"}
    assert (ended.code, pull.labels, len(pull.bodies)) == (1, [], 2)


def test_machines_are_judged_apart_in_one_comment(project, pull):
    shard(project, pull, "one", FINE)
    shard(project, pull, "two", SLOW, machine="slow box")
    ended = gather(project, pull)
    assert (ended.code, len(pull.bodies)) == (0, 1)
    assert {part["machine"] for part in ended.verdict["parts"]} == {"box", "slow box"}


def test_shards_with_the_same_cases_on_one_machine_are_never_pooled(project, pull):
    shard(project, pull, "py311", FINE)
    shard(project, pull, "py312", {"parse": 100, "render": 100})
    ended = gather(project, pull, "py311, py312")
    assert [(part["suite"], part["attempts"]) for part in ended.verdict["parts"]] == [("py311", 1), ("py312", 1)]
    assert (ended.code, [case["suite"] for case in ended.verdict["cases"] if case["blocks"]]) == (1, ["py312"])
    project.push_to(pull)
    shard(project, pull, "py311", FINE)
    shard(project, pull, "py312", FINE, machine="other box")
    assert gather(project, pull, "py311, py312").code == 0
    assert project.forge.writes[-1] == "edit_comment"


def test_shards_that_become_suites_lose_no_limit_silently(project):
    pull = project.open_pull(files={"thresholds.yaml": "cases:\n  render:\n    suite: cpu\n    max: 60ms\n"})
    for name in ("one", "two"):
        shard(project, pull, name, {"render": 100}, suite="cpu")
    ended = gather(project, pull)
    assert (ended.code, "does not cover" in ended.summary) == (2, True)


def test_shards_that_landed_on_different_machines_miss_no_limit(project, pull):
    shard(project, pull, "one", {"parse": 100})
    shard(project, pull, "two", {"render": 50}, machine="other box")
    assert gather(project, pull).code == 0


@pytest.mark.parametrize("machines", [["box"], ["box", "other box"]])
def test_what_a_shard_measured_against_the_base_decides_the_verdict(new_project, machines):
    project = new_project
    project.forge.merge_base = project.commit(tree(100))
    pull = project.open_pull(files={"values.json": "[150]"})
    for name in machines:
        saved = project.check(pull, shard=name, machine=name, against="base", **RUN).outputs["shard-file"]
        shutil.copy(saved, project.root)
    ended = project.check(pull, shards=",".join(machines), results=project.root / "shard-*.json")
    assert (ended.code, ended.verdict["base_commit"]) == (1, pull.base)
    changes = [case["change"] for case in ended.verdict["cases"] if case["name"] == "parse"]
    assert changes == [pytest.approx(0.5)] * len(machines)
    assert all(case["method"] in METHODS and case["rounds"] > 1 for case in ended.verdict["cases"] if case["blocks"])


def test_a_base_that_failed_in_a_shard_stops_the_merge(project):
    project.forge.merge_base = project.head
    pull = project.open_pull(files=tree(100))
    saved = project.check(pull, shard="one", against="base", **RUN).outputs["shard-file"]
    ended = project.check(pull, shards="one", results=saved)
    assert (ended.code, bool(ended.verdict["base_failure"])) == (2, True)


def test_a_shard_keeps_the_machine_that_it_ran_on(project, pull):
    shard(project, pull, "one", FINE, machine=None)
    (file,) = (project.root / "shards").iterdir()
    assert '"machine": "' in file.read_text()


@pytest.mark.parametrize("present", [[], ["one"]])
def test_a_missing_shard_makes_the_run_broken(project, pull, present):
    for name in present:
        shard(project, pull, name, FINE)
    assert (gather(project, pull).code, pull.labels) == (2, [])
    assert "`two` left no results" in pull.bodies[0]


def test_a_broken_shard_fails_and_hands_on_why(project, pull):
    shard(project, pull, "one", FINE)
    assert shard(project, pull, "two", results="absent.json").code == 2
    assert gather(project, pull).code == 2
    assert "absent.json" in pull.bodies[0]


def test_a_limit_that_no_shard_measured_makes_the_run_broken(project, pull):
    shard(project, pull, "one", {"parse": 100})
    assert gather(project, pull, "one").cases["render"]["blocks"]


def test_a_shard_that_is_not_expected_or_of_another_commit_is_refused(project, pull):
    shard(project, pull, "one", FINE)
    assert "not listed" in gather(project, pull, "two").summary
    project.push_to(pull)
    assert "another commit" in gather(project, pull, "one").summary


def test_shards_that_were_skipped_on_purpose_leave_the_label_on(project, pull):
    shard(project, pull, "one", skip=True)
    shard(project, pull, "two", skip=True)
    assert gather(project, pull).outputs == {"outcome": "skipped"}
    shard(project, pull, "one", {"parse": 100})
    assert (gather(project, pull).code, pull.labels) == (0, ["automerge"])
    assert "skipped on purpose" in pull.bodies[0]


def test_the_gathering_job_records_the_shards_as_one_run(new_project):
    project, event = new_project, payloads.push_event(new_project.head)
    files = []
    for name, value in FINE.items():
        project.write({name: value})
        files.append(project.run("push", event, shard=name).outputs["shard-file"])
    assert project.history_tip() == ""
    assert project.run("push", event, shards="parse, render", results="\n".join(files)).code == 0
    ended = project.check(project.open_pull(), FINE)
    assert ended.verdict["parts"][0]["baseline"]["runs"] == 1
    assert [case["runs"] for case in ended.cases.values()] == [1, 1]


@pytest.mark.parametrize(
    ("files", "cases"),
    [({"notes.txt": "words"}, {}), ({"values.json": "[100.0]"}, {"parse": None, "render": "paths"})],
)
def test_shards_outside_their_paths_measure_nothing_and_the_verdict_has_a_tick(new_project, files, cases):
    project = new_project
    settings = "paths: bench.py\ncases:\n  'p*': {suite: one, paths: values.json}\n"
    project.forge.merge_base = project.commit(tree(100) | {"thresholds.yaml": settings})
    pull = project.open_pull(files=files)
    for name in "one", "two":
        saved = project.check(pull, shard=name, suite=name, against="base", **RUN).outputs["shard-file"]
        shutil.copy(saved, project.root)
    ended = project.check(pull, shards="one,two", results=project.root / "shard-*.json")
    assert (ended.code, {name: case["unaffected"] for name, case in ended.cases.items()}) == (0, cases)
    assert ("✔️" in ended.summary, "on purpose" in ended.summary) == (True, False)


def test_a_push_to_main_is_measured_whatever_its_paths_say(new_project):
    project = new_project
    project.commit(tree(100) | {"thresholds.yaml": "paths: values.json\n"})
    ended = project.merge(FINE, against="base", **RUN)
    assert [case["against"] for case in ended.cases.values()] == ["base", "base"]
