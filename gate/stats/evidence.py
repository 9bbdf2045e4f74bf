"""What the tests hand back."""

from dataclasses import dataclass

from gate.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Evidence:
    """One entry for each case in every field. `slower`, `suspect` and `faster` exclude one another."""

    runs: Ints
    judged: Bools
    value: Floats
    baseline: Floats
    change: Floats
    spread: Floats
    detectable: Floats
    slower: Bools
    suspect: Bools
    faster: Bools
