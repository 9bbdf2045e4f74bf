"""Each way of installing gives a program that works outside the checkout."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from tests.support import ROOT, git

pytestmark = pytest.mark.install

CHECK = "check examples/oneflow/results.txt --history examples/oneflow/history --thresholds thresholds.yaml"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def pip(*arguments):
    done = run(sys.executable, "-m", "pip", *arguments)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "outside"
    shutil.copytree(ROOT / "examples/oneflow", folder / "examples/oneflow")
    shutil.copy(ROOT / "thresholds.yaml", folder)
    return folder


def assert_regression(done):
    assert (done.returncode, "❌" in done.stdout, "✔️" in done.stdout) == (1, True, True), done.stderr


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_an_installed_package_runs_the_check(tmp_path, outside, source):
    if source == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}@{git('rev-parse', 'HEAD', cwd=ROOT)}"
    venv.create(tmp_path / "venv")
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip("--python", tmp_path / "venv", "install", "--no-compile", package)
    assert_regression(run(scripts / "speed-gate", *CHECK.split(), cwd=outside))


def test_the_actions_set_up_is_sealed_off_from_the_project_and_is_done_once(tmp_path, outside):
    for name in ("gate.py", "numpy.py", "pip.py", "venv.py", "sitecustomize.py"):
        (outside / name).write_text("raise SystemExit('the project was imported')")
    (outside / "constraints.txt").write_text("numpy<1")
    env = os.environ | {"PYTHONPATH": str(outside), "PIP_CONSTRAINT": str(outside / "constraints.txt"), "PIP_USER": "1"}
    command = "bash", ROOT / "gate/ci/setup.sh", tmp_path / "with space"
    first = run(*command, cwd=outside, env=env)
    assert first.returncode == 0, first.stderr
    assert run(*command, cwd=outside, env=env | {"PIP_NO_INDEX": "1"}).stdout == first.stdout
    assert_regression(run(first.stdout, "-I", "-X", "utf8", "-m", "gate", *CHECK.split(), cwd=outside, env=env))
    assert run(first.stdout, "-I", "-c", "import gate.ci").returncode == 0


@pytest.mark.parametrize(("env", "message"), [({"PIP_NO_INDEX": "1"}, "package index"), ({"PATH": ""}, "setup-python")])
def test_a_set_up_that_cannot_work_says_why(tmp_path, env, message):
    done = run(shutil.which("bash"), ROOT / "gate/ci/setup.sh", tmp_path, env=os.environ | env, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr.splitlines()[-1]
