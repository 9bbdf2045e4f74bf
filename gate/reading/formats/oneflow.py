"""OneFlow's speed test, and any log of its shape: the project's time, a reference's time, and their ratio."""

import re
from collections import Counter
from dataclasses import dataclass, field

from gate.model import GateError, LogLine, fields, units
from gate.model.errors import quote
from gate.reading.parsing.log import Log, unreadable
from gate.reading.parsing.numerals import NUMBER, digits, number
from gate.reading.parsing.results import REPEATS, Results
from gate.reading.protocol import Format, TextForm

_MARK = r"^\s*+(?:[✔✅✓❌✗✖]\ufe0f?\s*+)*+"
_SIDE = r"(?P<side>\w[^\s:]*+)"
_UNIT = r"(?:[mµμun]?s\b)?"
_LONG = (
    rf"(?:{_SIDE} )?(?P<workload>.+?) time: (?P<mean>{NUMBER}) ?(?P<unit>{_UNIT}) \(= (?P<total>{NUMBER}) ?"
    rf"(?P<total_unit>{_UNIT}) / (?P<count>[0-9]{{1,3}}(?:,[0-9]{{3}})++|[0-9]++)(?:, (?P<settings>.+)|\)?)"
)
_SHORT = rf"{_SIDE}: (?P<mean>{NUMBER}) ?(?P<unit>{_UNIT})"
_MEMORY = rf"{_SIDE} GPU used \(rank (?P<rank>[0-9]++)[^)]*+\): (?P<mean>{NUMBER}) ?(?P<unit>[KMG]i?B)"
_RATIO = rf"Relative speed: (?P<ratio>{NUMBER})(?: \(= (?P<above>[^/]++)/ (?P<below>[^)]++)\))?"
_RESULT = r"Relative speed:|\w\S*+ GPU used \(rank|\w(?>.*? time: )\S++ (?:\w++ )?\(="
_UNNAMED = "_unnamed"
"""The side of a line that names no framework. Its time is the project's own."""
_CUT = "the log is cut off inside this block; check that the harness finished"
_SIGN = r"^[^\w\n+]{0,20}+(?:Relative speed: |\w(?>[^\n]{0,2000}? time: )\S++ (?:\w++ )?\(=)"


@dataclass(slots=True)
class _Reading:
    """One side's time or memory."""

    line: int
    value: float
    unit: str
    printed: str


@dataclass(slots=True)
class _Block:
    name: str
    workload: str
    times: dict[str, _Reading] = field(default_factory=dict)
    memory: dict[str, dict[str, _Reading]] = field(default_factory=dict)
    ratio: _Reading | None = None
    last_line: int = 0


def read(log: Log, out: Results) -> None:
    """A case for each block, with the harness's own lines."""
    # A comment that was copied from a browser has no-break spaces.
    lines = {}
    for line in log.lines(lambda line: " (= " in line):
        lines[log.line or 0] = re.sub(_MARK, "", line.replace("\u00a0", " "))
    blocks, kept = _blocks(_with_sides(lines), log, out)
    if not blocks:
        return
    own = _own_side(blocks, log.reading.own, out)
    _check_ending(blocks, lines, log, out)
    compared, marked = any(block.ratio for block in blocks), dict[int, LogLine]()
    for block in blocks:
        log.line = block.last_line
        if block.times.keys() == {_UNNAMED}:
            block.times = {own: block.times[_UNNAMED]}
        if own not in block.times or (compared and len(block.times) > 1 and not block.ratio):
            lacks = "its `Relative speed` line" if own in block.times else f"the time of {quote(own)}"
            raise GateError(f"the block {quote(block.name)} lacks {lacks}; check that the harness finished")
        marked |= _add(block, own, lines, out)
    log.line = None
    out.log += _log(blocks, lines, kept, marked)


def _with_sides(lines: dict[int, str]) -> dict[int, str]:
    """The lines, with a placeholder before each time that has no framework's name."""
    timed = {at: match for at, line in lines.items() if (match := re.fullmatch(_LONG, line))}
    unnamed = {at for at, match in timed.items() if not match["side"]}
    # In a log that compares nothing, `bert base time:` beside `resnet50 time:` is a model, not a framework's model.
    if unnamed and not any(line.startswith("Relative speed:") for line in lines.values()):
        unnamed = set(timed)
    return lines | {at: f"{_UNNAMED} {lines[at]}" for at in unnamed}


def _blocks(lines: dict[int, str], log: Log, out: Results) -> tuple[list[_Block], set[int]]:
    blocks: list[_Block] = []
    kept: set[int] = set()
    sides = _sides(lines, log.reading.own)
    for at, line in lines.items():
        log.line = at
        block = blocks[-1] if blocks else None
        if line.startswith("GPU Name:"):
            out.on(line.removeprefix("GPU Name:"))
            kept.add(at)
            continue
        if (match := re.fullmatch(_LONG, line) or re.fullmatch(_SHORT, line)) and match["side"] in sides:
            name = _name(match) if "workload" in match.groupdict() else ""
            same = block and not block.ratio and (block.name == name if name else not block.workload)
            if not block or not same or match["side"] in block.times:
                blocks.append(block := _Block(name or f"block {len(blocks) + 1}", name and match["workload"]))
            block.times[match["side"]] = _reading(match, at)
        elif block and (match := re.fullmatch(_MEMORY, line)):
            metric = "memory" if match["rank"] == "0" else f"memory (rank {match['rank']})"
            block.memory.setdefault(metric, {})[match["side"]] = _reading(match, at)
        elif match := re.fullmatch(_RATIO, line):
            if not block or block.ratio or len(block.times) != 2:
                raise GateError("`Relative speed` does not follow two times; check that the log is whole")
            block.ratio = _Reading(at, fields.number(number(match["ratio"]), "the ratio"), "", digits(match["ratio"]))
        elif re.match(_RESULT, line) or (line.partition(" ")[0].rstrip(":") in sides and _has_value(line)):
            raise unreadable(line, "the speed test")
        else:
            continue
        block.last_line = at
        kept.add(at)
    log.line = None
    return blocks, kept


def _has_value(line: str) -> bool:
    return " time:" in line or bool(re.fullmatch(r"\S++ [-0-9.]\S*+", line) and ": " in line)


def _sides(lines: dict[int, str], own: str | None) -> set[str]:
    """The names before the times. `Name: 3ms` is common in logs, so it counts only where a ratio follows it."""
    sides, recent = {own} if own else set(), list[str]()
    for line in lines.values():
        if match := re.fullmatch(_LONG, line):
            sides.add(match["side"])
            recent = [*recent[-1:], match["side"]]
        elif match := re.fullmatch(_SHORT, line):
            recent = [*recent[-1:], match["side"]] if match["unit"] or len(sides) < 2 else recent
        elif line.startswith("Relative speed:") and len(sides) < 2:
            sides.update(recent)
    return sides


def _name(match: re.Match[str]) -> str:
    settings = match["settings"] or ""
    if settings.count(")") > settings.count("("):
        settings = settings[: settings.rindex(")")]
    return f"{match['workload']} ({settings})" if settings else match["workload"]


def _reading(match: re.Match[str], line: int) -> _Reading:
    unit, printed = match["unit"] or "s", digits(match["mean"])
    value = fields.number(float(printed), "the value")
    if "workload" in match.groupdict():
        if not (count := number(match["count"])):
            raise GateError("the time is of 0 iterations; check the harness's settings")
        scale = units.factor(match["total_unit"] or unit, unit) or 1.0
        value = units.tidy(fields.number(number(match["total"]), "the total") * scale / count)
    return _Reading(line, value, unit, printed)


def _relative(block: _Block, side: str) -> float:
    """How many times faster `side` was than the other."""
    mine, other = block.times[side], next(time for name, time in block.times.items() if name != side)
    return other.value * (units.factor(other.unit, mine.unit) or 1.0) / (mine.value or 1e-300)


def _divisor(block: _Block) -> str | None:
    """The side by whose time the printed ratio divides, where the numbers show it."""
    if not block.ratio:
        return None
    ratio = block.ratio.value
    (near, side), (far, _) = sorted((abs(_relative(block, side) - ratio), side) for side in block.times)
    return side if ratio != 1 and near < far else None


def _own_side(blocks: list[_Block], own: str | None, out: Results) -> str:
    sides = list(dict.fromkeys(side for block in blocks for side in block.times))
    listed = " or ".join(map(quote, sides[:5]))
    if sides == [_UNNAMED]:
        return own or _UNNAMED
    if own:
        if own not in sides:
            raise GateError(f"`own` is {quote(own)}, which has no time in this log; set it to {listed}")
        return own
    if len(sides) == 1:
        out.warn(f"The log has times of {listed} alone, which are taken as the project's; set `own` to confirm it")
        return sides[0]
    votes = Counter(filter(None, map(_divisor, blocks))).most_common(2)
    if not votes or (len(votes) > 1 and votes[0][1] == votes[1][1]):
        raise GateError(
            "no `Relative speed` line shows which side is the project's own; "
            f"if the log is whole, set `own` in thresholds.yaml to {listed}"
        )
    return votes[0][0]


def _check_ending(blocks: list[_Block], lines: dict[int, str], log: Log, out: Results) -> None:
    """A block of one line is valid, and so is an unclosed bracket. At the very end, either may mean a cut-off log."""
    *earlier, last = blocks
    log.line = end = max(lines)
    line = lines[end]
    if line and not log.text.endswith("\n"):
        starts = ["Relative speed:", *(f"{side} " for side in last.times)]
        if end != last.last_line:
            cut = any(start.startswith(line) or line.startswith(start) for start in starts)
        elif last.ratio:
            cut = bool(last.workload) and not line.endswith(")")
        else:
            cut = line.count("[") > line.count("]") or (bool(earlier) and "(" in line and ")" not in line)
        if cut:
            raise GateError(_CUT)
    if not last.ratio and earlier and all(block.ratio for block in earlier):
        if end == last.last_line and sum(block.workload == last.workload for block in earlier) > 1:
            raise GateError(f"{_CUT} (if the block has one side on purpose, end it with a blank line)")
        out.warn(f"The last block, {quote(last.name)}, has no reference as the others do; the log may be cut off")


def _add(block: _Block, own: str, lines: dict[int, str], out: Results) -> dict[int, LogLine]:
    """Add a block's cases, and give the lines that may be marked."""
    marked = {}
    for metric, sides in ((None, block.times), *block.memory.items()):
        if not (mine := sides.get(own)):
            continue
        printed = {"value": _plain(mine.printed)}
        marked[mine.line] = LogLine(lines[mine.line], block.name, metric, "value")
        # Where `own` names the other side, the printed ratio is upside down and says nothing of this case.
        if not metric and block.ratio and _divisor(block) in (own, None):
            printed["relative_speed"] = _plain(block.ratio.printed)
            marked[block.ratio.line] = LogLine(lines[block.ratio.line], block.name, None, "relative_speed")
        reference = next(({"name": n, "value": r.value, "unit": r.unit} for n, r in sides.items() if n != own), None)
        out.add(block.name, mine.value, mine.unit, metric=metric, reference=reference, printed=printed, origin=REPEATS)
    return marked


def _plain(printed: str) -> str | None:
    return printed if re.fullmatch(r"[0-9]{1,30}(\.[0-9]{1,30})?", printed) else None


def _log(blocks: list[_Block], lines: dict[int, str], kept: set[int], marked: dict[int, LogLine]) -> list[LogLine]:
    """The harness's lines, with one blank line wherever any stood between two blocks."""
    inside = {at for block in blocks for at in range(min(t.line for t in block.times.values()), block.last_line)}
    log, gap = list[LogLine](), False
    for at, line in lines.items():
        if at in kept:
            log += [LogLine("")] * (gap and bool(log)) + [marked.get(at) or LogLine(line)]
            gap = False
        elif not line and at not in inside:
            gap = True
    return log


FORMAT = Format(
    "oneflow",
    forms=(TextForm(("Relative speed: ", "(= "), _SIGN, read),),
)
