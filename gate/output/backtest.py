"""A backtest for the terminal."""

from collections import Counter

from gate.backtest import Backtest
from gate.model import label
from gate.output.numbers import quantity, share
from gate.output.terminal import aligned
from gate.output.words import count

_SHOWN = 20


def summary(result: Backtest) -> str:
    """Each case's sensitivity, what blocked and why, and the totals last."""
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
    table = {head: cells for head, cells in table.items() if head not in ("Suite", "Machine") or len(set(cells)) > 1}
    lines = [*aligned(table, ("Baseline", "Spread", "Detects", "Blocked", "Noise")), ""]
    if result.blocks:
        lines += [*_causes(result), "", *_blocks(result), ""]
    lines.append(
        f"{result.blocked:,} of {count(result.runs, 'run')} would have been blocked "
        f"({share(result.blocked / max(result.judged, 1))} of the {result.judged:,} that could be judged)."
    )
    if result.blocks:
        lines.append(f"{result.noise:,} of those look like noise: the runs after them went back by themselves.")
    lines.append("Detects is the smallest slowdown that blocks a case now. Each run counts as measured once.")
    return "\n".join(lines)


def _causes(result: Backtest) -> list[str]:
    causes = [cause for block in result.blocks for cause in block.causes]
    every = Counter((label(cause.name, cause.metric), cause.rule) for cause in causes)
    noise = Counter((label(cause.name, cause.metric), cause.rule) for cause in causes if cause.fate == "noise")
    top = [key for key, _ in every.most_common(_SHOWN)]
    table = {
        "Blocked by": [rule for _, rule in top],
        "Case": [name for name, _ in top],
        "Runs": [str(every[key]) for key in top],
        "Noise": [str(noise[key]) for key in top],
    }
    return aligned(table, ("Runs", "Noise")) + _more(len(every))


def _blocks(result: Backtest) -> list[str]:
    blocks = result.blocks[-_SHOWN:]
    table = {
        "Blocked run": [f"{b.time.date() if b.time else ''} {(b.commit or '')[:7]}".strip() for b in blocks],
        "Looks": [{"noise": "like noise", "real": "real", "unknown": "too recent to tell"}[b.fate] for b in blocks],
        "Cases": [", ".join(dict.fromkeys(label(cause.name, cause.metric) for cause in b.causes)) for b in blocks],
    }
    return aligned(table, ()) + _more(len(result.blocks))


def _more(total: int) -> list[str]:
    return [f"… and {total - _SHOWN:,} more; --json lists them all"] if total > _SHOWN else []
