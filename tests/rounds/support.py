"""A made-up machine: rounds are drawn from a seeded generator, and time passes only on paper."""

import math
from unittest.mock import patch

import numpy as np

from gate import Thresholds
from gate.measure.schedule import compare_sides
from gate.measure.sides import Side, measured
from gate.model.rounds import Round
from tests.support import run

START_SECONDS, CASE_SECONDS = 1.0, 0.5


def heavy_tailed(rng, spread):
    """Student's t with three degrees of freedom, and now and then a core at its other speed."""
    return spread * rng.standard_t(3) / math.sqrt(3) + (rng.choice([-0.6, 0.6]) if rng.random() < 0.02 else 0.0)


class PaperMeter:
    def __init__(self, draw, method="lockstep", starts=math.inf):
        self.draw, self.method, self.starts_left = draw, method, starts
        self.now, self.asked = 0.0, []

    def method_of(self, _):
        return self.method

    def round(self, base, head, ids, seconds):
        self.starts_left -= 1
        self.asked.append([id_.name for id_ in ids])
        self.now += START_SECONDS + len(ids) * (seconds if self.method == "lockstep" else 2 * CASE_SECONDS)
        return {id_: self.draw(id_.name) for id_ in ids}


def side(values, unit="ms"):
    runs = [run(values, unit)]
    return Side(None, runs, START_SECONDS + CASE_SECONDS * len(values), measured(runs))


def compare(meter, base, head, max_time=None, **settings):
    """Each case's comparison, by name."""
    with patch("gate.measure.schedule.time") as clock:
        clock.monotonic = lambda: meter.now
        found = compare_sides(meter, base, head, Thresholds.from_dict(settings), max_time)
    return {id_.name: comparison for id_, comparison in found.items()}


def simulate(seed, cases, spread, slower=0.0, starts=math.inf, **settings):
    """One commit, which makes the case `c0` slower. The cases' noises differ threefold either way."""
    rng = np.random.default_rng(seed)
    spreads = {f"c{n}": spread * 3 ** rng.uniform(-1, 1) for n in range(cases)}

    def draw(name):
        return Round(100.0, 100 * (1 + slower * (name == "c0")) * math.exp(heavy_tailed(rng, spreads[name])))

    meter, plain = PaperMeter(draw, starts=starts), side(dict.fromkeys(spreads, 100))
    found = compare(meter, plain, side(dict.fromkeys(spreads, 100)), **settings)
    return found, 2 + meter.now / plain.seconds
