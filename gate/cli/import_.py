"""`speed-gate import`."""

from argparse import Namespace
from dataclasses import replace

from gate.cli.arguments import (
    Commands,
    add_command,
    add_project_flags,
    add_push_flag,
    project_from,
)
from gate.cli.record import report_added
from gate.model import GateError, Record, Restart
from gate.output.words import count
from gate.status import Progress, note

_WARNINGS = 10


def add(commands: Commands) -> None:
    """Declare the command."""
    parser = add_command(commands, "import", _main, "bring in another tool's history")
    parser.add_argument(
        "source", nargs="+", metavar="SOURCE", help="data.js, git:BRANCH[:PATH], an export, a folder, or comments"
    )
    add_push_flag(parser)
    add_project_flags(parser)


def _main(arguments: Namespace) -> int:
    from gate.commands.import_ import imported
    from gate.importers.export import ExportedRun

    with project_from(arguments, offline=not arguments.push) as project, Progress("runs read") as progress:
        inputs = replace(project.inputs, detect_machine=False)
        records: list[Record] = []
        restarts: list[Restart] = []
        warnings: dict[str, None] = {}
        for source in arguments.source:
            for each in imported(source, inputs, project.repository):
                records += [each.record] if each.record.columns else []
                restarts += [each.restart] if isinstance(each, ExportedRun) and each.restart else []
                warnings |= dict.fromkeys(each.warnings)
                progress(len(records))
        if not records:
            raise GateError(f"{arguments.source[0]}: it holds no measured run; name data.js or a folder of results")
        added = project.store.add(records, restarts=restarts, push=arguments.push)
    for warning in list(warnings)[:_WARNINGS]:
        note(warning)
    if len(warnings) > _WARNINGS:
        note(f"and {count(len(warnings) - _WARNINGS, 'more warning')}")
    report_added(project, arguments, added, "Imported")
    if suites := sorted({record.suite for record in records if record.suite} - {arguments.suite}):
        note(f"check against these with --suite, one of: {', '.join(suites)}")
    return 0
