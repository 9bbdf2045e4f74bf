"""A home-made harness, whose lines `pattern` in thresholds.yaml describes."""

import re

from gate.harnesses.protocol import Harness, Recipe
from gate.model import GateError
from gate.parsing.log import MAX_LINE, Log, unreadable
from gate.parsing.numerals import decimal_mark, number
from gate.parsing.regexes import Regex
from gate.parsing.results import Results

_BAD_VALUE = Regex(r"(?i)(?<![\w.])(?:[-+]?(?:nan|inf(?:inity)?)(?=[mµμun]?s?\b)|[-−][0-9][0-9.]*+)")


def fits(log: Log) -> bool:
    """Whether any line is a result."""
    compiled = _compile(log)
    return any(compiled.search(line) for line in Log(log.text).lines())


def read(log: Log, out: Results) -> None:
    """A case for each match."""
    compiled = _compile(log)
    found = []
    for line in log.lines():
        # No-break spaces come with text that was copied from a browser, unless the pattern expects them.
        line = line.replace("\u00a0", " ") if "\u00a0" in line and not compiled.search(line) else line
        matches = [match for match in compiled.finditer(line) if match[0]]
        _check_no_bad_value(line, matches, compiled)
        found += [(log.line, match) for match in matches]
    if found and not log.text.endswith("\n"):
        _check_last_line(log, [match.string for _, match in found], compiled, out)
    mark = decimal_mark(match["value"] or "" for _, match in found)
    for log.line, match in found:
        parts = {key: (part or "").strip() for key, part in match.groupdict().items()}
        out.add(parts["name"], number(parts["value"], mark), parts.get("unit", ""), metric=parts.get("metric"))
    log.line = None


def _check_no_bad_value(line: str, matches: list[re.Match[str]], compiled: re.Pattern[str]) -> None:
    """Patterns are written for good values, so a NaN or a minus would hide the line or its sign."""
    if any(re.search(r"(?:^|[\s:=])[-−]$", line[: max(match.start("value"), 0)]) for match in matches):
        raise GateError("the value is negative; a measurement must be finite and not negative")
    if not matches and _BAD_VALUE.search(line) and any(compiled.search(_BAD_VALUE.sub(x, line)) for x in ("1", "1.0")):
        raise unreadable(line, "your harness")


def _check_last_line(log: Log, results: list[str], compiled: re.Pattern[str], out: Results) -> None:
    """An unfinished last line that the end of an earlier result would complete was a result too."""
    last, model = log.text.rpartition("\n")[2], results[-1]
    if not last.strip() or len(last) > MAX_LINE:
        return
    if whole := compiled.search(last.rstrip()):
        if whole.end("value") == len(last):
            out.note_open_end(log.text)
    else:
        match = compiled.search(model)
        if match and any(compiled.search(last + model[at:]) for at in range(match.end("value"), len(model))):
            log.line = log.text.count("\n") + 1
            raise unreadable(last, "your harness")


def _compile(log: Log) -> re.Pattern[str]:
    try:
        compiled = re.compile(log.reading.patterns[0].match if log.reading.patterns else "")
    except (re.error, OverflowError, RecursionError) as error:
        raise GateError(f"`pattern` is not a regular expression ({error}); mend it in thresholds.yaml") from None
    if not {"name", "value"} <= compiled.groupindex.keys():
        raise GateError("set `pattern` in thresholds.yaml, with the groups (?P<name>...) and (?P<value>...)")
    return compiled


HARNESS = Harness("pattern", forms=(), recipe=lambda _: Recipe(prints=True))
