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
        ("libtest.txt", "cargo +nightly bench", "cargo +nightly bench -- --exact decode"),
        ("jmh.json", "java -jar b.jar Cart", r"java -jar b.jar Cart -e '^(?!.*(?:Cart\.add)$)'"),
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
        ("libtest.txt", "cargo bench"),
        ("libtest.txt", "cargo +nightly bench -- --output-format bencher"),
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
