"""Many cases that changed by a similar amount, or are missing for one reason, share one paragraph."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from gate.model.errors import quote
from gate.model.listing import some
from gate.model.verdict import CaseVerdict
from gate.output.change import change
from gate.output.words import count

Cluster = Sequence[CaseVerdict]
"""One case, or many that are alike; the worst comes first."""

# Fewer cases than this are listed one by one.
_FEWEST = 4
# Within a cluster, the slowest case's cost ratio is at most this many times the least slow one's.
_WIDEST = 1.35
_WORST_FIRST = ("failed", "missing", "over-limit", "slower", "suspect", "faster", "new", "ok")


def clusters(cases: Iterable[CaseVerdict]) -> list[Cluster]:
    """The cases in groups, the worst first."""
    alike: dict[Hashable, list[CaseVerdict]] = {}
    for position, case in enumerate(cases):
        alike.setdefault(_grouping_key(case) or position, []).append(case)
    found: list[Cluster] = []
    for members in alike.values():
        for close in _close_together(sorted(members, key=severity)):
            found += [close] if len(close) >= _FEWEST else [[case] for case in close]
    return sorted(found, key=lambda cluster: severity(cluster[0]))


def severity(case: CaseVerdict) -> tuple[bool, int, bool, float]:
    """A sort key that puts the worst first: by what blocks, by status, times before other metrics, and by change."""
    rank = len(_WORST_FIRST) if case.status == "missing" and not case.blocks else _WORST_FIRST.index(case.status)
    change = case.change or 0.0
    return not case.blocks, rank, case.metric is not None, change if case.status == "faster" else -change


def title(cluster: Cluster) -> str:
    """What happened to the cases of a cluster."""
    first, last = cluster[0], cluster[-1]
    cases = count(len(cluster), "case")
    if first.change is None or last.change is None:
        return f"{cases} are {'missing' if first.status == 'missing' else 'not comparable'}"
    least, most = (change(each, first.unit, first.better) for each in (last.change, first.change))
    span = most if least == most else f"from {least} to {most}"
    what = f" in {quote(first.metric)}" if first.metric else ""
    return f"{cases} moved together{what}: {span} than the {'base commit' if first.against == 'base' else 'baseline'}"


def reason(cluster: Cluster) -> str:
    """Which cases they are, and what their moving together suggests."""
    first = cluster[0]
    sentences = [f"They are {some([case.label for case in cluster])}."]
    if first.regressed:
        runner = "" if first.against == "base" else ", or a slower runner"
        sentences.append(f"That points to one cause: shared code, a dependency{runner}.")
    if first.undecided and not first.note:
        sentences.append("Measuring ended before the noise could be told from a slowdown.")
    if first.note:
        sentences.append(f"For each: {first.note}")
    return " ".join(sentences)


def _grouping_key(case: CaseVerdict) -> Hashable | None:
    """What cases must share to be listed together; None for one that needs its own numbers."""
    moved = case.change is not None and not case.drifted and all(check.passed for check in case.limits)
    if not (moved or case.status == "missing" or case.incomparable):
        return None
    kind = (case.metric, case.better, case.against, (case.change or 0.0) > 0) if moved else None
    return case.suite, case.machine, case.status, case.blocks, case.advisory, case.undecided, case.note, kind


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
