"""`speed-gate compare`."""

import sys
from pathlib import Path

import pytest

from tests.support import commit, git, write

STEADY = [100, 101, 99, 100.5, 99.5, 100.2, 99.1, 100.9]


def sampled(path, **factors):
    return write(path, {name: {"samples": [factor * value for value in STEADY]} for name, factor in factors.items()})


def release(cli, tag, values, machine="M"):
    """A commit and a run for each value, and a tag on the last."""
    for value in values:
        commit()
        cli("record", write("r.json", {"a": value}, machine=machine))
    git("tag", tag)


def test_two_files_give_each_change_its_interval_and_the_geometric_mean(cli):
    old, new = sampled("old.json", a=1, b=1, gone=1), sampled("new.json", a=8, b=0.5, added=1)
    done = cli("compare", old, new, "--json")
    cases = {case["name"]: case for case in done.json["cases"]}
    assert (done.code, done.json["geometric_mean"]) == (1, pytest.approx(1))
    assert {name: case["status"] for name, case in cases.items()} == {
        "a": "slower",
        "b": "faster",
        "added": "new",
        "gone": "missing",
    }
    assert 6 < cases["a"]["interval"][0] < cases["a"]["change"] < cases["a"]["interval"][1] < 8
    assert "1 slower, 1 faster, 1 added, 1 gone. Geometric mean of 2 cases: +100%" in cli("compare", old, new).out
    assert cli("compare", old, old).code == 0


@pytest.mark.parametrize("style", [(), ("--markdown",)])
def test_its_words_are_not_those_of_a_pull_request(cli, style):
    text = cli("compare", sampled("old.json", a=1), sampled("new.json", a=2), *style).out
    assert "+100% (" in text
    assert not any(word in text.lower() for word in ("pull request", "merge", "label", "block"))


def test_a_name_stays_text_in_markdown(cli):
    hostile = {"a|b @everyone <img>": 1}
    text = cli("compare", sampled("old.json", **hostile), sampled("new.json", **hostile), "--markdown").out
    assert r"| `a\|b @everyone <img>` |" in text


def test_min_change_applies_and_limits_do_not(cli):
    Path("thresholds.yaml").write_text("cases:\n  a: {max: 1ms, min_change: 60%}\n  absent: {max: 1ms}\n")
    old = sampled("old.json", a=1)
    assert [cli("compare", old, sampled("new.json", a=factor)).code for factor in (1.5, 2)] == [0, 1]


def test_bare_values_and_other_machines_are_warned_of(cli):
    done = cli("compare", write("old.json", {"a": 100}, machine="X"), write("new.json", {"a": 600}, machine="Y"))
    assert (done.code, "one value a side" in done.out, "different machines" in done.out) == (1, True, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("old.json", "other.json"), "share no case"),
        (("old.json", "typo.json"), "typo.json"),
        (("typo.json", "other-typo.json"), "no file matches 'typo.json'"),
        (("old.json", "old.json", "--setup", "make"), "--setup is for measuring"),
        (("old.json", "other.json", "--", "make"), "is a file"),
    ],
)
def test_what_cannot_be_compared_is_refused(cli, words, message):
    sampled("old.json", a=1)
    sampled("other.json", b=1)
    done = cli("compare", *words)
    assert (done.code, message in done.err) == (2, True)


def test_two_refs_are_compared_from_the_history_on_any_branch(cli, origin):
    release(cli, "v1", STEADY)
    release(cli, "v2", [1.5 * value for value in STEADY])
    git("switch", "--quiet", "--detach", "v1")
    Path("v2").write_text("a build's output")
    done = cli("compare", "v1", "v2", "--json")
    (case,) = done.json["cases"]
    assert (done.code, case["change"], done.json["warnings"]) == (1, pytest.approx(0.5), [])
    assert cli("compare", "v2", "v1").code == 0


@pytest.mark.parametrize(("noise", "status"), [(1, "slower"), (25, "suspect")])
def test_the_historys_own_noise_decides(cli, origin, noise, status):
    release(cli, "v1", [100 + noise * (value - 100) for value in STEADY * 2] + [100])
    release(cli, "v2", [115])
    assert cli("compare", "v1", "v2", "--json").json["cases"][0]["status"] == status


def test_a_ref_without_a_run_or_without_a_common_machine_is_refused(cli, origin):
    release(cli, "v1", [100], machine="X")
    release(cli, "v2", [100], machine="Y")
    recorded = git("rev-parse", "HEAD")
    commit()
    unrecorded, apart = cli("compare", "v1", "HEAD"), cli("compare", "v1", "v2")
    assert (unrecorded.code, recorded[:10] in unrecorded.err) == (2, True)
    assert (apart.code, "one machine" in apart.err) == (2, True)


def test_with_a_command_both_refs_are_measured_now(cli, origin):
    for tag, cost in ("v1", 100), ("v2", 300):
        Path("bench.py").write_text("import kit, random\nprint(f'name,value,unit\\na,{kit.COST + random.random()},ms')")
        Path("kit.py").write_text(f"COST = {cost}")
        git("add", "bench.py", "kit.py")
        git("tag", tag, commit())
    Path("bench.py").write_text("raise SystemExit('the working tree is not what was asked for')")
    done = cli("compare", "v1", "v2", "--json", "--", sys.executable, "bench.py")
    assert (done.code, done.json["cases"][0]["change"]) == (1, pytest.approx(2, abs=0.05))


@pytest.mark.parametrize(
    ("names", "factor", "pointer"),
    [
        (("old.json", "new.json"), 1, "compare old.json new.json"),
        (("after.json", "before.json"), 1, "compare before.json after.json"),
        (("1.json", "2.json"), 6, "compare 1.json 2.json"),
        (("new-1.json", "new-2.json"), 1.1, None),
    ],
)
def test_check_points_to_it_when_given_a_before_and_an_after(cli, names, factor, pointer):
    out = cli("check", sampled(names[0], a=1), sampled(names[1], a=factor)).out
    assert pointer in out if pointer else "speed-gate compare" not in out
