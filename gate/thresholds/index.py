"""Finds the entries that match a name without trying every wildcard on every case."""

from collections import Counter
from collections.abc import Sequence

from gate.thresholds.rules import matches


class NameIndex:
    """Positions in a list of names, some of which have a `*`."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns
        self._exact: dict[str, list[int]] = {}
        pieces: dict[int, list[str]] = {}
        for position, pattern in enumerate(patterns):
            if "*" in pattern:
                pieces[position] = pattern.split("*")
            else:
                self._exact.setdefault(pattern, []).append(position)
        # A name must hold every literal piece of a pattern. The piece that fewest patterns share rules out most.
        uses = Counter(piece for each in pieces.values() for piece in each)
        self._rarest_pieces = [
            (min(each, key=lambda piece: (not piece, uses[piece], -len(piece))), position)
            for position, each in pieces.items()
        ]

    def find(self, name: str) -> list[int]:
        """The positions of the patterns that match, in order."""
        likely = [position for piece, position in self._rarest_pieces if piece in name]
        wild = [position for position in likely if matches(self._patterns[position], name)]
        return sorted([*self._exact.get(name, ()), *wild])
