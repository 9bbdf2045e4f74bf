"""The names under which a case may be found in another run."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from gate.model.case import Key

_Name = TypeVar("_Name")
_Claimant = TypeVar("_Claimant")


class Names(NamedTuple):
    """One case's name and its earlier names."""

    key: Key
    renamed_from: Sequence[str]
    """Earlier names that thresholds.yaml declares."""
    former_names: Sequence[str]
    """Earlier names that the reader of the results suggests."""


def undisputed(claims: Iterable[tuple[_Name, _Claimant]]) -> dict[_Name, _Claimant]:
    """The names that only one case claims, each with that case."""
    claimants: dict[_Name, set[_Claimant]] = {}
    for name, claimant in claims:
        claimants.setdefault(name, set()).add(claimant)
    return {name: cases.pop() for name, cases in claimants.items() if len(cases) == 1}


def search_keys(cases: Sequence[Names]) -> list[list[Key]]:
    """For each case, the keys to try, likeliest first. A guessed name is used only if no other case claims it."""
    safe = undisputed(
        ((name, metric), own) for (own, metric), renamed, former in cases for name in (own, *renamed, *former)
    )
    return [
        [(name, metric) for name in (own, *renamed)] + [(name, metric) for name in former if (name, metric) in safe]
        for (own, metric), renamed, former in cases
    ]
