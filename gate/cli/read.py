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
from gate.model.scope import ScopeRuns
from gate.status import note


def add(commands: Commands) -> None:
    """Declare the command."""
    parser = add_command(commands, "read", _main, "print any harness's output as results.json")
    parser.add_argument("results", nargs="+", metavar="RESULTS", help=RESULTS)
    add_project_flags(parser)


def _main(arguments: Namespace) -> int:
    with project_from(arguments) as project:
        scopes = ScopeRuns.all(replace(project.inputs, detect_machine=False).read(arguments.results))
    if len(scopes) > 1:
        raise GateError("the files are of different suites or machines, and so not one run; read them one at a time")
    run = scopes[0].merged()
    for warning in run.warnings:
        note(warning)
    print_json(run.to_dict())
    return 0
