"""`speed-gate run`."""

from argparse import Namespace

from gate.cli.arguments import (
    Commands,
    add_command,
    add_harness,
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
    add_harness(parser)
    parser.add_argument("--against", metavar="REF", help="also measure this commit, in a temporary tree")
    add_verdict_flags(parser)
    add_measuring_flags(parser)
    add_project_flags(parser)


def _main(arguments: Namespace) -> int:
    from gate.commands.run import run
    from gate.judge.context import Context
    from gate.status import note

    plan = plan_from(arguments, arguments.harness)
    unused = [flag for flag in ("--profile", "--max-time", "--method") if _is_given(arguments, flag)]
    if unused and not plan.against:
        note(f"{' and '.join(unused)} can only apply to a base that is measured too; add --against REF")
    with project_from(arguments) as project:
        _, verdict = run(project, plan, context=Context(command=arguments.line))
    return print_verdict(verdict, arguments)


def _is_given(arguments: Namespace, flag: str) -> bool:
    return bool(getattr(arguments, flag.removeprefix("--").replace("-", "_")))
