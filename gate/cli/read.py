"""`speed-gate read`."""

from argparse import Namespace
from dataclasses import replace

from gate.cli.arguments import (
    RESULTS,
    Commands,
    add_command,
    add_project_flags,
    project_from,
)
from gate.cli.output import print_json
from gate.model import GateError
from gate.model.group import Group


def add(commands: Commands) -> None:
    """Declare the command."""
    parser = add_command(commands, "read", _main, "print any harness's output as results.json")
    parser.add_argument("results", nargs="+", metavar="RESULTS", help=RESULTS)
    add_project_flags(parser)


def _main(arguments: Namespace) -> int:
    with project_from(arguments) as project:
        groups = Group.all(replace(project.inputs, detect_machine=False).read(arguments.results))
    if len(groups) > 1:
        raise GateError("the files are of different suites or machines, and so not one run; read them one at a time")
    print_json(groups[0].merged().to_dict())
    return 0
