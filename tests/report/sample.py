"""Made-up histories for the report."""

import hashlib
import json
import random
import re
from datetime import UTC, datetime, timedelta
from functools import cache

import gate
from gate.report import page

URL = "https://example.com/org/engine"
START = datetime(2026, 1, 5, 9, 30, tzinfo=UTC)


def commit(index):
    return hashlib.sha1(str(index).encode()).hexdigest()


def run(index, cases, **fields):
    """`cases` maps a name to a value in ms, to the keys of a case, or to None for a case that this run lacks."""
    entries = [
        {"name": name, "unit": "ms", **(case if isinstance(case, dict) else {"value": case})}
        for name, case in cases.items()
        if case is not None
    ]
    time = START + timedelta(hours=17 * index)
    return gate.Run.from_dict({"commit": commit(index), "time": time.isoformat(), "cases": entries, **fields})


def history(columns, *, start=0, **fields):
    """Records from a list of values for each name."""
    rows = zip(*columns.values(), strict=True)
    return [run(start + i, dict(zip(columns, row, strict=True)), **fields).record for i, row in enumerate(rows)]


def noisy(level, count, noise=0.005, seed=1):
    rng = random.Random(f"{level} {seed}")
    return [level * rng.lognormvariate(0, noise) for _ in range(count)]


def each(values, **keys):
    return [{"value": value, **keys} for value in values]


def report(records, settings=None, candidate=(), url=URL, tags=None):
    """The page, with the candidate's runs judged as the command would judge them."""
    thresholds = gate.Thresholds.from_dict(settings)
    verdict = gate.check(candidate, records, thresholds) if candidate else None
    return page(records, thresholds, candidate=verdict, repository_url=url, tags=tags)


def data(html):
    return json.loads(re.search(r'<script id="data" type="application/json">(.*?)</script>', html, re.S)[1])


@cache
def clear_cut(*attempts):
    """Cases that any sound statistics would judge alike. `attempts` are a candidate's values for "steady"."""
    columns = {
        "steady": [*noisy(10, 59), 10],
        "stepped": noisy(20, 30) + noisy(30, 30),
        "jumped": [*noisy(40, 59), 80],
        "capped": noisy(200, 60),
        "young": [None] * 58 + [3, 3],
        "gone": noisy(7, 30) + [None] * 30,
    }
    place = {"suite": "core", "machine": "x86"}
    records = history(columns, **place)
    records += history({"steady": noisy(15, 20)}, start=40, suite="core", machine="arm")
    records += history({"start-up": noisy(70, 20, 0.05)}, start=40, suite="cli", machine="x86")
    limits = {"stepped": {"max": "33ms"}, "capped": {"max": "190ms"}}
    usual = {"stepped": 30, "jumped": 40, "capped": 189, "young": 3}
    return report(records, {"cases": limits}, [run(60, usual | {"steady": value}, **place) for value in attempts])


@cache
def showcase(*, candidate=True):
    """A project with one case of every kind."""
    resnet = noisy(128, 110, 0.006)
    columns = {
        "parse/large.json": noisy(44, 34, 0.012) + noisy(38, 41, 0.012) + noisy(41.5, 35, 0.012),
        "render/table": noisy(8.2, 98) + [value * 1.02**step for step, value in enumerate(noisy(8.2, 12, seed=2), 1)],
        "serve/requests": each(noisy(1840, 98, 0.015) + noisy(2310, 12, 0.015), unit="req/s"),
        "index/build": noisy(612, 97, 0.01) + noisy(701, 13, 0.01),
        "resnet50": [
            {"value": value, "reference": {"name": "PyTorch", "value": other}}
            for value, other in zip(resnet, noisy(140, 110, 0.006), strict=True)
        ],
        "query/join": noisy(0.0231, 110, 0.04),
        "query/scan": [None if 40 < i < 52 else value for i, value in enumerate(noisy(96, 110, 0.02))],
        "cache/warm": [None] * 107 + noisy(3.1, 3),
        "legacy/export": noisy(250, 60, 0.02) + [None] * 50,
    }
    place = {"suite": "core", "machine": "AMD EPYC 7763"}
    records = history(columns, **place) + history(
        {"start-up": noisy(71, 30, 0.02)}, start=80, suite="cli", machine="M2"
    )
    limits = {"parse/large.json": {"max": "50ms"}, "resnet50": {"max": "135ms", "min_relative_speed": 1.05}}
    last = {name: values[-1] for name, values in columns.items()}
    attempts = [run(110, last | {"parse/large.json": value}, **place) for value in (48.3, 47.6, 48.0)]
    return report(records, {"cases": limits}, attempts if candidate else ())


@cache
def oddities():
    """Every series that is awkward to draw, and a candidate that fails one case, lacks one and adds one."""
    columns = {
        "always zero": each([0] * 30, unit="B"),
        "from zero": each([0] * 30, unit="B"),
        "to zero": noisy(5, 15) + [0] * 15,
        "stalled": each(noisy(900, 30), unit="ops/s"),
        "constant": [7] * 30,
        "one run": [None] * 29 + [3],
        "every other run": [value if i % 2 else None for i, value in enumerate(noisy(9, 30, 0.03))],
        "spike": [*noisy(10, 12, 0.02), 900, *noisy(10, 17, 0.02, seed=2)],
        "thousandfold": noisy(4000, 15, 0.05) + noisy(4, 15, 0.05),
        "huge": each(noisy(3e40, 30), unit="cycles", better="lower"),
        "tiny": each(noisy(3e-40, 30), unit="J", better="lower"),
        "undecided": each(noisy(12, 30, 0.1), unit="widgets", metric="count"),
        "far limit": noisy(2, 30),
        "crashes": noisy(20, 30),
        "dropped": noisy(21, 30),
        "long/" + "name_without_spaces_" * 9: noisy(22, 30),
    }
    now = {name: values[-1] for name, values in columns.items()} | {
        "from zero": {"value": 64, "unit": "B"},
        "stalled": {"value": 0, "unit": "ops/s"},
        "crashes": {"error": "timed out"},
        "dropped": None,
        "added": {"value": 25, "reference": {"name": "zlib", "value": 24}},
    }
    limits = {"far limit": {"max": "1s"}, "added": {"max": "20ms", "min_relative_speed": 1.1}}
    return report(history(columns), {"cases": limits}, [run(30, now)])
