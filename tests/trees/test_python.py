"""Each side imports its own code, however the project was installed."""

import json
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

from gate import trees
from gate.git import Repository
from gate.measure.plan import Plan
from gate.trees import WrongCodeError
from tests.trees.support import change, contents, linux, output, posix, printed, put, save, sides, venv

pytestmark = [posix, pytest.mark.usefixtures("origin")]
KIT = {"src/kit/__init__.py": "from kit.core import side\n", "src/kit/core.py": "side = 'SIDE'\n"}
SHOW = "import kit; print(kit.side)"
OWN = ["head", "base"]
FINDER = """
import importlib.util, sys
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {path!r}) if name == "kit" else None
sys.meta_path.append(Finder)
"""
SITE = "$(python -c 'import site; print(site.getsitepackages()[0])')"


def install_copy(site, *, recorded=True, extra=()):
    files = {name.removeprefix("src/"): Path(name).read_text() for name in KIT} | dict.fromkeys(extra, "")
    put(files, site)
    if recorded:
        origin = json.dumps({"url": Path.cwd().as_uri(), "dir_info": {}})
        record = "".join(f"{name},,\n" for name in files)
        put({"kit-1.dist-info/direct_url.json": origin, "kit-1.dist-info/RECORD": record}, site)


def install(how, site):
    if how == "pth":
        put({"_kit.pth": f"{Path('src').absolute()}\n"}, site)
    elif how == "finder":
        finder = FINDER.format(path=str(Path("src/kit/__init__.py").absolute()))
        put({"__editable___kit_finder.py": finder, "kit.pth": "import __editable___kit_finder\n"}, site)
    else:
        install_copy(site)


@pytest.mark.parametrize("where", ["../env", ".venv"], ids=["outside", "inside"])
@pytest.mark.parametrize("how", ["pth", "finder", "copy"])
def test_an_installed_project_is_each_sides_own_and_stays_as_it_was(monkeypatch, how, where):
    change(KIT)
    folder = Path(where).resolve()
    install(how, venv(folder, monkeypatch))
    put({"bin/tool": f"#!{folder}/bin/python\n{SHOW}\n"}, folder)
    before = contents(folder)
    commands = [
        f"python -c '{SHOW}'",
        f"{folder}/bin/python -I -c '{SHOW}'",
        f"PYTHONPATH=. {where}/bin/python -c '{SHOW}'" if where == ".venv" else f"PYTHONPATH=. python -c '{SHOW}'",
        "tool",
        f". {folder}/bin/activate; python -c '{SHOW}'",
    ]
    assert printed("\n".join(commands)) == ["\n".join([side] * len(commands)) for side in OWN]
    assert contents(folder) == before


def test_a_python_that_only_a_script_knows_of_is_redirected(tmp_path):
    change(KIT, {"inner.sh": f"{tmp_path}/env/bin/python -c '{SHOW}'", "outer.sh": "sh inner.sh"})
    install("pth", venv(tmp_path / "env"))
    assert printed("sh outer.sh") == OWN


def test_a_script_that_names_the_users_python_sees_what_setup_installed(tmp_path, monkeypatch):
    change(KIT, {"inner.sh": f"{tmp_path}/env/bin/python -c '{SHOW}'", "outer.sh": "sh inner.sh"})
    install_copy(venv(tmp_path / "env", monkeypatch), recorded=False)
    assert printed("sh outer.sh", setup=f"cp -r src/kit {SITE}") == OWN


@pytest.mark.parametrize("env", ["{}/env", "../env"])
def test_a_script_that_sets_its_own_pythonpath_imports_each_sides_own(tmp_path, env):
    inner = f". {env.format(tmp_path)}/bin/activate; PYTHONPATH=tools python -c '{SHOW}'"
    change(KIT, {"inner.sh": inner, "outer.sh": "sh inner.sh"})
    install("pth", venv(tmp_path / "env"))
    assert printed("sh outer.sh") == OWN


@linux
def test_a_python_that_escapes_the_hook_is_refused(tmp_path):
    change(KIT)
    install("pth", venv(tmp_path / "env"))
    with pytest.raises(WrongCodeError, match=r"ran the checkout's src/kit/core\.py"):
        printed(f"$(echo {tmp_path})/env/bin/python -I -c '{SHOW}'")


@pytest.mark.parametrize(("how", "is_needed"), [("pth", False), ("finder", False), ("by the program", True)])
def test_after_the_first_runs_only_the_needed_part_of_the_hook_is_left(tmp_path, monkeypatch, how, is_needed):
    change(KIT)
    site = venv(tmp_path / "env", monkeypatch)
    put({"late.py": f"import sys; sys.path.append({str(Path('src').absolute())!r})" * is_needed}, site)
    if not is_needed:
        install(how, site)
    parts = "'_speed_gate_tree' in sys.modules, 'Redirect' in str(sys.meta_path)"
    command = f'python -c "import sys, late, kit; print(kit.side, {parts})"'
    with sides(command) as (_, head, base):
        runs = [output(command, tree) for tree in (head, base, head, base)]
    assert runs == ["head True True", "base True True", f"head {is_needed} False", f"base {is_needed} False"]


def test_pythonpath_and_a_path_that_the_harness_adds_are_redirected(monkeypatch):
    change(KIT, {"paths.py": f"import sys; sys.path.insert(0, {str(Path('src').absolute())!r})"})
    assert printed([sys.executable, "-c", f"import paths; {SHOW}"]) == OWN
    monkeypatch.setenv("PYTHONPATH", str(Path("src").absolute()))
    assert printed(
        [
            sys.executable,
            "-I",
            "-c",
            "import os; print(open(os.environ['PYTHONPATH'].split(':')[-1] + '/kit/core.py').read())",
        ]
    ) == [
        "side = 'head'",
        "side = 'base'",
    ]


def test_a_module_that_only_the_head_has_is_not_found_by_the_base(tmp_path, monkeypatch):
    save({"old.py": ""})
    save({"src/new.py": ""})
    install("pth", venv(tmp_path / "env", monkeypatch))
    assert printed("python -c 'import importlib.util as u; print(bool(u.find_spec(\"new\")))'") == ["True", "False"]


def test_the_users_own_sitecustomize_still_runs(tmp_path, monkeypatch):
    change(KIT)
    put({"custom/sitecustomize.py": "print('custom')"}, tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "custom"))
    assert printed([sys.executable, "-c", "pass"]) == ["custom", "custom"]


@pytest.mark.parametrize("order", [1, -1], ids=["head first", "base first"])
@pytest.mark.parametrize(
    "setup", [f'echo "$PWD/src" > {SITE}/kit.pth', f"cp -r src/kit {SITE}"], ids=["editable", "copy"]
)
def test_both_setups_install_into_one_environment(tmp_path, monkeypatch, order, setup):
    base = change(KIT)
    venv(tmp_path / "env", monkeypatch)
    before = contents(tmp_path / "env")
    plan, repository = Plan(f"python -c '{SHOW}'", setup=setup, against=base), Repository.find(Path.cwd())
    prepare = [trees.working_tree(repository, plan), trees.checked_out(repository, base, plan)][::order]
    with prepare[0] as first, prepare[1] as second:
        assert [output(plan.command, tree) for tree in (first, second)] == OWN[::order]
    assert contents(tmp_path / "env") == before


def test_an_editable_install_that_passes_the_overlay_by_is_redirected_and_repaired(tmp_path, monkeypatch):
    change(KIT)
    site = venv(tmp_path / "env", monkeypatch)
    put({"install.mk": f'echo "$PWD/src" > {site}/kit.pth', "install.sh": f"sh {tmp_path}/install.mk"}, tmp_path)
    assert printed(f"python -c '{SHOW}'", setup=f"sh {tmp_path}/install.sh") == OWN
    assert (site / "kit.pth").read_text().strip() == str(Path("src").resolve())


def test_many_commits_at_once_each_run_their_own(tmp_path, monkeypatch):
    first = change(KIT)
    save({"src/kit/core.py": "side = 'working'\n"})
    install("pth", venv(tmp_path / "env", monkeypatch))
    plan, repository = Plan(f"python -c '{SHOW}'"), Repository.find(Path.cwd())
    with trees.checked_out(repository, "HEAD^", plan) as new, trees.checked_out(repository, first, plan) as old:
        assert [output(plan.command, tree) for tree in (new, old)] == OWN


def test_a_copy_of_the_head_that_no_installer_recorded_is_refused(tmp_path, monkeypatch):
    change(KIT)
    install_copy(venv(tmp_path / "env", monkeypatch), recorded=False)
    with pytest.raises(WrongCodeError, match=r"loaded kit\.core from .*install each side with `setup`"):
        printed(f"python -c '{SHOW}'")


def test_a_vendored_copy_of_an_installed_package_is_no_wrong_code(tmp_path, monkeypatch):
    change({"app/six.py": "side = 'SIDE'\n"}, {"app/__init__.py": ""})
    put({"six.py": "side = 'head'\n"}, venv(tmp_path / "env", monkeypatch))
    assert printed("python -c 'import six; print(six.side)'") == ["head", "head"]


def test_an_installed_extension_that_cannot_be_built_is_refused(tmp_path, monkeypatch):
    change(KIT)
    install_copy(venv(tmp_path / "env", monkeypatch), extra=["kit/fast.so"])
    monkeypatch.setenv("UV_OFFLINE", "1")
    with pytest.raises(WrongCodeError, match="build each side with `setup`"):
        printed(f"python -c '{SHOW}'")


def test_a_base_that_falls_back_from_an_unbuilt_extension_is_refused():
    change({"kit/__init__.py": "try: from kit import fast\nexcept ImportError: side = 'SIDE'\n"})
    put({f"kit/fast{EXTENSION_SUFFIXES[0]}": ""})
    with pytest.raises(WrongCodeError, match=r"without the compiled module kit\.fast"):
        printed([sys.executable, "-c", SHOW])


def test_the_base_gets_the_generated_version_file():
    change({"kit/__init__.py": "from kit._version import number\nside = f'SIDE {number}'\n"})
    put({"kit/_version.py": "number = 7\n"})
    assert printed([sys.executable, "-c", SHOW]) == ["head 7", "base 7"]


def test_both_sides_start_with_bytecode_and_as_large_an_environment(monkeypatch):
    change(KIT, {"same.py": ""})
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    assert os.system(f"{sys.executable} -c 'import same'") == 0
    with sides() as (_, head, base):
        assert len(str(head.env)) == len(str(base.env))
        for tree in head, base:
            log = output(f"{sys.executable} -B -v -c 'import same' 2>&1", tree)
            assert f"matches {tree.root / 'same.py'}" in log


@pytest.mark.parametrize(
    ("name", "text", "setup", "shared"),
    [
        ("requirements.txt", "SIDE==1", None, True),
        ("requirements.txt", "numpy\n# SIDE", None, False),
        ("requirements.txt", "SIDE==1", ": pip install -r requirements.txt", False),
        ("requirements.txt", "SIDE==1", ": pip install --no-deps -e .", True),
        ("uv.lock", "SIDE", ": uv run true", False),
        ("uv.lock", "SIDE", ": uv run --no-sync true", True),
        ("pyproject.toml", "[project]\ndependencies = ['SIDE']", None, True),
        ("pyproject.toml", "[project]\nversion = 'SIDE'\ndependencies = ['a']", None, False),
        ("docs/requirements.txt", "SIDE==1", None, False),
        ("package.json", '{"dependencies": {"SIDE": "1"}}', None, True),
        ("package.json", '{"version": "SIDE"}', None, False),
        ("package-lock.json", '{"SIDE": 1}', ": npm ci", False),
    ],
)
def test_changed_dependencies_are_named_while_the_installation_is_shared(name, text, setup, shared):
    change({name: text}, {"bench.py": ""})
    put({"node_modules/left-pad/package.json": "{}"})
    with sides([sys.executable, "bench.py"], setup=setup) as (plan, head, base):
        output(plan.command, base)
        assert trees.shared_dependencies(head, base, plan) == ((name,) if shared else ())
