"""`speed-gate history`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gate.cli.arguments import Commands, add_command, add_push_flag, project_from
from gate.cli.output import print_json
from gate.commands.project import Project
from gate.history import DEFAULT
from gate.model import GateError, Record, fields
from gate.status import note

if TYPE_CHECKING:
    from gate.commands.history import Changed

_ID = "as `history list` shows it, or its start"


def add(commands: Commands) -> None:
    """Declare the command, and those below it."""
    history = add_command(commands, "history", _list, "look at the stored runs, and repair them")
    below = history.add_subparsers(required=True, metavar="ACTION")

    parser = _add_action(below, "list", _list, "list the stored runs, oldest first")
    parser.add_argument("--removed", action="store_true", help="list those that are removed instead")
    parser.add_argument("--json", action="store_true", help="print the runs as JSON")

    parser = _add_action(below, "show", _show, "print one run", scoped=False)
    parser.add_argument("id", metavar="ID", help=_ID)
    parser.add_argument("--json", action="store_true", help="print it as results.json")

    parser = _add_action(below, "export", _export, "print every run, in a form that `import` reads back")
    parser.add_argument("--format", dest="form", choices=("jsonl", "csv"), default="jsonl", help="default: jsonl")

    parser = _add_action(below, "changes", _changes, "list the shifts and drifts that have landed, newest first")
    parser.add_argument("--json", action="store_true", help="print an object for each case")

    parser = _add_action(below, "remove", _remove, "take runs out of the history", scoped=False, writes=True)
    parser.add_argument("ids", nargs="+", metavar="ID", help=_ID)

    parser = _add_action(below, "restore", _restore, "put removed runs back", writes=True)
    parser.add_argument("ids", nargs="*", metavar="ID", help="as `history list --removed` shows it, or its start")
    parser.add_argument("--all", action="store_true", help="every removed run")

    parser = _add_action(below, "restart", _restart, "begin a new level, as after a change of runner", writes=True)
    parser.add_argument("start", nargs="?", metavar="COMMIT", help="its first commit or run (default: the next run)")
    parser.add_argument("--case", action="append", default=[], metavar="NAME", help="only this case; * is a wildcard")

    parser = _add_action(below, "prune", _prune, "remove the runs before a date", writes=True)
    parser.add_argument("--before", required=True, metavar="DATE", help="such as 2026-03-01, in UTC")


def _add_action(
    below: Commands,
    name: str,
    handler: Callable[[Namespace], int],
    summary: str,
    *,
    scoped: bool = True,
    writes: bool = False,
) -> ArgumentParser:
    parser = add_command(below, name, handler, summary)
    # No action reads a harness's output, so the common flags for that are left out.
    parser.set_defaults(format=None, better=None, suite=None, machine=None)
    common = parser.add_argument_group("common options").add_argument
    common("--thresholds", metavar="FILE", help="default: thresholds.yaml, if there is one")
    common("--history", default=DEFAULT, metavar="WHERE", help=f"a folder or git:BRANCH (default: {DEFAULT})")
    if scoped:
        common("--suite", metavar="NAME", help="only this suite")
        common("--machine", metavar="NAME", help="only this machine")
    if writes:
        parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")
        add_push_flag(parser)
    return parser


@contextmanager
def _project(arguments: Namespace) -> Iterator[Project]:
    """The project, whose history's warnings are printed afterwards."""
    with project_from(arguments) as project:
        yield project
        for warning in project.store.warnings:
            note(warning)


def _list(arguments: Namespace) -> int:
    from gate.commands.history import listing
    from gate.output.history import as_json, table

    with _project(arguments) as project:
        stored = listing(project, removed=arguments.removed)
    if arguments.json:
        print_json([as_json(each) for each in stored if isinstance(each, Record)])
    elif stored:
        print(table(stored))
    else:
        print(f"{arguments.history} holds no {'removed ' if arguments.removed else ''}runs{_within(arguments)}.")
    return 0


def _within(arguments: Namespace) -> str:
    return " of that suite and machine" if arguments.suite or arguments.machine else ""


def _show(arguments: Namespace) -> int:
    from gate.commands.history import show
    from gate.model import Run
    from gate.output.history import as_json, details

    with _project(arguments) as project:
        stored, removed = show(project, arguments.id)
    if not arguments.json:
        print(details(stored, removed=removed))
    elif isinstance(stored, Record):
        run = Run(tuple(stored.cases()), toolchain=stored.toolchain)
        print_json({**as_json(stored), "removed": removed, **run.to_dict()})
    else:
        print_json({**as_json(stored), "removed": removed, "restart": True})
    return 0


def _export(arguments: Namespace) -> int:
    from gate.commands.history import listing
    from gate.importers import export

    with _project(arguments) as project:
        stored = listing(project)
    if not stored:
        raise GateError(f"{arguments.history} holds no runs{_within(arguments)}, so there is nothing to export")
    sys.stdout.writelines((export.write_csv if arguments.form == "csv" else export.write_json_lines)(stored))
    return 0


def _changes(arguments: Namespace) -> int:
    from gate.changes import landed
    from gate.commands import stored
    from gate.output.changes import as_json, terminal

    with _project(arguments) as project:
        records = stored.everything(project)
        repository_url = project.repository.web_url if project.repository else None
    if not records:
        raise GateError(f"{arguments.history} holds no runs{_within(arguments)}; add some with `speed-gate record`")
    changes = landed(records, project.thresholds)
    if arguments.json:
        print_json(as_json(changes))
    else:
        print(terminal(changes, repository_url))
    return 0


def _remove(arguments: Namespace) -> int:
    from gate.commands.history import remove

    with _project(arguments) as project:
        changed = remove(project, arguments.ids, dry_run=arguments.dry_run, push=arguments.push)
    return _report(changed, "remove", arguments, undo="`speed-gate history restore ID` undoes it")


def _prune(arguments: Namespace) -> int:
    from gate.commands.history import prune

    before = fields.moment(arguments.before, "--before")
    assert before is not None
    with _project(arguments) as project:
        changed = prune(project, before, dry_run=arguments.dry_run, push=arguments.push)
    return _report(changed, "remove", arguments, undo="`speed-gate history restore` undoes it, by id or with --all")


def _restore(arguments: Namespace) -> int:
    from gate.commands.history import restore

    if bool(arguments.ids) == arguments.all:
        raise GateError("give either the ids to restore or --all; `speed-gate history list --removed` shows them")
    with _project(arguments) as project:
        changed = restore(project, arguments.ids or None, dry_run=arguments.dry_run, push=arguments.push)
    return _report(changed, "restore", arguments)


def _report(changed: "Changed", verb: str, arguments: Namespace, undo: str | None = None) -> int:
    from gate.output.history import repaired

    done = f"Would {verb}" if arguments.dry_run else f"{verb.capitalize()}d"
    print(repaired(done, changed.stored, changed.damaged, arguments.history), flush=True)
    for id_ in changed.unchanged:
        note(f"{id_} is {'removed already' if verb == 'remove' else 'not removed'}")
    if changed.stored or changed.damaged:
        _print_next_steps(arguments, undo)
    return 0


def _restart(arguments: Namespace) -> int:
    from gate.commands.history import restart
    from gate.output.history import restarted

    with _project(arguments) as project:
        new = restart(project, arguments.start, arguments.case, dry_run=arguments.dry_run, push=arguments.push)
    print(restarted("Would restart" if arguments.dry_run else "Restarted", new, arguments.history), flush=True)
    _print_next_steps(arguments, f"`speed-gate history remove {new.id}` undoes it")
    return 0


def _print_next_steps(arguments: Namespace, undo: str | None) -> None:
    if arguments.dry_run:
        return
    if undo:
        note(undo)
    if arguments.history.startswith("git:") and not arguments.push:
        note("the change is local; add --push to share it")
