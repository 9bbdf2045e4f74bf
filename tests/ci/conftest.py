import shutil

import pytest
import responses

from gate.commands import project as gate_project
from gate.commands.record import record as record_runs
from tests.ci.forge import Forge
from tests.ci.project import Project, git
from tests.support import write


@pytest.fixture
def waits(monkeypatch):
    """The pauses between tries, which no test sits through."""
    seconds = []
    monkeypatch.setattr("gate.ci.forge.api.sleep", seconds.append)
    return seconds


@pytest.fixture
def forge(waits):
    with responses.RequestsMock(assert_all_requests_are_fired=False) as mock:
        forge = Forge(mock)
        yield forge
    assert not forge.unknown


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    """A repository with no history, and one whose main has 20 steady runs of `parse` (100 ms) and `render` (50 ms)."""
    empty, steady = tmp_path_factory.mktemp("empty"), tmp_path_factory.mktemp("steady")
    for root in (empty, steady):
        git(root, "init", "-q", "--template=", "--bare", "--initial-branch=main", "origin.git")
        git(root, "init", "-q", "--template=", "--initial-branch=main", "work")
        git(root / "work", "remote", "add", "origin", (root / "origin.git").as_uri())
        git(root / "work", "commit", "-q", "--allow-empty", "-m", "start")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(steady / "work")
        for index in range(20):
            wobble = 1 + (index * 7 % 5 - 2) / 400
            path = write(steady / "run.json", {"parse": 100 * wobble, "render": 50 / wobble}, machine="box")
            git(".", "commit", "-q", "--allow-empty", "-m", str(index))
            with gate_project.Project(gate_project.Options()) as opened:
                record_runs(opened, opened.inputs.read([path]), push=True)
    for root in (empty, steady):
        git(root / "work", "push", "-q", "origin", "main")
        git(root / "origin.git", "gc", "-q")
    return {"empty": empty, "steady": steady}


def _copy(template, root):
    shutil.copytree(template / "origin.git", root / "origin.git")
    git(root, "clone", "-q", "--template=", "--single-branch", (root / "origin.git").as_uri(), "work")
    return root


@pytest.fixture
def project(templates, tmp_path, forge, capfd):
    return Project(_copy(templates["steady"], tmp_path), forge, capfd)


@pytest.fixture
def new_project(templates, tmp_path, forge, capfd):
    return Project(_copy(templates["empty"], tmp_path), forge, capfd)
