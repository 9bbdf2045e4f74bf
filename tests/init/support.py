"""What the tests of `init` share."""

import subprocess
from pathlib import Path

import yaml

WORKFLOW = Path(".github/workflows/speed.yml")


def steps():
    return yaml.safe_load(WORKFLOW.read_text("utf-8"))["jobs"]["speed"]["steps"]


def inputs():
    """Those of the gate's step."""
    return steps()[-1]["with"]


def printed_arguments(done):
    """The arguments of the `speed-gate run` line that `init` printed, as a shell reads them."""
    line = done.out.splitlines()[-1].strip().removeprefix("speed-gate ")
    return subprocess.check_output(["bash", "-c", f"printf '%s\\0' {line}"], text=True).split("\0")[:-1]
