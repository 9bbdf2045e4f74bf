"""The history as one static page. Python works out and words what is true of each case; the page's scripts draw it."""

from collections.abc import Mapping, Sequence

from gate.model import Record
from gate.model.verdict import Verdict
from gate.report.content import content
from gate.report.document import document
from gate.thresholds import Thresholds

__all__ = ["page"]


def page(
    records: Sequence[Record],
    thresholds: Thresholds,
    *,
    candidate: Verdict | None = None,
    candidate_records: Sequence[Record] = (),
    repository_url: str | None = None,
    tags: Mapping[str, str] | None = None,
) -> str:
    """A self-contained index.html for `records`, which are oldest first and of any suites and machines.

    `candidate` is drawn on top of the history; its `candidate_records` find its cases there under former names too.
    With `repository_url`, commits become links. `tags`, oldest first, give a measured commit for each name.
    """
    return document(content(records, thresholds, candidate, candidate_records, repository_url, tags or {}))
