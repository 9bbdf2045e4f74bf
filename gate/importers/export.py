"""The two forms of `speed-gate history export`: writing them, and reading them back whole."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, get_args

from gate.model import Case, GateError, Measurement, Record, Restart, Run, fields
from gate.model.comparison import METHODS, Comparison, Result
from gate.model.errors import located, quote

_RUN_KEYS = ("id", "time", "commit", "suite", "machine")
_CASE_KEYS = ("name", "metric", "value", "unit", "better", "base", "reference")
_MORE_CASE_KEYS = ("version", "full_name", "former_names")
_MORE_RUN_KEYS = ("verified", "toolchain", "former_machine", "repository")
_RESTART_KEYS = ("restart", "restart_cases")
_HEADINGS = (*_RUN_KEYS, *_CASE_KEYS, *_MORE_CASE_KEYS, *_MORE_RUN_KEYS, *_RESTART_KEYS, "comparison")
_NUMBERS = ("value", "base", "reference")
_FLAGS = ("verified", "restart")
_LISTS = ("former_names", "restart_cases", "comparison")
_SIGNATURE = "speed_gate_export"
_OWN_HEADINGS = frozenset(("former_names", "former_machine", "restart_cases"))
_START = 4000
"""The signature, or the headings, stand within this many characters."""
# A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text, so that is escaped too.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", " ", "'")


@dataclass(frozen=True)
class ExportedRun(Run):
    """A run, with the extra fields that the history stores for it."""

    id: str = ""
    verified: bool = False
    restart: Restart | None = None
    """Set where the line is a restart, which has no cases."""

    @cached_property
    def record(self) -> Record:
        """The run as the history had it."""
        return replace(super().record, id=self.id, verified=self.verified)


def write_json_lines(stored: Iterable[Record | Restart]) -> Iterator[str]:
    """A line for each run or restart."""
    for each in stored:
        yield json.dumps({_SIGNATURE: 1, **_as_dict(each)}, separators=(",", ":")).replace("##[", "#\\u0023[") + "\n"


def write_csv(stored: Iterable[Record | Restart]) -> Iterator[str]:
    """A row for each case of each run, and one for each restart."""
    yield ",".join(_HEADINGS) + "\n"
    for each in stored:
        data, rows = _as_dict(each), io.StringIO()
        for case in data.get("cases", [{}]):
            csv.writer(rows, lineterminator="\n").writerow(_cell(case.get(key, data.get(key))) for key in _HEADINGS)
        yield rows.getvalue()


def _as_dict(stored: Record | Restart) -> dict[str, Any]:
    data = {key: getattr(stored, key, None) for key in (*_RUN_KEYS, *_MORE_RUN_KEYS)}
    data["time"] = fields.stamp(stored.time)
    if isinstance(stored, Restart):
        return fields.filled(**data, restart=True, restart_cases=sorted(stored.cases))
    return fields.filled(**data, cases=[_case_as_dict(case) for case in stored.cases()])


def _case_as_dict(case: Case) -> dict[str, Any]:
    return fields.filled(
        name=case.name,
        metric=case.metric,
        value=case.value,
        unit=case.unit,
        better=case.better,
        base=case.base and case.base.value,
        reference=case.reference and case.reference.value,
        version=case.version,
        full_name=case.full_name,
        former_names=list(case.former_names),
        comparison=_comparison_as_list(case.comparison),
    )


def _comparison_as_list(comparison: Comparison | None) -> list[object] | None:
    """A comparison for JSON, with null for NaN.

    One that was never judged is left out, because it can be computed from the value and the base.
    """
    if not comparison or not comparison.result:
        return None
    return [None if isinstance(field, float) and not math.isfinite(field) else field for field in comparison]


def _cell(value: object) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def fits(content: str) -> bool:
    """Whether the text is an export, in either form."""
    return f'"{_SIGNATURE}"' in content[:_START] or _heading_line(content) is not None


def _heading_line(content: str) -> tuple[int, str] | None:
    """How many lines come before the CSV's headings, and its delimiter. Some spreadsheets save with semicolons."""
    for skipped, line in enumerate(content[:_START].lower().split("\n")):
        if len(_OWN_HEADINGS.intersection(re.findall(r"\w+", line))) > 1 and "{" not in line:
            return skipped, max(",;\t", key=line.count)
    return None


def runs(content: str, source: str) -> Iterator[Run]:
    """The runs and restarts of an export."""
    heading_line = _heading_line(content)
    found = _csv_runs(_csv_rows(content, *heading_line, source)) if heading_line else _json_runs(content, source)
    for line, data in found:
        with located(f"{source}:{line}"):
            run = _run(data)
        yield run


def _json_runs(content: str, source: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
    for number, line in enumerate(content.split("\n"), 1):
        # A line without a brace is blank or comes from a log. It cannot be a piece of a run.
        if "{" in line or "}" in line:
            with located(f"{source}:{number}"):
                data = fields.mapping(_json(line, "the line"), "each line")
                if data.get(_SIGNATURE) != 1:
                    raise GateError("this release did not export this line; delete it, or upgrade speed-gate")
            yield number, data


def _json(text: str, what: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise GateError(f"{what} is cut off or damaged; export the history again") from None


def _csv_runs(rows: Iterable[tuple[int, dict[str, Any]]]) -> Iterator[tuple[int, Mapping[str, Any]]]:
    """Each run with its first line. Its rows may stand anywhere, as after sorting by case."""
    grouped: dict[tuple[str | None, ...], tuple[int, dict[str, Any]]] = {}
    for line, row in rows:
        _, run = grouped.setdefault(tuple(map(row.get, _RUN_KEYS)), (line, {**row, "cases": []}))
        run["cases"].append(row)
    return iter(grouped.values())


def _csv_rows(content: str, skipped: int, delimiter: str, source: str) -> Iterator[tuple[int, dict[str, Any]]]:
    lines = islice(io.StringIO(content), skipped, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = (row for row in reader if any(cell.strip() for cell in row))
    try:
        headings = [heading.strip().lower() for heading in next(rows)]
        # Earlier releases wrote no comparisons.
        if lacking := [heading for heading in _HEADINGS if heading not in (*headings, "comparison")]:
            raise GateError(f"the column {lacking[0]!r} is missing; export the history again")
        for row in rows:
            if len(row) != len(headings):
                raise GateError(f"the row has {len(row)} cells for {len(headings)} headings; export the history again")
            cells = {key: _from_cell(key, cell) for key, cell in zip(headings, row, strict=True) if cell}
            yield skipped + reader.line_num, cells
    except csv.Error as error:
        raise GateError(f"{source}:{skipped + reader.line_num}: {error}; export the history again") from None
    except GateError as error:
        raise GateError(f"{source}:{skipped + reader.line_num}: {error}") from None


def _from_cell(key: str, cell: str) -> object:
    if key in _NUMBERS:
        try:
            return fields.number(float(cell), repr(key))
        except ValueError:
            raise GateError(f"{key!r} is {quote(cell)}; write a number like 12.5, not below zero") from None
    if key in _FLAGS:
        return cell.lower() == "true"
    return _json(cell, repr(key)) if key in _LISTS else cell.removeprefix("'")


def _run(data: Mapping[str, Any]) -> ExportedRun:
    def text(key: str) -> str | None:
        return fields.optional_text(data.get(key), repr(key))

    time, verified = fields.moment(data.get("time"), "'time'"), data.get("verified") is True
    if time is None:
        raise GateError("it has no 'time'; export the history again")
    restart = None
    if data.get("restart") is True:
        names = frozenset(fields.texts(data, "restart_cases"))
        restart = Restart(time, text("commit"), text("suite"), text("machine"), names, verified=verified)
    return ExportedRun(
        () if restart else _cases(fields.sequence(data.get("cases"), "'cases'")),
        text("suite"),
        text("machine"),
        text("commit"),
        time,
        toolchain=text("toolchain"),
        former_machine=text("former_machine"),
        repository=text("repository"),
        id=text("id") or "",
        verified=verified,
        restart=restart,
    )


def _cases(entries: Sequence[object]) -> tuple[Case, ...]:
    # Run checks that there are cases, not too many, and none twice.
    return Run.from_dict({"cases": [_case(fields.mapping(entry, "each of 'cases'")) for entry in entries]}).cases


def _case(data: Mapping[str, Any]) -> Case:
    """Unlike `Case.from_dict`, this leaves the unit and the numbers exactly as they were stored."""

    def text(key: str) -> str | None:
        return fields.optional_text(data.get(key), repr(key))

    def side(key: str) -> Measurement | None:
        return None if data.get(key) is None else Measurement(fields.number(data[key], repr(key)))

    if not (name := text("name")):
        raise GateError("a case has no 'name'; export the history again")
    with located(f"case {quote(name)}"):
        if (better := data.get("better")) not in (None, "lower", "higher"):
            raise GateError(f"'better' is {quote(better)}; write 'lower' or 'higher'")
        return Case(
            name,
            text("metric"),
            text("unit") or "",
            fields.number(data.get("value"), "'value'"),
            better=better,
            base=side("base"),
            reference=side("reference"),
            version=text("version"),
            full_name=text("full_name"),
            former_names=fields.texts(data, "former_names"),
            comparison=_comparison(data["comparison"]) if data.get("comparison") else None,
        )


def _comparison(data: Any) -> Comparison:
    match data:
        case [method, int(rounds), float() | None as log_ratio, float() | None as error, result] if (
            method in (*METHODS, None) and result in get_args(Result) and 0 < rounds < 2**31 and (error or 0) >= 0
        ):
            log_ratio, error = (math.nan if number is None else number for number in (log_ratio, error))
            return Comparison(method, rounds, log_ratio, error, data[-1])
    raise GateError("its 'comparison' is damaged; export the history again")
