"""Write the history as a static page."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from gate.commands import stored
from gate.commands.check import check
from gate.commands.project import Project
from gate.git import Repository
from gate.model import GateError, Run
from gate.model.errors import located
from gate.model.verdict import Verdict
from gate.reading.parsing import documents, text
from gate.redaction import Redactor
from gate.report import page
from gate.report.file import save


def report(
    project: Project,
    out: str,
    runs: Sequence[Run] = (),
    *,
    candidate: Verdict | None = None,
    repository_url: str | None = None,
) -> Path:
    """Write the page, and return its path. The candidate is `candidate`, or else the verdict on `runs`."""
    if candidate is None and runs:
        candidate = check(project, runs)
    # A report is often published, so it follows the same rules for secrets as a comment.
    redactor = Redactor.from_environment()
    records, repository = stored.everything(project), project.repository
    html = page(
        records,
        project.thresholds,
        candidate=redactor.publishable(candidate),
        candidate_records=[run.record for run in redactor.hide(list(runs))],
        repository_url=repository_url or (repository.web_url if repository else None),
        tags=_tags(repository, {record.commit for record in records}) if repository else None,
    )
    path = Path(out, "index.html")
    save(html, path)
    return path


def saved_verdict(names: Sequence[str]) -> Verdict | None:
    """The verdict that `--json` printed, if that is what was given. None means that the files are results."""
    for name in filter(os.path.isfile, names):
        content = text.decode(text.load(Path(name), name), name)
        found = documents.find(content).documents if '"outcome"' in content else []
        saved = next((each for each in found if isinstance(each, dict) and {"outcome", "parts"} <= each.keys()), None)
        if saved is not None:
            with located(name):
                if len(names) > 1:
                    raise GateError("it is a verdict, and a report has one candidate; give this file alone")
                return Verdict.from_dict(saved)
    return None


def _tags(repository: Repository, measured: Collection[str | None]) -> dict[str, str]:
    """The measured commit for each tag, oldest tag first. A tag without a run gets its nearest first parent's."""
    git = repository.git
    nearest: dict[str, str | None] = {}
    for line in (git.maybe("rev-list", "--tags", "--parents", "--topo-order", "--reverse") or "").splitlines():
        commit, *parents = line.split()
        inherited = nearest.get(parents[0]) if parents else None
        nearest[commit] = commit if commit in measured else inherited
    # The last field is the commit: an annotated tag's target, or else the tag's own object.
    fields = "--format=%(refname:strip=2) %(objectname) %(*objectname)"
    tags = [line.split() for line in (git.maybe("for-each-ref", fields, "refs/tags") or "").splitlines()]
    age = {commit: position for position, commit in enumerate(nearest)}
    tags.sort(key=lambda tag: age.get(tag[-1], 0))
    return {tag[0]: found for tag in tags if (found := nearest.get(tag[-1]))}
