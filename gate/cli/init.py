"""`speed-gate init`."""

from argparse import Namespace

from gate.cli.arguments import Commands, add_command, add_project_flags, options_from

_TIMEOUT_SECONDS = 600


def add(commands: Commands) -> None:
    """Declare the command."""
    parser = add_command(
        commands, "init", _main, "find and try the benchmarks, and write a workflow and thresholds.yaml"
    )
    add = parser.add_argument
    add("sample", nargs="?", metavar="RESULTS", help="a file that the harness wrote")
    add("--run", metavar="COMMAND", help="the harness's command line (default: found in the project)")
    add("--time", action="append", default=[], metavar="COMMAND", help="time this command, in place of a harness")
    add("--setup", metavar="COMMAND", help="builds the project from a fresh checkout (default: found in the project)")
    add("--results", metavar="FILE", help="what the harness writes, if there is no such file to show yet")
    add(
        "--timeout",
        type=float,
        default=_TIMEOUT_SECONDS,
        metavar="SECONDS",
        help=f"how long the benchmarks may take when they are tried (default: {_TIMEOUT_SECONDS})",
    )
    add("--no-try", action="store_true", help="write the files without running the commands")
    add("--force", action="store_true", help="overwrite the files if they exist")
    add_project_flags(parser)


def _main(given: Namespace) -> int:
    from gate.init.command import Request, start

    request = Request(
        given.sample, given.results, given.run, given.time, given.setup, given.timeout, not given.no_try, given.force
    )
    print("\n".join(start(options_from(given), request)))
    return 0
