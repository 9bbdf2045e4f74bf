"""The text of the two files."""

import json
import textwrap
from collections.abc import Mapping, Sequence

import yaml

from gate.init.recipes import Job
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
{steps}      - uses: org/speed-gate@v1 # org: wherever speed-gate is hosted
{env}        with:
{inputs}          against: base # measure the base commit too, in turns with the change
          profile: true # name the functions behind a slowdown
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


def workflow(job: Job, branch: str, given: Mapping[str, str | None], checkout: Mapping[str, object]) -> str:
    """A workflow that records on the default branch and checks pull requests."""
    inputs = {"setup": job.build.setup, "run": job.command or _PLACEHOLDER, "results": job.results, **given}
    if any("${{" in (value or "") for value in (*inputs.values(), branch)):
        raise GateError("the command holds '${{', which GitHub would evaluate; give one without it with --run")
    return _WORKFLOW.format(
        branch=_quoted(branch),
        steps=_block([{"uses": "actions/checkout@v7", "with": checkout}, *job.build.steps], 6),
        env=_block({"env": job.build.env}, 8) if job.build.env else "",
        inputs="".join(line(key, value) for key, value in inputs.items() if value),
    )


def line(key: str, value: str) -> str:
    """One input of the gate's step."""
    return _block({key: value}, 10)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _block(data: object, indent: int) -> str:
    return textwrap.indent(yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=10_000), " " * indent)
