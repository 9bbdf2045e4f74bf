"""Writes pinned/COMMIT with a release's own code: python -m tests.released.pin COMMIT

That is a history in a folder and on a branch, and the Python programs that the release's docs show.
"""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import ROOT, git, write

PINNED = Path(__file__).parent / "pinned"
STORED_RUNS = 8


def stored_values(number):
    rng = random.Random(number)
    parse, render = (round(level * rng.gauss(1, 0.005), 2) for level in (40, 90))
    return {
        "parse": {"value": parse, "base": {"value": 40}, "version": "1"},
        "render": {"value": render, "reference": {"value": 120}},
    }


def pin_histories(code, pinned):
    env = os.environ | {"PYTHONPATH": str(code)}
    with tempfile.TemporaryDirectory() as folder:
        git("init", "--quiet", "--initial-branch=main", folder)
        for number in range(STORED_RUNS):
            git("commit", "--quiet", "--allow-empty", "--message", "change", cwd=folder)
            time = f"2026-03-0{number + 1}T12:00:00Z"
            write(f"{folder}/r.json", stored_values(number), machine="m", time=time, toolchain="CPython 3.12")
            for history in (pinned / "history", "git:speed-history"):
                command = [sys.executable, "-m", "gate", "record", "r.json", "--history", history]
                subprocess.run(command, cwd=folder, env=env, check=True)
        stream = subprocess.check_output(["git", "fast-export", "--all"], cwd=folder)
        (pinned / "branch.fast-import").write_bytes(stream)


def pin_programs(code, pinned):
    pages = [code / "README.md", *sorted(code.glob("docs/*.md"))]
    blocks = re.findall(r"(?s)```python\n(.*?)```", "\n".join(page.read_text(encoding="utf-8") for page in pages))
    for number, program in enumerate((block for block in blocks if "import gate" in block), 1):
        (pinned / f"program{number}.txt").write_text(program, encoding="utf-8")


def main(commit):
    pinned = PINNED / commit
    shutil.rmtree(pinned, ignore_errors=True)
    pinned.mkdir()
    with tempfile.TemporaryDirectory() as code:
        git("archive", "--output", f"{code}/release.tar", commit, cwd=ROOT)
        shutil.unpack_archive(f"{code}/release.tar", code)
        pin_histories(Path(code), pinned)
        pin_programs(Path(code), pinned)


if __name__ == "__main__":
    main(sys.argv[1])
