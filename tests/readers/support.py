"""The sample files, and short ways to read them."""

import json
from pathlib import Path

from gate import reading
from gate.model.reading import LinePattern, Reading

FOLDER = Path(__file__).parent / "samples"
SAMPLES = sorted(path.name for path in FOLDER.iterdir() if not path.name.startswith("."))


def sample(name):
    return (FOLDER / name).read_text(encoding="utf-8")


def parse(content, pattern=None, own=None, **options):
    if pattern or own:
        options["reading"] = Reading(patterns=(LinePattern(pattern),) if pattern else (), own=own)
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    return reading.parse(content if isinstance(content, bytes) else content.encode(), "out.txt", **options)


def go(*lines, package="shop/db"):
    return "\n".join(["goos: linux", f"pkg: {package}", *lines, "PASS", f"ok  \t{package}\t1.2s", ""])


def mains(run):
    """Each benchmark's value and unit, or its error."""
    return {case.name: case.error or (case.value, case.unit) for case in run.cases if not case.metric}


def find(run, name, metric=None):
    return next(case for case in run.cases if case.key == (name, metric))
