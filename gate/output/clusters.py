"""Many cases that moved alike, or went missing alike, are told once."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from gate.model.listing import some
from gate.model.verdict import CaseVerdict
from gate.output.change import change
from gate.output.words import count

Cluster = Sequence[CaseVerdict]
"""One case, or many with one story; the gravest comes first."""

# Fewer cases than this are short enough to tell one by one.
_FEWEST = 4
# Within a cluster, the slowest case's cost ratio is at most this many times the least slow one's.
_WIDEST = 1.35


def clusters(cases: Iterable[CaseVerdict]) -> list[Cluster]:
    """The cases in the order in which to tell them, the gravest first."""
    alike: dict[Hashable, list[CaseVerdict]] = {}
    for position, case in enumerate(cases):
        alike.setdefault(_story(case) or position, []).append(case)
    found: list[Cluster] = []
    for members in alike.values():
        for close in _close_together(sorted(members, key=severity)):
            found += [close] if len(close) >= _FEWEST else [[case] for case in close]
    return sorted(found, key=lambda cluster: severity(cluster[0]))


def severity(case: CaseVerdict) -> tuple[bool, bool, bool, float]:
    """A sort key: what blocks, then what has no value, then the largest change. What is only absent comes last."""
    only_absent = case.status == "missing" and not case.blocks
    return not case.blocks, only_absent, not case.broken, -abs(case.change or 0.0)


def title(cluster: Cluster) -> str:
    """What happened to the cases of a cluster."""
    first, last = cluster[0], cluster[-1]
    cases = count(len(cluster), "case")
    if first.change is None or last.change is None:
        return f"{cases} are {'missing' if first.status == 'missing' else 'not comparable'}"
    least, most = (change(each, first.unit, first.better) for each in (last.change, first.change))
    span = most if least == most else f"from {least} to {most}"
    return f"{cases} moved together: {span} than the {'base commit' if first.against == 'base' else 'baseline'}"


def reason(cluster: Cluster) -> str:
    """Which cases they are, and what their moving together suggests."""
    first = cluster[0]
    sentences = [f"They are {some([case.label for case in cluster])}."]
    if first.regressed:
        runner = "" if first.against == "base" else ", or a slower runner"
        sentences.append(f"That points to one cause: shared code, a dependency{runner}.")
    if first.note:
        sentences.append(f"For each: {first.note}")
    return " ".join(sentences)


def _story(case: CaseVerdict) -> Hashable | None:
    """What cases must share to be told together; None for one that needs its own numbers."""
    moved = case.change is not None and not case.drifted and all(check.passed for check in case.limits)
    if not (moved or case.status == "missing" or case.incomparable):
        return None
    kind = (case.metric, case.better, case.against, (case.change or 0.0) > 0) if moved else None
    return case.suite, case.machine, case.status, case.blocks, case.advisory, case.note, kind


def _close_together(cases: Sequence[CaseVerdict]) -> Iterator[list[CaseVerdict]]:
    close: list[CaseVerdict] = []
    for case in cases:
        if close and not _near(close[0], case):
            yield close
            close = []
        close.append(case)
    yield close


def _near(first: CaseVerdict, other: CaseVerdict) -> bool:
    low, high = sorted(1 + (case.change or 0.0) for case in (first, other))
    return high <= low * _WIDEST
