"""`speed-gate history`: looking at runs, and repairing them."""

from pathlib import Path

import pytest

from tests.support import commit, git, write

STEADY = [100, 101, 99, 100.5, 99.5, 100.2, 99.1, 100.9]


@pytest.fixture(params=["kept", "git:speed-history"], ids=["folder", "branch"])
def gate(request, cli, origin):
    """The command line, on one history of either kind."""
    return lambda *words: cli(*words, "--history", request.param)


def land(gate, values, month=1, machine="M"):
    """A commit and a run for each value of the case `a`. The case `b` stays steady."""
    commits = []
    for day, value in enumerate(values, 1):
        commits.append(commit())
        cases, time = {"a": value, "b": STEADY[day % 8]}, f"2026-{month:02}-{day:02}T12:00:00Z"
        assert gate("record", write("r.json", cases, time=time, machine=machine)).code == 0
    return commits


def ids(gate, *flags):
    return [run["id"] for run in gate("history", "list", "--json", *flags).json]


def runs_of(gate, machine="M"):
    """How many runs each case is held against."""
    cases = gate("check", write("now.json", {"a": 100, "b": 100}, machine=machine), "--json").json["cases"]
    return [case["runs"] for case in cases]


def test_list_and_show_tell_what_was_recorded(gate):
    commits = land(gate, [100, 250])
    first, last = gate("history", "list", "--json").json
    assert first["commit"] == commits[0]
    assert last | {"id": ""} == {
        "id": "",
        "suite": None,
        "machine": "M",
        "commit": commits[1],
        "time": "2026-01-02T12:00:00Z",
        "cases": 2,
    }
    assert last["id"] in gate("history", "list").out
    assert "250 ms" in gate("history", "show", last["id"][:6]).out
    assert gate("history", "show", last["id"], "--json").json["cases"][0]["value"] == 250
    assert ids(gate, "--machine", "other") == []


def test_a_removed_run_leaves_the_baseline_stays_out_and_can_be_restored(gate):
    land(gate, [*STEADY, 300])
    before = ids(gate)
    assert "Would remove 1 run" in gate("history", "remove", before[-1], "--dry-run").out
    assert ids(gate) == before
    for _ in range(2):
        assert "Removed 1 run" in gate("history", "remove", before[-1]).out
        assert (ids(gate), ids(gate, "--removed"), runs_of(gate)) == (before[:-1], before[-1:], [8, 8])
        assert "Nothing new" in gate("record", "r.json").out
        assert "(removed)" in gate("history", "show", before[-1]).out
        assert "removed already" in gate("history", "remove", before[-1]).err
        assert "Would restore" in gate("history", "restore", before[-1], "--dry-run").out
        assert "Restored 1 run" in gate("history", "restore", before[-1]).out
        assert (ids(gate), ids(gate, "--removed"), runs_of(gate)) == (before, [], [9, 9])


def test_prune_removes_the_runs_before_a_date(gate):
    land(gate, STEADY[:4])
    before = ids(gate)
    assert "Would remove 2 runs" in gate("history", "prune", "--before", "2026-01-03", "--dry-run").out
    assert gate("history", "prune", "--before", "2026-01-03").code == 0
    assert ids(gate) == before[2:]
    assert gate("history", "restore", "--all").code == 0
    assert ids(gate) == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("remove", "{id}", "ffffffffffffffff0"), "no run with the id"),
        (("remove", ""), "too short"),
        (("restore",), "--all"),
        (("prune", "--before", "last week"), "write it like"),
        (("restart", "no-such-ref"), "no commit here"),
        (("restart", "--case", "aa"), "the nearest name is 'a'"),
    ],
)
def test_a_mistaken_repair_is_refused_whole(gate, words, message):
    land(gate, [100])
    before = gate("history", "list").out
    done = gate("history", *(word.format(id=ids(gate)[0]) for word in words))
    assert (done.code, message in done.err, gate("history", "list").out) == (2, True, before)


def test_a_restart_ends_the_baseline_at_its_commit_until_it_is_removed(gate):
    land(gate, STEADY)
    later = land(gate, [200, 201, 199], month=2)
    assert "Would restart" in gate("history", "restart", later[0], "--dry-run").out
    assert runs_of(gate) == [11, 11]
    assert gate("history", "changes", "--json").json[0]["to"] == later[0]
    done = gate("history", "restart", later[0])
    assert runs_of(gate) == [3, 3]
    assert gate("history", "changes", "--json").json == []
    assert gate("backtest", "--json").json["blocked"] == 0
    assert gate("backtest", "--json").json["judged"] == 2, "the runs before the restart keep their baselines"
    assert gate(*done.err.split("`")[1].split()[1:]).code == 0
    assert runs_of(gate) == [11, 11]
    gate("history", "restart", later[0])
    assert runs_of(gate) == [3, 3]


def test_a_restart_can_be_for_some_cases_one_machine_or_the_next_run(gate):
    land(gate, STEADY[:3], machine="other")
    commits = land(gate, STEADY[:4], month=2)
    gate("history", "restart", commits[1], "--case", "a*", "--machine", "M")
    assert (runs_of(gate), runs_of(gate, "other")) == ([3, 4], [3, 3])
    gate("history", "restart")
    assert (runs_of(gate), runs_of(gate, "other")) == ([0, 0], [0, 0])


def test_a_restart_on_main_leaves_an_older_branch_alone(gate):
    commits = land(gate, STEADY[:4])
    gate("history", "restart", commits[3])
    git("switch", "--quiet", "--create", "release", commits[2])
    assert runs_of(gate) == [3, 3]


@pytest.mark.parametrize("command", [("check", "now.json"), ("backtest",), ("history", "list")])
def test_a_history_whose_runs_are_all_damaged_is_not_an_empty_one(cli, command):
    cli("record", write("r.json", {"a": 100}), "--history", "kept")
    next(Path("kept").rglob("*.jsonl")).write_text("version https://git-lfs.github.com/spec/v1\n")
    write("now.json", {"a": 600})
    done = cli(*command, "--history", "kept")
    assert (done.code, ".jsonl" in done.err) == (2, True)


def test_damage_that_leaves_too_few_runs_is_refused_until_they_are_removed(cli, origin):
    def gate(*words):
        return cli(*words, "--history", "kept")

    land(gate, STEADY[:6])
    victim = ids(gate)[0]
    next(Path("kept").rglob(f"*{victim}*")).write_text("")
    assert "is damaged" in gate("check", write("now.json", {"a": 600}, machine="M")).err
    assert "Removed 1 damaged file" in gate("history", "remove", victim).out
    assert runs_of(gate) == [5, 5]


def test_a_folder_that_cannot_be_listed_is_not_an_empty_history(cli):
    Path("kept").mkdir()
    Path("kept/runs").write_text("")
    done = cli("check", write("r.json", {"a": 1}), "--history", "kept")
    assert (done.code, "cannot read the history" in done.err) == (2, True)


def test_a_checkout_that_git_cannot_open_has_no_empty_history(cli, origin, monkeypatch):
    write("r.json", {"a": 1})
    with monkeypatch.context() as without_git:
        without_git.setenv("PATH", "")
        assert cli("check", "r.json").code == 2
    Path(".git/HEAD").unlink()
    assert cli("check", "r.json").code == 2
