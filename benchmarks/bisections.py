"""Live bisections of 32 commits, of which one makes a pytest-benchmark case 10% slower. Run it on an idle machine."""

import argparse
import json
import random
import statistics
import tempfile
from pathlib import Path

from kits import REPEATS, commit, kits, timed

COMMITS = 32


def bisection(cases: int, seconds: float) -> tuple[str, float]:
    """How it ended, and its cost in plain runs of the harness."""
    kit = kits(cases, seconds)["pytest-benchmark"]
    culprit, slowed = random.randint(1, COMMITS), random.randrange(cases)
    with tempfile.TemporaryDirectory() as scratch:
        folder, repeats, commits = Path(scratch), [REPEATS] * cases, []
        for position in range(COMMITS + 1):
            repeats[slowed] = REPEATS + (REPEATS // 10 if position >= culprit else 0)
            commits.append(commit(folder, kit.files(repeats), position))
        plain, _ = timed(kit.command, folder)
        taken, printed = timed(kit.gate("bisect", commits[0], commits[-1]), folder)
    named = [each["commit"] for each in json.loads(printed)["culprits"]]
    return "right" if named == [commits[culprit]] else "wrong" if named else "none", taken / plain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--cases", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=0.1, help="that the harness spends on a case")
    given = parser.parse_args()
    outcomes, costs = [], []
    for _ in range(given.trials):
        outcome, cost = bisection(given.cases, given.seconds)
        outcomes.append(outcome)
        costs.append(cost)
        print(f"{outcome}, in {cost:.1f} plain runs", flush=True)
    right, wrong = outcomes.count("right"), outcomes.count("wrong")
    print(f"{right} of {given.trials} named the commit and {wrong} a wrong one")
    print(f"plain runs: {statistics.mean(costs):.1f} on average, {max(costs):.1f} at most")


if __name__ == "__main__":
    main()
