"""JMH: its JSON, its CSV, and the table that ends its log. The last two are turned into rows of the JSON."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from gate.model import GateError, fields, units
from gate.model.errors import quote
from gate.reading.parsing import documents
from gate.reading.parsing.console import Quantity, note_rounding
from gate.reading.parsing.log import Log, unreadable
from gate.reading.parsing.names import with_params
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.results import Results
from gate.reading.parsing.shapes import first, has
from gate.reading.protocol import CsvForm, Format, Imported, JsonForm, Table, TextForm

_BUILD_TOOL = r"\[(?:info|INFO|java)\] ?"
_HEADER = r" *+Benchmark ++(?:\(\S++ ++)*+Mode ++(?:Thr ++)?(?:Cnt|Samples) "
_MODE = r"(?<= )(thrpt|avgt|sample|ss)(?= ++[0-9≈?N]| *+$)"
_SCORE = (
    rf"(?: ++[0-9]++(?= ++(?:{NUMBER}|[≈?]))){{0,2}} ++(?:({NUMBER})|[≈?] (0|10\S++))"
    rf"(?: ++(?:(?:[^\w\s]{{1,3}}+|Â±) *+)?{NUMBER}(?= ))? ++([^\s\d±]\S*+)"
)
_PARAMETER = r"(?:^|, )(\w++) = "
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")

Row = dict[str, Any]


def _read_json(document: Node, out: Results) -> None:
    """A case for each method, combination of parameters and mode."""
    _read_rows(list(document), out)


def _read_rows(rows: Sequence[Node], out: Results) -> None:
    """JMH's score, with throughputs per second."""
    settings = defaultdict(set)
    for row in rows:
        for key in ("mode", "threads"):
            settings[row["benchmark"].text(), key].add(row.get(key).words())
    for row in rows:
        method, primary = row["benchmark"].text(), row["primaryMetric"]
        params = {key: value.words() for key, value in sorted(row.get("params").items(), key=lambda item: item[0])}
        own = {key: row.get(key).words() for key in ("mode", "threads")}
        varied = {key: value for key, value in own.items() if len(settings[method, key]) > 1}
        name, full_name = (with_params(with_params(method, params), shown) for shown in (varied, own))
        out.built_with(row.get("vmName").words(), row.get("jdkVersion").words())
        unit, scale = _unit(primary)
        samples = [sample * scale for sample in _samples(primary)]
        mean = primary["score"].number() * scale
        work = _work(row)
        identity: dict[str, Any] = {"params": params, "handle": method, "full_name": full_name, "version": work}
        origin = work, row.get("jvm").words(), *(argument.words() for argument in row.get("jvmArgs"))
        out.add(name, mean, unit, samples, mean=mean, **identity, origin=origin)
        for key, secondary in row.get("secondaryMetrics").items():
            metric = _metric(key, method)
            unit, scale = _unit(secondary)
            # Profilers that give text, not a number, have the score "NaN".
            if type(score := secondary["score"].raw) in (int, float) and abs(score) < fields.MAX_VALUE:
                out.secondary(name, metric, score * scale, unit, better="lower" if metric.startswith("gc.") else None)


def _work(row: Node) -> str | None:
    """JMH's score is for a whole batch of calls, so it is comparable only with that of the same settings."""
    if not (size := row.get("measurementBatchSize").words()):
        return None
    single_shot = ", single shot" if row.get("mode").raw == "ss" else ""
    return f"batch size {size[:20]}, thread count {row.get('threads').words()[:20] or 1}{single_shot}"


def _metric(key: str, method: str) -> str:
    """Versions differ in what they put before a metric's name: a middle dot, the method's name, or nothing."""
    return key.replace("·", ":").removeprefix(method.rpartition(".")[2] + ":").lstrip(":") or "secondary"


def _unit(metric: Node) -> tuple[str, float]:
    unit = metric["scoreUnit"].text()
    scale = units.factor(unit, "ops/s")
    return ("ops/s", scale) if scale else (unit, 1.0)


def _samples(metric: Node) -> list[float]:
    """One value for each iteration of each fork. In sample mode that is the mean of the iteration's histogram."""
    samples = [value for fork in metric.get("rawData") for value in fork.numbers()]
    for histogram in (iteration for fork in metric.get("rawDataHistogram") for iteration in fork):
        bins = [entry.numbers() for entry in histogram]
        if any(len(entry) != 2 for entry in bins):
            raise GateError(f"{histogram.path} must list pairs of a value and a count")
        if count := sum(n for _, n in bins):
            samples.append(sum(value * n for value, n in bins) / count)
    return samples


def _read_csv(table: Table, out: Results) -> None:
    entries: list[dict[str, Any]] = []
    # JMH never groups thousands, so a comma in a score is the locale's decimal mark.
    table.mark = table.mark or ("," if any("," in row["score"] for row in table.rows) else ".")
    for row in table:
        table.check_unit_not_cut(row, row["unit"])
        method, _, metric = row["benchmark"].partition(":")
        if metric and entries and entries[-1]["benchmark"] == method:
            if row["score"] != "NaN":
                entries[-1]["secondaryMetrics"][metric] = {
                    "score": table.counter(row, "score"),
                    "scoreUnit": row["unit"],
                }
            continue
        primary = {"score": table.number(row, "score"), "scoreUnit": row["unit"]}
        settings = {"mode": row["mode"], "threads": row.get("threads"), "params": table.prefixed(row, "param: ")}
        entries.append({"benchmark": row["benchmark"], "primaryMetric": primary, "secondaryMetrics": {}, **settings})
    _read_rows([Node(entry) for entry in entries], out)


def _read_imported(benches: list[Node], out: Results) -> None:
    """The mode is not stored. The unit shows a throughput, and JMH lists the timed modes in a fixed order."""
    rows, timed = [], Counter[str]()
    for bench in benches:
        stored, unit = bench["name"].text(), bench["unit"].text()
        method, _, params = stored.partition(" ( ")
        is_time = units.parse(unit).kind == "time"
        mode = ("avgt", "sample", "ss")[min(timed[stored], 2)] if is_time else "thrpt"
        timed[stored] += is_time
        primary = {"score": bench["value"].raw, "scoreUnit": unit}
        threads = re.search(r"threads: ([0-9]++)", bench.get("extra").words())
        row = {"benchmark": method, "mode": mode, "threads": threads and threads[1], "primaryMetric": primary}
        rows.append(Node({**row, "params": next(iter(documents.find(params).documents), None)}, bench.path))
    _read_rows(rows, out)


class _Progress:
    """What the log says before the table: the benchmarks' whole names, and which of them failed."""

    def __init__(self) -> None:
        self.failures: dict[str, dict[str, str]] = {}
        self.methods: dict[str, set[str]] = defaultdict(set)
        self.method = ""
        self.params: dict[str, str] = {}
        self.settings: dict[str, Row] = {}
        """The batch size and the threads of each method, under the keys of the JSON."""
        self._next_settings: Row = {}

    def read(self, line: str) -> None:
        if line.startswith("# Measurement: "):
            batch = re.search(r"([0-9]++) calls per", line)
            self._next_settings = {"measurementBatchSize": batch[1] if batch else "1"}
        elif threads := re.match(r"# Threads: ([0-9]++)", line):
            self._next_settings["threads"] = threads[1]
        elif line.startswith("# Benchmark: "):
            self.method, self.params = line.removeprefix("# Benchmark: "), {}
            self.settings[self.method] = self._next_settings
            self.methods[_class_and_method(self.method)].add(self.method)
        elif line.startswith("# Parameters: ("):
            parts = re.split(_PARAMETER, line.removeprefix("# Parameters: (").removesuffix(")"))
            self.params = dict(sorted(zip(parts[1::2], parts[2::2], strict=True)))
        elif self.method and ("<failure" in line or line.startswith(("<forked VM failed", "<failed to invoke"))):
            self.failures[with_params(self.method, self.params)] = self.params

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


def _read_table(log: Log, out: Results) -> None:
    """The names of the JSON, if the log before the table is there to give the packages."""
    progress = _Progress()
    rows: list[Row] = []
    header = ""
    awaits_table = False
    for printed in log.lines(re.compile(_MODE).search):
        line = printed[prefix.end() :] if (prefix := re.match(_BUILD_TOOL, printed)) else printed
        if re.match(_HEADER, line):
            header, awaits_table = line, False
        elif line.startswith("# Benchmark: "):
            header, awaits_table = "", True
        elif header and (modes := list(re.finditer(_MODE, line))):
            _add_row(line, modes[-1], header, rows, out)
        progress.read(line)
    if awaits_table and not progress.failures:
        raise log.ends_early("before JMH's table")
    out.note_open_end(log.text)
    for row in rows:
        row["benchmark"] = progress.whole_name(row["benchmark"])
        row |= progress.settings.get(row["benchmark"], {})
    # JMH has a row for a benchmark that failed in some of its forks only.
    rows = [
        row
        for row in rows
        if with_params(row["benchmark"], dict(sorted(row["params"].items()))) not in progress.failures
    ]
    _read_rows([Node(row, "a row") for row in rows], out)
    for name, params in progress.failures.items():
        out.fail(name, "it failed; JMH's log says why", params)


def _add_row(line: str, mode: re.Match[str], header: str, rows: list[Row], out: Results) -> None:
    """A secondary metric has a row of its own under its benchmark's, with a colon in its name."""
    score = re.fullmatch(_SCORE, line[mode.end() :])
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


FORMAT = Format(
    "jmh",
    forms=(
        JsonForm(lambda document: has(first(document), "primaryMetric", "jmhVersion"), _read_json),
        CsvForm({"benchmark", "mode", "score", "unit"}, _read_csv),
        TextForm(
            (" Mode ", "# Benchmark mode: "),
            r"^(?:\[\w++\])? *+(?:Benchmark ++(?:\(\S++ ++)*+Mode |# Benchmark mode: )",
            _read_table,
        ),
    ),
    advice={"# JMH version": "JMH's log without its results; run it with -rf json -rff FILE"},
    imported=(Imported("jmh", _read_imported, lambda bench: "\nforks: " in bench.get("extra").words()),),
)
