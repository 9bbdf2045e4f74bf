"""Size Limit: its `--json`, or what it prints."""

import re
from typing import Any

from gate.model import GateError
from gate.model.errors import quote
from gate.reading.parsing.console import duration, quantity
from gate.reading.parsing.log import Log, at_line
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import first
from gate.reading.protocol import Format, JsonForm, TextForm

_KEYS = {"name", "passed", "size", "sizeLimit", "running", "loading"}
_SIGN = (
    r"^ *+(?:Size limit: ++[0-9.]++ \w++\n++ *+Size: |Size Limit can.t find files"
    r"|Size: ++[0-9.]++ \w++ ++(?:brotlied|gzipped|with all dependencies|with given webpack))"
)
_ROW = r"(Size limit|Time limit|Size|Loading time|Running time|Total time): ++(.*)"
_NOTICE = r"Package size |Total time limit |Size Limit can.t find files"
_TIMES = {"Loading time": "loading", "Running time": "running"}
_NO_FILES = "Size Limit found no files for it"


def _read_json(document: Node, out: Results) -> None:
    """A case for each check."""
    for check in document:
        name, size = check["name"].text(), check["size"].number()
        # A path that matches nothing has the size 0, which would look like the best possible result.
        if not size:
            out.fail(name, _NO_FILES)
            continue
        out.add(name, size, "B")
        for metric in _TIMES.values():
            out.secondary(name, metric, check.get(metric).raw, "s")
        if check.get("passed").raw is False:
            out.warn(f"{quote(name)} is over its limit in Size Limit's own settings")


def _read_log(log: Log, out: Results) -> None:
    """A check's name is the line above its rows. A lone check has none."""
    checks: list[tuple[str, int | None, dict[str, str]]] = []
    title = ""
    for line in log.lines():
        text = line.strip()
        row = re.match(_ROW, text)
        # A check's size comes after its limits and the user's own message, and only its times follow.
        has_ended = not checks or "Size" in checks[-1][2]
        if not row and not re.match(_NOTICE, text):
            if has_ended and text and line.startswith("  "):
                title = text
            continue
        if has_ended and not (checks and row and row[1].endswith(" time")):
            checks.append((title or "bundle", log.line, {}))
            title = ""
        if row:
            checks[-1][2][row[1]] = row[2]
        elif "find files" in text:
            checks[-1][2]["Size"] = "0 B"
    for name, line_number, rows in checks:
        with at_line(line_number):
            _add_rows(name, rows, out)
    out.note_open_end(log.text)


def _add_rows(name: str, rows: dict[str, str], out: Results) -> None:
    if "Size" not in rows:
        raise GateError(f"{quote(name)} has no size; check that the output is whole")
    if not (size := quantity(rows["Size"]).to("B")):
        out.fail(name, _NO_FILES)
        return
    out.add(name, size, "B")
    for label, metric in _TIMES.items():
        if label in rows:
            out.secondary(name, metric, duration(rows[label]).to("s"), "s")


def _fits(document: Any) -> bool:
    """Any listing of files has names and sizes, so there must be a limit, or no key that Size Limit does not write."""
    keys = first(document).keys()
    return {"name", "size"} <= keys and ("sizeLimit" in keys or keys <= _KEYS)


FORMAT = Format(
    "size-limit",
    forms=(JsonForm(_fits, _read_json, loose=True), TextForm(("Size: ", "Size Limit"), _SIGN, _read_log)),
)
