"""The text of the two files."""

import json
import textwrap
from collections.abc import Mapping, Sequence

import yaml

from gate.commands.init.recipes import Recipe
from gate.model import Case, GateError, Run
from gate.output.numbers import quantity

_THRESHOLDS = """\
# yaml-language-server: $schema=https://raw.githubusercontent.com/org/speed-gate/v1/gate/thresholds/schema.json

# Of the pull requests that change nothing, the share that may be blocked: for the whole suite, not for each case.
false_alarms: 2%
# A smaller slowdown never blocks, however certain it is.
min_change: 3%
# Comment, and never block, while you try the gate out:
# advisory: true

# Every case is held against its history without being listed here. An entry adds a hard limit or changes a rule;
# * is the only wildcard. Once there is a history, `speed-gate backtest --suggest` prints limits that fit its noise.
cases:
"""
_WORKFLOW = """\
name: speed
on:
  push:
    branches: [{branch}]
  pull_request:
    types: [opened, synchronize, reopened, labeled] # labeled: so that accept-slowdown takes effect at once
  merge_group:
permissions: {{}}
jobs:
  speed:
    runs-on: ubuntu-latest
    permissions:
      contents: write # the history branch, and switching auto-merge off
      pull-requests: write # the comment and the label
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
{steps}      - uses: org/speed-gate@v1 # org: wherever speed-gate is hosted
        with:
{inputs}          # Also measure the base commit, in turns: that needs no history, and takes about four times as long.
          # against: base
"""
_PLACEHOLDER = "./your-benchmarks"
_EXAMPLES = 5


def thresholds(run: Run | None, stated: Sequence[Case]) -> str:
    """Limits are only shown as comments: numbers from a laptop would not fit the CI's machine."""
    lines = [f"  {_quoted(case.name)}: {{better: {case.better}}}" for case in stated if case.better and not case.metric]
    measured = [case for case in run.cases if case.value and not case.metric] if run else []
    for case in [case for case in measured if case not in stated][:_EXAMPLES]:
        value, higher = case.value or 0.0, case.direction == "higher"
        limit = quantity(float(f"{value * (0.5 if higher else 2):.2g}"), case.unit).replace(",", "")
        now = _quoted(quantity(value, case.unit))[1:-1]
        lines += [
            f"  # {_quoted(case.name)}:",
            f"  #   {'min' if higher else 'max'}: {_quoted(limit)[1:-1]}  # it measured {now}",
        ]
    lines += ['  # "noisy/*":', "  #   min_change: 10%", '  # "experimental/*":', "  #   advisory: true"]
    return _THRESHOLDS + "\n".join(lines) + "\n"


def workflow(recipe: Recipe, branch: str, given: Mapping[str, str | None]) -> str:
    """A workflow that records on the default branch and checks pull requests."""
    inputs = {"run": recipe.command or _PLACEHOLDER, "results": recipe.results, **given}
    if any("${{" in (value or "") for value in (*inputs.values(), branch)):
        raise GateError("the command holds '${{', which GitHub would evaluate; give one without it with --run")
    return _WORKFLOW.format(
        branch=_quoted(branch),
        steps=_block(list(recipe.steps), 6) if recipe.steps else "",
        inputs=_block({key: value for key, value in inputs.items() if value}, 10),
    )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _block(data: object, indent: int) -> str:
    return textwrap.indent(yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=10_000), " " * indent)
