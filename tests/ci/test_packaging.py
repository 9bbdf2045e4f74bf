"""action.yml, the code, the pins and the docs say the same."""

import re
import tomllib
from dataclasses import fields

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from gate.ci import inputs
from tests.ci import workflows
from tests.support import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
STEPS = ACTION["runs"]["steps"]


def variable(name):
    return f"INPUT_{name.upper().replace('-', '_')}"


def table(heading):
    section = (ROOT / "docs/action.md").read_text("utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return dict(re.findall(r"^\| `([\w-]+)` \|(.*?)\|", section, re.MULTILINE))


def test_every_input_is_mapped_and_read():
    """A real runner gives a composite action's steps no input unless it is mapped. act does, and so hides a gap."""
    mapped = {key: value for key, value in STEPS[-1]["env"].items() if key.startswith("INPUT_")}
    assert mapped == {variable(name): f"${{{{ inputs.{name} }}}}" for name in ACTION["inputs"]}
    assert set(mapped) == {variable(field.name) for field in fields(inputs.StepInputs)}


def test_the_defaults_are_those_of_the_code():
    defaults = {variable(name): spec.get("default", "") for name, spec in ACTION["inputs"].items() if name != "token"}
    assert inputs.read(defaults) == inputs.read({})


def test_the_outputs_are_those_that_the_code_sets():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("gate/ci/*.py"))
    names = set(re.findall(r'step\.output(?:_file)?\("([\w-]+)"', source))
    values = {name: spec["value"] for name, spec in ACTION["outputs"].items()}
    assert values == {name: f"${{{{ steps.{STEPS[-1]['id']}.outputs.{name} }}}}" for name in names}


def test_nothing_is_spliced_into_shell_and_the_job_is_left_as_it_was():
    assert not [step for step in STEPS if re.search(r"\$\{\{|GITHUB_PATH|GITHUB_ENV", step["run"])]


def test_the_reference_lists_every_input_output_and_mode():
    documented = {name: default.strip(" `") for name, default in table("Inputs").items()}
    assert documented == {name: spec.get("default", "") for name, spec in ACTION["inputs"].items()}
    assert set(table("Outputs")) == set(ACTION["outputs"])
    assert tuple(table("Modes")) == inputs.MODES


@pytest.mark.parametrize("name", workflows.documented())
def test_a_documented_workflow_gives_the_action_only_inputs_that_it_takes(name):
    jobs = yaml.safe_load(workflows.documented()[name])["jobs"].values()
    uses = [step.get("with", {}) for job in jobs for step in job["steps"] if "speed-gate@" in step.get("uses", "")]
    assert uses or "without the gate" in workflows.documented()[name]
    for given in uses:
        assert set(given) <= set(ACTION["inputs"])
        plain = {key: "true" if "${{" in str(value) else str(value) for key, value in given.items()}
        assert inputs.read({variable(key): value for key, value in plain.items()})[1] == []


def test_the_rig_runs_every_workflow_of_the_docs():
    names = {yaml.safe_load(text).get("name") for text in workflows.printed(ROOT / "docs/workflows.md")} - {None}
    assert names == set(re.findall(r'named\("([\w-]+)"\)', (ROOT / "tests/rig/test_workflows.py").read_text("utf-8")))


def test_the_pins_satisfy_the_projects_dependencies():
    pins = re.findall(r"^([\w-]+)==(\S+).*\\\n +--hash=", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    for needed in map(
        Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    ):
        versions = [version for name, version in pins if name == canonicalize_name(needed.name)]
        assert versions, f"{needed.name} is not pinned; run the command at the top of requirements.txt"
        assert all(version in needed.specifier for version in versions)
