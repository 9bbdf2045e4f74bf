"""Pull request comments saved as text, each with a OneFlow-shaped log under `Speed stats:`."""

import re

from gate.model import Run
from gate.model.errors import located
from gate.model.reading import Reading
from gate.reading import NoResultsError, detect
from gate.reading.formats import oneflow
from gate.reading.parsing.log import Log
from gate.reading.parsing.results import Results

_HEADING = re.compile(r"(?m)^[ #*]*+(?:<details[^>\n]{0,20}>\s{0,20})?(?:<summary> *+)?(?:<b>)?Speed stats:")


def fits(text: str) -> bool:
    """Whether the text holds such a comment."""
    return "Speed stats:" in text and bool(_HEADING.search(text))


def runs(text: str, source: str, reading: Reading) -> list[Run]:
    """A run for each comment that has results, in the text's order. The bot posted empty ones for jobs that failed."""
    found, line = [], 1
    starts = [0, *(heading.start() for heading in _HEADING.finditer(text))]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        comment = text[start:end]
        if detect.text_form(comment, oneflow.FORMAT):
            log, out = Log(comment, reading), Results(reading.statistic)
            with located(f"{source}: in the comment that starts at line {line}"), log.locating():
                oneflow.read(log, out)
                if out.log:
                    found.append(out.run())
        line += comment.count("\n")
    if not found:
        raise NoResultsError(f"{source}: no `Speed stats:` comment in it holds a harness's lines; check the file")
    return found
