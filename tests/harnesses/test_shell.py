"""The user's command is changed only where that is safe."""

import pytest

from gate.harnesses import shell
from gate.harnesses.protocol import Addition


@pytest.mark.parametrize(
    ("line", "words", "redirection"),
    [
        ("go test -run '^$' ./...", ["go", "test", "-run", "^$", "./..."], ""),
        ("cargo bench 2>&1 | tee out", ["cargo", "bench"], "2>&1 | tee out"),
        ("./bench > out.json\n", ["./bench"], "> out.json"),
    ],
)
def test_one_program_is_split_into_its_words(line, words, redirection):
    assert shell.simple(line) == (words, redirection)


@pytest.mark.parametrize(
    "line", ["make && ./bench", "A=1 ./bench", "./bench $FLAGS", "a | b; c", "a > x && b", "a *.b"]
)
def test_a_line_with_more_for_the_shell_to_do_is_left_alone(line):
    assert shell.simple(line) is None


@pytest.mark.parametrize(
    ("command", "changed"),
    [
        ("cd a && PYTHONPATH=src pytest", "cd a && PYTHONPATH='/our dir:'src pytest"),
        ("MY_PYTHONPATH=src pytest", "MY_PYTHONPATH=src pytest"),
        (["env", "PYTHONPATH=src", "pytest"], ["env", "PYTHONPATH=/our dir:src", "pytest"]),
    ],
)
def test_a_variable_that_the_command_sets_keeps_our_part(command, changed):
    assert shell.keeping([Addition("PYTHONPATH", "/our dir", ":")], command) == changed


def test_the_files_that_a_command_writes_its_results_to_are_found():
    line = "pytest --benchmark-json a.json | tee b.txt; hyperfine --export-csv=c.csv --export-json /dev/stdout x"
    assert shell.outputs(line) == ["a.json", "b.txt", "c.csv"]
