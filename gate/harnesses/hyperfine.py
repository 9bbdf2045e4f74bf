"""hyperfine."""

from collections.abc import Sequence

from gate.harnesses.command_line import has_option, program
from gate.harnesses.protocol import Harness, Selection
from gate.model import Case

# These may be given once for each command, and then count by position.
_PER_COMMAND = ("--prepare", "-p", "--conclude", "-C", "--output")


def _select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """hyperfine has no filter. The other commands are removed, or the other values of each list of parameters."""
    repeats = any(sum(word.partition("=")[0] == option for word in words) > 1 for option in _PER_COMMAND)
    if program(words[0]) != "hyperfine" or repeats or has_option(words, "--command-name", "-n", "--reference"):
        return None
    kept = list(words)
    lists = [position for position, word in enumerate(words[:-2]) if word in ("-L", "--parameter-list")]
    for position in lists:
        values = dict.fromkeys(dict(case.params).get(words[position + 1], "") for case in cases)
        if "" in values:
            return None
        kept[position + 2] = ",".join(value.replace("\\", "\\\\").replace(",", "\\,") for value in values)
    if lists:
        return Selection(kept)
    # Without options of unknown length, only the words from the first chosen command on are sure to be commands.
    names = {case.name for case in cases}
    if not names <= set(words):
        return None
    first = min(map(kept.index, names))
    if any(word.startswith("-") for word in kept[first:]):
        return None
    while first > 2 and not any(word.startswith("-") for word in kept[first - 2 : first]):
        first -= 1
    return Selection([*kept[:first], *(word for word in kept[first:] if word in names)])


HARNESS = Harness("hyperfine", _select)
