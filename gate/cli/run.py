"""`speed-gate run`."""

from argparse import Namespace

from gate.cli.arguments import (
    Commands,
    add_command,
    add_measuring_flags,
    add_project_flags,
    add_verdict_flags,
    plan_from,
    project_from,
)
from gate.cli.output import print_verdict


def add(commands: Commands) -> None:
    """Declare the command."""
    parser = add_command(commands, "run", _main, "run the harness and judge it, measuring again before it blocks")
    parser.add_argument("harness", nargs="+", metavar="COMMAND", help="the harness's command line, after --")
    parser.add_argument("--against", metavar="REF", help="also measure this commit, in a temporary tree")
    add_verdict_flags(parser)
    add_measuring_flags(parser)
    add_project_flags(parser)


def _main(arguments: Namespace) -> int:
    from gate.commands.run import run
    from gate.judge.context import Context

    plan = plan_from(arguments, arguments.harness)
    with project_from(arguments) as project:
        _, verdict = run(project, plan, context=Context(command=arguments.line))
    return print_verdict(verdict, arguments)
