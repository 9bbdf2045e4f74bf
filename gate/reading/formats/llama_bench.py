"""llama.cpp's llama-bench: its JSON, JSON lines, CSV and Markdown."""

from collections.abc import Mapping, Sequence
from typing import Any

from gate.reading.parsing.console import Markdown, in_unit, with_differences
from gate.reading.parsing.log import Log, at_line
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import REPEATS, Results
from gate.reading.parsing.shapes import first, has
from gate.reading.protocol import CsvForm, Format, JsonForm, Table, TextForm

_SIGN = r"^ *+\| *+model *+\|[^\n]{0,1000}?\| *+test *+\| *+t/s *+\|"
_NOT_SETTINGS = ("avg_", "stddev_", "samples_", "test_time", "model_size", "model_n_params", "build_number", "params")
_KEYS = {
    "backend": "backends",
    "ngl": "n_gpu_layers",
    "threads": "n_threads",
    "sm": "split_mode",
    "nkvo": "no_kv_offload",
    "fa": "flash_attn",
    "dev": "devices",
    "ts": "tensor_split",
    "ot": "tensor_buft_overrides",
    "mmap": "use_mmap",
    "dio": "use_direct_io",
    "embd": "embeddings",
    "nopo": "no_op_offload",
}
"""The JSON's keys for the columns that the Markdown shortens."""


def _names(tests: Sequence[Mapping[str, str]]) -> list[str]:
    """The model and the test, as in `llama 7B Q4_0 pp512`, with the settings that the run varies."""
    named = []
    for test in tests:
        settings = {key: value for key, value in test.items() if not key.startswith(_NOT_SETTINGS)}
        if "model_filename" in settings:
            settings["model_filename"] = settings["model_filename"].replace("\\", "/").rpartition("/")[2]
        named.append((f"{test.get('model_type', '')} {test.get('test') or _test(test)}".strip(), settings))
    return with_differences(named)


def _test(test: Mapping[str, str]) -> str:
    prompt, generated, depth = (test.get(key, "0").removesuffix(".0") for key in ("n_prompt", "n_gen", "n_depth"))
    phases = "+".join(f"{phase}{count}" for phase, count in (("pp", prompt), ("tg", generated)) if count != "0")
    return phases if depth == "0" else f"{phases} @ d{depth}"


def _read_json(documents: Node, out: Results) -> None:
    """The mean of tokens per second, which every form has."""
    tests = [each for document in documents for each in (document if isinstance(document.raw, list) else [document])]
    texts = [{key: _text(value.raw) for key, value in test.items()} for test in tests]
    for name, test in zip(_names(texts), tests, strict=True):
        out.on(test.get("gpu_info").words() or test.get("cpu_info").words())
        mean = test["avg_ts"].number()
        out.add(name, mean, "tok/s", test.get("samples_ts").numbers(), mean=mean, origin=REPEATS)


def _text(value: object) -> str:
    """The other forms print a flag as 0 or 1."""
    return str(int(value) if isinstance(value, bool) else value)


def _read_csv(table: Table, out: Results) -> None:
    table.mark = table.mark or "."
    for row, name in zip(table, _names(table.rows), strict=True):
        out.on(row.get("gpu_info") or row.get("cpu_info", ""))
        mean = table.number(row, "avg_ts")
        out.add(name, mean, "tok/s", mean=mean, origin=REPEATS)


def _read_markdown(log: Log, out: Results) -> None:
    tests = []
    results = []
    for row in Markdown("llama-bench", lambda cells: {"model", "test", "t/s"} <= set(cells)).rows(log):
        results.append((log.line, row.pop("t/s")))
        row["model_type"] = row.pop("model")
        # Before 2024 a test was printed as `pp 512`.
        row["test"] = row["test"].replace("pp ", "pp").replace("tg ", "tg")
        tests.append({_KEYS.get(column, column): cell for column, cell in row.items()})
    for name, (line_number, cell) in zip(_names(tests), results, strict=True):
        with at_line(line_number):
            mean = in_unit(cell, "tok/s").value
            out.add(name, mean, "tok/s", mean=mean, origin=REPEATS)
    out.note_open_end(log.text)


def _fits(document: Any) -> bool:
    return has(first(document) or document, "avg_ts")


FORMAT = Format(
    "llama-bench",
    forms=(
        JsonForm(_fits, _read_json, together=True),
        CsvForm({"model_type", "n_prompt", "n_gen", "avg_ts"}, _read_csv),
        TextForm((" t/s ", "|t/s"), _SIGN, _read_markdown),
    ),
)
