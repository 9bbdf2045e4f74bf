"""The command line that gives the step's verdict on a developer's machine."""

import shlex
from pathlib import Path

from gate.ci.inputs import StepInputs
from gate.ci.step import Step
from gate.history import DEFAULT


def command(step: Step, root: Path | None, against: str | None) -> str | None:
    """To be run in `root`, the top of the checkout. None where it might show a secret."""
    inputs = step.inputs
    if inputs.run and _may_hold_a_secret(inputs, root):
        return None
    options = {
        "--thresholds": inputs.thresholds,
        "--history": None if inputs.history == DEFAULT else inputs.history,
        "--format": inputs.format,
        "--suite": inputs.suite,
    }
    if inputs.run:
        # The history is of the runner's machine, so on any other only the base can show the slowdown.
        options |= {
            "--against": f"origin/{step.event.base_branch}" if _against_base_branch(step) else against,
            "--setup": inputs.setup,
            "--method": inputs.method,
            "--max-time": f"{inputs.max_time:g}" if inputs.max_time else None,
        }
    flags = [word for flag, value in options.items() if value for word in (flag, value)]
    if inputs.run:
        flags += [word for path in inputs.results for word in ("--results", path)]
        line = shlex.join(["speed-gate", "run", *flags, *["--profile"] * inputs.profile, "--", inputs.run])
    else:
        line = shlex.join(["speed-gate", "check", *inputs.results, *flags])
    folder = Path.cwd().resolve().relative_to(root).as_posix() if root else "."
    return line if folder == "." else f"cd {shlex.quote(folder)} && {line}"


def _against_base_branch(step: Step) -> bool:
    return bool(step.event.base_branch) and step.inputs.against in (None, "base")


def _may_hold_a_secret(inputs: StepInputs, root: Path | None) -> bool:
    """The runner fills `${{ secrets.X }}` in before we see an input, and masks it in logs but not in comments."""
    lines = [line.strip() for text in (inputs.run, inputs.setup) if text for line in text.splitlines()]
    if inputs.token and any(inputs.token in line for line in lines):
        return True
    files = (root or Path()).glob(".github/**/*.y*ml")
    workflows = " ".join(path.read_text("utf-8", "replace") for path in files if path.is_file())
    words = (word for line in lines for word in line.split())
    return "secrets." in workflows and not all(word in workflows for word in words)
