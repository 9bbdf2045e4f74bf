"""`speed-gate compare`."""

from argparse import Namespace
from typing import TYPE_CHECKING

from gate.cli.arguments import (
    Commands,
    add_command,
    add_harness,
    add_measuring_flags,
    add_output_flags,
    add_project_flags,
    plan_from,
    project_from,
)
from gate.cli.output import print_json
from gate.commands.project import Project
from gate.model import GateError
from gate.redaction import Redactor

if TYPE_CHECKING:
    from gate.model.verdict import Verdict

_MEASURING_FLAGS = ("results", "setup", "retries", "timeout", "max_time", "method", "profile")


def add(commands: Commands) -> None:
    """Declare the command."""
    parser = add_command(commands, "compare", _main, "compare two result files, or two commits")
    parser.usage = "%(prog)s [options] OLD NEW [-- COMMAND ...]"
    parser.add_argument("old", metavar="OLD", help="a file or a glob of results, or a commit, branch or tag")
    parser.add_argument("new", metavar="NEW", help="another of the same kind")
    add_harness(parser, "measure both commits now; without it, the history has them")
    add_output_flags(parser, "the verdict", "print a table for release notes")
    add_measuring_flags(parser)
    add_project_flags(parser)


def _main(arguments: Namespace) -> int:
    from gate.output.compare import markdown, mean_change, terminal

    with project_from(arguments) as project:
        verdict = (
            _measured(project, arguments)
            if arguments.harness or arguments.time
            else _already_measured(project, arguments)
        )
    redactor = Redactor.from_environment()
    if arguments.json:
        print_json({**redactor.hide(verdict).to_dict(), "geometric_mean": mean_change(verdict)})
    elif arguments.markdown:
        print(markdown(redactor.publishable(verdict), arguments.old, arguments.new))
    else:
        print(terminal(verdict, arguments.old, arguments.new))
    return verdict.exit_code


def _measured(project: Project, arguments: Namespace) -> "Verdict":
    from gate.commands.compare import compare_now

    return compare_now(project, plan_from(arguments, arguments.harness), arguments.old, arguments.new)


def _already_measured(project: Project, arguments: Namespace) -> "Verdict":
    from gate.commands.compare import compare

    for name in _MEASURING_FLAGS:
        if getattr(arguments, name):
            flag = "--" + name.replace("_", "-")
            raise GateError(f"{flag} is for measuring; leave it out, or give the harness's command line after --")
    return compare(project, arguments.old, arguments.new)
