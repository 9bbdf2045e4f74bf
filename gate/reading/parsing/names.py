"""Names for benchmarks that their harness does not name, or gives the same name."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence


def with_params(name: str, params: Mapping[str, object]) -> str:
    """The name of one combination of parameters."""
    return f"{name} ({', '.join(f'{key}={value}' for key, value in params.items())})" if params else name


def told_apart(pairs: Sequence[tuple[str, str]]) -> list[str]:
    """Of each short and long name, the short one, unless several long names share it."""
    meanings = defaultdict(set)
    for short, long in pairs:
        meanings[short].add(long)
    return [long if len(meanings[short]) > 1 else short for short, long in pairs]


def with_full_names(pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """The names of `told_apart`, each with its long one. The history finds a case by that when its name changes."""
    return list(zip(told_apart(pairs), (long for _, long in pairs), strict=True))


def path_endings(paths: Iterable[str], at_least: int = 1) -> dict[str, str]:
    """For each path, its shortest ending that no other path has. The start of a path differs between machines."""
    waiting, endings = {path: re.split(r"[/\\]", path) for path in paths}, dict[str, str]()
    for length in range(at_least, max(map(len, waiting.values()), default=0) + at_least):
        candidates = {path: "/".join(parts[-length:]) for path, parts in waiting.items()}
        uses = Counter(candidates.values())
        endings |= candidates
        waiting = {path: parts for path, parts in waiting.items() if uses[candidates[path]] > 1}
    return endings


def numbered(names: Iterable[str]) -> list[str]:
    """The names, with `#2`, `#3` and so on after those that come again."""
    seen, result = Counter[str](), []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return result


def places(names: Collection[str]) -> dict[str, str]:
    """For each name that only a number such as `#2` tells from others, its place among them, such as `2 of 3`."""
    groups: dict[str, list[str]] = {}
    for name in names:
        if " #" in name and (match := re.fullmatch(r"(?s)(.*) #[0-9]+", name)) and match[1] in names:
            groups.setdefault(match[1], [match[1]]).append(name)
    return {name: f"{place} of {len(group)}" for group in groups.values() for place, name in enumerate(group, 1)}
