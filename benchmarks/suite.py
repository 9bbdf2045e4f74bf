"""The short suite with which this project gates its own speed. Prints results.json, with B as each case's reference."""

import json
import tempfile
from pathlib import Path

import projects
from timing import gate, in_turns, unit


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for cases, runs in (10, 30), (100, 150), (1000, 500):
            projects.build(root / str(cases), cases, runs)
        jobs = {
            "B": unit(root),
            "check 10 cases": gate(root / "10/full", "check", "results.json"),
            "check 1000 cases": gate(root / "1000/full", "check", "results.json"),
            "check 1000 cases, shallow clone": gate(root / "1000/shallow", "check", "results.json"),
            "read 1000 cases": gate(root / "1000/full", "read", "results.json"),
            "backtest 100 cases": gate(root / "100/full", "backtest"),
        }
        costs = in_turns(jobs, repeats=5)
    reference = {"name": "import numpy, yaml", "value": costs.pop("B").seconds}
    times = [{"name": name, "unit": "s", "value": cost.seconds, "reference": reference} for name, cost in costs.items()]
    peaks = [{"name": name, "metric": "memory", "unit": "MB", "value": cost.megabytes} for name, cost in costs.items()]
    print(json.dumps({"cases": times + peaks}, indent=2))


if __name__ == "__main__":
    main()
