"""Prints the scores of docs/method.md: false blocks and catches on a folder of real CI histories.

Each history is a JSON file with `cases`, a list of {"name", "unit", "better"}, and `runs`, oldest first. A run has
`values`, one for each case or null. Where the base was measured in the same job, it has `samples` and `base` instead,
each with a list of samples for each case.
"""

import argparse
import json
import random
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import gate
from gate.stats import WINDOW
from gate.stats.arrays import Bools, Floats

# As `python benchmarks/scores.py` or `python -m benchmarks.scores`.
sys.path.append(str(Path(__file__).parent))
from other_tools import AGAINST_BASE, AGAINST_HISTORY

# Runs before the first and after the last one that is judged. The later ones tell whether a slowdown was real.
LEAD_IN, LEAD_OUT = 30, 8
# Only a case with so many earlier runs is chosen to be slowed.
ESTABLISHED = 20
SAMPLES = 10
COLUMNS = ["False blocks", "One case +10%", "+20%", "+50%", "All cases +20%"]
AGAIN = "speed-gate, measuring again"


class Trial(NamedTuple):
    """One run, slowed for one column of the table. Arrays have an entry for each case."""

    column: int
    factors: Floats
    really_slower: Bools

    def counts(self, blocks: Bools) -> bool:
        """Whether these blocks are a catch or, if nothing was slowed, a false block."""
        slowed = self.factors > 1
        fair = 2 * np.sum(blocks & (slowed | self.really_slower)) >= np.sum(blocks)
        return bool(fair and np.any(blocks & slowed)) if slowed.any() else not fair


class Replay(NamedTuple):
    """For each row of the table, every trial with a score for each case. The gate's score is 1 if it blocks."""

    rows: dict[str, list[tuple[Trial, Floats]]]
    measured_again: list[bool]

    def rate(self, row: str, column: int, setting: float) -> float:
        outcomes = [trial.counts(scores > setting) for trial, scores in self.rows[row] if trial.column == column]
        return float(np.mean(outcomes))


def trials(chance: random.Random, candidates: Bools, really_slower: Bools) -> Iterator[Trial]:
    victim = np.arange(len(candidates)) == chance.choice(np.flatnonzero(candidates).tolist())
    for column, extra in enumerate([0 * victim, 0.1 * victim, 0.2 * victim, 0.5 * victim, np.full(len(victim), 0.2)]):
        yield Trial(column, 1.0 + extra, really_slower)


def judged_rows(runs: int, most: int) -> list[int]:
    last = runs - LEAD_OUT
    return np.unique(np.linspace(LEAD_IN, last, np.clip(last - LEAD_IN, 0, most)).astype(int)).tolist()


def really_slower(times: Floats, row: int) -> Bools:
    """The cases whose jump at this run is new, and of which five later runs keep half."""
    costs = np.log(times)
    before = np.nanmedian(costs[row - 5 : row], axis=0)
    half_jump = (costs[row] - before) / 2
    lasts = np.nanmedian(costs[row + 2 : row + 7], axis=0) - before >= half_jump
    came_earlier = costs[row] - costs[row - 1] < half_jump
    return (half_jump > 0) & lasts & ~came_earlier


def ask(cases: list[Any], attempts: list[gate.Run], past: list[gate.Run], budget: float) -> tuple[Floats, bool]:
    """Which cases block, and whether the gate would measure again."""
    verdict = gate.check(attempts, past, gate.Thresholds.from_dict({"false_alarms": f"{budget:g}%"}))
    blocking = {case.name for case in verdict.cases if case.blocks}
    in_doubt = any(case.status in ("slower", "suspect") for case in verdict.cases)
    return np.array([float(case["name"] in blocking) for case in cases]), in_doubt


def replay_values(cases: list[Any], runs: list[Any], budget: float, most: int) -> Replay:
    values = np.array([run["values"] for run in runs], dtype=float)
    is_rate = np.array([case["better"] == "higher" for case in cases])
    times = np.where(is_rate, 1 / values, values)

    def run_at(row: int, factors: Floats | float = 1.0) -> gate.Run:
        slowed = np.where(is_rate, values[row] / factors, values[row] * factors).tolist()
        measured = [case | {"value": value} for case, value in zip(cases, slowed, strict=True) if not np.isnan(value)]
        return gate.Run.from_dict({"cases": measured})

    history, chance, replay = [run_at(row) for row in range(len(runs))], random.Random(0), Replay(defaultdict(list), [])
    for row in judged_rows(len(runs), most):
        window = slice(max(row - WINDOW, 0), row)
        established = np.sum(~np.isnan(times[window]), axis=0) >= ESTABLISHED
        candidates = established & ~np.isnan(times[row - 1 : row + 2]).any(axis=0)
        if not candidates.any():
            continue
        for trial in trials(chance, candidates, really_slower(times, row)):
            attempts = [run_at(row, trial.factors)]
            blocks, in_doubt = ask(cases, attempts, history[window], budget)
            replay.rows["speed-gate, one run"].append((trial, blocks))
            for tool, (rule, _) in AGAINST_HISTORY.items():
                replay.rows[tool].append((trial, rule(times[window], times[row] * trial.factors)))
            if trial.column == 0:
                replay.measured_again.append(in_doubt)
            if in_doubt:
                blocks, _ = ask(cases, [*attempts, run_at(row + 1, trial.factors)], history[window], budget)
                trial = trial._replace(really_slower=trial.really_slower | really_slower(times, row + 1))
            replay.rows[AGAIN].append((trial, blocks))
    return replay


def replay_pairs(cases: list[Any], runs: list[Any], budget: float, most: int) -> Replay:
    heads, bases = np.full((2, len(runs), len(cases), SAMPLES), np.nan)
    for row, run in enumerate(runs):
        for column, sides in enumerate(zip(run["samples"], run["base"], strict=True)):
            if all(side and len(side) == SAMPLES and all(side) for side in sides):
                heads[row, column], bases[row, column] = sides
    measured = ~np.isnan(heads[:, :, 0])

    def run_at(row: int, head: Floats) -> gate.Run:
        pairs = [
            cases[column] | {"samples": head[column].tolist(), "base": {"samples": bases[row, column].tolist()}}
            for column in np.flatnonzero(measured[row])
        ]
        return gate.Run.from_dict({"cases": pairs})

    history, chance = [run_at(row, head) for row, head in enumerate(heads)], random.Random(0)
    replay = Replay(defaultdict(list), [])
    # Such histories are rare, so more of each is used.
    for row in judged_rows(len(runs), 2 * most):
        pasts = {"with history": history[max(row - WINDOW, 0) : row], "no history": []}
        for trial in trials(chance, measured[row], np.zeros(len(cases), dtype=bool)):
            head = heads[row] * trial.factors[:, None]
            attempts = [run_at(row, head)]
            for name, past in pasts.items():
                replay.rows[f"speed-gate, same job, {name}"].append((trial, ask(cases, attempts, past, budget)[0]))
            for tool, (rule, _) in AGAINST_BASE.items():
                replay.rows[tool].append((trial, rule(bases[row], head)))
    return replay


def replay_file(path: Path, budget: float, most: int) -> Replay:
    warnings.simplefilter("ignore", RuntimeWarning)  # numpy's, for a case that a stretch of runs lacks
    try:
        history = json.loads(path.read_bytes())
        cases, runs = history["cases"], history["runs"]
        replay = replay_values if "values" in runs[0] else replay_pairs
    except (ValueError, LookupError, TypeError):
        raise gate.GateError(f"{path}: not a history; --help describes the format") from None
    return replay(cases, runs, budget, most)


def mean_rate(replays: list[Replay], row: str, column: int, setting: float) -> float:
    """Every history that has the row counts once."""
    return float(np.mean([replay.rate(row, column, setting) for replay in replays if row in replay.rows]))


def best_setting(replays: list[Replay], row: str, budget: float) -> float:
    """The most sensitive setting down to which another tool's rule keeps to the budget."""
    unslowed = [scores for replay in replays for trial, scores in replay.rows.get(row, []) if trial.column == 0]
    best, *lower = sorted({np.nan_to_num(scores).max() for scores in unslowed}, reverse=True)
    for setting in lower:
        if mean_rate(replays, row, 0, setting) > budget / 100:
            break
        best = setting
    return best


def print_row(label: str, replays: list[Replay], row: str, setting: float = 0.0) -> None:
    false, *caught = (mean_rate(replays, row, column, setting) for column in range(len(COLUMNS)))
    print(f"| {label} | {false:.1%} | " + " | ".join(f"{rate:.0%}" for rate in caught) + " |")


def print_table(by_name: dict[str, Replay], budget: float, each: bool) -> None:
    replays, tools = list(by_name.values()), AGAINST_HISTORY | AGAINST_BASE
    rows = list(dict.fromkeys(row for replay in replays for row in replay.rows))
    print("| | " + " | ".join(COLUMNS) + " |\n|---|" + "--:|" * len(COLUMNS))
    for row in (row for row in rows if row not in tools):
        print_row(row, replays, row)
        for name, replay in by_name.items():
            if each and row in replay.rows:
                print_row(f"… {name}", [replay], row)
    for row in (row for row in rows if row in tools):
        print_row(f"{row}, default", replays, row, tools[row].default)
        print_row("… tuned", replays, row, best_setting(replays, row, budget))
    if again := [np.mean(replay.measured_again) for replay in replays if replay.measured_again]:
        print(f"\n{np.mean(again):.0%} of unchanged runs were measured again.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of histories, as *.json")
    parser.add_argument("--budget", type=float, default=2, help="false_alarms, in percent")
    parser.add_argument("--runs", type=int, default=100, help="how many runs of each history to judge")
    parser.add_argument("--each", action="store_true", help="also print each history's own scores")
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*.json"))
    try:
        with ProcessPoolExecutor() as pool:
            replays = list(pool.map(partial(replay_file, budget=options.budget, most=options.runs), paths))
    except gate.GateError as error:
        parser.error(str(error))
    if not any(replay.rows for replay in replays):
        parser.error(f"{options.folder} holds no history of more than {LEAD_IN + LEAD_OUT} runs")
    print_table({path.stem: replay for path, replay in zip(paths, replays, strict=True)}, options.budget, options.each)
    return 0


if __name__ == "__main__":
    sys.exit(main())
