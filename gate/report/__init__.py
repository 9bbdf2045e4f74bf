"""The history as one static page. Python works out what is true of each case; the page's scripts only draw it."""

from collections.abc import Sequence

from gate.model import Record, Verdict
from gate.report.content import content
from gate.report.document import document
from gate.thresholds import Thresholds

__all__ = ["page"]


def page(
    records: Sequence[Record],
    thresholds: Thresholds,
    *,
    candidate: Verdict | None = None,
    repository_url: str | None = None,
) -> str:
    """A self-contained index.html for `records`, which are oldest first and of any suites and machines.

    `candidate` is drawn on top of the history. With `repository_url`, commits and commit ranges become links.
    """
    return document(content(records, thresholds, candidate, repository_url))
