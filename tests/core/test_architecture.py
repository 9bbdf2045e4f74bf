"""The parts import only what docs/architecture.md allows, and heavy libraries load only where they are needed."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from tests.support import ROOT

ROWS = re.findall(
    r"^\| `(\w+)` \|[^|]*\| ([^|]*) \|$",
    (ROOT / "docs/architecture.md").read_text("utf-8").partition("Inside `")[0],
    re.MULTILINE,
)


def imported_by(part):
    paths = [*ROOT.glob(f"gate/{part}/**/*.py"), *ROOT.glob(f"gate/{part}.py")]
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "gate":
            yield from node.module.split(".")[1:2] or (alias.name for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".")[1] for alias in node.names if alias.name.startswith("gate."))


def test_every_part_is_described():
    parts = {path.stem for path in (ROOT / "gate").iterdir() if path.name[0] not in "_." and path.name != "py.typed"}
    assert {part for part, _ in ROWS} == parts


@pytest.mark.parametrize(("part", "allowed"), [row for row in ROWS if row[1] != "anything"])
def test_a_part_imports_only_what_it_may(part, allowed):
    imported, named = set(imported_by(part)) - {part}, set(re.findall(r"\w+", allowed))
    assert (imported & named if allowed.startswith("all but") else imported - named) == set()


def module_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def test_no_modules_import_each_other_in_a_circle():
    """Also inside a function or under TYPE_CHECKING, where Python itself would not notice."""
    files = {module_of(path): path for path in ROOT.glob("gate/**/*.py")}
    imports = {module: set() for module in files}
    for module, path in files.items():
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module in files:
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                imports[module] |= {name if name in files else node.module for name in names} - {module}
    assert len(list(TopologicalSorter(imports).static_order())) == len(files)


def test_only_one_module_starts_the_users_programs():
    """git is not the user's program. The others here run in a process of their own."""
    starting = {
        module_of(path)
        for path in ROOT.glob("gate/**/*.py")
        if re.search(r"subprocess\.(Popen|run|check_)", path.read_text("utf-8"))
    }
    others = {module for module in starting if not re.search(r"\.git\.|\.plugins\.|\.bootstrap$|\.machine$", module)}
    assert others == {"gate.process"}


@pytest.mark.parametrize(("command", "unneeded"), [("record", "numpy"), ("check", "scipy.stats"), ("check", "github")])
def test_a_command_loads_no_library_that_it_does_not_need(tmp_path, command, unneeded):
    arguments = [command, "examples/oneflow/results.txt", "--history", str(tmp_path)]
    code = f"import sys, gate.cli; print(gate.cli.main({arguments}) < 2, {unneeded!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).split()[-2:] == [b"True", b"False"]
