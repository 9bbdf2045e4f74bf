"""Times the action's set-up beside `python -m venv` and `pip install` of the same pinned packages.

The two take turns, each in a new folder and with pip's cache off, as on a runner that has never seen them. The action
compiles no module in advance, so the first check, which pays for that, is timed as well.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TARGET = 0.5
# Both sides must start from this Python, and setup.sh takes the first on PATH.
COLD = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PIP_NO_CACHE_DIR": "1",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}
FIRST_CHECK = (
    "import gate, gate.ci; case = {'name': 'a', 'unit': 's'};"
    "runs = [gate.Run.from_dict({'cases': [case | {'value': 1 + i % 7 / 100}]}) for i in range(31)];"
    "gate.check(runs[-1], history=runs[:-1])"
)


def run(*command: str | Path) -> str:
    done = subprocess.run(command, cwd=ROOT, env=COLD, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


def with_the_action(folder: Path) -> Path:
    return Path(run(shutil.which("bash") or "bash", ROOT / "gate/ci/setup.sh", folder))


def with_pip(folder: Path) -> Path:
    run(sys.executable, "-m", "venv", folder)
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    run(python, "-m", "pip", "install", "--no-deps", "--requirement", ROOT / "requirements.txt")
    return python


def timed(set_up: Callable[[Path], Path]) -> tuple[float, float]:
    """The seconds until the environment stands, and until its first check has ended."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        python = set_up(Path(folder))
        ready = time.perf_counter()
        run(python, "-c", FIRST_CHECK)
        return ready - start, time.perf_counter() - start


def medians(repeats: int) -> list[tuple[float, float]]:
    """The action's and pip's seconds: for the set-up, and then with the first check."""
    turns = [(timed(with_the_action), timed(with_pip)) for _ in range(repeats)]
    return [
        (statistics.median(ours[stop] for ours, _ in turns), statistics.median(pips[stop] for _, pips in turns))
        for stop in (0, 1)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    if repeats < 1:
        parser.error("--repeats must be 1 or more")
    set_up, checked = medians(repeats)
    for title, (ours, pips) in (("set-up", set_up), ("with the first check", checked)):
        print(f"{title}: the action {ours:.1f} s, venv and pip {pips:.1f} s, ratio {ours / pips:.2f}")
    print(f"medians of {repeats}; the set-up's target is a ratio of at most {TARGET:g}")
    return int(set_up[0] > TARGET * set_up[1])


if __name__ == "__main__":
    sys.exit(main())
