"""`speed-gate backtest`."""

from argparse import Namespace

from gate.cli.arguments import (
    Commands,
    add_command,
    add_project_flags,
    project_from,
)
from gate.cli.output import print_json
from gate.model import GateError
from gate.status import Progress, note


def add(commands: Commands) -> None:
    """Declare the command."""
    parser = add_command(commands, "backtest", _main, "replay the history through the gate")
    style = parser.add_mutually_exclusive_group()
    style.add_argument("--suggest", action="store_true", help="print a thresholds.yaml whose limits fit the noise")
    style.add_argument("--json", action="store_true", help="print the findings as JSON")
    add_project_flags(parser)


def _main(arguments: Namespace) -> int:
    from gate.backtest import replay, suggest
    from gate.commands import stored
    from gate.output.backtest import summary

    with project_from(arguments) as project:
        records = stored.everything(project)
        for warning in project.store.warnings:
            note(warning)
    if not records:
        raise GateError(
            f"{arguments.history} holds no runs to replay; add some with `speed-gate record` or `speed-gate import`"
        )
    if arguments.suggest:
        print(suggest(records, project.thresholds), end="")
        return 0
    with Progress("runs replayed") as progress:
        result = replay(records, project.thresholds, progress)
    if arguments.json:
        print_json(result.to_dict())
    else:
        print(summary(result))
    return 0
