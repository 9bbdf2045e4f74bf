"""A long list of untrusted names, as a sentence may show it."""

from collections.abc import Sequence

from gate.model.errors import quote


def some(names: Sequence[str], most: int = 3) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quote, names[:most])) + more
