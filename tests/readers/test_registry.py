"""Each harness's one home: what the registry finds, and what `select` makes of a command."""

import shlex
import subprocess
import sys

import pytest

from gate import reading as formats
from tests.readers.support import FOLDER, parse, sample


@pytest.mark.parametrize("name", formats.FORMATS)
def test_a_harness_is_named_as_its_module(name):
    assert formats.get(name).name == name


def test_finding_the_harnesses_compiles_no_regex_and_loads_no_library():
    """csv and shlex compile regexes of their own, so they are imported first."""
    code = (
        "import csv, re, shlex, sys, gate\n"
        "re.compile = None\n"
        "gate.reading.formats.every()\n"
        "print({'regex', 'jmespath', 'charset_normalizer', 'numpy', 'subprocess'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=FOLDER.parents[2], text=True).strip() == "set()"


def selected(file, command):
    """The command for a sample's first case alone."""
    run = parse(sample(file))
    selection = formats.get(run.harness).select(shlex.split(command), run.cases[:1])
    return selection and shlex.join(selection.words)


@pytest.mark.parametrize(
    ("file", "command", "narrowed"),
    [
        ("libtest.txt", "cargo +nightly bench", "cargo +nightly bench -- --exact decode"),
        ("jmh.json", "java -jar b.jar Cart", r"java -jar b.jar Cart -e '^(?!.*(?:Cart\.add)$)'"),
        ("asv.json", "asv run -b Load HEAD", r"asv run HEAD --bench '^(?:io\.Load\.time_read)(?:\(|$)'"),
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


def test_a_go_handle_has_the_package_and_no_count_of_cpus():
    run = parse("pkg: shop\nBenchmarkA \t 9\t 5 ns/op\nBenchmarkA-8 \t 9\t 5 ns/op\nBenchmarkB/n-64-8 \t 9\t 5 ns/op\n")
    assert [case.handle for case in run.cases] == ["shop BenchmarkA", "shop BenchmarkA", "shop BenchmarkB/n-64"]
