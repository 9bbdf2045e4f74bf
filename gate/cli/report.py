"""`speed-gate report`."""

from argparse import Namespace

from gate.cli.arguments import (
    Commands,
    add_command,
    add_project_flags,
    project_from,
)
from gate.status import note


def add(commands: Commands) -> None:
    """Declare the command."""
    parser = add_command(commands, "report", _main, "write the history as a static page")
    parser.add_argument("results", nargs="*", metavar="RESULTS", help="results, or a verdict from --json, to show too")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for index.html")
    add_project_flags(parser)


def _main(arguments: Namespace) -> int:
    from gate.commands.report import report, saved_verdict

    candidate = saved_verdict(arguments.results)
    with project_from(arguments) as project:
        runs = project.inputs.read(arguments.results) if arguments.results and not candidate else ()
        path = report(project, arguments.out, runs, candidate=candidate)
        for warning in project.store.warnings:
            note(warning)
    print(f"Wrote {path}")
    return 0
