"""github-action-benchmark's history: data.js, or the JSON of its external-data-json-path."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from gate.model import GateError, Run, fields
from gate.model.errors import located, quote
from gate.reading import registry
from gate.reading.parsing import documents
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results


def fits(text: str) -> bool:
    """Whether the text is such a history."""
    return "window.BENCHMARK_DATA" in text or ('"lastUpdate"' in text and '"entries"' in text)


def runs(text: str, source: str) -> Iterator[Run]:
    """A run for each entry. The action records no machine, and names a suite even where there is only one."""
    with located(source):
        history = _history(text)
        repository = fields.text_if_any(history.get("repoUrl").raw)
        suites, empty = list(history["entries"].items()), True
        for suite, entries in suites:
            name = fields.optional_text(suite, "a suite's name") if len(suites) > 1 else None
            for run in filter(None, map(_run, entries)):
                empty = False
                yield replace(run, suite=name, repository=repository)
        if empty:
            raise GateError("its 'entries' hold no results; check that it is the right file")


def _history(text: str) -> Node:
    found = documents.find(text)
    for document in found.documents:
        if isinstance(document, dict) and "entries" in document:
            return Node(document)
    raise GateError(found.fault or "it has no JSON with the key 'entries'; give the data.js that the action wrote")


def _run(entry: Node) -> Run | None:
    out = Results()
    out.commit = entry.get("commit").get("id").words() or None
    out.at(entry.get("date").raw or entry.get("commit").get("timestamp").raw)
    benches = []
    for bench in entry["benches"]:
        # The action stores NaN as null. One such value is no reason to lose years of history.
        if bench["value"]:
            benches.append(bench)
        else:
            out.warn(f"{quote(bench['name'].text())} has no value in {entry.path}, and is left out")
    if not benches:
        return None
    with located(entry.path):
        read = _reader(entry.get("tool").words(), benches[0])
        read([Node(bench.raw, f"benches[{index}]") for index, bench in enumerate(benches)], out)
        return out.run() if out.has_cases else None


def _reader(tool: str, first: Node) -> Callable[[list[Node], Results], None]:
    """The function that reads an entry.

    Early versions of the action stored no tool name, so the format is then detected from the first result.
    """
    for form in (form for format in registry.every() for form in format.imported):
        if form.tool == tool or (not tool and form.fits(first)):
            return form.read
    return _as_stored


def _as_stored(benches: list[Node], out: Results) -> None:
    for bench in benches:
        out.add(bench["name"].text().strip(), bench["value"].number(), bench["unit"].text().replace("ops/sec", "ops/s"))
