"""Where `speed-gate import` finds another tool's runs."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from gate import importers
from gate.git import Repository
from gate.history.branch import Branch
from gate.history.encoding import run_id
from gate.importers.export import ExportedRun
from gate.inputs import Inputs
from gate.model import GateError, Run
from gate.model.errors import located, quote
from gate.status import note


def imported(source: str, inputs: Inputs, repository: Repository | None) -> Iterator[Run]:
    """The runs in a file, a folder or `git:BRANCH[:PATH]`."""
    reading = inputs.thresholds.reading
    runs: Iterable[Run]
    if source.startswith("git:"):
        runs = importers.parse(_from_branch(source, repository), source, format=inputs.format, reading=reading)
    else:
        runs = importers.load(Path(source), format=inputs.format, reading=reading, note=note)
    if inputs.suite:
        runs = _of_suite(list(runs), inputs.suite, source)
    for run in runs:
        with located(source):
            yield _as_exported(run, inputs) if isinstance(run, ExportedRun) else inputs.stamp(run)


def _as_exported(run: ExportedRun, inputs: Inputs) -> Run:
    """An exported run stays as it was, but for the suite and the machine that the flags name."""
    suite, machine = inputs.suite or run.suite, inputs.machine or run.machine
    if run.restart:
        return replace(run, restart=replace(run.restart, suite=suite, machine=machine))
    edited = f"The run {quote(run.id)} is not as it was exported, and gets a new id. Check that the file is whole."
    warnings = (edited,) if run.id and run_id(run.record) != run.id else ()
    return replace(run, suite=suite, machine=machine, warnings=warnings)


def _of_suite(runs: list[Run], suite: str, source: str) -> list[Run]:
    """--suite names the runs of a source that has one suite, and picks among those of a source that has several."""
    suites = {run.suite or "" for run in runs if run.cases}
    if len(suites) > 1 and suite not in suites:
        raise GateError(
            f"{source} holds several suites; leave out --suite, or pick one of: {', '.join(sorted(suites))}"
        )
    return [run for run in runs if len(suites) == 1 or run.suite == suite or not (run.cases or run.suite)]


def _from_branch(source: str, repository: Repository | None) -> bytes:
    if repository is None:
        raise GateError(f"{source}: this folder is not in a git repository; run it in one, or name the data.js file")
    name, _, path = source[4:].partition(":")
    with closing(Branch(repository, name)) as branch:
        folder = path.strip("/") + "/" if path else ""
        found = [p for p in branch.paths() if p == path or (p.startswith(folder) and Path(p).name == "data.js")]
        if not found:
            raise GateError(f"{source}: there is no such branch, or no data.js on it; write it like git:gh-pages")
        if len(found) > 1:
            raise GateError(
                f"{source} has several data.js; pick one, as in git:{name}:{found[0]} ({', '.join(found[1:6])})"
            )
        return branch.read(found)[0] or b""
