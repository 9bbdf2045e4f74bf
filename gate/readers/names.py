"""Names for benchmarks that their harness does not name, or names alike."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence


def with_params(name: str, params: Mapping[str, object]) -> str:
    """The name of one combination of parameters."""
    return f"{name} ({', '.join(f'{key}={value}' for key, value in params.items())})" if params else name


def told_apart(pairs: Sequence[tuple[str, str]]) -> list[str]:
    """Of each short and long name, the short one unless it stands for several long ones.

    Names that are still alike are numbered. When all come equally often the run was repeated, and they stay alike.
    """
    meanings = defaultdict(set)
    for short, long in pairs:
        meanings[short].add(long)
    names = [long if len(meanings[short]) > 1 else short for short, long in pairs]
    if len(set(Counter(names).values())) == 1:
        return names
    seen = Counter[str]()
    for index, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            names[index] = f"{name} #{seen[name]}"
    return names
