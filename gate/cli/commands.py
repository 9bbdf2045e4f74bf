"""One function for each command. Each imports what only it needs, since start-up time is most of a small check."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from gate.cli.output import Progress, note, print_json, print_verdict
from gate.measure import Plan
from gate.model import GateError, Record
from gate.model.group import Group
from gate.output.words import count
from gate.session import Options, Session

_WARNINGS = 10


def _options(given: Namespace) -> Options:
    common = given.thresholds, given.history, given.format, given.suite, given.machine, given.better
    return Options(*common, partial=getattr(given, "partial", False))


def _session(given: Namespace, *, offline: bool = False) -> Session:
    return Session(replace(_options(given), offline=offline))


def check(arguments: Namespace) -> int:
    """`gate check`."""
    with _session(arguments) as session:
        return print_verdict(session.check(session.read(arguments.results), base_results=arguments.base), arguments)


def run(arguments: Namespace) -> int:
    """`gate run`."""
    words = arguments.harness
    plan = Plan(
        # One argument with spaces in it is a shell line, unless it is a program's path.
        words[0] if len(words) == 1 and " " in words[0] and not Path(words[0]).is_file() else words,
        arguments.results,
        arguments.retries,
        arguments.timeout,
        arguments.against,
        arguments.setup,
        keep_stdout_clean=arguments.json or arguments.markdown,
    )
    with _session(arguments) as session:
        return print_verdict(session.measure(plan)[1], arguments)


def record(arguments: Namespace) -> int:
    """`gate record`."""
    with _session(arguments, offline=not arguments.push) as session:
        runs = session.read(arguments.results)
        added = session.record(runs, commit=arguments.commit, push=arguments.push)
        if failed := {case.key: case.name for run in runs for case in run.cases if case.error}:
            note(f"{count(len(failed), 'case')} failed and went unrecorded, such as {next(iter(failed.values()))}")
        _report_added(session, arguments, added, "Recorded")
    return 0


def import_(arguments: Namespace) -> int:
    """`gate import`."""
    from gate.cli.sources import imported

    with _session(arguments, offline=not arguments.push) as session, Progress("runs read") as progress:
        inputs = replace(session.inputs, detect_machine=False)
        records: list[Record] = []
        warnings: dict[str, None] = {}
        for source in arguments.source:
            for each in imported(source, inputs, session.repository):
                records += [each.record] if each.record.columns else []
                warnings |= dict.fromkeys(each.warnings)
                progress(len(records))
        if not records:
            raise GateError(f"{arguments.source[0]}: it holds no measured run; name data.js or a folder of results")
        added = session.store.add(records, set(), push=arguments.push)
    for warning in list(warnings)[:_WARNINGS]:
        note(warning)
    if len(warnings) > _WARNINGS:
        note(f"and {count(len(warnings) - _WARNINGS, 'more warning')}")
    _report_added(session, arguments, added, "Imported")
    if suites := sorted({each.suite for each in records if each.suite} - {arguments.suite}):
        note(f"check against these with --suite, one of: {', '.join(suites)}")
    return 0


def _report_added(session: Session, arguments: Namespace, added: int, verb: str) -> None:
    for warning in session.store.warnings:
        note(warning)
    where = arguments.history
    print(f"{verb} {count(added, 'run')} in {where}." if added else f"Nothing new: {where} already has these results.")
    if where.startswith("git:") and not arguments.push:
        note("the branch is local; add --push to share it")


def read(arguments: Namespace) -> int:
    """`gate read`."""
    with _session(arguments) as session:
        groups = Group.all(replace(session.inputs, detect_machine=False).read(arguments.results))
    if len(groups) > 1:
        raise GateError("the files are of different suites or machines, and so not one run; read them one at a time")
    print_json(groups[0].merged().to_dict())
    return 0


def backtest(arguments: Namespace) -> int:
    """`gate backtest`."""
    from gate.backtest import replay, suggest
    from gate.output.backtest import summary

    with _session(arguments) as session:
        records = session.records()
        for warning in session.store.warnings:
            note(warning)
    if not records:
        raise GateError(f"{arguments.history} holds no runs to replay; add some with `gate record` or `gate import`")
    if arguments.suggest:
        print(suggest(records, session.thresholds), end="")
        return 0
    with Progress("runs replayed") as progress:
        result = replay(records, session.thresholds, progress)
    if arguments.json:
        print_json(result.to_dict())
    else:
        print(summary(result))
    return 0


def report(arguments: Namespace) -> int:
    """`gate report`."""
    with _session(arguments) as session:
        path = session.report(arguments.out, session.read(arguments.results) if arguments.results else ())
        for warning in session.store.warnings:
            note(warning)
    print(f"Wrote {path}")
    return 0


def init(arguments: Namespace) -> int:
    """`gate init`."""
    from gate.commands.init import start

    print("\n".join(start(_options(arguments), arguments.results, arguments.run, force=arguments.force)))
    return 0


def action(_: Namespace) -> int:
    """`gate action`."""
    from gate.action import main

    return main()
