"""`gate init`: a first thresholds.yaml and workflow, fitted to the results and the repository."""

import os
from dataclasses import replace
from pathlib import Path

from gate.commands.init import recipes, templates
from gate.commands.project import Options
from gate.git import Repository
from gate.history import DEFAULT
from gate.inputs import DEFAULT_THRESHOLDS, Inputs, load_thresholds
from gate.model import GateError, units
from gate.output.words import clean, count
from gate.thresholds import Thresholds

WORKFLOW = ".github/workflows/speed.yml"


def start(options: Options, results: str | None, command: str | None, *, force: bool) -> list[str]:
    """Write the files that are not there yet, and say what to do next."""
    repository = Repository.find(Path.cwd())
    root = repository.root if repository else Path.cwd()
    limits = Path(options.thresholds) if options.thresholds else root / DEFAULT_THRESHOLDS
    if not force and limits.exists() and (root / WORKFLOW).exists():
        raise GateError(f"{limits.name} and {WORKFLOW} exist already; add --force to overwrite them")
    run, said = None, []
    if results:
        inputs = Inputs(load_thresholds(str(limits)) if limits.exists() else Thresholds(), options.format)
        run = replace(inputs, better=options.better, detect_machine=False).read([results])[0]
    kind = options.format or (recipes.format_of(results) if results else None)
    recipe = recipes.fit(kind, run, root, _inside(results, root), command)
    if run:
        said.append(
            f"Read {count(len(run.cases), 'case')} from {clean(results or '')}" + (f" ({kind})." if kind else ".")
        )
    given = {
        "thresholds": None if limits.resolve() == root / DEFAULT_THRESHOLDS else _inside(str(limits), root),
        "history": None if options.history == DEFAULT else options.history,
        "format": options.format,
        "suite": options.suite,
        "machine": options.machine,
    }
    # The action has no `better`, so what the flag said has to go into the file.
    stated = [c for c in (run.cases if run and options.better else ()) if c.better != units.parse(c.unit).better]
    branch = (repository.default_branch if repository else None) or "main"
    texts = {limits: templates.thresholds(run, stated), root / WORKFLOW: templates.workflow(recipe, branch, given)}
    for path, text in texts.items():
        shown = os.path.relpath(path)
        if path.exists() and not force:
            said.append(f"Kept {shown}, which exists; --force overwrites it.")
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
            said.append(f"Wrote {shown}.")
    doubt = "Check" if recipe.command else "Replace the placeholder in"
    return [
        *said,
        "",
        "Next:",
        f"  1. In {WORKFLOW}, put the owner of your copy of speed-gate in place of `org`.",
        f"  2. {doubt} its `run` line{f': {clean(recipe.command)}' if recipe.command else '.'}",
        f"  3. Commit and push. Each push to {clean(branch)} adds a run to the history; pull requests are checked.",
    ]


def _inside(path: str | None, root: Path) -> str | None:
    """A path as the workflow, which starts in the repository's root, must spell it."""
    if path is None or path == "-":
        return None
    full = Path(path).resolve()
    return full.relative_to(root).as_posix() if full.is_relative_to(root) else full.name
