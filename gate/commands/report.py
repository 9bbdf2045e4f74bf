"""Write the history as a static page."""

from collections.abc import Sequence
from pathlib import Path

from gate.commands import stored
from gate.commands.check import check
from gate.commands.project import Project
from gate.model import GateError, Run
from gate.report import page


def report(project: Project, out: str, runs: Sequence[Run] = (), *, repository_url: str | None = None) -> Path:
    """Write the history as a static page, with `runs` drawn on top, and return its path."""
    verdict = check(project, runs) if runs else None
    url = repository_url or (project.repository.web_url if project.repository else None)
    html = page(stored.everything(project), project.thresholds, candidate=verdict, repository_url=url)
    path = Path(out, "index.html")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(html, encoding="utf-8")
    except OSError as error:
        raise GateError(f"{path}: cannot write the report ({error.strerror}); choose another folder") from None
    return path
