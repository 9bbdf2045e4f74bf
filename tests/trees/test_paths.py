"""Absolute paths lead each side to its own tree, or the run is refused."""

import os
import sys
from pathlib import Path

import pytest

from gate.inputs import Inputs
from gate.measure.harness import run_harness, shares_results
from gate.thresholds import Thresholds
from gate.trees import WrongCodeError
from gate.trees.paths import PathMap
from tests.support import git
from tests.trees.support import change, output, posix, printed, put, save, sides

pytestmark = [posix, pytest.mark.usefixtures("origin")]
BENCH = {"bin/bench": "#!/bin/sh\necho SIDE\n"}
OWN = ["head", "base"]
INPUTS = Inputs(Thresholds(), machine="m")


@pytest.mark.parametrize(
    ("text", "moved"),
    [(text, True) for text in ("/app", "a:/app/b", "-I/app", "--in=/app", "'/app'", "${A:-/app}", "file:///app/x")]
    + [(text, False) for text in ("/apple", "/app-2", "/srv/app", "./app", "http://host/app", "/x-y/app", "${A}/app")],
)
def test_only_whole_paths_are_replaced(text, moved):
    assert PathMap({"/app": "/new"}).text(text) == (text.replace("/app", "/new") if moved else text)


@pytest.mark.parametrize(
    "command",
    [
        "{here}/bin/bench",
        "$GITHUB_WORKSPACE/bin/bench",
        "bench",
        "$SCRIPT",
        "~/work/bin/bench",
        "cd {here} && bin/bench",
    ],
)
def test_a_path_to_the_checkout_means_each_sides_own(monkeypatch, command):
    change(BENCH)
    here = Path.cwd()
    variables = {"GITHUB_WORKSPACE": here, "SCRIPT": here / "bin/bench", "HOME": here.parent}
    for name, value in (variables | {"PATH": f"{here}/bin:{os.environ['PATH']}"}).items():
        monkeypatch.setenv(name, str(value))
    assert printed(command.format(here=here)) == OWN


def test_a_checkout_within_the_workspace_has_its_neighbours(tmp_path, monkeypatch):
    change(BENCH)
    put({"library/.git/HEAD": "", "library/data": "data"}, tmp_path)
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    assert printed("$GITHUB_WORKSPACE/work/bin/bench; cat ../library/data") == ["head\ndata", "base\ndata"]


def test_a_checkout_that_is_reached_through_a_link(tmp_path, monkeypatch):
    change(BENCH)
    (tmp_path / "link").symlink_to(Path.cwd())
    monkeypatch.setenv("PWD", str(tmp_path / "link"))
    assert printed([f"{tmp_path}/link/bin/bench"]) == OWN


def test_paths_in_setup_in_a_script_and_in_a_committed_link():
    Path("link").symlink_to(Path("bin").absolute())
    git("add", "link")
    change(BENCH, {"run.sh": f"{Path.cwd()}/built; sh inner", "inner": f"link/bench; {Path.cwd()}/built"})
    assert printed("sh run.sh", setup=f"cp {Path.cwd()}/bin/bench built") == ["head\nhead\nhead", "base\nbase\nbase"]


def test_a_file_outside_that_leads_into_the_checkout_is_refused(tmp_path):
    change(BENCH)
    (tmp_path / "linked").symlink_to(Path("bin/bench").absolute())
    put({"wrapper": f"#!/bin/sh\n{Path.cwd()}/bin/bench\n"}, tmp_path)
    for name in "linked", "wrapper":
        with pytest.raises(WrongCodeError, match="relative path"):
            printed([str(tmp_path / name)])
    put({"logging": f"#!/bin/sh\nbin/bench | tee {Path.cwd()}/log\n"}, tmp_path)
    assert printed([str(tmp_path / "logging")]) == OWN


def test_a_program_that_both_setups_build_in_one_place_is_refused(tmp_path, monkeypatch):
    change(BENCH)
    monkeypatch.setenv("OUT", str(tmp_path))
    with pytest.raises(WrongCodeError, match="build it inside the tree"):
        printed("$OUT/built", setup="cp bin/bench $OUT/built")
    assert printed("$OUT/tool", setup="printf '#!/bin/sh\\nbin/bench' > $OUT/tool; chmod +x $OUT/tool") == OWN


def test_caches_serve_both_sides_and_cargos_target_folder_does_not(tmp_path, monkeypatch):
    change(BENCH)
    monkeypatch.setenv("GOCACHE", str(Path("cache").absolute()))
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "target"))
    with sides() as (_, head, base):
        assert head.env["GOCACHE"] == base.env["GOCACHE"]
        assert base.env["CARGO_TARGET_DIR"] == str(base.root / "target")


def test_node_modules_serve_the_base_and_a_workspaces_link_stays_in_its_tree():
    change({"packages/kit/index.js": "SIDE "})
    put({"node_modules/tool/index.js": "tool", "node_modules/.cache/built": "head"})
    Path("node_modules/kit").symlink_to("../packages/kit")
    Path("node_modules/absolute").symlink_to(Path("packages/kit").absolute())
    with sides() as (_, _, base):
        assert output("cat node_modules/{kit,absolute,tool}/index.js", base) == "base base tool"
        assert not (base.root / "node_modules/.cache").exists()
    assert Path("node_modules/tool/index.js").read_text() == "tool"


@pytest.mark.parametrize("inside", [True, False])
def test_absolute_results_are_each_sides_own(tmp_path, inside):
    save({"cost": "name,value,unit\na,1,ms\n"})
    save({"cost": "name,value,unit\na,2,ms\n"})
    results = (Path.cwd() if inside else tmp_path) / "out/results.csv"
    results.parent.mkdir()
    with sides(f"cp cost {results}", results=[str(results)]) as (plan, head, base):
        assert [run_harness(plan, INPUTS, tree)[0].cases[0].value for tree in (head, base)] == [2, 1]
        assert shares_results(plan, base) != inside


def test_a_path_in_a_cases_name_is_the_same_on_both_sides():
    change(BENCH)
    program = "import os; print(f'name,value,unit\\n{os.getcwd()}/bin/bench,1,ms')"
    with sides([sys.executable, "-c", program]) as (plan, head, base):
        names = {run_harness(plan, INPUTS, tree)[0].cases[0].name for tree in (head, base)}
    assert names == {f"{Path.cwd()}/bin/bench"}
