"""Programs that both sides build to the same bytes, with the real compilers."""

import re
import shutil
import sys

import pytest

from gate.affected import identical
from gate.affected.change import Change
from gate.commands.project import Options, Project
from gate.commands.run import run
from gate.measure.plan import Plan
from gate.trees import checked_out, working_tree
from tests.affected.support import change, found

pytestmark = [pytest.mark.harness, pytest.mark.usefixtures("origin")]


def needs(program):
    return pytest.mark.skipif(sys.platform != "linux" or not shutil.which(program), reason=f"needs Linux and {program}")


GO_TEST = ("go", "test", "-run", "^$", "-bench", ".", "-benchtime", "1x", "./...")
# Each benchmark reports a number of its own choice, so no verdict depends on a clock.
GO_BENCHMARK = 'package {}\nimport "testing"\nfunc BenchmarkWork(b *testing.B) {{ b.ReportMetric(cost(), "ns/op") }}\n'
CLAY = "package clay\n//go:noinline\nfunc Used() float64 { return 100 }\nfunc Unused() int { return 1 }\n"


def go_package(name, cost="100", imports=""):
    code = f"package {name}\n{imports}\nfunc cost() float64 {{ return {cost} }}\n"
    return {f"{name}/kit.go": code, f"{name}/kit_test.go": GO_BENCHMARK.format(name)}


def reading(path):
    return go_package(
        "glaze", f'func() float64 {{ text, _ := os.ReadFile("{path}"); return float64(len(text)) }}()', 'import "os"'
    )


MODULE = {"go.mod": "module kit\ngo 1.21\n", "clay/clay.go": CLAY} | go_package("fire") | go_package("glaze")
USES_CLAY = go_package("glaze", "clay.Used()", 'import "kit/clay"')
HOTTER = go_package("fire", "300")
FIRE, GLAZE = "kit/fire.BenchmarkWork", "kit/glaze.BenchmarkWork"


def left_out(setup=None):
    plan = Plan(GO_TEST, setup=setup)
    project = Project(Options())
    with working_tree(project.repository, plan) as head, checked_out(project.repository, "main", plan) as base:
        return identical.builds(plan, project.thresholds, Change(project.repository, base.commit), head, base).not_run


@needs("go")
@pytest.mark.parametrize(
    ("base", "head", "is_same"),
    [
        pytest.param(reading("testdata/a"), HOTTER | {"docs/a.txt": "", "fire/testdata/a": ""}, True, id="other data"),
        pytest.param(reading("testdata/a"), {"glaze/testdata/a": "x"}, False, id="its data"),
        pytest.param(reading("../data/a"), {"data/a": "x"}, False, id="shared data"),
        pytest.param(reading("../README.md"), {"README.md": "x"}, False, id="a document as data"),
        pytest.param(reading("../fire/kit.go"), HOTTER, False, id="source as data"),
        pytest.param(go_package("glaze", imports='import _ "os/exec"'), HOTTER, False, id="starts programs"),
        pytest.param({}, {"go.mod": "module kit\ngo 1.22\n"}, False, id="the module"),
        pytest.param({}, {"glaze/kit.go": MODULE["glaze/kit.go"] + "// A comment.\n"}, True, id="a comment"),
        pytest.param(USES_CLAY, {"clay/clay.go": CLAY.replace("100", "200")}, False, id="used code"),
        pytest.param(USES_CLAY, {"clay/clay.go": CLAY.replace("return 1 ", "return 2 ")}, True, id="unused code"),
        pytest.param(
            USES_CLAY
            | {"clay/a.md": "x", "clay/a.go": 'package clay\nimport _ "embed"\n//go:embed a.*d\nvar A string\n'},
            {"clay/a.md": "xx"},
            False,
            id="an embedded file",
        ),
    ],
)
def test_a_go_package_is_left_out_only_if_nothing_that_it_uses_has_changed(base, head, is_same):
    change(MODULE | base, head)
    assert (GLAZE in left_out()) is is_same


@needs("go")
def test_data_that_setup_makes_from_changed_code_counts():
    change(MODULE | reading("made") | {".gitignore": "made\n"}, HOTTER)
    assert left_out("cp fire/kit.go glaze/made") == ()


@needs("go")
@pytest.mark.parametrize(
    ("base", "head", "code", "expected", "ran"),
    [
        ({}, HOTTER, 1, {FIRE: "slower", GLAZE: "identical"}, {"fire"}),
        ({}, {"README.md": "words"}, 0, {FIRE: "identical", GLAZE: "identical"}, set()),
        ({}, dict.fromkeys(HOTTER), 2, {FIRE: "missing", GLAZE: "identical"}, {"fire", "glaze"}),
        ({}, go_package("new"), 0, {FIRE: "identical", GLAZE: "identical", "kit/new.BenchmarkWork": "new"}, None),
        (
            {},
            {"thresholds.yaml": "cases: {'kit/glaze.*': {max: 50ns}}"},
            1,
            {FIRE: "identical", GLAZE: "over-limit"},
            {"glaze"},
        ),
    ],
    ids=["one changed", "none changed", "one removed", "one added", "a limit"],
)
def test_go_runs_only_the_packages_that_it_must(cli, base, head, code, expected, ran):
    change(MODULE | base, head)
    done = cli("run", "--json", "--against", "main", "--retries", 1, "--", *GO_TEST)
    assert (done.code, found(done)) == (code, expected)
    assert ran in (None, set(re.findall(r"pkg: kit/(\w+)", done.err)))


@needs("go")
def test_a_smaller_input_in_one_go_package_hides_no_slowdown(cli):
    change(MODULE, HOTTER | {"fire/kit_test.go": MODULE["fire/kit_test.go"].replace("cost()", "cost()/3")})
    done = cli("run", "--json", "--against", "main", "--retries", 2, "--", *GO_TEST)
    assert (done.code, found(done)) == (1, {FIRE: "slower", GLAZE: "identical"})


@needs("go")
def test_a_package_without_benchmarks_must_still_build(cli):
    change(MODULE, {"clay/clay.go": CLAY + "var broken int = true\n"})
    assert cli("run", "--against", "main", "--", *GO_TEST).code == 2


@needs("go")
def test_a_recorded_run_has_a_value_for_an_identical_case():
    change(MODULE, HOTTER)
    with Project(Options()) as project:
        _, verdict = run(project, Plan(GO_TEST, against="main", retries=0, recording="always"))
    assert {case.name: (case.value, case.unaffected) for case in verdict.cases} == {
        FIRE: (300, None),
        GLAZE: (100, "identical"),
    }


C_MAIN = r"""#include <stdio.h>
int cost(void);
int main(void) {
  int size = 0;
  if (fscanf(fopen("size", "r"), "%d", &size)) printf("name,value,unit\na,%d,ms\n", size * cost());
}
"""
C_PROJECT = {
    "main.c": C_MAIN,
    "kit.c": "int cost(void) { return 100; }\n",
    "size": "1",
    "other": "",
    ".gitignore": "run\n*.so\n",
}
STATIC = "cc -g -O2 main.c kit.c -o run"
SHARED = "cc -shared -fPIC kit.c -o libkit.so && cc main.c -L. -lkit '-Wl,-rpath,$ORIGIN' -o run"


@needs("cc")
@pytest.mark.parametrize(
    ("setup", "head", "expected"),
    [
        (STATIC, {"kit.c": "// A comment.\n" + C_PROJECT["kit.c"], "other": "x"}, "identical"),
        (STATIC, {"kit.c": C_PROJECT["kit.c"].replace("100", "300")}, "slower"),
        (STATIC, {"size": "3"}, "slower"),
        (SHARED, {"kit.c": C_PROJECT["kit.c"].replace("100", "300")}, "slower"),
        (SHARED, {"README.md": "words"}, "identical"),
    ],
    ids=["a comment", "its code", "its data", "its library", "a document"],
)
def test_a_c_program_is_identical_only_if_it_opens_nothing_that_differs(cli, setup, head, expected):
    change(C_PROJECT, head)
    assert found(cli("run", "--json", "--against", "main", "--setup", setup, "--", "./run")) == {"a": expected}


RUST_BENCHMARK = """fn main() {{
    if std::env::args().any(|word| word == "--list") {{ return println!("{0}: benchmark"); }}
    println!("test {0} ... bench:       {{}} ns/iter (+/- 1)", kit::{1});
}}
"""
CRATE = {
    "Cargo.toml": '[package]\nname = "kit"\nversion = "0.1.0"\nedition = "2021"\n[lib]\nbench = false\n'
    + "".join(f'[[bench]]\nname = "{name}"\nharness = false\n' for name in ("fire", "glaze")),
    "src/lib.rs": "pub const FIRE: u32 = 100;\npub const GLAZE: u32 = 100;\n",
    ".gitignore": "target\nCargo.lock\n",
} | {f"benches/{name}.rs": RUST_BENCHMARK.format(name, name.upper()) for name in ("fire", "glaze")}


@needs("cargo")
@pytest.mark.parametrize(
    ("head", "fire"),
    [
        ({"README.md": "words"}, "identical"),
        ({"benches/fire.rs": RUST_BENCHMARK.format("fire", "FIRE - 50")}, "faster"),
    ],
)
def test_each_program_of_cargo_is_judged_by_itself(cli, head, fire):
    change(CRATE, head)
    done = cli("run", "--json", "--against", "main", "--", "cargo", "bench", "--offline", "-q")
    assert found(done) == {"fire": fire, "glaze": "identical"}
