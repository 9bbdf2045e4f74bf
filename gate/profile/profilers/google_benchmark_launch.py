"""Google Benchmark takes turns by starting its executable for one benchmark at a time."""

import os
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from string import Template

from gate.harnesses.command_line import exactly
from gate.model import Case
from gate.profile.profilers.protocol import Launch, Launcher, NoTurnsError, Program, Site, Turn

_SHELL_OPERATOR = re.compile(r"[;&|<>()]+")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)")


def prepare(site: Site) -> Launcher:
    """What starts one case of this side."""
    programs: dict[str, list[Program]] = {}
    for program in _programs(site):
        listed = program._replace(words=[*program.words, "--benchmark_list_tests=true", "--benchmark_format=console"])
        for name in (listed.answer() or "").splitlines():
            programs.setdefault(name, []).append(program)

    def launch(case: Case, turn: Turn) -> Launch:
        if len(found := programs.get(case.handle or case.name, [])) != 1:
            raise NoTurnsError("not exactly one executable that the command or its results name lists it")
        program = found[0]
        # A command that builds into one folder for both sides leaves only the later build there.
        if not Path(program.words[0]).resolve().is_relative_to(site.root):
            raise NoTurnsError("its executable lies outside the checkout")
        results = turn.scratch / "results.json"
        flags = [
            f"--benchmark_filter={exactly([case])}",
            # Versions before 1.8 refuse the suffix "s", and later ones accept a bare number.
            f"--benchmark_min_time={turn.seconds / 2:.6f}",
            "--benchmark_repetitions=1",
            f"--benchmark_out={results}",
            "--benchmark_out_format=json",
        ]
        return Launch(program._replace(words=[*program.words, *flags]), results)

    return launch


def _programs(site: Site) -> list[Program]:
    """The executables in the user's command, and those that only the results name, as when a script starts them."""
    named = {run.program for run in site.runs if run.program}
    in_command = [
        program
        for program in _started_by(site.command)
        if program.words[0] in named or _is_benchmark(program.folder / program.words[0])
    ]
    others = named - {program.words[0] for program in in_command}
    elsewhere = [
        Program([name], folder, site.command.environment)
        for name in sorted(others)
        for folder in _folders_with(Path(name), site.command.folder)
    ]
    programs = {(each.folder / each.words[0]).resolve(): each for each in (*elsewhere, *in_command)}
    return [each._replace(words=[str(each.folder / each.words[0]), *each.words[1:]]) for each in programs.values()]


def _started_by(command: Program) -> Iterator[Program]:
    """Each word as if it were a program: with the arguments after it, and the variables and `cd` before it."""
    folder = command.folder
    for is_operator, group in groupby(command.words, lambda word: bool(_SHELL_OPERATOR.fullmatch(word))):
        words, environment = list(group), dict(command.environment)
        if is_operator:
            continue
        if words[0] == "cd":
            folder /= words[-1]
        for position, word in enumerate(words):
            if (assignment := _ASSIGNMENT.fullmatch(word)) is None:
                yield Program(words[position:], folder, dict(environment))
            else:
                environment[assignment[1]] = Template(assignment[2]).safe_substitute(environment)


def _is_benchmark(path: Path) -> bool:
    """Whether it is built with the library. Any other program must not be started to ask it."""
    if not (os.path.isfile(path) and os.access(path, os.X_OK)):  # noqa: PTH113, since a word may be too long for Path
        return False
    content = path.read_bytes()
    return not content.startswith(b"#!") and (b"benchmark_list_tests" in content or b"libbenchmark." in content)


def _folders_with(name: Path, top: Path) -> list[Path]:
    """Where a script may have started the executable, as with `cd build && ./bench`."""
    if (top / name).is_file():
        return [top]
    return [folder for folder in top.glob("*/") if (folder / name).is_file()]
