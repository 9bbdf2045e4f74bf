import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from tests.ci.project import FINE
from tests.rig.repository import BENCH, Repository
from tests.rig.runner import Runner
from tests.rig.server import run, started
from tests.support import ROOT

TOOLS = ("act", "curl", "gitea", "ip", "npm", "nsenter", "setpriv", "unshare")


@pytest.fixture(scope="session")
def rig():
    """A folder that Gitea's user can enter, with the action as it is published and the wheels that it will ask for."""
    if sys.platform != "linux" or os.geteuid() or not all(map(shutil.which, TOOLS)):
        pytest.fail(f"the rig needs Linux, root and {', '.join(TOOLS)}; `.ci/run rig` installs them", pytrace=False)
    with tempfile.TemporaryDirectory(prefix="rig-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "home").mkdir()
        shutil.copytree(ROOT / "gate", folder / "action/gate", ignore=shutil.ignore_patterns("__pycache__"))
        for file in ("action.yml", "requirements.txt"):
            shutil.copy(ROOT / file, folder / "action")
        pins = ["--no-deps", "--requirement", ROOT / "requirements.txt"]
        run([sys.executable, "-m", "pip", "download", "--quiet", *pins, "--dest", folder / "wheels"])
        yield folder


@pytest.fixture(scope="session")
def server(rig):
    with started(rig / "gitea") as running:
        yield running


@pytest.fixture(scope="session")
def runner(server, rig):
    return Runner(server, rig)


@pytest.fixture
def empty_repository(server, runner, rig, request):
    return Repository(server, runner, rig, re.sub(r"\W", "", request.node.name)[5:65])


@pytest.fixture
def repository(empty_repository):
    """Its own gate/ and yaml.py would break an action that imported from the workspace."""
    files = {
        "bench.sh": BENCH,
        "thresholds.yaml": "cases:\n  parse:\n    max: 200ms\n  render:\n    max: 200ms\n",
        **dict.fromkeys(("gate/__init__.py", "yaml.py"), "raise SystemExit('the workspace was imported')\n"),
    }
    empty_repository.commit(FINE, files)
    empty_repository.push("main")
    return empty_repository
