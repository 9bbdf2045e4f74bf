"""A home-made harness, whose lines `pattern` in thresholds.yaml describes."""

import re

from gate.model import GateError
from gate.parsing.numerals import decimal_mark, number
from gate.parsing.results import Results, unreadable
from gate.parsing.text import MAX_LINE, lines

_BAD_VALUE = re.compile(r"(?i)(?<![\w.])(?:[-+]?(?:nan|inf(?:inity)?)(?=[mµμun]?s?\b)|[-−][0-9][0-9.]*+)")


def fits(text: str, pattern: str) -> bool:
    """Whether any line is a result."""
    compiled = _compile(pattern)
    return any(len(line) <= MAX_LINE and compiled.search(line.rstrip()) for line in lines(text))


def read(text: str, out: Results) -> None:
    """A case for each match."""
    compiled = _compile(out.pattern)
    found = []
    for line in out.lines(text):
        # No-break spaces come with text that was copied from a browser, unless the pattern expects them.
        line = line.replace("\u00a0", " ") if "\u00a0" in line and not compiled.search(line) else line
        matches = [match for match in compiled.finditer(line) if match[0]]
        _check_no_bad_value(line, matches, compiled)
        found += [(out.line, match) for match in matches]
    if found and not text.endswith("\n"):
        _check_last_line(text, [match.string for _, match in found], compiled, out)
    mark = decimal_mark(match["value"] or "" for _, match in found)
    for out.line, match in found:
        parts = {key: (part or "").strip() for key, part in match.groupdict().items()}
        out.add(parts["name"], number(parts["value"], mark), parts.get("unit", ""), metric=parts.get("metric"))
    out.line = None


def _check_no_bad_value(line: str, matches: list[re.Match[str]], compiled: re.Pattern[str]) -> None:
    """Patterns are written for good values, so a NaN or a minus would hide the line or its sign."""
    if any(re.search(r"(?:^|[\s:=])[-−]$", line[: max(match.start("value"), 0)]) for match in matches):
        raise GateError("the value is negative; a measurement must be finite and not negative")
    if not matches and _BAD_VALUE.search(line) and any(compiled.search(_BAD_VALUE.sub(x, line)) for x in ("1", "1.0")):
        raise unreadable(line, "your harness")


def _check_last_line(text: str, results: list[str], compiled: re.Pattern[str], out: Results) -> None:
    """An unfinished last line that the end of an earlier result would complete was a result too."""
    last, model = text.rpartition("\n")[2], results[-1]
    if not last.strip() or len(last) > MAX_LINE:
        return
    if whole := compiled.search(last.rstrip()):
        if whole.end("value") == len(last):
            out.note_open_end(text)
    else:
        match = compiled.search(model)
        if match and any(compiled.search(last + model[at:]) for at in range(match.end("value"), len(model))):
            out.line = text.count("\n") + 1
            raise unreadable(last, "your harness")


def _compile(pattern: str | None) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern or "")
    except (re.error, OverflowError, RecursionError) as error:
        raise GateError(f"`pattern` is not a regular expression ({error}); mend it in thresholds.yaml") from None
    if not {"name", "value"} <= compiled.groupindex.keys():
        raise GateError("set `pattern` in thresholds.yaml, with the groups (?P<name>...) and (?P<value>...)")
    return compiled
