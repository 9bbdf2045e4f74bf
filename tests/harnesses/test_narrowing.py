"""What `select` makes of a command, for the cases that the readers give."""

import shlex

import pytest

from gate.harnesses import known
from tests.readers.support import parse, sample


def selected(file, command):
    """The command for a sample's first case alone."""
    run = parse(sample(file))
    selection = known.of_format(run.harness).select(shlex.split(command), run.cases[:1])
    return selection and shlex.join(selection.words)


@pytest.mark.parametrize(
    ("file", "command", "narrowed"),
    [
        ("libtest.txt", "cargo +nightly bench", "sh -c 'cargo +nightly bench -- decode'"),
        ("jmh.json", "java -jar b.jar Cart", r"java -jar b.jar Cart -e '^(?!.*(?:Cart\.add)$)' -p size=1"),
        ("jmh.json", "java -jar b.jar -p size=1,9", r"java -jar b.jar -p size=1,9 -e '^(?!.*(?:Cart\.add)$)'"),
        ("catch2.xml", "./tests --reporter xml", "./tests --reporter xml vector"),
        (
            "benchmarkdotnet.json",
            "dotnet run -f net8.0 -- --filter A B --exporters json",
            "dotnet run -f net8.0 -- --filter Shop.Hash.Sha --exporters json",
        ),
        ("vitest.json", "npx vitest bench", "npx vitest bench -t '(?:native)$'"),
    ],
)
def test_a_command_is_narrowed_to_the_cases(file, command, narrowed):
    assert selected(file, command) == narrowed


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("libtest.txt", "make bench"),
        ("jmh.json", "./gradlew jmh"),
        ("asv.json", "asv continuous main HEAD"),
        ("catch2.xml", "ctest"),
        ("catch2.txt", "./tests --reporter console"),
        ("benchmarkdotnet.json", "dotnet run -f net8.0"),
        ("benchmarkdotnet.csv", "dotnet run -- --filter A"),
        ("vitest.json", "npm run bench"),
        ("vitest.json", "npx vitest bench -t sort"),
        ("vitest.json", "bash -c 'npx vitest bench'"),
    ],
)
def test_a_command_that_cannot_be_narrowed_safely_is_left_alone(file, command):
    assert selected(file, command) is None


def libtest_selection(*names):
    lines = "".join(f"test {name} ... bench: 10 ns/iter (+/- 1)\n" for name in names)
    return known.of_format("libtest").select(["cargo", "bench"], parse(lines).cases)


def test_each_libtest_case_gets_one_filter_unless_another_covers_it():
    words = libtest_selection("push", "push_all", "vec::pop").words
    assert words == ["sh", "-c", "cargo bench -- push && cargo bench -- vec::pop"]


@pytest.mark.parametrize("name", ["--list", "a$(id)", "a.*"])
def test_a_libtest_name_that_could_be_more_than_a_name_is_not_passed_on(name):
    assert libtest_selection(name) is None


@pytest.mark.parametrize(
    ("harness", "command", "building"),
    [
        ("criterion", "cargo bench --bench a -- --noplot", "cargo bench --bench a --no-run"),
        ("go", "go test -bench . ./... -args -x", "go test -bench . ./... '-run=^$' '-bench=^$' -args -x"),
        ("go", "make bench", None),
    ],
)
def test_a_base_can_be_built_without_running_its_benchmarks(harness, command, building):
    words = known.of_format(harness).only_build(shlex.split(command))
    assert (words and shlex.join(words)) == building
