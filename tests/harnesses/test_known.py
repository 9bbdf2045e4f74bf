"""Which harness a command runs, and how it is narrowed to some cases."""

import shlex
from pathlib import Path

import pytest

from gate.harnesses import known, timer
from gate.model import Case
from tests.sides import save


@pytest.mark.parametrize(
    ("command", "files", "name", "results"),
    [
        ("uv run pytest tests", {}, "pytest-benchmark", []),
        ("pytest --codspeed", {}, "pytest-codspeed", [".codspeed/results_*.json"]),
        ("python bench.py -o out.json", {"bench.py": "import pyperf"}, "pyperf", ["out.json"]),
        (
            "python -m asv run",
            {"asv.conf.json": '// "results_dir": "no",\n"results_dir": "kept"'},
            "asv",
            ["kept/*/*-*.json"],
        ),
        ("npm run bench", {"package.json": '{"scripts": {"bench": "vitest bench"}}'}, "vitest", []),
        ("hyperfine 'pytest -q'", {}, None, []),
        ("./bench", {}, None, []),
        (timer.command(["pytest"]), {}, "timer", []),
    ],
)
def test_a_command_or_its_script_shows_the_harness(cli, command, files, name, results):
    save(files)
    found = known.guess(command, Path())
    assert (found and found.name, list(known.results(command, Path()))) == (name, results)


@pytest.mark.parametrize(
    ("harness", "command", "case", "narrowed"),
    [
        (
            "go",
            "go test -bench . -args -x",
            Case("k", handle="kit BenchmarkA/b.c"),
            r"go test -bench . '-bench=^BenchmarkA$/^b\.c$' -args -x",
        ),
        (
            "google-benchmark",
            "./b --benchmark_filter=.",
            Case("f<a[1]>{}"),
            r"./b --benchmark_filter=. '--benchmark_filter=^(f<a\[1]>\{})$'",
        ),
        ("criterion", "cargo bench", Case("g/a.long... #2"), r"cargo bench -- '^(g/a\.long.*)$'"),
        ("divan", "cargo bench --", Case("kit::sort::t=4"), "cargo bench -- '::(sort)$'"),
        ("asv", "asv run -b old", Case("m.time_a(1)", handle="m.time_a"), r"asv run --bench '^(?:m\.time_a\(1\))$'"),
        (
            "hyperfine",
            "hyperfine -N -L n 1,2 'a {n}'",
            Case("a 2", params=(("n", "2"),)),
            "hyperfine -N -L n 2 'a {n}'",
        ),
        ("hyperfine", "hyperfine -S bash --runs 3 a b c d", Case("c"), "hyperfine -S bash --runs 3 c"),
        ("hyperfine", "hyperfine -p x a -p y b", Case("b"), None),
    ],
)
def test_a_filter_chooses_the_case(harness, command, case, narrowed):
    selection = known.of_format(harness).select(shlex.split(command), [case])
    assert (selection and list(selection.words)) == (narrowed and shlex.split(narrowed))
