"""Real installers and build back ends: each side imports its own code, and the user's environment stays as it was."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.trees.support import change, contents, posix, printed, venv

pytestmark = [posix, pytest.mark.install, pytest.mark.usefixtures("origin")]
BACKENDS = {"setuptools": "setuptools.build_meta", "hatchling": "hatchling.build", "flit_core": "flit_core.buildapi"}
PYPROJECT = """
[build-system]
requires = ["{backend}"]
build-backend = "{module}"
[project]
name = "kit"
version = "1"
description = "A kit."
scripts = {{kit = "kit:main"}}
"""
MAIN = "def main():\n    print('SIDE')\n"
EXTENSION = {
    "setup.py": "from setuptools import *\nsetup(ext_modules=[Extension('kit.fast', ['fast.c'])])\n",
    "src/kit/__init__.py": "def main():\n    from kit import fast\n    print(fast.__doc__)\n",
    "fast.c": """#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast", "SIDE", -1, NULL};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
""",
}
OWN = ["head", "base"]


def project(files, backend="setuptools"):
    change(files, {"pyproject.toml": PYPROJECT.format(backend=backend, module=BACKENDS[backend])})


def sh(command):
    subprocess.run(command, shell=True, check=True)


@pytest.fixture
def environment(tmp_path, monkeypatch):
    venv(tmp_path / "env", monkeypatch, pip=True)
    return tmp_path / "env"


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    venv(folder, pip=True)
    sh(f"{folder}/bin/pip install --quiet uv tox hatch poetry")
    return folder / "bin"


@pytest.mark.parametrize(
    ("backend", "package", "flags"),
    [
        ("setuptools", "src/kit", "-e"),
        ("setuptools", "kit", "-e"),
        ("setuptools", "src/kit", "--config-settings editable_mode=strict -e"),
        ("hatchling", "src/kit", "-e"),
        ("flit_core", "src/kit", "-e"),
        ("setuptools", "src/kit", ""),
    ],
)
def test_a_project_that_was_installed_before_the_gate_ran(environment, backend, package, flags):
    project({f"{package}/__init__.py": MAIN}, backend)
    sh(f"pip install --quiet {flags} .")
    before = contents(environment)
    assert printed("kit") == OWN
    assert contents(environment) == before


@pytest.mark.parametrize("flags", ["-e", ""])
def test_a_compiled_extension_is_built_for_the_base(environment, flags):
    project(EXTENSION)
    sh(f"pip install --quiet {flags} .")
    assert printed("kit") == OWN


@pytest.mark.parametrize(("earlier", "setup"), [("", "-e ."), ("-e .", "."), (".", "-e .")])
def test_each_setup_installs_for_its_own_side(environment, earlier, setup):
    project({"kit/__init__.py": MAIN})
    sh(f"pip install --quiet {earlier}" if earlier else "true")
    before = contents(environment)
    assert printed("kit", setup=f"pip install --quiet {setup}") == OWN
    assert contents(environment) == before


def test_each_side_gets_its_own_version_of_a_dependency(environment):
    change({"bench.py": "# SIDE"}, {"base.txt": "six==1.16.0", "head.txt": "six==1.17.0"})
    setup = "pip install --quiet -r $(cut -c3- bench.py).txt"
    assert printed("python -c 'import six; print(six.__version__)'", setup=setup) == ["1.17.0", "1.16.0"]


def test_a_python_that_is_no_virtualenv(monkeypatch):
    project({"src/kit/__init__.py": MAIN})
    python = Path(sys._base_executable)
    monkeypatch.setenv("PATH", f"{python.parent}:/usr/bin:/bin")
    # Were the overlay passed by, this would keep pip from changing the machine's Python.
    monkeypatch.setenv("PIP_REQUIRE_VIRTUALENV", "1")
    assert printed("kit", setup=f"{python.name} -m pip install --quiet -e .") == OWN


@pytest.mark.parametrize(
    ("earlier", "command"),
    [
        ("uv sync", "uv run kit"),
        ("uv sync", ".venv/bin/kit"),
        ("uv sync --no-editable", ".venv/bin/kit"),
        ("tox -e py --notest", "tox -qq -e py -x testenv.commands=kit | sed -n 1p"),
        ("hatch env create", "hatch -q run kit"),
    ],
)
def test_environment_managers(tools, tmp_path, monkeypatch, earlier, command):
    project({"src/kit/__init__.py": MAIN, "tox.ini": "[testenv]\n"}, "hatchling")
    monkeypatch.setenv("PATH", f"{tools}:/usr/bin:/bin")
    monkeypatch.setenv("HATCH_DATA_DIR", str(tmp_path / "hatch"))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    sh(earlier)
    before = contents(".venv")
    assert printed(command) == OWN
    assert contents(".venv") == before


@pytest.mark.parametrize(("earlier", "flags"), [("uv sync", "--no-sync"), ("uv sync", ""), ("uv lock", "")])
def test_uvs_environment_outside_the_checkout_stays_with_the_checkout(tools, tmp_path, monkeypatch, earlier, flags):
    project({"src/kit/__init__.py": MAIN}, "hatchling")
    monkeypatch.setenv("PATH", f"{tools}:/usr/bin:/bin")
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", str(tmp_path / "outside"))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    sh(earlier)
    assert printed(f"uv run {flags} kit") == OWN
    assert subprocess.check_output(tmp_path / "outside/bin/kit") == b"head\n"


@pytest.mark.parametrize(("earlier", "setup"), [(True, None), (True, "poetry install"), (False, "poetry install")])
def test_poetry_leaves_no_environment_for_the_base(tools, tmp_path, monkeypatch, earlier, setup):
    project({"src/kit/__init__.py": MAIN}, "hatchling")
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:/usr/bin:/bin")
    monkeypatch.setenv("POETRY_VIRTUALENVS_PATH", str(tmp_path / "envs"))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    sh(f"mkdir {tmp_path}/bin; ln -s {tools}/poetry {tmp_path}/bin; ln -s {sys._base_executable} {tmp_path}/bin/python")
    sh("poetry install" if earlier else "true")
    assert printed("poetry run kit", setup=setup) == OWN
    assert len(list((tmp_path / "envs").glob("kit-*"))) == 1
    assert subprocess.check_output(["poetry", "run", "kit"]) == b"head\n"
