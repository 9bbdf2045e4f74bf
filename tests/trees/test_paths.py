"""Absolute paths lead each side to its own tree, or the run is refused."""

import os
from pathlib import Path

import pytest

from gate.trees import WrongCodeError
from gate.trees.paths import PathMap
from tests.support import git
from tests.trees.support import change, linux, output, posix, printed, put, sides

pytestmark = [posix, pytest.mark.usefixtures("origin")]
BENCH = {"bin/bench": "#!/bin/sh\necho SIDE\n"}
OWN = ["head", "base"]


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


@pytest.mark.parametrize("setting", ["cargo bench --target-dir {}", "export CARGO_TARGET_DIR={}"])
def test_a_target_folder_that_a_script_sets_is_each_sides_own(tmp_path, setting):
    change(BENCH, {"outer.sh": "sh inner.sh", "inner.sh": f"echo {setting.format(tmp_path / 'target')}"})
    with sides("sh outer.sh") as (_, _, base):
        assert output("sh outer.sh", base) == setting.format(base.root / "target")


def test_a_library_that_both_setups_install_in_one_place_is_refused(tmp_path):
    change({"kit.so": "SIDE"})
    (tmp_path / "lib").mkdir()
    with pytest.raises(WrongCodeError, match=r"builds .*lib/kit\.so for both sides"):
        printed("true", setup=f"cp kit.so {tmp_path}/lib")
    assert printed("cat kit.so", setup=f"cat kit.so > {tmp_path}/build.log") == OWN


def test_an_image_that_both_setups_build_under_one_name_is_refused(tmp_path, monkeypatch):
    change({"code": "SIDE"}, {"tools": "the same"})
    docker = f"#!/bin/sh\nif [ $1 = build ]; then cp $4 {tmp_path}/image; else cat {tmp_path}/image; fi\n"
    put({"bin/docker": docker}, tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    with pytest.raises(WrongCodeError, match="builds the image kit for both sides"):
        printed("docker run kit", setup="docker build -t kit code")
    assert printed("cat code", setup="docker build -t kit tools") == OWN


@linux
def test_a_path_to_the_checkout_that_no_command_shows_is_refused(tmp_path):
    change({"work.sh": "echo SIDE"})
    put({"where": str(Path.cwd())}, tmp_path)
    with pytest.raises(WrongCodeError, match=r"ran the checkout's work\.sh in place of its own"):
        printed(f"sh $(cat {tmp_path}/where)/work.sh")
    assert printed("sh work.sh") == OWN


def test_a_path_in_a_cases_name_is_the_same_on_both_sides():
    change(BENCH)
    with sides() as (_, _, base):
        assert base.as_in_checkout(output("echo $PWD/bin/bench", base).encode()) == bytes(Path.cwd() / "bin/bench")
