"""`speed-gate init`: a first thresholds.yaml and workflow, fitted to the results and the repository."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from gate.commands.project import Options
from gate.git import Repository
from gate.history import DEFAULT
from gate.init import recipes, templates
from gate.init.ecosystems import Layout, ecosystem_of
from gate.inputs import DEFAULT_THRESHOLDS, Inputs, load_thresholds
from gate.model import GateError, Run, units
from gate.output.words import clean, count
from gate.thresholds import Thresholds

WORKFLOW = ".github/workflows/speed.yml"


def start(options: Options, results: str | None, command: str | None, *, force: bool) -> list[str]:
    """Write the files that are not there yet, and say what to do next."""
    here = Path.cwd().resolve()
    repository = Repository.find(here)
    root = repository.root if repository else here
    # A command that the user gave is written from where they stand.
    folder = here if command else _project_folder(here, root)
    directory = None if folder == root else folder.relative_to(root).as_posix()
    limits = Path(options.thresholds) if options.thresholds else folder / DEFAULT_THRESHOLDS
    workflow = _workflow_path(root, directory)
    if not force and limits.exists() and (root / workflow).exists():
        raise GateError(f"{limits.name} and {workflow} exist already; add --force to overwrite them")

    run = _read(results, limits, options) if results else None
    harness = options.format or (run.harness if run else None)
    job = recipes.fit(Layout(root, folder, harness), run, _relative(results, folder, root), command)
    is_default = limits.resolve() == folder / DEFAULT_THRESHOLDS
    given = {
        "working-directory": directory,
        "thresholds": None if is_default else _relative(str(limits), folder, root),
        "history": None if options.history == DEFAULT else options.history,
        "format": options.format,
        # Each project of a monorepo needs its own history and comment.
        "suite": options.suite or (None if run and run.suite else directory),
        "machine": options.machine,
    }
    # The action has no `better`, so what the flag said has to go into the file.
    cases = run.cases if run and options.better else ()
    stated = [case for case in cases if case.better != units.parse(case.unit).better]
    branch = (repository.default_branch if repository else None) or "main"
    texts = {
        limits: templates.thresholds(run, stated),
        root / workflow: templates.workflow(job, branch, given, _checkout_inputs(root)),
    }
    said = []
    if run:
        kind = f" ({harness})" if harness else ""
        said.append(f"Read {count(len(run.cases), 'case')} from {clean(results or '')}{kind}.")
    return [*said, *_write(texts, force=force), "", *_next_steps(job, workflow, branch)]


def _project_folder(here: Path, root: Path) -> Path:
    folders = (up for up in (here, *here.parents) if up.is_relative_to(root))
    return next((up for up in folders if ecosystem_of(up)), here)


def _workflow_path(root: Path, directory: str | None) -> str:
    """The usual one, unless it belongs to another folder of the repository."""
    usual = root / WORKFLOW
    if directory is None or not usual.exists():
        return WORKFLOW
    if templates.line("working-directory", directory) in usual.read_text("utf-8", errors="replace"):
        return WORKFLOW
    return WORKFLOW.replace(".yml", f"-{re.sub(r'[^A-Za-z0-9]+', '-', directory)}.yml")


def _read(results: str, limits: Path, options: Options) -> Run:
    inputs = Inputs(load_thresholds(str(limits)) if limits.exists() else Thresholds(), options.format)
    return replace(inputs, better=options.better, detect_machine=False).read([results])[0]


def _relative(path: str | None, folder: Path, root: Path) -> str | None:
    """A path as the workflow, which starts in `folder`, must spell it."""
    if path is None or path == "-":
        return None
    full = Path(path).resolve()
    return Path(os.path.relpath(full, folder)).as_posix() if full.is_relative_to(root) else full.name


def _checkout_inputs(root: Path) -> dict[str, object]:
    inputs: dict[str, object] = {"persist-credentials": False}
    if (root / ".gitmodules").is_file():
        inputs["submodules"] = "recursive"
    if (root / ".gitattributes").is_file() and b"filter=lfs" in (root / ".gitattributes").read_bytes():
        inputs["lfs"] = True
    return inputs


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
            raise GateError(f"cannot write {shown} ({error.strerror}); make its folder a writable one") from None
        said.append(f"Wrote {shown}.")
    return said


def _next_steps(job: recipes.Job, workflow: str, branch: str) -> list[str]:
    setup = job.build.setup
    steps = [
        f"In {workflow}, put the owner of your copy of speed-gate in place of `org`.",
        f"Check its `run` line: {clean(job.command)}" if job.command else "Replace the placeholder in its `run` line.",
        f"Check its `setup` line, which builds the change and its base: {clean(setup)}"
        if setup
        else "If the benchmarks need a build, add it as `setup`: the base commit starts from a fresh checkout.",
        f"Commit and push. Pull requests are measured against their base; pushes to {clean(branch)} are recorded.",
    ]
    return ["Next:", *(f"  {number}. {step}" for number, step in enumerate(steps, 1))]
