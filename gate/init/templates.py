"""The text of the two files."""

import json
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import yaml

from gate.init.files import Files
from gate.init.recipe import Recipe
from gate.model import Case, GateError, Run
from gate.output.numbers import quantity

_THRESHOLDS = """\
# yaml-language-server: $schema=https://raw.githubusercontent.com/org/speed-gate/v1/gate/thresholds/schema.json

# How often a pull request that changes nothing may be blocked by noise. This is for the whole suite, not for each case.
false_alarms: 2%
# A smaller slowdown never blocks, however certain it is.
min_change: 3%
# Comment, and never block, while you try the gate out:
# advisory: true

# The files that can affect the benchmarks. A change that touches none of them passes at once, with no build:
# paths: {paths}

# Every case is compared with its base without being listed here. An entry adds a hard limit or changes a rule;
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


def thresholds(files: Files, run: Run | None, stated: Sequence[Case]) -> str:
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
    return _THRESHOLDS.format(paths=json.dumps(_paths(files))) + "\n".join(lines) + "\n"


def _paths(files: Files) -> list[str]:
    """Everything but the documentation. A list of source folders would hide a slowdown in one that is added later."""
    folders = [f"!{name}/**" for name in ("doc", "docs") if (files.root / name).is_dir()]
    return ["**", "!**.md", *(["!**.rst"] if files.named("*.rst") else []), *folders]


def refuse_expressions(recipe: Recipe, others: Iterable[str | None]) -> None:
    """A command or a name may come from a results file or from the project's files, and must stay plain text."""
    if any("${{" in (text or "") for text in (recipe.setup, recipe.command, *recipe.results, *recipe.timed, *others)):
        raise GateError("a command or a name holds '${{', which GitHub would evaluate; give one without it")


def workflow(files: Files, recipe: Recipe, branch: str, settings: Mapping[str, str | None]) -> str:
    """A workflow that records on the default branch and checks pull requests."""
    measured = {"time": "\n".join(recipe.timed)} if recipe.timed else {"run": recipe.command or _PLACEHOLDER}
    inputs = {"setup": recipe.setup, **measured, "results": "\n".join(recipe.results), **settings}
    return _WORKFLOW.format(
        branch=_quoted(branch),
        steps=_block([{"uses": "actions/checkout@v7", "with": _checkout_inputs(files)}, *recipe.steps], 6),
        env=_block({"env": recipe.env}, 8) if recipe.env else "",
        inputs="".join(line(key, value) for key, value in inputs.items() if value),
    )


def _checkout_inputs(files: Files) -> dict[str, object]:
    inputs: dict[str, object] = {"persist-credentials": False}
    if files.has(files.root / ".gitmodules"):
        inputs["submodules"] = "recursive"
    if "filter=lfs" in files.text(files.root / ".gitattributes"):
        inputs["lfs"] = True
    if re.search(r"setuptools[-_]scm|hatch-vcs|versioneer|dynamic-versioning", files.text("pyproject.toml")):
        # The build takes the project's version from the newest tag.
        inputs["fetch-depth"] = 0
    return inputs


def line(key: str, value: str) -> str:
    """One input of the gate's step."""
    return _block({key: value}, 10)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


class _Dumper(yaml.SafeDumper):
    """Writes a text of several lines as a block, as people do."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _block(data: object, indent: int) -> str:
    text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)
    return textwrap.indent(text, " " * indent)
