"""pytest-benchmark's JSON, from --benchmark-json or --benchmark-save."""

import re

from gate.model.errors import quote
from gate.parsing.node import Node
from gate.parsing.results import Results


def read_json(document: Node, out: Results) -> None:
    """The median of each test's rounds, which one stalled round does not move."""
    cpu = document.get("machine_info").get("cpu")
    if isinstance(cpu.raw, dict):
        out.on(cpu.get("brand_raw").words() or cpu.get("brand").words(), cpu.get("count").words())
    if re.fullmatch(r"[0-9a-f]{7,64}", commit := document.get("commit_info").get("id").words()):
        out.commit = commit
    out.at(document.get("datetime").raw)
    for entry in document["benchmarks"]:
        name, stats = entry["fullname"].text(), entry["stats"]
        out.add(name, stats.middle(), "s", _samples(name, stats.get("data"), out), params=entry.get("params").raw)
        for metric, value in entry.get("extra_info").items():
            if metric and type(value.raw) in (int, float):
                out.secondary(name, metric, value.raw, "")


def _samples(name: str, data: Node, out: Results) -> list[float]:
    """The rounds make the file huge, so people put a remark in their place. The statistics are whole without them."""
    if isinstance(data.raw, list) and str in map(type, data.raw):
        out.warn(f"The samples of {quote(name)} are left out: {data.path} holds text")
        return []
    return data.numbers()
