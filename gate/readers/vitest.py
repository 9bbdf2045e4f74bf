"""`vitest bench --outputJson`, and the JSON reporter that came before it."""

from gate.readers.documents import Node
from gate.readers.names import told_apart
from gate.readers.results import Results


def read_json(document: Node, out: Results) -> None:
    """A case for each benchmark, named with its file and groups."""
    if document.get("testResults"):
        groups = list(document["testResults"].items())
    else:
        groups = [(g["fullName"].text(), g["benchmarks"]) for file in document["files"] for g in file["groups"]]
    entries = [
        (" > ".join(filter(None, (group, entry["name"].text()))), entry) for group, all_ in groups for entry in all_
    ]
    for name, (_, entry) in zip(told_apart([(name, name) for name, _ in entries]), entries, strict=True):
        samples = entry.get("samples").numbers()
        if samples or any(entry.get(key) for key in ("mean", "median", "hz")):
            out.add(name, entry.middle(), "ms", samples)
        else:
            out.fail(name, "it has no 'mean', as when it throws")
