"""Alternating rounds, narrowing and `--method together`, with a harness whose numbers the test chooses."""

import json
import sys
from pathlib import Path

import pytest

from gate.measure import cores
from tests.sides import cases, fallbacks, methods, on_side, save, slower
from tests.support import commit, git, write

# Notes each start. `hot` wavers a little, so that one round does not settle it.
BENCH = """
import json, os, pathlib, random, sys, time
costs = {"hot": <<100|150>> * random.uniform(0.98, 1.02), "cold": 100}
chosen = os.environ.get("SPEED_GATE_CASES")
names = pathlib.Path(chosen).read_text().splitlines() if chosen else list(costs)
start = {"side": "<<base|head>>", "names": names, "from": time.time()}
EXTRA
with open(sys.argv[1], "a") as log:
    print(json.dumps(start | {"to": time.time()}), file=log)
print(json.dumps({"cases": [{"name": name, "unit": "ms", "value": costs[name]} for name in names]}))
"""
CORES = len(cores.allowed())
two_cores = pytest.mark.skipif(CORES < 2, reason="needs Linux and two cores")


class Bench:
    def __init__(self, log):
        self._log = log
        self.command = [sys.executable, "-S", "bench.py", log]

    def files(self, extra="pass"):
        return {"bench.py": BENCH.replace("EXTRA", extra)}

    def starts(self, side=None):
        return [start for start in map(json.loads, self._log.read_text().splitlines()) if side in (None, start["side"])]


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "starts")


def test_rounds_alternate_and_narrow_to_the_cases_in_doubt(against, bench):
    done = against(bench.files() | {"thresholds.yaml": "cases: {cold: {ignore: true}}"}, bench.command)
    assert (done.code, slower(done), methods(done)["hot"], fallbacks(done)) == (1, {"hot"}, "alternating", "")
    low, high = cases(done)["hot"]["interval"]
    assert low < cases(done)["hot"]["change"] == pytest.approx(0.5, abs=0.07)
    assert cases(done)["hot"]["change"] < high
    starts = bench.starts()
    assert [start["side"] for start in starts[:6]] == ["head", "base", "base", "head", "head", "base"]
    assert [start["names"] for start in starts] == [["hot", "cold"]] * 2 + [["hot"]] * (len(starts) - 2)


def test_a_harness_that_fails_when_narrowed_runs_whole(against, bench):
    files = bench.files("assert not chosen") | {"thresholds.yaml": "cases: {cold: {ignore: true}}"}
    assert slower(against(files, bench.command)) == {"hot"}


def test_asking_for_lockstep_of_a_harness_without_it_says_so(against, bench):
    done = against(bench.files(), bench.command, "--method", "lockstep")
    assert (slower(done), methods(done)["hot"]) == ({"hot"}, "alternating")
    assert "cannot take turns" in fallbacks(done)


@pytest.mark.parametrize("retries", [0, 1, 4])
def test_retries_cap_the_starts(against, bench, retries):
    against(bench.files("costs['hot'] = random.uniform(50, 200)"), bench.command, "--retries", retries)
    assert 1 <= len(bench.starts("base")) <= len(bench.starts("head")) <= retries + 1


def test_no_round_begins_that_max_time_has_no_room_for(against, bench):
    against(bench.files("time.sleep(0.5)"), bench.command, max_time=1.2)
    assert len(bench.starts()) == 2


@two_cores
def test_together_runs_both_sides_at_once_on_cores_of_their_own(against, bench):
    # In a round, a side watches its cores until it has been on two sets of them.
    watch = (
        "seen = set()\n"
        "while chosen and len(seen) < 2:\n"
        f"    seen |= {{cores}} if len(cores := frozenset(os.sched_getaffinity(0))) < {CORES} else set()\n"
        "start['cores'] = [list(cores) for cores in seen]\n"
    )
    done = against(bench.files(watch), bench.command, "--method", "together")
    assert (slower(done), methods(done)["hot"], fallbacks(done)) == ({"hot"}, "together", "")
    assert all(not set(one) & set(other) for one, other in (start["cores"] for start in bench.starts()[2:]))


@two_cores
def test_together_falls_back_where_the_sides_clash(against, bench, tmp_path):
    lock = f"import fcntl; fcntl.flock(lock := open({str(tmp_path / 'lock')!r}, 'w'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    done = against(bench.files(f"{lock}; time.sleep(1 if chosen else 0)"), bench.command, "--method", "together")
    assert (slower(done), methods(done)["hot"]) == ({"hot"}, "alternating")
    assert "stood in for together" in fallbacks(done)


@two_cores
def test_together_refuses_one_results_file_for_both_sides(against, bench, tmp_path):
    command = f"{sys.executable} bench.py {tmp_path}/starts > {tmp_path}/r.json"
    done = against(bench.files(), command, "--method", "together", "--results", tmp_path / "r.json")
    assert (done.code, "keep it in the checkout" in done.err) == (2, True)


def test_a_harness_with_no_profiler_costs_one_line(against, bench):
    done = against(bench.files(), bench.command, "--profile")
    assert (done.code, done.out.count("no profiler is known")) == (1, 1)


def record_history(cli, *flags):
    for index in range(12):
        assert cli("record", write("old.json", {"hot": 100 + index / 10, "cold": 100}), *flags).code == 0


def test_attempts_against_the_history_measure_only_what_is_in_doubt(cli, bench):
    record_history(cli, "--history", "kept")
    save({"bench.py": on_side(bench.files()["bench.py"], "head")})
    done = cli("run", "--json", "--history", "kept", "--", *bench.command)
    assert (done.code, slower(done), cases(done)["cold"]["status"]) == (1, {"hot"}, "ok")
    assert [start["names"] for start in bench.starts()] == [["hot", "cold"], ["hot"], ["hot"]]


@pytest.mark.parametrize(("merged", "code"), [("head", 0), ("base", 1)])
def test_the_base_settles_a_block_when_the_history_lacks_its_last_commits(cli, origin, bench, merged, code):
    record_history(cli)
    Path("old.json").unlink()
    save({"bench.py": on_side(bench.files()["bench.py"], merged)})
    git("add", "--all")
    commit("not recorded")
    git("push", "--quiet", "origin", "main")
    git("switch", "--quiet", "--create", "change")
    save({"bench.py": on_side(bench.files()["bench.py"], "head") + "# changed"})
    git("add", "--all")
    commit()
    done = cli("run", "--json", "--", *bench.command)
    assert "measuring the base" in done.err
    assert (done.code, cases(done)["hot"]["against"]) == (code, "base")
