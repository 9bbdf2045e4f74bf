"""The base gets its own node_modules, with its own code for the project's packages."""

import json
import subprocess
from pathlib import Path

import pytest

from gate.trees import WrongCodeError
from tests.trees.support import change, contents, output, posix, printed, put, sides

pytestmark = [posix, pytest.mark.usefixtures("origin")]
KIT = {"kit/index.js": "console.log('SIDE')"}
MANIFEST = '{"name": "kit", "version": "1.0.0"}'
HEAD, BASE = "console.log('head')", "console.log('base')"


def project(version="file:kit"):
    top = json.dumps({"name": "app", "dependencies": {"kit": version}})
    change(KIT, {"package.json": top, "kit/package.json": MANIFEST, ".gitignore": "node_modules\ndist\n"})


def install(code):
    put({"node_modules/kit/package.json": MANIFEST, "node_modules/kit/index.js": code})


def test_packages_serve_the_base_and_a_workspaces_link_stays_in_its_tree():
    change({"packages/kit/index.js": "SIDE "})
    put({"node_modules/tool/index.js": "tool", "node_modules/.cache/built": "head"})
    Path("node_modules/kit").symlink_to("../packages/kit")
    Path("node_modules/absolute").symlink_to(Path("packages/kit").absolute())
    before = contents("node_modules")
    with sides() as (_, _, base):
        assert output("cat node_modules/{kit,absolute,tool}/index.js", base) == "base base tool"
        assert not (base.root / "node_modules/.cache").exists()
        output("echo harm >> node_modules/tool/index.js", base)
    assert contents("node_modules") == before


@pytest.mark.parametrize("version", ["file:kit", "1.0.0"])
def test_an_installed_copy_of_the_projects_package_is_each_sides_own(version):
    project(version)
    install(HEAD)
    put({"kit/dist/built.js": "head", "node_modules/kit/dist/built.js": "head"})
    with sides() as (_, _, base):
        assert {path.name: text for path, text in contents(base.root / "node_modules").items()} == {
            "index.js": BASE.encode(),
            "package.json": MANIFEST.encode(),
        }


def test_a_published_version_of_the_projects_package_serves_both_sides():
    project("1.0.0")
    install("published")
    assert printed("cat node_modules/kit/index.js") == ["published"] * 2


def test_a_head_that_would_run_an_old_copy_is_refused():
    project()
    install(BASE)
    with pytest.raises(WrongCodeError, match=r"old copy of kit/index\.js"):
        printed("true")


def test_a_copy_that_a_script_made_does_not_reach_the_base():
    change(KIT)
    put({"node_modules/copied/index.js": HEAD})
    assert printed("cat node_modules/copied/index.js || true") == [HEAD, ""]


@pytest.mark.install
@pytest.mark.parametrize("installer", ["npx --yes pnpm@10 install", "npm install --install-links"])
def test_real_installers(installer):
    project()
    subprocess.run(installer, shell=True, check=True)
    assert printed("node -e 'require(\"kit\")'") == ["head", "base"]
