"""What `init` tells the user."""

import re
import shlex
from collections.abc import Mapping

from gate.init.recipe import Recipe
from gate.init.trial import Trial
from gate.output.words import clean, count

_PLAIN_RUNS = 3, 5
"""What measuring usually costs, in plain runs of the harness: when nothing is slower, and when something is."""
_LONG_SECONDS = 600
NO_BENCHMARKS = (
    "to gate any command on its time and memory, use `speed-gate init --time COMMAND`; "
    "if the project has a harness, name it with --run COMMAND"
)


def of_trial(trial: Trial, recipe: Recipe) -> list[str]:
    """What was measured, and how long a pull request will take."""
    cases = sum(not case.metric for run in trial.runs for case in run.cases)
    # The change and its base are each built.
    usual, slower = (2 * trial.setup_seconds + runs * trial.run_seconds for runs in _PLAIN_RUNS)
    harness = f" ({recipe.harness})" if recipe.harness else ""
    setup = f", after {_duration(trial.setup_seconds)} of setup" if recipe.setup else ""
    lines = [
        f"It works: {count(cases, 'case')}{harness} in {_duration(trial.run_seconds)}{setup}.",
        f"On a machine like this one, a pull request will take about {_duration(usual)}, "
        f"or {_duration(slower)} when something is slower.",
    ]
    if usual > _LONG_SECONDS:
        lines.append(
            "To shorten that, choose fewer benchmarks in the workflow's `run`, or set `paths` in thresholds.yaml."
        )
    return lines


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 120 else f"{seconds / 60:.{1 if seconds < 600 else 0}f} min"


def next_steps(recipe: Recipe, workflow: str, branch: str, *, tried: bool) -> list[str]:
    """What is left for the user to do."""
    steps = [f"In {workflow}, put the owner of your copy of speed-gate in place of `org`."]
    if not recipe.command and not recipe.timed:
        steps.append(f"Replace the placeholder in its `run` line. Or, {NO_BENCHMARKS}.")
    if not tried:
        steps.append("Check its commands, which were not tried. `setup` must build the project from a fresh checkout.")
    steps.append(
        f"Commit and push. Pull requests are measured against their base; pushes to {clean(branch)} are recorded."
    )
    return ["Next:", *(f"  {number}. {step}" for number, step in enumerate(steps, 1))]


def local_command(recipe: Recipe, branch: str, folder: str, options: Mapping[str, str | None]) -> list[str]:
    """The command line that gives the workflow's verdict. `folder` leads from the current folder to the project's."""
    if not recipe.command and not recipe.timed:
        return []
    pairs = [("against", branch), *options.items(), ("setup", recipe.setup)]
    pairs += [*(("results", name) for name in recipe.results), *(("time", line) for line in recipe.timed)]
    words = [word for name, value in pairs if value for word in (f"--{name}", value)]
    line = " ".join(
        [
            "speed-gate run",
            *map(_quoted, words),
            "--profile",
            *(["--", _quoted(recipe.command)] if recipe.command else []),
        ]
    )
    return [
        "",
        "The same check on this machine:",
        f"  {line}" if folder == "." else f"  cd {shlex.quote(folder)} && {line}",
    ]


def _quoted(word: str) -> str:
    """For a POSIX shell. Double quotes are easier to read around a word that holds single ones."""
    return f'"{word}"' if "'" in word and not re.search(r"""["`\\!]|\$(?!')""", word) else shlex.quote(word)
