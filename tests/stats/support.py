"""Made-up histories, and the two ways of asking about them: through `gate.check`, or with bare arrays."""

from types import SimpleNamespace

import numpy as np

import gate
from gate import stats


def steady(runs=20, cases=1, noise=0.01, level=100.0, seed=0):
    """Runs × cases of independent noise."""
    return level * np.exp(np.random.default_rng(seed).normal(0, noise, (runs, cases)))


def then(history, *values):
    """One more run for each value, with every case at that value."""
    return np.vstack([history, *(np.broadcast_to(value, history.shape[1]) for value in values)])


def run(values, unit="ms", machine=None, **beside):
    """Cases named c0, c1, …; `base=` and `reference=` give a value for each."""
    cases = []
    for index, value in enumerate(np.atleast_1d(values).tolist()):
        sides = {key: {"value": float(np.atleast_1d(side)[index])} for key, side in beside.items()}
        if not np.isnan(value):
            cases.append({"name": f"c{index}", "unit": unit, "value": value, **sides})
    return gate.Run.from_dict({"cases": cases, "machine": machine})


def check(history, *attempts, unit="ms", **settings):
    """The verdict on each case. Rows of the history and attempts may be Runs or plain values."""

    def runs(rows):
        return [row if isinstance(row, gate.Run) else run(row, unit) for row in rows]

    return gate.check(runs(attempts), history=runs(history), thresholds=gate.Thresholds.from_dict(settings)).cases


def blocked(cases):
    return [case.name for case in cases if case.blocks]


def against_history(past, now, budget=0.02, **references):
    width = past.shape[1]
    rules = {"higher": np.zeros(width, bool), "min_change": np.full(width, 0.03), "budget": budget}
    return stats.against_history(np.atleast_2d(now), past, **rules, **references)


def against_base(head, base, past_ratios=None, budget=0.02):
    """From arrays of cases × rounds, or cases × rounds × samples."""
    cases = range(len(head))
    past = [] if past_ratios is None else [run(row * 100, base=[100] * len(row)) for row in past_ratios]
    heads, bases = (np.atleast_3d(side).astype(float).transpose(1, 0, 2).tolist() for side in (head, base))
    attempts = [
        gate.Run.from_dict(
            {"cases": [{"name": f"c{c}", "unit": "ms", "samples": now[c], "base": {"samples": old[c]}} for c in cases]}
        )
        for now, old in zip(heads, bases, strict=True)
    ]
    found = check(past, *attempts, false_alarms=f"{100 * budget:g}%")
    by_status = {status: np.array(statuses(found)) == status for status in ("slower", "suspect", "faster")}
    low, high = np.array([case.interval for case in found]).T
    return SimpleNamespace(**by_status, low=low, high=high, detectable=np.array([case.detectable for case in found]))


def statuses(cases):
    return [case.status for case in cases]
