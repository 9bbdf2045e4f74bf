"""What a change costs that can affect no case, or one of twenty Go packages. Run it on an idle machine."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from kits import timed
from timing import gate, in_turns, unit

MOST_UNITS, MOST_PLAIN_RUNS = 4, 0.5
PACKAGES = 20
WORK = """package p{number}

func Work() (bits int) {{
	for i := 0; i < 1000; i++ {{
		bits = bits*{factor} ^ i
	}}
	return
}}
"""
BENCHMARK = """package p{number}

import "testing"

var sink int

func BenchmarkWork(b *testing.B) {{
	for i := 0; i < b.N; i++ {{
		sink = Work()
	}}
}}
"""


def repository(folder: Path, base: Mapping[str, str], change: Mapping[str, str]) -> None:
    """`main` has the base, and the branch that is checked out has the change."""

    def git(*words: str) -> None:
        identity = "-c", "user.name=benchmark", "-c", "user.email=benchmark@invalid"
        subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)

    folder.mkdir()
    git("init")
    for branch, files in (("main", base), ("change", change)):
        git("checkout", "-B", branch)
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        git("add", "--all")
        git("commit", "--message", branch)


def outside_paths(folder: Path, repeats: int) -> bool:
    sources = {f"src/part{number}.py": "" for number in range(1000)}
    repository(folder, sources | {"thresholds.yaml": "paths: ['src/**']\n"}, {"docs/guide.md": "words\n"})
    # Both commands fail, so the gate passes only if it starts neither.
    run = gate(folder, "run", "--against", "main", "--setup", "exit 1", "--", "exit 1")
    costs = in_turns({"unit": unit(folder), "run": run}, repeats)
    units = costs["run"].seconds / costs["unit"].seconds
    print(f"A change outside `paths`: {costs['run'].seconds:.2f} s, or {units:.1f} B; the target is {MOST_UNITS} B")
    return units < MOST_UNITS


def one_go_package(folder: Path, repeats: int, benchtime: str) -> bool:
    files = {"go.mod": "module kit\n\ngo 1.21\n"}
    for number in range(PACKAGES):
        files[f"p{number}/work.go"] = WORK.format(number=number, factor=37)
        files[f"p{number}/work_test.go"] = BENCHMARK.format(number=number)
    # Other bytes at the same speed.
    repository(folder, files, {"p7/work.go": WORK.format(number=7, factor=41)})
    command = ["go", "test", "-run", "^$", "-bench", ".", "-benchtime", benchtime, "./..."]
    timed(["go", "test", "-run", "^$", "./..."], folder)  # Fills Go's build cache.
    plain, _ = timed(command, folder)
    gated = [sys.executable, "-m", "gate", "run", "--against", "main", "--json", "--", *command]
    runs = [timed(gated, folder) for _ in range(repeats)]
    for _, printed in runs:
        measured = [case["name"] for case in json.loads(printed)["cases"] if not case["unaffected"]]
        if measured != ["kit/p7.BenchmarkWork"]:
            raise SystemExit(f"the gate measured {measured}, and not just the package that changed")
    taken = statistics.median(seconds for seconds, _ in runs)
    print(
        f"A change to one of {PACKAGES} Go packages: {taken:.1f} s, or {taken / plain:.2f} of a plain run of "
        f"{plain:.1f} s; the target is {MOST_PLAIN_RUNS}"
    )
    return taken / plain < MOST_PLAIN_RUNS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--benchtime", default="500ms", help="for each Go benchmark")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        met = [
            outside_paths(Path(scratch, "paths"), given.repeats),
            one_go_package(Path(scratch, "go"), given.repeats, given.benchtime),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
