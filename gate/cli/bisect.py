"""`speed-gate bisect`."""

from argparse import Namespace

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
from gate.redaction import Redactor


def add(commands: Commands) -> None:
    """Declare the command."""
    parser = add_command(commands, "bisect", _main, "find the commits that made it slower")
    parser.add_argument("good", metavar="GOOD", help="a commit from before the slowdown")
    parser.add_argument("bad", metavar="BAD", help="a commit that is slower")
    add_harness(parser)
    parser.add_argument("--case", action="append", default=[], metavar="NAME", help="search for this case only")
    add_output_flags(parser, "the findings")
    add_measuring_flags(parser)
    add_project_flags(parser)


def _main(arguments: Namespace) -> int:
    from gate.commands.bisect import bisect
    from gate.output.bisect import markdown, terminal

    plan, redactor = plan_from(arguments, arguments.harness), Redactor.from_environment()
    with project_from(arguments) as project:
        found = bisect(project, plan, arguments.good, arguments.bad, cases=arguments.case)
        if arguments.json:
            print_json(redactor.hide(found).to_dict())
        elif arguments.markdown:
            print(
                markdown(redactor.publishable(found), project.repository.web_url if project.repository else None),
                end="",
            )
        else:
            print(terminal(found))
    return found.exit_code
