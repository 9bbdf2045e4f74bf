"""The steps of `speed-gate init`: choose a recipe, try it, and only then write the files."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gate.commands.project import Options
from gate.git import Repository
from gate.history import DEFAULT
from gate.init import choice, summary, templates
from gate.init.files import Files
from gate.init.recipe import Given
from gate.init.trial import try_out
from gate.inputs import DEFAULT_THRESHOLDS, Inputs, load_thresholds
from gate.model import GateError, units
from gate.output.words import clean, count
from gate.process import interruptible
from gate.thresholds import Thresholds

WORKFLOW = ".github/workflows/speed.yml"


@dataclass(frozen=True)
class Request:
    """The flags of `init`."""

    sample: str | None
    """A file that the harness has written."""
    results: str | None
    """A file that it will write."""
    command: str | None
    timed: Sequence[str]
    setup: str | None
    timeout: float
    try_first: bool
    force: bool

    def __post_init__(self) -> None:
        if self.timed and (self.command or self.sample or self.results):
            raise GateError("--time needs no harness and no results; give either --time, or --run and its results")
        if any("\n" in line or not line.strip() for line in self.timed):
            raise GateError("each --time takes a command of one line; put a longer one into a script")


def start(options: Options, request: Request) -> list[str]:
    """Write the files that are not there yet. Returns the lines to print."""
    here = Path.cwd().resolve()
    repository = Repository.find(here)
    files = Files(repository.root if repository else here, here, in_git=bool(repository))
    # A command that the user gave starts where they stand.
    if not request.command and not request.timed:
        files = replace(files, folder=choice.project_folder(files))
    directory = None if files.folder == files.root else files.from_root(files.folder)
    limits = Path(options.thresholds) if options.thresholds else files.folder / DEFAULT_THRESHOLDS
    workflow = _workflow_path(files, directory)
    if not request.force and limits.exists() and (files.root / workflow).exists():
        raise GateError(f"{limits.name} and {workflow} exist already; add --force to overwrite them")

    thresholds = load_thresholds(str(limits)) if limits.exists() else Thresholds()
    inputs = Inputs(thresholds, options.format, better=options.better, detect_machine=False)
    run = inputs.read([request.sample])[0] if request.sample else None
    harness = options.format or (run.harness if run else None)
    results = _from_folder(request.results or request.sample, files)
    recipe = choice.choose(files, Given(request.command, request.timed, request.setup, harness, results, run))
    branch = (repository.default_branch if repository else None) or "main"
    settings = {
        "thresholds": None
        if limits.resolve() == files.folder / DEFAULT_THRESHOLDS
        else _from_folder(str(limits), files),
        "history": None if options.history == DEFAULT else options.history,
        "format": options.format,
        "suite": options.suite,
        "machine": options.machine,
    }
    templates.refuse_expressions(recipe, [branch, directory, *settings.values()])

    said = [f"Read {count(len(run.cases), 'case')} from {clean(request.sample or '')}."] if run else []
    tried = request.try_first and bool(recipe.command or recipe.timed)
    if tried:
        try:
            with interruptible():
                trial = try_out(recipe, files, repository, inputs, request.timeout)
        except GateError as error:
            raise GateError(
                f"{error}. Nothing was written. Give other commands with --setup and --run, "
                "or add --no-try to write the files and edit them"
            ) from None
        recipe, run = replace(recipe, results=trial.results), run or trial.runs[0]
        said += summary.of_trial(trial, recipe)
    elif request.try_first and not run:
        raise GateError(f"no benchmarks were found in {files.folder}; {summary.NO_BENCHMARKS}")

    # Each project of a monorepo needs its own history and comment.
    settings["suite"] = options.suite or (None if run and run.suite else directory)
    # The action has no `better`, so what the flag said has to go into the file.
    stated = [
        case for case in (run.cases if run and options.better else ()) if case.better != units.parse(case.unit).better
    ]
    texts = {
        limits: templates.thresholds(files, run, stated),
        files.root / workflow: templates.workflow(files, recipe, branch, {"working-directory": directory, **settings}),
    }
    return [
        *said,
        *_write(texts, force=request.force),
        "",
        *summary.next_steps(recipe, workflow, branch, tried=tried),
        *summary.local_command(recipe, branch, os.path.relpath(files.folder), settings),
    ]


def _workflow_path(files: Files, directory: str | None) -> str:
    """The usual one, unless it belongs to another folder of the repository."""
    usual = files.root / WORKFLOW
    if directory is None or not usual.exists() or templates.line("working-directory", directory) in files.text(usual):
        return WORKFLOW
    return WORKFLOW.replace(".yml", f"-{re.sub(r'[^A-Za-z0-9]+', '-', directory)}.yml")


def _from_folder(path: str | None, files: Files) -> str | None:
    """A path of the command line as the workflow must spell it."""
    if path is None or path == "-":
        return None
    full = Path(path).resolve()
    return files.from_folder(full) if full.is_relative_to(files.root) else full.name


def _write(texts: Mapping[Path, str], *, force: bool) -> list[str]:
    said = []
    for path, text in texts.items():
        shown = os.path.relpath(path)
        if path.exists() and not force:
            said.append(f"Kept {shown}, which exists; --force overwrites it.")
            continue
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
        except OSError as error:
            raise GateError(f"cannot write {shown} ({error.strerror}); make its folder writable") from None
        said.append(f"Wrote {shown}.")
    return said
