"""`speed-gate action`."""

from argparse import Namespace

from gate.cli.arguments import (
    Commands,
    add_command,
)


def add(commands: Commands) -> None:
    """Declare the command."""
    add_command(commands, "action", _main, "run as the GitHub Action, from INPUT_* and GITHUB_* variables")


def _main(_: Namespace) -> int:
    from gate.ci import main

    return main()
