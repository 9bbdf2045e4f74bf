"""Rounds, narrowing and further attempts, with a harness whose numbers the test chooses."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from tests.sides import cases, fallbacks, methods, on_side, save, slower
from tests.support import commit, git, write

# Notes each start. `hot` wavers a little, so that one round does not settle it.
BENCH = """
import json, os, pathlib, random, sys
random.seed(os.path.getsize(sys.argv[1]) if os.path.exists(sys.argv[1]) else 0)
costs = {"hot": <<100|150>> * random.uniform(0.98, 1.02), "cold": 100}
chosen = os.environ.get("SPEED_GATE_CASES")
names = pathlib.Path(chosen).read_text().splitlines() if chosen else list(costs)
start = {"side": "<<base|head>>", "names": names}
EXTRA
with open(sys.argv[1], "a") as log:
    print(json.dumps(start), file=log)
print(json.dumps({"cases": [{"name": name, "unit": "ms", "value": costs[name]} for name in names]}))
"""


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


ALTERNATING = ("--method", "alternating")
ONLY_HOT = {"thresholds.yaml": "cases: {cold: {ignore: true}}"}


def test_rounds_change_their_order_and_narrow_to_the_cases_in_doubt(against, bench):
    done = against(bench.files() | ONLY_HOT, bench.command, *ALTERNATING)
    assert (done.code, slower(done), methods(done)["hot"], fallbacks(done)) == (1, {"hot"}, "alternating", "")
    low, high = cases(done)["hot"]["interval"]
    assert low < cases(done)["hot"]["change"] == pytest.approx(0.5, abs=0.07)
    assert cases(done)["hot"]["change"] < high
    starts = bench.starts()
    assert [start["side"] for start in starts[:6]] == ["head", "base", "base", "head", "head", "base"][: len(starts)]
    assert [start["names"] for start in starts] == [["hot", "cold"]] * 2 + [["hot"]] * (len(starts) - 2)


def test_a_harness_that_fails_when_narrowed_runs_whole(against, bench):
    assert slower(against(bench.files("assert not chosen") | ONLY_HOT, bench.command, *ALTERNATING)) == {"hot"}


@pytest.mark.parametrize(("whole", "narrowed", "expected"), [(250, 100, {"hot"}), (100, 250, set())])
def test_narrowed_rounds_never_overrule_whole_ones(against, bench, whole, narrowed, expected):
    # One lucky or unlucky first run puts the case in doubt.
    first = f"not os.path.exists(sys.argv[1]) and {whole == 100}"
    costs = (
        f"costs['hot'] = <<100|({narrowed} if chosen else 125 if {first} else {whole})>> * random.uniform(0.99, 1.01)"
    )
    done = against(bench.files(costs) | ONLY_HOT, bench.command, *ALTERNATING)
    assert (slower(done), done.code) == (expected, len(expected))


def test_a_case_that_a_side_gives_only_once_ends_the_rounds(against, bench):
    once = "names = ['cold'] if <<False|os.path.exists(sys.argv[1])>> else names"
    done = against(bench.files(once), bench.command, *ALTERNATING)
    assert (cases(done)["hot"]["status"], len(bench.starts()) < 12) == ("suspect", True)


@pytest.mark.parametrize("retries", [0, 1, 4])
def test_retries_cap_the_starts(against, bench, retries):
    against(bench.files("costs['hot'] = random.uniform(50, 200)"), bench.command, "--retries", retries)
    assert 1 <= len(bench.starts("base")) <= len(bench.starts("head")) <= retries + 1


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
@pytest.mark.usefixtures("own_benchmarks")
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


def test_a_command_that_only_looks_like_pytest_runs_once_and_keeps_its_results(against, bench):
    files = bench.files() | {"run.sh": f"# pytest\n{shlex.join(map(str, bench.command))} > r.json"}
    done = against(files, ["sh", "run.sh"], "--results", "r.json", "--retries", 0)
    assert [start["side"] for start in bench.starts()] == ["head", "base"]
    assert json.loads(Path("r.json").read_text())["cases"][0]["value"] == pytest.approx(cases(done)["hot"]["value"])
