"""`speed-gate init`."""

from argparse import Namespace

from gate.cli.arguments import (
    Commands,
    add_command,
    add_project_flags,
    options_from,
)


def add(commands: Commands) -> None:
    """Declare the command."""
    parser = add_command(commands, "init", _main, "write thresholds.yaml and a workflow")
    parser.add_argument("results", nargs="?", metavar="RESULTS", help="a file that the harness wrote")
    parser.add_argument(
        "--run", metavar="COMMAND", help="the harness's command line (default: a guess from the results)"
    )
    parser.add_argument("--force", action="store_true", help="overwrite the files if they exist")
    add_project_flags(parser)


def _main(arguments: Namespace) -> int:
    from gate.init import start

    print("\n".join(start(options_from(arguments), arguments.results, arguments.run, force=arguments.force)))
    return 0
