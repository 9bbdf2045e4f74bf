"""The arguments that several commands share."""

from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from gate.commands.project import Options, Project
from gate.history import DEFAULT
from gate.model import GateError
from gate.model.rounds import METHODS
from gate.reading import FORMATS

if TYPE_CHECKING:
    from gate.measure.plan import Plan

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"
RESULTS = "files or globs that a harness wrote; - is standard input"


def add_command(commands: Commands, name: str, handler: Callable[[Namespace], int], summary: str) -> ArgumentParser:
    """A command. Its handler imports what only it needs, since start-up is most of a small check."""
    # Abbreviated flags would become part of the contract, and the next flag would break them.
    parser = commands.add_parser(
        name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
    )
    parser.set_defaults(command=handler)
    return parser


def add_harness(parser: ArgumentParser, summary: str = "the harness's command line, after --") -> None:
    """The optional command to measure."""
    # With nargs="*", argparse would leave the command empty whenever a flag follows another positional argument.
    parser.add_argument("harness", nargs="+", default=[], metavar="COMMAND", help=summary).required = False


def add_project_flags(parser: ArgumentParser) -> None:
    """The flags that `options_from` reads."""
    group = parser.add_argument_group("common options")
    group.add_argument("--thresholds", metavar="FILE", help="default: thresholds.yaml, if there is one")
    group.add_argument(
        "--history", default=DEFAULT, metavar="WHERE", help=f"a folder or git:BRANCH (default: {DEFAULT})"
    )
    group.add_argument("--format", metavar="NAME", help=f"detected by default; one of {', '.join(FORMATS)}")
    group.add_argument("--suite", metavar="NAME", help="keeps this suite's history apart from others")
    group.add_argument("--machine", metavar="NAME", help="default: what the results say, or this CPU")
    group.add_argument("--better", choices=("lower", "higher"), help="for a file that cannot say")


def options_from(given: Namespace, *, offline: bool = False) -> Options:
    """What the common flags say."""
    return Options(
        thresholds=given.thresholds,
        history=given.history,
        format=given.format,
        suite=given.suite,
        machine=given.machine,
        better=given.better,
        partial=getattr(given, "partial", False),
        offline=offline,
    )


def project_from(given: Namespace, *, offline: bool = False) -> Project:
    """The project that the common flags describe."""
    return Project(options_from(given, offline=offline))


def add_output_flags(parser: ArgumentParser, what: str, markdown_help: str | None = None) -> None:
    """`--json` and `--markdown`, which exclude each other. `what` names the output in the help."""
    style = parser.add_mutually_exclusive_group()
    style.add_argument("--json", action="store_true", help=f"print {what} as JSON")
    style.add_argument("--markdown", action="store_true", help=markdown_help or f"print {what} as Markdown")


def add_verdict_flags(parser: ArgumentParser) -> None:
    """The flags of a command that prints a verdict."""
    add_output_flags(parser, "the verdict")
    parser.add_argument("--partial", action="store_true", help="a subset: a case with a limit may be absent")


def add_push_flag(parser: ArgumentParser) -> None:
    """The flag of a command that writes to the history."""
    parser.add_argument("--push", action="store_true", help="write to the remote's branch, not the local one")


def add_measuring_flags(parser: ArgumentParser) -> None:
    """The flags that `plan_from` reads."""
    add = parser.add_argument_group("measuring").add_argument
    add("--time", action="append", default=[], metavar="COMMAND", help="time this command, in place of a harness")
    add("--results", action="append", default=[], metavar="FILE", help="what the harness writes (default: its output)")
    add("--setup", metavar="COMMAND", help="a shell command to run first, in each tree")
    add("--retries", type=int, metavar="N", help="how often the harness may be started again")
    add("--timeout", type=float, metavar="SECONDS", help="how long one run of the harness may take")
    add("--max-time", type=float, metavar="SECONDS", help="for all measuring of two commits")
    add("--method", choices=METHODS, help="how two commits are measured (default: the best one that is safe)")
    add("--profile", action="store_true", help="name the functions that made the blocking cases slower")


def plan_from(given: Namespace, words: Sequence[str]) -> "Plan":
    """What the measuring flags say about the harness's command line `words`."""
    from gate.harnesses import timer
    from gate.measure.plan import Plan

    is_shell_line = len(words) == 1 and " " in words[0] and not Path(words[0]).is_file()
    if given.time and (words or given.results):
        raise GateError("--time needs no harness and no --results; give either --time or a command after --")
    return Plan(
        command=timer.command(given.time) if given.time else words[0] if is_shell_line else words,
        results=given.results,
        retries=given.retries,
        timeout=given.timeout,
        against=getattr(given, "against", None),
        setup=given.setup,
        keep_stdout_clean=given.json or getattr(given, "markdown", False),
        max_time=given.max_time,
        method=given.method,
        profile=given.profile,
    )
