"""A change that edits its benchmarks."""

import sys
from pathlib import Path

import pytest

from tests.affected.support import COMMAND, HARNESS, PROJECT, change, found, measure

pytestmark = pytest.mark.usefixtures("clone")


def sized(size):
    return {"bench.py": HARNESS.replace("SIZE = 1", f"SIZE = {size}")}


def counting_builds():
    return "--setup", f"echo built >> {Path('../builds').resolve()}"


def builds():
    return Path("../builds").read_text().count("built")


def test_a_larger_input_is_no_slowdown_and_needs_a_person(cli):
    change(PROJECT, sized(3))
    done = measure(cli)
    assert (done.code, found(done)) == (0, {"a": "ok", "b": "ok"})
    assert "bench.py" in done.json["needs_person"][0]
    assert {case["baseline"] for case in done.json["cases"]} == {300}


def test_compare_runs_the_new_benchmarks_on_the_old_commit(cli):
    change(PROJECT, sized(3))
    assert cli("compare", "main", "change", "--", *COMMAND).code == 0


def test_a_smaller_input_hides_no_slowdown(cli):
    change(PROJECT, sized(0.25) | {"costs/a": "200"})
    done = measure(cli)
    assert (done.code, found(done)) == (1, {"a": "slower", "b": "ok"})


def test_nor_does_a_smaller_data_file_among_the_benchmarks(cli):
    reads = HARNESS.replace("SIZE = 1", "SIZE = len(open('benchmarks/input.txt').read())")
    change(
        PROJECT | {"bench.py": reads, "benchmarks/input.txt": "xxxx"}, {"benchmarks/input.txt": "x", "costs/a": "200"}
    )
    assert found(measure(cli)) == {"a": "slower", "b": "ok"}


def test_a_change_that_passes_either_way_needs_nobody(cli):
    change(PROJECT, sized("1.0") | {"costs/a": "100.0"})
    done = measure(cli, *counting_builds())
    assert (done.code, done.json["needs_person"], builds()) == (0, [], 3)
    assert not any("may not" in warning for warning in done.json["warnings"])


@pytest.mark.parametrize("edit", [{"costs/a": "100.0"}, sized("1.0") | {"README.md": "words"}])
def test_there_is_no_second_base_where_it_could_show_nothing(cli, edit):
    change(PROJECT, edit)
    assert (measure(cli, *counting_builds()).code, builds()) == (0, 2)


def test_a_case_that_the_edit_removes_is_gone(cli):
    change(PROJECT, {"bench.py": HARNESS.replace('sorted(os.listdir("costs"))', '["a"]'), "costs/a": "100.0"})
    done = measure(cli)
    assert (done.code, found(done)) == (2, {"a": "ok", "b": "missing"})


def test_a_new_case_that_needs_new_code_does_not_keep_the_others_from_the_base(cli):
    listed = HARNESS.replace('sorted(os.listdir("costs"))', '["a", "b", "c"]').replace("SIZE = 1", "SIZE = 0.25")
    change(PROJECT, {"bench.py": listed, "costs/a": "200", "costs/c": "1"})
    assert found(measure(cli)) == {"a": "slower", "b": "ok", "c": "new"}


@pytest.mark.parametrize(("cost", "code"), [("100", 0), ("200", 1)])
def test_benchmarks_that_the_base_cannot_run_are_compared_as_they_are(cli, cost, code):
    change(PROJECT, sized("int(open('size').read())") | {"size": "1", "costs/a": cost})
    done = measure(cli)
    assert (done.code, "as much work as before" in done.json["needs_person"][0]) == (code, True)
    assert "cannot run the new version" in done.json["warnings"][0]


def test_benchmarks_that_only_gain_lines_need_nobody_if_the_base_cannot_run_them(cli):
    change(PROJECT, {"bench.py": f"open('new-api').close()\n{HARNESS}", "new-api": ""})
    done = measure(cli)
    assert (done.code, done.json["needs_person"], "cannot run" in done.json["warnings"][0]) == (0, [], True)


@pytest.mark.parametrize("command", [[sys.executable, "-m", "perf"], ["sh", "go.sh"]])
def test_a_script_behind_a_module_or_a_wrapper_is_a_benchmark_too(cli, command):
    files = PROJECT | {"perf.py": HARNESS, "go.sh": f"{sys.executable} -S perf.py"}
    change(files, {"perf.py": sized(0.25)["bench.py"], "costs/a": "200"})
    assert cli("run", "--against", "main", "--", *command).code == 1
