"""Prints the table of docs/speed.md, and exits with 1 if a target is missed. Needs pytest-benchmark, and Unix."""

import argparse
import itertools
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import projects
from timing import Cost, Job, gate, in_turns, once, unit

SIZES = [(10, 30), (100, 500), (1000, 500), (1000, 5000), (10_000, 500)]


def jobs(root: Path) -> dict[str, Job]:
    def check(cases: int, runs: int, clone: str = "full") -> Job:
        return gate(root / f"{cases}x{runs}" / clone, "check", "results.json")

    def record(clone: str, *flags: str) -> Job:
        folder, numbers = root / "1000x5000" / clone, itertools.count()
        text = (folder / "results.json").read_text().removesuffix("}")

        def new_run() -> None:
            (folder / "new.json").write_text(f'{text}, "commit": "{clone}-{next(numbers)}"}}')
            projects.git(root / "1000x5000/full", "fetch", "--quiet")

        return replace(gate(folder, "record", "new.json", *flags), prepare=new_run)

    return {
        "B": unit(root),
        "small": check(10, 30),
        "large": check(1000, 500),
        "record": record("full"),
        "long": check(1000, 5000),
        "wide": check(10_000, 500),
        "backtest": gate(root / "100x500/full", "backtest"),
        "fetched": check(1000, 500, "shallow"),
        "fetched long": check(1000, 5000, "shallow"),
        "pushed": record("shallow", "--push"),
    }


def table(costs: dict[str, Cost]) -> bool:
    """Print it, and say whether every target holds."""
    b, large = costs["B"].seconds, costs["large"]
    in_b = {name: cost.seconds / b for name, cost in costs.items()}
    times = {name: cost.seconds / large.seconds for name, cost in costs.items()}
    rows = [
        ("`check`, 10 cases, 30 runs", "small", "4 B", in_b["small"] <= 4),
        ("`check`, 1,000 cases, 500 runs", "large", "7 B, 150 MB", in_b["large"] <= 7 and large.megabytes <= 150),
        ("the same with 5,000 runs", "long", "1.3 ×", times["long"] <= 1.3),
        ("`check`, 10,000 cases, 500 runs", "wide", "10 ×", times["wide"] <= 10),
        ("`pytest-benchmark compare`, 1,000 cases, 500 runs", "peer", "at least 10 ×", times["peer"] >= 10),
        ("`record`, 1,000 cases into 5,000 runs", "record", "4 B", in_b["record"] <= 4),
        ("`backtest`, 100 cases, 500 runs", "backtest", "40 B", in_b["backtest"] <= 40),
        ("shallow clone: `check`, 1,000 cases, 500 runs", "fetched", "", True),
        ("shallow clone: the same with 5,000 runs", "fetched long", "", True),
        ("shallow clone: `record --push` into 5,000 runs", "pushed", "", True),
    ]
    print(f"B is {b * 1000:.0f} ms, and × the time of the second row.\n")
    print("| Work | Time | In B | × | Memory | Target |\n|---|--:|--:|--:|--:|---|")
    for work, name, target, met in rows:
        figures = (
            f"{costs[name].seconds:.2f} s | {in_b[name]:.1f} | {times[name]:.2f} | {costs[name].megabytes:,.0f} MB"
        )
        print(f"| {work} | {figures} | {target}{'' if met else ': missed'} |")
    return all(met for *_, met in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for cases, runs in SIZES:
            print(f"building {cases:,} cases of {runs:,} runs", file=sys.stderr)
            projects.build(root / f"{cases}x{runs}", cases, runs)
        projects.pytest_storage(root / ".benchmarks", 1000, 500)
        print("timing", file=sys.stderr)
        costs = in_turns(jobs(root), repeats)
        costs["peer"] = once(Job(["-m", "pytest_benchmark", "compare", "--group-by=name", "--columns=median"], root))
    return int(not table(costs))


if __name__ == "__main__":
    sys.exit(main())
