"""Live trials of `run --against`, as the table of docs/lockstep.md. Run it on an idle machine.

Each kit needs its own tools, such as Go, Google Benchmark, hyperfine, PyTorch, cargo or Maven.
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from kits import REPEATS, Kit, commit, kits, name_of, timed


def trial(kit: Kit, folder: Path, base: str, cases: int, slowed: int, percent: int) -> tuple[str, float]:
    """One commit, which adds unused code and makes one case slower. Gives how it ended, and the gate's seconds."""
    repeats = [REPEATS] * cases
    repeats[slowed] += REPEATS * percent // 100
    commit(folder, kit.files(repeats), random.randint(1, 9))
    # The head's build, and the base's first one, are no part of measuring.
    timed(kit.setup or "true", folder)
    seconds, printed = timed(kit.gate("run", "--against", base), folder)
    judged = json.loads(printed)["cases"]
    blocking = [case["name"] for case in judged if case["blocks"]]
    if percent and any(name_of(slowed) in name for name in blocking):
        return "caught", seconds
    return "blocked" if blocking else "suspect" if any(c["status"] == "suspect" for c in judged) else "passed", seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kits", nargs="*", default=list(kits(1, 1)))
    parser.add_argument("--trials", type=int, default=8, help="for each kit and slowdown")
    parser.add_argument("--slower", type=int, nargs="+", default=[0, 5, 10], help="in percent, by fives")
    parser.add_argument("--cases", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=0.4, help="that the harness spends on a case")
    given = parser.parse_args()
    print(
        "| Harness | Slower | Trials | Caught | Wrongly blocked | Suspect | Plain runs |\n|---|--:|--:|--:|--:|--:|--:|"
    )
    for name in given.kits:
        kit = kits(given.cases, given.seconds)[name]
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            base = commit(folder, kit.files([REPEATS] * given.cases))
            build = min(timed(kit.setup or "true", folder)[0] for _ in range(2))
            plain = min(timed(kit.command, folder)[0] for _ in range(2))
            if kit.setup:
                # Only to build the base. Its verdict rests on one round, and does not matter.
                subprocess.run(kit.gate("run", "--against", base, "--retries", "0"), cwd=folder, capture_output=True)
            for percent in given.slower:
                slowed = random.sample(range(given.cases), given.cases) * given.trials
                trials = [trial(kit, folder, base, given.cases, case, percent) for case in slowed[: given.trials]]
                ended = Counter(outcome for outcome, _ in trials)
                cost = (statistics.mean(seconds for _, seconds in trials) - build) / plain
                counts = (
                    f"{len(trials)} | {ended['caught'] if percent else ''} | {ended['blocked']} | {ended['suspect']}"
                )
                print(f"| {name} | {percent}% | {counts} | {cost:.1f} |", flush=True)


if __name__ == "__main__":
    main()
