"""GitHub's path filters. Where GitHub would match less than the writer probably meant, a filter matches more here."""

import re
from collections.abc import Sequence
from functools import cache

_WILDCARD = r"(?<![^/])\*\*/|\*\*|\*"
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
# An escaped character, a set or one plain character. `?` makes it optional, and `+` repeats it.
_CHARACTER = r"(?:\\(?P<escaped>.)|(?P<set>\[[A-Za-z0-9-]+\])|(?P<plain>.))(?P<times>[?+]?)"


def selects(filters: Sequence[str], path: str, *, is_folder: bool = False) -> bool:
    """Whether the last filter that matches a path has no `!`. A folder, such as a submodule, may hold any file."""
    for each in reversed(filters):
        if each.startswith("!"):
            hides_folder = each.endswith("/**") and _matches(each[1:], f"{path}/")
            if hides_folder if is_folder else _matches(each[1:], path):
                return False
        elif _matches(each, path) or _matches_as_written(each, path) or (is_folder and _may_lead_into(each, path)):
            return True
    return False


def _matches(pattern: str, path: str) -> bool:
    return bool(_regex(pattern).fullmatch(path))


def _matches_as_written(pattern: str, path: str) -> bool:
    """For `c++/**` and `pages/[id]/**`, which GitHub wants escaped, and for `src` in place of `src/**`."""
    return _matches(re.sub(r"[?+\[]", r"\\\g<0>", pattern), path) or path.startswith(f"{pattern}/")


def _may_lead_into(pattern: str, folder: str) -> bool:
    fixed_start = re.split(r"[*\[\\]|.[?+]", pattern)[0]
    return fixed_start.startswith(f"{folder}/") or f"{folder}/".startswith(fixed_start)


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    def translated(token: re.Match[str]) -> str:
        if token[0] in _WILDCARDS:
            return _WILDCARDS[token[0]]
        has_backward_range = any(low > high for low, high in re.findall(r"(?=([^\[])-([^\]]))", token["set"] or ""))
        if token["set"] and not has_backward_range:
            return token["set"] + token["times"]
        return re.escape(token["escaped"] or token["plain"] or token["set"]) + token["times"]

    return re.compile(re.sub(f"{_WILDCARD}|{_CHARACTER}", translated, pattern, flags=re.DOTALL), re.DOTALL)
