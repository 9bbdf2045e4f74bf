"""The history as one static page. Python computes the figures and the text, and the page's scripts draw them."""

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

    `candidate` is the verdict on a change that is not in the history. `candidate_records` are its results, which know
    the former names of its cases. With `repository_url`, commits become links. `tags` maps each tag, oldest first, to
    a measured commit.
    """
    return document(content(records, thresholds, candidate, candidate_records, repository_url, tags or {}))
