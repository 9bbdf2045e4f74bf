"""Two-sided files, and what a verdict says of their cases."""

import re
import shlex
import sys
from pathlib import Path

PYTHON = shlex.quote(sys.executable)
# Only a gross slowdown counts, so that a loaded machine settles every case in a few rounds.
TOLERANT = {"thresholds.yaml": "min_change: 40%\nfalse_alarms: 5%\n"}
PYTEST = f"{PYTHON} -m pytest"
RESULTS = ("--results", "r.json")
QUICK_PYTEST = TOLERANT | {
    "pytest.ini": "[pytest]\naddopts = --benchmark-max-time=0.02 --benchmark-min-rounds=3 -p no:hypothesispytest\n",
    # Describing the processor takes a second.
    "conftest.py": "import pytest_benchmark.plugin\npytest_benchmark.plugin.get_cpu_info = dict\n",
}


def on_side(text, side):
    return re.sub(r"<<(.*?)\|(.*?)>>", r"\1" if side == "base" else r"\2", text)


def save(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
        if text.startswith("#!"):
            Path(name).chmod(0o755)


def cases(done, metric=None):
    assert done.code != 2 or done.out, done.err
    return {case["name"]: case for case in done.json["cases"] if case.get("metric") == metric}


def methods(done):
    return {name: case.get("method") for name, case in cases(done).items()}


def slower(done):
    return {name for name, case in cases(done).items() if case["status"] == "slower"}


def fallbacks(done):
    return " ".join(warning for warning in done.json["warnings"] if "not in turns" in warning)


def assert_caught_in_lockstep(done, slow, steady=()):
    assert fallbacks(done) == "", fallbacks(done)
    assert methods(done) == dict.fromkeys([*slow, *steady], "lockstep"), methods(done)
    assert (done.code, slower(done)) == (1, set(slow)), done.out


def blamed(done, name):
    """The function that gained most."""
    profile = cases(done)[name]["profile"]
    assert profile, done.out
    return profile[0]
