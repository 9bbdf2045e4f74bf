"""The table that ends JMH's log, turned into the rows of its JSON."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import Any

from gate.model import fields
from gate.model.errors import quote
from gate.reading.formats.jmh import read_rows
from gate.reading.parsing.console import Quantity, note_rounding
from gate.reading.parsing.log import Log, unreadable
from gate.reading.parsing.names import with_params
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.results import Results

_BUILD_TOOL = re.compile(r"\[(?:info|INFO|java)\] ?")
_HEADER = re.compile(r" *+Benchmark ++(?:\(\S++ ++)*+Mode ++(?:Thr ++)?(?:Cnt|Samples) ")
_MODE = re.compile(r"(?<= )(thrpt|avgt|sample|ss)(?= ++[0-9≈?N]| *+$)")
_SCORE = re.compile(
    rf"(?: ++[0-9]++(?= ++(?:{NUMBER}|[≈?]))){{0,2}} ++(?:({NUMBER})|[≈?] (0|10\S++))"
    rf"(?: ++(?:(?:[^\w\s]{{1,3}}+|Â±) *+)?{NUMBER}(?= ))? ++([^\s\d±]\S*+)"
)
_PARAMETER = re.compile(r"(?:^|, )(\w++) = ")
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")

Row = dict[str, Any]


class _Progress:
    """What the log says before the table: the benchmarks' whole names, and which of them failed."""

    def __init__(self, out: Results) -> None:
        self.out = out
        self.methods: dict[str, set[str]] = defaultdict(set)
        self.method = ""
        self.params: dict[str, str] = {}

    def read(self, line: str) -> None:
        if line.startswith("# Benchmark: "):
            self.method, self.params = line.removeprefix("# Benchmark: "), {}
            self.methods[_class_and_method(self.method)].add(self.method)
        elif line.startswith("# Parameters: ("):
            parts = _PARAMETER.split(line.removeprefix("# Parameters: (").removesuffix(")"))
            self.params = dict(sorted(zip(parts[1::2], parts[2::2], strict=True)))
        elif self.method and ("<failure" in line or line.startswith(("<forked VM failed", "<failed to invoke"))):
            self.out.fail(with_params(self.method, self.params), "it failed; JMH's log says why", self.params)

    def whole_name(self, short: str) -> str:
        """The table drops the package, or cuts each of its parts to one letter."""
        initials = short.split(".")[-3::-1]
        fitting = [
            method
            for method in self.methods.get(_class_and_method(short), ())
            if all(map(str.startswith, method.split(".")[-3::-1], initials))
        ]
        return fitting[0] if len(fitting) == 1 else short


def _class_and_method(name: str) -> str:
    return ".".join(name.split(".")[-2:])


def read(log: Log, out: Results) -> None:
    """The names of the JSON, if the log before the table is there to give the packages."""
    progress = _Progress(out)
    rows: list[Row] = []
    header = ""
    awaits_table = False
    for printed in log.lines(_MODE.search):
        line = printed[prefix.end() :] if (prefix := _BUILD_TOOL.match(printed)) else printed
        if _HEADER.match(line):
            header, awaits_table = line, False
        elif line.startswith("# Benchmark: "):
            header, awaits_table = "", True
        elif header and (modes := list(_MODE.finditer(line))):
            _add_row(line, modes[-1], header, rows, out)
        progress.read(line)
    if awaits_table and not out.failed:
        raise log.ends_early("before JMH's table")
    out.note_open_end(log.text)
    for row in rows:
        row["benchmark"] = progress.whole_name(row["benchmark"])
    read_rows([Node(row, "a row") for row in rows], out)


def _add_row(line: str, mode: re.Match[str], header: str, rows: list[Row], out: Results) -> None:
    """A secondary metric has a row of its own under its benchmark's, with a colon in its name."""
    score = _SCORE.fullmatch(line, mode.end())
    if not score or not line[: mode.start()].strip():
        raise unreadable(line, "JMH")
    label = line.split()[0]
    method, colon, metric = label.partition(":")
    if colon and score[1] == "NaN":
        return
    value = _approximate(score[2], line) if score[2] else number(score[1], "," if _has_decimal_comma(score[1]) else ".")
    result = {"score": value, "scoreUnit": score[3]}
    if colon and rows and rows[-1]["benchmark"] == method:
        rows[-1]["secondaryMetrics"][metric] = result
        return
    fields.number(value, "the score")
    if score[2]:
        out.warn(f"{quote(label)} is printed only as a power of ten; give JMH a smaller unit with -tu, or use -rf json")
    else:
        note_rounding(
            label, Quantity(value, score[3], score[1]), "give JMH another unit with -tu, or use -rf json", out
        )
    params = _params(line[: mode.start()], header)
    rows.append(
        {"benchmark": label, "mode": mode[1], "params": params, "primaryMetric": result, "secondaryMetrics": {}}
    )


def _has_decimal_comma(digits: str) -> bool:
    """JMH follows the locale, and never marks thousands."""
    return "," in digits and "." not in digits


def _approximate(power: str, line: str) -> float:
    """A score below 0.001 is printed as `≈ 10⁻⁴`."""
    exponent = power.removeprefix("10").translate(_SUPERSCRIPTS)
    if power == "0" or exponent.startswith("?"):
        return 0.0
    if not re.fullmatch(r"-[0-9]{1,2}", exponent):
        raise unreadable(line, "JMH")
    return float(f"1e{exponent}")


def _params(head: str, header: str) -> dict[str, str]:
    """Values may hold spaces. Then only their place tells them apart: each ends where its column's name ends."""
    columns = list(re.finditer(r"\((\S+)\)", header))
    label, *values = head.split()
    if len(values) != len(columns):
        ends = [head.index(label) + len(label), *(column.end() for column in columns)]
        if not columns or head[ends[-1] :].strip() or len(values) < len(columns) - head.count("   "):
            raise unreadable(head, "JMH")
        values = [head[start:end].strip() for start, end in pairwise(ends)]
    return {column[1]: value for column, value in zip(columns, values, strict=True) if value != "N/A"}
