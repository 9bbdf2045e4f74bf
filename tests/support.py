"""Runs, repositories and command lines for the tests."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import gate

ROOT = Path(__file__).parents[1]
ONEFLOW = ROOT / "tests/data/oneflow"


def results(values, unit="ms", **top):
    """results.json for {name: value}; a value may also be the rest of a case."""
    rests = {name: value if isinstance(value, dict) else {"value": value} for name, value in values.items()}
    return {"cases": [{"name": name, "unit": unit, **rest} for name, rest in rests.items()], **top}


def run(values, unit="ms", **top):
    return gate.Run.from_dict(results(values, unit, **top))


def steady(levels, count=20, noise=0.005, seed=0, unit="ms", **top):
    rng = random.Random(seed)
    return [run({n: v * rng.lognormvariate(0, noise) for n, v in levels.items()}, unit, **top) for _ in range(count)]


def check(runs, history=(), partial=False, **settings):
    return gate.check(runs, history, gate.Thresholds.from_dict(settings), partial=partial)


def statuses(verdict):
    return {case.label: case.status for case in verdict.cases}


def write(path, values, unit="ms", **top):
    Path(path).write_text(json.dumps(results(values, unit, **top)), encoding="utf-8")
    return str(path)


def git(*args, cwd=None):
    identity = "-c", "user.name=Test", "-c", "user.email=test@invalid"
    done = subprocess.run(["git", *identity, *map(str, args)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(message="change", cwd=None):
    git("commit", "--quiet", "--allow-empty", "--message", message, cwd=cwd)
    return git("rev-parse", "HEAD", cwd=cwd)


def spawn(*args, **options):
    """The command line as a process of its own."""
    env = os.environ | {"PYTHONPATH": str(ROOT)} | options.pop("env", {})
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options}
    return subprocess.Popen([sys.executable, "-m", "gate", *map(str, args)], env=env, **options)
