"""`speed-gate record`."""

from argparse import Namespace

from gate.cli.arguments import (
    RESULTS,
    Commands,
    add_command,
    add_project_flags,
    add_push_flag,
    project_from,
)
from gate.commands.project import Project
from gate.output.words import count
from gate.status import note


def add(commands: Commands) -> None:
    """Declare the command."""
    parser = add_command(commands, "record", _main, "add results to the history")
    parser.add_argument("results", nargs="+", metavar="RESULTS", help=RESULTS)
    parser.add_argument("--commit", metavar="SHA", help="what was measured (default: the results' commit, or HEAD)")
    add_push_flag(parser)
    add_project_flags(parser)


def _main(arguments: Namespace) -> int:
    from gate.commands.record import record

    with project_from(arguments, offline=not arguments.push) as project:
        runs = project.inputs.read(arguments.results)
        added = record(project, runs, commit=arguments.commit, push=arguments.push)
        for warning in dict.fromkeys(text for run in runs for text in run.warnings):
            note(warning)
        if failed := {case.key: case.name for run in runs for case in run.cases if case.error}:
            note(f"{count(len(failed), 'case')} failed and went unrecorded, such as {next(iter(failed.values()))}")
        report_added(project, arguments, added, "Recorded")
    return 0


def report_added(project: Project, arguments: Namespace, added: int, verb: str) -> None:
    """Say how many runs were new, and where they are."""
    for warning in project.store.warnings:
        note(warning)
    where = arguments.history
    if added:
        print(f"{verb} {count(added, 'run')} in {where}.")
    else:
        among = ", or has removed them" if project.store.archive.removals.removed else ""
        print(f"Nothing new: {where} already has these results{among}.")
    if where.startswith("git:") and not arguments.push:
        note("the branch is local; add --push to share it")
