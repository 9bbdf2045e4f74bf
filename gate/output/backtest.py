"""A backtest for the terminal."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import median_high

from gate.backtest import Backtest, Block, Cause
from gate.model import label
from gate.output.change import change
from gate.output.numbers import quantity, share
from gate.output.terminal import aligned
from gate.output.words import count

_MOST_BLOCKS = 10
_MOST_CAUSES = 20
_FATES = {"noise": "like noise", "real": "real", "unknown": "too recent to tell"}


def summary(result: Backtest) -> str:
    """The answer and the blocked runs first; then what blocked most, and each case's sensitivity."""
    paragraphs = [list(_answer(result))]
    if result.blocks:
        paragraphs += [_blocks(result), _causes(result)]
    footnote = "Detects is the smallest slowdown that blocks a case now. Each run counts as measured once."
    paragraphs.append([*_cases(result), footnote])
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def _answer(result: Backtest) -> Iterator[str]:
    if not result.judged:
        yield f"None of the {count(result.runs, 'run')} could be judged; record more runs, or set limits."
        return
    yield (
        f"{result.blocked:,} of {count(result.runs, 'run')} would have been blocked "
        f"({share(result.blocked / result.judged)} of the {result.judged:,} that could be judged)."
    )
    if result.blocks:
        real = sum(block.fate == "real" for block in result.blocks)
        yield (
            f"{real:,} of those {_look(real)} real, and {result.noise:,} {_look(result.noise)} like noise: "
            "the runs after went back by themselves."
        )
    if sizes := [case.detectable for case in result.cases if case.detectable is not None]:
        noisiest = f", and of {share(max(sizes))} the noisiest" if max(sizes) > median_high(sizes) else ""
        yield f"A slowdown of {share(median_high(sizes))} now blocks the typical case{noisiest}."


def _look(amount: int) -> str:
    return "looks" if amount == 1 else "look"


def _blocks(result: Backtest) -> list[str]:
    """The newest first, each with its largest slowdown."""
    blocks = sorted(result.blocks, key=lambda block: block.time.timestamp() if block.time else 0)[::-1][:_MOST_BLOCKS]
    table = {
        "Blocked run": [f"{b.time.date() if b.time else ''} {(b.commit or '')[:7]}".strip() for b in blocks],
        "Suite": [block.suite or "" for block in blocks],
        "Machine": [block.machine or "" for block in blocks],
        "Looks": [_FATES[block.fate] for block in blocks],
        "Size": [_size(_largest(block)) for block in blocks],
        "Case": [_blocking_cases(block) for block in blocks],
    }
    return aligned(_without_one_scope(table), ()) + _more(len(result.blocks) - len(blocks))


def _largest(block: Block) -> Cause:
    """For a run that looks real, prefer a cause that looks real too."""
    return max(block.causes, key=lambda c: (c.fate == block.fate, math.inf if c.change is None else c.change))


def _size(cause: Cause) -> str:
    if cause.change is None:
        return "to or from zero"
    if cause.rule in ("max", "min", "min_relative_speed"):
        return f"{share(cause.change)} past its {cause.rule}"
    size = change(cause.change, cause.unit, cause.better)
    return f"drifted {size}" if cause.rule == "max_drift" else size


def _blocking_cases(block: Block) -> str:
    largest = _largest(block)
    others = len({(cause.name, cause.metric) for cause in block.causes}) - 1
    return label(largest.name, largest.metric) + (f" and {others:,} more" if others else "")


def _causes(result: Backtest) -> list[str]:
    causes = [cause for block in result.blocks for cause in block.causes]
    every = Counter((label(cause.name, cause.metric), cause.rule) for cause in causes)
    noise = Counter((label(cause.name, cause.metric), cause.rule) for cause in causes if cause.fate == "noise")
    top = [key for key, _ in every.most_common(_MOST_CAUSES)]
    table = {
        "Blocked by": [rule for _, rule in top],
        "Case": [name for name, _ in top],
        "Runs": [str(every[key]) for key in top],
        "Noise": [str(noise[key]) for key in top],
    }
    return aligned(table, ("Runs", "Noise")) + _more(len(every) - len(top))


def _cases(result: Backtest) -> list[str]:
    cases = sorted(result.cases, key=lambda case: (-case.blocked, -(case.detectable or 0)))
    table = {
        "Case": [label(case.name, case.metric) for case in cases],
        "Suite": [case.suite or "" for case in cases],
        "Machine": [case.machine or "" for case in cases],
        "Baseline": ["" if case.baseline is None else quantity(case.baseline, case.unit) for case in cases],
        "Spread": ["" if case.spread is None else f"±{share(case.spread)}" for case in cases],
        "Detects": ["too few runs" if case.detectable is None else share(case.detectable) for case in cases],
        "Blocked": [str(case.blocked) for case in cases],
        "Noise": [str(case.noise) for case in cases],
    }
    return aligned(_without_one_scope(table), ("Baseline", "Spread", "Detects", "Blocked", "Noise"))


def _without_one_scope(table: dict[str, list[str]]) -> dict[str, list[str]]:
    """A suite or a machine that every row shares is left out."""
    return {head: cells for head, cells in table.items() if head not in ("Suite", "Machine") or len(set(cells)) > 1}


def _more(hidden: int) -> list[str]:
    return [f"… and {hidden:,} more; --json lists them all"] if hidden else []
