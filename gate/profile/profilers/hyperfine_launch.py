"""hyperfine takes turns by being started for a run or two of one command, with the user's other options."""

import os
import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from gate.harnesses.protocol import Addition
from gate.model import Case
from gate.profile.profilers.protocol import Launch, Launcher, NoTurnsError, Program, Site, Turn

_KEPT = ("--setup -s", "--cleanup -c", "--shell -S", "--input")
_KEPT_FOR_EACH_COMMAND = ("--prepare -p", "--conclude -C", "--output")
_REPLACED = (
    *("--warmup -w", "--min-runs -m", "--max-runs -M", "--runs -r", "--parameter-step-size -D", "--command-name -n"),
    *("--style", "--sort", "--time-unit -u"),
    *(f"--export-{kind}" for kind in ("asciidoc", "csv", "json", "markdown", "orgmode")),
)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise NoTurnsError(f"hyperfine's options are not understood ({message})")


def _options(hyperfine: Program) -> Namespace:
    parser = _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("commands", nargs="+")
    for flags in (*_KEPT, *_KEPT_FOR_EACH_COMMAND, *_REPLACED):
        parser.add_argument(*flags.split(), action="append", default=[])
    parser.add_argument("--parameter-list", "-L", nargs=2)
    parser.add_argument("--parameter-scan", "-P", nargs=3)
    parser.add_argument("-N", action="store_true")
    parser.add_argument("--ignore-failure", "-i", action="store_true")
    parser.add_argument("--show-output", action="store_true")
    return parser.parse_intermixed_args(hyperfine.words[1:])


def prepare(site: Site) -> Launcher:
    """What starts one case of this side."""
    hyperfine = site.command if Path(site.command.words[0]).stem == "hyperfine" and site.is_simple else _captured(site)
    options = _options(hyperfine)

    def launch(case: Case, turn: Turn) -> Launch:
        results, position = turn.scratch / "results.json", _position(case, options)
        words = ["--style=none", f"--runs={turn.calls}", f"--export-json={results}"]
        words += ["-N"] * options.N + ["--ignore-failure"] * options.ignore_failure
        for flags in (*_KEPT, *_KEPT_FOR_EACH_COMMAND):
            flag = flags.split()[0]
            if values := getattr(options, flag.removeprefix("--")):
                words.append(f"{flag}={values[position % len(values)]}")
        for name, value in case.params:
            words += ["-L", name, value.replace("\\", "\\\\").replace(",", "\\,")]
        # hyperfine goes through all commands for each combination of parameters.
        return Launch(hyperfine.given(*words, "--", options.commands[position % len(options.commands)]), results)

    return launch


def _position(case: Case, options: Namespace) -> int:
    """Among all that hyperfine measured. Its JSON gives that, and its tables give only a name."""
    if case.handle:
        return int(case.handle)
    names = [*options.command_name, *options.commands[len(options.command_name) :]]
    if names.count(case.name) != 1 or options.parameter_list or options.parameter_scan:
        raise NoTurnsError("hyperfine's table does not say which command it is; read its --export-json file")
    return names.index(case.name)


def _captured(site: Site) -> Program:
    """How a script calls hyperfine."""
    real = shutil.which("hyperfine", path=site.command.environment.get("PATH"))
    stand_in = site.stand_in("hyperfine")
    calls = site.capture([Addition("PATH", str(stand_in.parent), os.pathsep)])
    if not real or len(calls) != 1:
        raise NoTurnsError("the command does not call the hyperfine on PATH exactly once")
    # What a script builds into one place for both sides holds only the later build when the turns begin.
    for path in _programs_named(calls[0]):
        if not path.is_relative_to(site.root) and path.stat().st_ctime >= stand_in.stat().st_ctime:
            raise NoTurnsError("the command writes what it measures to a place outside the checkout")
    return calls[0]._replace(words=[real, *calls[0].words])


def _programs_named(call: Program) -> Iterator[Path]:
    """Those in its arguments, by their paths or on PATH."""
    for word in " ".join(call.words).split():
        name = word.strip("'\"")
        if found := shutil.which(call.folder / name if "/" in name else name, path=call.environment.get("PATH")):
            yield Path(found).resolve()
