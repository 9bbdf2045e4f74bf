"""Google Benchmark takes turns by starting the executable that its results name for one benchmark at a time."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from gate.harnesses.command_line import exactly, has_option
from gate.harnesses.protocol import Addition, Selection
from gate.harnesses.turns import Launch, Launcher, NoTurnsError, Program, Relaunched, Site, Turn
from gate.model import Case

_SHELL_OPERATOR = re.compile(r"[;&|<>()]+")


def select(words: Sequence[str], cases: Sequence[Case]) -> Selection:
    """The variable reaches through a script. A flag on the command line would win over it, and the last flag wins."""
    pattern = exactly(cases)
    has_filter = has_option(words, "--benchmark_filter")
    words = [*words, f"--benchmark_filter={pattern}"] if has_filter else words
    return Selection(words, [Addition("BENCHMARK_FILTER", pattern)])


def prepare(site: Site) -> Launcher:
    """What starts one case of this side."""
    programs: dict[str, Program] = {}
    for run in site.runs:
        if run.program:
            programs |= dict.fromkeys((case.name for case in run.cases), _program(run.program, site.command))

    def launch(case: Case, turn: Turn) -> Launch:
        if (program := programs.get(case.name)) is None:
            raise NoTurnsError("its results do not name their executable")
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


def _program(name: str, command: Program) -> Program:
    """The executable as it was started, with the arguments that follow it in the user's command."""
    after = command.words[command.words.index(name) + 1 :] if name in command.words else []
    arguments = takewhile(lambda word: not _SHELL_OPERATOR.fullmatch(word), after)
    folder = command.folder if (command.folder / name).is_file() else _folder_of(Path(name), command.folder)
    return Program([str(folder / name), *arguments], folder, command.environment)


def _folder_of(name: Path, top: Path) -> Path:
    """Where the command must have gone, as with `cd build && ./bench`."""
    found = [] if name.is_absolute() else [path for path in top.glob(f"*/{name}") if path.is_file()]
    if len(found) != 1:
        raise NoTurnsError("the executable that its results name cannot be found")
    return found[0].parents[len(name.parts) - 1]


TURNS = Relaunched(prepare)
