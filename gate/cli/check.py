"""`speed-gate check`."""

from argparse import Namespace

from gate.cli.arguments import (
    RESULTS,
    Commands,
    add_command,
    add_project_flags,
    add_verdict_flags,
    project_from,
)
from gate.cli.output import print_verdict


def add(commands: Commands) -> None:
    """Declare the command."""
    parser = add_command(commands, "check", _main, "judge results against limits and history")
    parser.add_argument("results", nargs="+", metavar="RESULTS", help=RESULTS)
    parser.add_argument(
        "--base", action="append", default=[], metavar="FILE", help="the base commit's results, same job"
    )
    add_verdict_flags(parser)
    add_project_flags(parser)


def _main(arguments: Namespace) -> int:
    from gate.commands.before_and_after import hint
    from gate.commands.check import check
    from gate.judge.context import Context

    with project_from(arguments) as project:
        runs = project.inputs.read(arguments.results)
        base_runs = project.inputs.read(arguments.base) if arguments.base else ()
        pointer = None if base_runs else hint(arguments.results, runs)
        context = Context(command=arguments.line, warnings=(pointer,) if pointer else ())
        return print_verdict(check(project, runs, base_runs=base_runs, context=context), arguments)
