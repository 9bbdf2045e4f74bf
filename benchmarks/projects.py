"""Made-up projects for the benchmarks: a remote with a commit and a recorded run for each push, and clones of it."""

import json
import subprocess
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from gate.history import encoding, layout
from gate.model import Column, Record

MACHINE = "runner"
THRESHOLDS = 'min_change: 3%\ncases:\n  "*": {max: 1h}\n  "tests/test_area1*": {min_change: 10%}\n'


def names(cases: int) -> list[str]:
    return sorted(f"tests/test_area{index // 20}.py::test_operation[{index % 20}]" for index in range(cases))


def seconds(cases: int, runs: int) -> list[list[float]]:
    """A row for each run. Each case has 0.5% to 5% of noise of its own, and the machine adds 1% to all."""
    rng = np.random.default_rng(0)
    level, noise = rng.uniform(-9, 0, cases), rng.uniform(0.005, 0.05, cases)
    table = level + rng.normal(0, 0.01, (runs, 1)) + rng.normal(0, noise, (runs, cases))
    return list(np.exp(table).tolist())


def git(folder: Path, *args: str | Path) -> str:
    return subprocess.check_output(["git", *args], cwd=folder, text=True)


def build(folder: Path, cases: int, runs: int) -> None:
    """`folder/full` and `folder/shallow` are the clones, and each holds the next run as results.json."""
    remote = folder / "remote.git"
    remote.mkdir(parents=True)
    git(remote, "init", "--quiet", "--bare", "--initial-branch=main")
    _commit_each(remote, "main", ({"thresholds.yaml": THRESHOLDS.encode()} for _ in range(runs)))
    *past, now = seconds(cases, runs + 1)
    _commit_each(remote, "speed-history", _stored(git(remote, "rev-list", "--reverse", "main").split(), past))
    results = [{"name": name, "unit": "s", "value": value} for name, value in zip(names(cases), now, strict=True)]
    git(folder, "clone", "--quiet", remote, "full")
    git(folder, "clone", "--quiet", "--depth=1", remote.as_uri(), "shallow")
    for clone in "full", "shallow":
        (folder / clone / "results.json").write_text(json.dumps({"machine": MACHINE, "cases": results}))


def _stored(commits: list[str], rows: list[list[float]]) -> Iterator[dict[str, bytes]]:
    columns = tuple(Column(name, None, "s", "lower") for name in names(len(rows[0])))
    start = datetime.now(UTC) - timedelta(hours=4 * len(rows))
    for index, (commit, row) in enumerate(zip(commits, rows, strict=True)):
        time = start + timedelta(hours=4 * index)
        record = Record(columns, row, machine=MACHINE, commit=commit, time=time, id=commit[:16], verified=True)
        path = layout.run_path(record)
        yield {layout.MARKER: encoding.MARKER_TEXT, path: encoding.encode(record)}


def _commit_each(remote: Path, branch: str, changes: Iterable[dict[str, bytes]]) -> None:
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=remote, stdin=subprocess.PIPE) as importer:
        assert importer.stdin
        for index, files in enumerate(changes):
            head = f"commit refs/heads/{branch}\ncommitter bench <bench@invalid> {1_700_000_000 + index} +0000\n"
            importer.stdin.write(f"{head}data 0\n".encode())
            for path, data in files.items():
                importer.stdin.write(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data))
    if importer.returncode:
        raise SystemExit("git fast-import failed")


def pytest_storage(folder: Path, cases: int, runs: int) -> None:
    """The same numbers as pytest-benchmark saves them, with no raw samples."""
    (folder / MACHINE).mkdir(parents=True)
    counts = {"rounds": 5, "iterations": 1, "iqr_outliers": 0, "stddev_outliers": 0, "outliers": "0;0"}
    for index, row in enumerate(seconds(cases, runs + 1)[:-1], 1):
        benchmarks = [
            {"name": name, "fullname": name, "group": None, "params": None, "param": None}
            | {"stats": dict.fromkeys(("min", "max", "mean", "median", "stddev", "iqr", "ops"), value) | counts}
            for name, value in zip(names(cases), row, strict=True)
        ]
        saved = {"machine_info": {}, "commit_info": {}, "benchmarks": benchmarks}
        (folder / MACHINE / f"{index:04}_run.json").write_text(json.dumps(saved))
