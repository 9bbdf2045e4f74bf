"""A made-up harness whose numbers come from files, and a repository with a change on a branch."""

import sys
from pathlib import Path

from tests.sides import save
from tests.support import commit, git

# A case is a file in costs/, and takes SIZE times the number in it. Each start notes which cases it ran.
HARNESS = """import os, pathlib
SIZE = 1
names = sorted(os.listdir("costs"))
if "SPEED_GATE_CASES" in os.environ:
    names = [name for name in names if name in open(os.environ["SPEED_GATE_CASES"]).read().split()]
print(*names, file=open(os.environ["STARTS"], "a"))
print("name,value,unit")
for name in names:
    print(f"{name},{SIZE * float(pathlib.Path('costs', name).read_text())},ms")
"""
COMMAND = sys.executable, "-S", "bench.py"
PROJECT = {"bench.py": HARNESS, "costs/a": "100", "costs/b": "100"}


def put(files):
    """None deletes a file."""
    save({name: text for name, text in files.items() if text is not None})
    for name in (name for name, text in files.items() if text is None):
        Path(name).unlink()


def change(base, head):
    for files in base, head:
        if files is head:
            git("checkout", "--quiet", "-b", "change")
        put(files)
        git("add", "--all")
        commit()


def measure(cli, *flags):
    return cli("run", "--json", "--against", "main", *flags, "--", *COMMAND)


def starts():
    """The cases of each start of the harness."""
    return Path("../starts").read_text().splitlines() if Path("../starts").exists() else []


def found(done):
    """Each benchmark's reason for not being measured, or else its status."""
    assert done.out, done.err
    return {case["name"]: case["unaffected"] or case["status"] for case in done.json["cases"] if not case["metric"]}
