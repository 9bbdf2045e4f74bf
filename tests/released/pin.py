"""Writes pinned/ with the installed `gate`. Run it from a checkout of a release: python -m tests.released.pin"""

import json
import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from gate.ci.forge.marker import Marker
from tests.support import ROOT, git, spawn, write

PINNED = Path(__file__).parent / "pinned"
EXAMPLE = "--history", "examples/oneflow/history"
OUTPUTS = {
    "check.json": ("check", "examples/oneflow/results.txt", *EXAMPLE, "--json"),
    "comment.md": ("check", "examples/oneflow/results.txt", *EXAMPLE, "--markdown"),
    "backtest.json": ("backtest", *EXAMPLE, "--json"),
}
MARKER = Marker(("5d41402abc4b",), "7d793037a076", "a" * 40, {"0123456789": 1.25}, 7)
STORED_RUNS = 8


def output(*arguments, cwd=ROOT):
    return spawn(*arguments, cwd=cwd).communicate()[0]


def stored_values(number):
    rng = random.Random(number)
    parse, render = (round(level * rng.gauss(1, 0.01), 2) for level in (40, 90))
    return {"parse": {"value": parse, "base": {"value": 40}}, "render": {"value": render, "reference": {"value": 120}}}


def pin_histories():
    with tempfile.TemporaryDirectory() as folder:
        git("init", "--quiet", "--initial-branch=main", folder)
        for number in range(STORED_RUNS):
            git("commit", "--quiet", "--allow-empty", "--message", "change", cwd=folder)
            write(f"{folder}/r.json", stored_values(number), machine="m", time=f"2026-03-0{number + 1}T12:00:00Z")
            for history in (PINNED / "history", "git:speed-history"):
                output("record", "r.json", "--history", history, cwd=folder)
        stream = subprocess.check_output(["git", "fast-export", "--all"], cwd=folder)
        (PINNED / "branch.fast-import").write_bytes(stream)


def main():
    shutil.rmtree(PINNED)
    PINNED.mkdir()
    (PINNED / ".gitattributes").write_text("* -text\n", encoding="utf-8")
    for name, arguments in OUTPUTS.items():
        (PINNED / name).write_text(output(*arguments), encoding="utf-8")
    samples = sorted(name for name in os.listdir(ROOT / "tests/readers/samples") if not name.startswith("."))  # noqa: PTH208
    read = {name: json.loads(output("read", f"tests/readers/samples/{name}") or "null") for name in samples}
    lines = [f"{json.dumps(name)}: {json.dumps(run, ensure_ascii=False)}" for name, run in read.items() if run]
    (PINNED / "read.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    (PINNED / "marker.txt").write_text(MARKER.line() + "\n", encoding="utf-8")
    pin_histories()


if __name__ == "__main__":
    main()
