"""`go test -bench` in time slices."""

from pathlib import Path

import pytest

from tests.sides import TOLERANT, assert_caught_in_lockstep, cases, methods, slower

pytestmark = pytest.mark.harness

WORK = """package kiln

var Kept []byte

//go:noinline
func Glaze(n int) (sum int) {
	for i := 0; i < n*1000; i++ {
		sum += i * i % 7
	}
	return
}

//go:noinline
func Fire(n int) (sum int) {
	for i, end := 0, n*HEAT; i < end; i++ {
		sum += i * i % 5
	}
	return
}
"""
BENCHMARKS = """package kiln

import "testing"

func BenchmarkPot(b *testing.B) {
	b.Run("size (large)-64", func(b *testing.B) {
		for i := 0; i < b.N; i++ {
			Fire(20)
			Glaze(10)
			Kept = make([]byte, 64)
		}
	})
}
"""
POT = "example.com/kiln.BenchmarkPot/size_(large)-64"
MODULE = TOLERANT | {"go.mod": "module example.com/kiln\n\ngo 1.21\n"}
SLOWED = MODULE | {"kiln.go": WORK.replace("HEAT", "<<1000|5000>>"), "kiln_test.go": BENCHMARKS}
GO_TEST = "go test -run '^$' -bench . -benchtime 300ms"


def test_packages_with_one_benchmark_name_stay_apart_and_allocations_come_along(against):
    steady = {"cold/kiln.go": WORK.replace("HEAT", "<<1000|1001>>"), "cold/kiln_test.go": BENCHMARKS}
    done = against(SLOWED | steady, f"{GO_TEST} -benchmem ./... | tee out.txt", "--results", "out.txt")
    assert list(methods(done).values()) == ["lockstep", "lockstep"]
    assert ["cold" in name for name in slower(done)] == [False]
    metrics = [case for case in done.json["cases"] if case.get("metric")]
    # The runtime's own allocations add a few bytes to some rounds.
    assert [(case["baseline"] is not None, case["blocks"]) for case in metrics] == [(True, False)] * 4
    assert Path("out.txt").read_text().count("BenchmarkPot/size") == 2


def test_each_number_of_cpus_is_its_own_case(against):
    work = WORK.replace("HEAT", "1000*<<1|(4*runtime.GOMAXPROCS(0)-3)>>").replace("\nvar", '\nimport "runtime"\n\nvar')
    done = against(SLOWED | {"kiln.go": work + "\nvar _ = runtime.GC\n"}, f"{GO_TEST} -cpu 1,2")
    one, two = sorted(cases(done), key=lambda name: name.endswith("2"))
    assert_caught_in_lockstep(done, [two], [one])


def test_each_side_of_each_round_has_its_functions_aligned_at_new_addresses(against, tmp_path, monkeypatch):
    (seen := tmp_path / "addresses").mkdir()
    monkeypatch.setenv("SEEN", str(seen))
    note = 'package kiln\nimport ("fmt"; "os")\n'
    note += 'func init() { os.Mkdir(fmt.Sprintf("%s/%p", os.Getenv("SEEN"), Fire), 0o700) }\n'
    rounds = cases(against(SLOWED | {"note_test.go": note}, GO_TEST))[POT]["rounds"]
    assert sum(int(path.name, 16) % 64 == 0 for path in seen.iterdir()) > rounds > 1


@pytest.mark.parametrize("place", ["environment", "command", "go env -w"])
def test_the_users_goflags_still_apply(against, monkeypatch, tmp_path, place):
    heat = "//go:build {}\n\npackage kiln\n\nconst HEAT = {}\n"
    files = {"kiln.go": WORK, "hot.go": heat.format("hot", "<<1000|3000>>"), "cold.go": heat.format("!hot", 1000)}
    if place == "environment":
        monkeypatch.setenv("GOFLAGS", "-tags=hot")
    elif place == "go env -w":
        (tmp_path / "env").write_text("GOFLAGS=-tags=hot\n")
        monkeypatch.setenv("GOENV", str(tmp_path / "env"))
        monkeypatch.delenv("GOFLAGS", raising=False)
    done = against(SLOWED | files, f"GOFLAGS=-tags=hot {GO_TEST}" if place == "command" else GO_TEST)
    assert_caught_in_lockstep(done, [POT])


@pytest.mark.parametrize("flag", ["-buildmode=pie", "-ldflags=-linkmode=external"])
def test_other_ways_of_linking_take_turns_too(against, flag):
    assert_caught_in_lockstep(against(SLOWED, f"{GO_TEST} {flag}"), [POT])


def test_the_users_linker_flags_stay_beside_ours(against):
    work = WORK.replace("HEAT", "1000*<<1|len(Heat)>>") + '\nvar Heat = "x"\n'
    assert_caught_in_lockstep(
        against(SLOWED | {"kiln.go": work}, f"{GO_TEST} '-ldflags=-X example.com/kiln.Heat=xxxxx'"), [POT]
    )


def test_a_cost_that_comes_every_thousand_calls_counts(against):
    work = WORK.replace("HEAT", "1000") + "\nfunc Flush(i int) { if i%1000 == 999 { Fire(<<1|90000>>) } }\n"
    files = {"kiln.go": work, "kiln_test.go": BENCHMARKS.replace("Glaze(10)", "Flush(i)")}
    assert_caught_in_lockstep(against(MODULE | files, GO_TEST), [POT])


def test_a_sleep_is_caught(against):
    sleeping = BENCHMARKS.replace("Glaze(10)", "<<_ = time.Second|time.Sleep(5 * time.Millisecond)>>")
    files = {
        "kiln.go": WORK.replace("HEAT", "1000"),
        "kiln_test.go": sleeping.replace('"testing"', '("testing"; "time")'),
    }
    assert slower(against(MODULE | files, GO_TEST)) == {POT}
