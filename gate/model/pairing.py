"""Which of the base's cases stands beside which of the head's."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from gate.model import units
from gate.model.case import Case, Key, Side, label
from gate.model.listing import some
from gate.model.run import Run

Renames = Mapping[Key, Sequence[str]]
"""For a case of the head, the names that thresholds.yaml says it had before."""


class Pairing(NamedTuple):
    """Each side's case appears at most once, unless several were renamed from it."""

    partners: dict[Key, Case]
    """The base's case, by the key of the head's."""
    base_only: list[Key]


def pair(head: Run, base: Run, renames: Renames | None = None) -> Pairing:
    """Match by full name, which does not depend on a case's neighbours; then by name, and by earlier names."""
    by_full_name = {(case.full_name or case.name, case.metric): case for case in base.cases}
    partners = {
        case.key: partner
        for case in head.cases
        if (partner := by_full_name.get((case.full_name or case.name, case.metric)))
    }
    taken = {partner.key for partner in partners.values()}
    free = {case.key: case for case in base.cases if case.key not in taken}
    claims = Counter((name, case.metric) for case in head.cases for name in {case.name, *case.former_names})
    for case in head.cases:
        if case.key in partners:
            continue
        undisputed = [name for name in case.former_names if claims[name, case.metric] == 1]
        keys = [(name, case.metric) for name in (case.name, *(renames or {}).get(case.key, ()), *undisputed)]
        if partner := next((free[key] for key in keys if key in free), None):
            partners[case.key] = partner
            taken.add(partner.key)
    return Pairing(partners, [key for key in free if key not in taken])


def with_base(head: Run, base: Run, renames: Renames | None = None) -> Run:
    """The run with each case's `base` taken from a run of the base commit. What the base lacks stays without."""
    partners = pair(head, base, renames).partners
    cases = []
    refused: dict[str, list[str]] = {}
    for case in head.cases:
        partner = partners.get(case.key)
        if partner is None or case.value is None or partner.value is None:
            cases.append(case)
        elif obstacle := next(_obstacles(case, partner), None):
            cases.append(case)
            refused.setdefault(obstacle, []).append(label(*case.key))
        else:
            cases.append(replace(case, base=_side(partner, case.unit)))
    warnings = [f"Not comparable with the base, as {why}: {some(names)}." for why, names in refused.items()]
    return replace(head, cases=tuple(cases), warnings=(*head.warnings, *warnings))


def _obstacles(head: Case, base: Case) -> Iterator[str]:
    if head.version and base.version and head.version != base.version:
        yield "the benchmark's code, or the number of cases with its name, changed"
    if units.convert(base.value or 0.0, base.unit, head.unit) is None:
        yield "the unit changed"
    same_kind = units.factor(base.unit, head.unit) is not None
    if same_kind and head.direction and base.direction and head.direction != base.direction:
        yield "which way is better changed"


def _side(base: Case, unit: str) -> Side:
    if base.unit == unit:
        return Side(base.value or 0.0, base.samples)
    samples = (units.convert(sample, base.unit, unit) for sample in base.samples)
    value = units.convert(base.value or 0.0, base.unit, unit) or 0.0
    return Side(units.tidy(value), tuple(sample for sample in samples if sample is not None))
