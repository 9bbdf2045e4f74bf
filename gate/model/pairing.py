"""Matches the base's cases with the head's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from gate.model import units
from gate.model.case import Case, Key
from gate.model.errors import quote
from gate.model.names import Names, search_keys
from gate.model.run import Run

Renames = Mapping[Key, Sequence[str]]
"""For a case of the head, the names that thresholds.yaml says it had before."""


class Pairing(NamedTuple):
    """Each side's case appears at most once, unless several were renamed from it."""

    partners: dict[Key, Case]
    """The base's case, by the key of the head's."""
    base_only: list[Key]


def pair(head: Run, base: Run, renames: Renames | None = None) -> Pairing:
    """Match cases by full name first, then by name, and then by earlier names."""
    by_full_name = {(case.full_name or case.name, case.metric): case for case in base.cases}
    partners = {
        case.key: partner
        for case in head.cases
        if (partner := by_full_name.get((case.full_name or case.name, case.metric)))
    }
    taken = {partner.key for partner in partners.values()}
    free = {case.key: case for case in base.cases if case.key not in taken}
    names = [Names(case.key, (renames or {}).get(case.key, ()), case.former_names) for case in head.cases]
    for case, keys in zip(head.cases, search_keys(names), strict=True):
        if case.key not in partners and (partner := next((free[key] for key in keys if key in free), None)):
            partners[case.key] = partner
            taken.add(partner.key)
    return Pairing(partners, [key for key in free if key not in taken])


def with_base(head: Run, base: Run, renames: Renames | None = None) -> Run:
    """The run with each case's `base` taken from a run of the base commit. What the base lacks stays without."""
    partners, skipped = pair(head, base, renames).partners, set(base.skipped)
    return replace(head, cases=tuple(_paired(case, partners.get(case.key), skipped) for case in head.cases))


def _paired(case: Case, partner: Case | None, skipped: set[str]) -> Case:
    if case.value is None:
        return case
    if partner is None:
        return replace(case, base_obstacle="the base skipped it") if case.name in skipped else case
    if obstacle := next(_obstacles(case, partner), None):
        return replace(case, base_obstacle=obstacle)
    return replace(case, base=partner.measurement(case.unit))


def _obstacles(head: Case, base: Case) -> Iterator[str]:
    if base.value is None:
        yield "it failed on the base"
    if head.version and base.version and head.version != base.version:
        yield f"the benchmark's code or settings changed, from {quote(base.version)} to {quote(head.version)}"
    if units.convert(base.value or 0.0, base.unit, head.unit) is None:
        yield "the unit changed"
    same_kind = units.factor(base.unit, head.unit) is not None
    if same_kind and head.direction and base.direction and head.direction != base.direction:
        yield "which way is better changed"
