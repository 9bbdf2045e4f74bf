"""Names for benchmarks that their harness does not name, or names alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence


def with_params(name: str, params: Mapping[str, object]) -> str:
    """The name of one combination of parameters."""
    return f"{name} ({', '.join(f'{key}={value}' for key, value in params.items())})" if params else name


def told_apart(pairs: Sequence[tuple[str, str]], *, may_repeat: bool = False) -> list[str]:
    """Of each short and long name, the short one unless it stands for several long ones. The rest is `numbered`."""
    meanings = defaultdict(set)
    for short, long in pairs:
        meanings[short].add(long)
    return numbered([long if len(meanings[short]) > 1 else short for short, long in pairs], may_repeat=may_repeat)


def with_full_names(pairs: Sequence[tuple[str, str]], *, may_repeat: bool = False) -> list[tuple[str, str]]:
    """The names of `told_apart`, each with the long one, by which the history finds a case that gains a twin."""
    full_names = numbered([long for _, long in pairs], may_repeat=may_repeat)
    return list(zip(told_apart(pairs, may_repeat=may_repeat), full_names, strict=True))


def numbered(names: Sequence[str], *, may_repeat: bool = False) -> list[str]:
    """A name that comes again gets a number: as samples of one case, two benchmarks would hide each other's change.

    Where a harness's names are unique, and all come equally often, the run was repeated: `may_repeat` leaves those.
    """
    if may_repeat and len(set(Counter(names).values())) == 1:
        return list(names)
    seen, result = Counter[str](), []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return result


def places(names: Collection[str]) -> dict[str, str]:
    """For each name that only `numbered` tells from its twins, its place among them, such as `2 of 3`."""
    twins: dict[str, list[str]] = {}
    for name in names:
        if " #" in name and (match := re.fullmatch(r"(?s)(.*) #[0-9]+", name)) and match[1] in names:
            twins.setdefault(match[1], [match[1]]).append(name)
    return {name: f"{place} of {len(group)}" for group in twins.values() for place, name in enumerate(group, 1)}
