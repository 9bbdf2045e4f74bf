"""Matching the user's patterns against a log."""

import re
from collections import Counter
from typing import NamedTuple

from gate.model import GateError
from gate.model.errors import quote
from gate.model.reading import PLACEHOLDER, LinePattern
from gate.reading.formats.pattern.bounded import BoundedRegex, Match
from gate.reading.parsing.log import MAX_LINE, Log, at_line, unreadable
from gate.reading.parsing.numerals import decimal_mark, number
from gate.reading.parsing.results import REPEATS, Results, check_count

_BAD_VALUE = r"(?i)(?<![\w.])(?:[-+]?(?:nan|inf(?:inity)?)(?=[mµμun]?s?\b)|[-−][0-9][0-9.]*+)"


class _Sample(NamedTuple):
    line: int
    name: str
    metric: str
    unit: str
    digits: str


class _Finder:
    """Collects the matches of one pattern."""

    def __init__(self, pattern: LinePattern) -> None:
        self.pattern = pattern
        self.result = BoundedRegex(pattern.match)
        self.heading = BoundedRegex(pattern.under) if pattern.under else None
        groups = {*self.result.groups, *(self.heading.groups if self.heading else ())}
        if "value" not in self.result.groups or not (pattern.name or "name" in groups):
            raise GateError(_NEEDS_GROUPS)
        self.samples: list[_Sample] = []
        self.warm_up: list[_Sample] = []
        self.last_match: Match | None = None
        self.without_heading: list[int] = []
        self.overlong: list[int] = []
        self.unreadable: tuple[int, str] | None = None
        """The first line that would have matched with a valid value."""
        self._above: dict[str, str] | None = None if self.heading else {}
        self._seen = Counter[tuple[str, str]]()

    def read(self, line: str, line_number: int) -> None:
        """Take the line's results, or the heading that it is."""
        if self.heading and (headings := _matches(self.heading, line)):
            self._above = _groups(headings[0])
            self._seen.clear()
        matches = _matches(self.result, line)
        if not matches and not self.unreadable and self._would_match_if_valid(line):
            self.unreadable = line_number, line
        for match in matches:
            self.last_match = match
            if self._above is None:
                self.without_heading.append(line_number)
                continue
            sample = self._sample(match, self._above | _groups(match), line_number)
            self._seen[sample.name, sample.metric] += 1
            check_count(len(self._seen))
            is_warm_up = self._seen[sample.name, sample.metric] <= self.pattern.skip
            (self.warm_up if is_warm_up else self.samples).append(sample)

    def _sample(self, match: Match, groups: dict[str, str], line_number: int) -> _Sample:
        def field(template: str | None, group: str) -> str:
            if template is None:
                return groups.get(group, "")
            return re.sub(PLACEHOLDER, lambda found: groups.get(found[1], ""), template).strip()

        # A pattern is written for valid values, so it would pass over a minus.
        if re.search(r"(?:^|[\s:=])[-−]$", match.string[: max(match.start("value"), 0)]):
            raise GateError("the value is negative; a measurement must be finite and not negative")
        pattern = self.pattern
        name, metric, unit = field(pattern.name, "name"), field(pattern.metric, "metric"), field(pattern.unit, "unit")
        return _Sample(line_number, name, metric, unit, groups.get("value", ""))

    def _would_match_if_valid(self, line: str) -> bool:
        if not re.search(_BAD_VALUE, line):
            return False
        return any(self.result.matches(re.sub(_BAD_VALUE, valid, line)) for valid in ("1", "1.0"))


_NEEDS_GROUPS = "set `pattern` in thresholds.yaml, with the groups (?P<name>...) and (?P<value>...)"


class Matches:
    """What the user's patterns find in a log."""

    def __init__(self, log: Log) -> None:
        if not log.reading.patterns:
            raise GateError(_NEEDS_GROUPS)
        self._log = log
        self._finders = [_Finder(pattern) for pattern in log.reading.patterns]
        for line in log.lines(self._note_overlong):
            for finder in self._finders:
                finder.read(line, log.line or 0)

    def __bool__(self) -> bool:
        return any(finder.last_match for finder in self._finders)

    @property
    def lines(self) -> set[int]:
        """The numbers of the lines that are results."""
        return {sample.line for finder in self._finders for sample in (*finder.samples, *finder.warm_up)}

    def add_to(self, out: Results) -> None:
        """A case for each name."""
        for finder in self._finders:
            self._check_nothing_is_lost(finder, out)
            mark = decimal_mark({sample.digits for sample in (*finder.samples, *finder.warm_up)})
            for sample in finder.samples:
                with at_line(sample.line):
                    value = number(sample.digits, mark)
                    out.add(
                        sample.name,
                        value,
                        sample.unit,
                        metric=sample.metric,
                        better=finder.pattern.better,
                        origin=REPEATS,
                    )
            measured = {(sample.name, sample.metric) for sample in finder.samples}
            for sample in finder.warm_up:
                if (sample.name, sample.metric) not in measured:
                    error = f"every match is warm-up; run it longer, or lower `skip: {finder.pattern.skip}`"
                    out.fail(sample.name, error, origin=REPEATS)

    def _note_overlong(self, line: str) -> bool:
        for finder in self._finders:
            if finder.result.matches(line[:MAX_LINE]) or finder.result.matches(line[-MAX_LINE:]):
                finder.overlong.append(self._log.line or 0)
        return False

    def _check_nothing_is_lost(self, finder: _Finder, out: Results) -> None:
        shown = quote(finder.pattern.match)
        if finder.unreadable:
            self._log.line, line = finder.unreadable
            raise unreadable(line, "your harness")
        if finder.overlong:
            out.warn(f"Line {finder.overlong[0]} is left out: it is longer than the limit of {MAX_LINE:,} characters")
        if finder.without_heading:
            problem = f"matches {shown}, but no line above it matches `under`"
            if not finder.samples and not finder.warm_up:
                self._log.line = finder.without_heading[0]
                raise GateError(f"it {problem}; correct `under` in thresholds.yaml")
            out.warn(f"Line {finder.without_heading[0]} is left out: it {problem}")
        if not finder.last_match:
            out.warn(f"No line matches the pattern {shown}")
        elif self._log.open_line:
            self._check_last_line(finder.result, finder.last_match, out)

    def _check_last_line(self, result: BoundedRegex, model: Match, out: Results) -> None:
        """Refuse an unfinished last line if the end of an earlier result would complete it: it was cut off."""
        last = self._log.text.rpartition("\n")[2]
        if not last.strip() or len(last) > MAX_LINE:
            return
        if matches := result.matches(last.rstrip()):
            if matches[-1].end("value") == len(last):
                out.note_open_end(self._log.text)
            return
        endings = (model.string[start:] for start in range(model.end("value"), len(model.string)))
        if self._log.open_line not in self.lines and any(result.matches(last + ending) for ending in endings):
            self._log.line = self._log.open_line
            raise unreadable(last, "your harness")


def _matches(regex: BoundedRegex, line: str) -> list[Match]:
    """No-break spaces come with text that was copied from a browser, unless the pattern expects them."""
    matches = regex.matches(line)
    return regex.matches(line.replace("\u00a0", " ")) if not matches and "\u00a0" in line else matches


def _groups(match: Match) -> dict[str, str]:
    return {group: text.strip() for group, text in match.groupdict().items() if text is not None}
