"""`gate import` from the command line: the next check has a baseline, and a second import adds nothing."""

import json
from pathlib import Path

import pytest

from tests.readers.support import go, sample
from tests.readers.test_importers import PROCS, entry
from tests.support import commit, git

DAY = 86_400_000


def pytest_json(ns):
    stats = {"mean": ns / 1e9, "median": ns / 1e9}
    machine = {"cpu": {"brand_raw": "Xeon", "count": 4}}
    return {"machine_info": machine, "benchmarks": [{"fullname": "test_db.py::test_put[8]", "stats": stats}]}


def go_benches(name, ns):
    return [
        (name, ns, "ns/op\t 64 B/op", PROCS),
        (f"{name} - ns/op", ns, "ns/op", PROCS),
        (f"{name} - B/op", 64, "B/op", PROCS),
    ]


def go_output(ns):
    return go(f"BenchmarkPut-8 \t100\t {ns} ns/op\t 64 B/op")


# For a time in nanoseconds: what github-action-benchmark stores, and what the harness writes.
TOOLS = {
    "pytest": (lambda ns: [("test_db.py::test_put[8]", 1e9 / ns, "iter/sec")], lambda ns: json.dumps(pytest_json(ns))),
    # It names the package only where the output has several.
    "go": (lambda ns: go_benches("BenchmarkPut", ns), go_output),
    "go with packages": (lambda ns: go_benches("BenchmarkPut (shop/db)", ns), go_output),
    "cargo": (
        lambda ns: [("db::put", ns, "ns/iter")],
        lambda ns: f"test db::put ... bench: {ns:>11,} ns/iter (+/- 9)\n",
    ),
    "cargo with criterion": (
        lambda ns: [("db/put", ns, "ns/iter")],
        lambda ns: f"db/put                  time:   [1.0 µs {ns / 1000} µs 9.0 µs]\n",
    ),
}


def write_data_js(path, tool, runs=20):
    entries = [
        entry(tool.split()[0], TOOLS[tool][0](2000 + index % 5 * 4))
        | {"commit": {"id": f"{index + 1:040x}"}, "date": 1746093600000 + index * DAY}
        for index in range(runs)
    ]
    history = {"lastUpdate": 1, "repoUrl": "", "entries": {"Benchmark": entries}}
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"window.BENCHMARK_DATA = {json.dumps(history, indent=2)}")


def import_twice(cli, runs, *arguments):
    assert f"Imported {runs} runs" in cli("import", *arguments).out
    assert "Nothing new" in cli("import", *arguments).out


def judged(cli, output, *arguments):
    Path("out.txt").write_text(output, encoding="utf-8")
    done = cli("check", "out.txt", "--json", *arguments)
    return done.code, next(case["status"] for case in done.json["cases"] if not case["metric"])


@pytest.mark.parametrize("tool", TOOLS)
def test_data_js_is_the_next_checks_baseline(cli, tool):
    write_data_js("data.js", tool)
    import_twice(cli, 20, "data.js", "--history", "past")
    output = TOOLS[tool][1]
    assert judged(cli, output(2008), "--history", "past") == (0, "ok")
    assert judged(cli, output(3000), "--history", "past") == (1, "slower")


def test_data_js_is_found_on_a_branch_that_only_the_remote_has(cli, origin):
    git("switch", "--quiet", "--orphan", "pages")
    write_data_js("dev/bench/data.js", "cargo")
    git("add", "dev")
    commit()
    git("push", "--quiet", origin.as_uri(), "pages:gh-pages")
    git("switch", "--quiet", "main")
    import_twice(cli, 20, "git:gh-pages", "--push")
    assert judged(cli, TOOLS["cargo"][1](3000)) == (1, "slower")


def test_a_folder_of_saved_runs_is_the_next_checks_baseline(cli):
    folder = Path(".benchmarks/Linux-CPython-3.12-64bit")
    folder.mkdir(parents=True)
    for index in range(20):
        saved = pytest_json(2000 + index % 5 * 4) | {"datetime": f"2025-05-{index + 1:02}T10:00:00"}
        (folder / f"{index:04}.json").write_text(json.dumps(saved))
    import_twice(cli, 20, ".benchmarks", "--history", "past")
    assert judged(cli, json.dumps(pytest_json(3000)), "--history", "past") == (1, "slower")


def test_saved_comments_are_the_next_checks_baseline(cli):
    def log(total):
        return sample("oneflow.txt").replace("2048.0", f"{total}.0")

    comments = [f"<summary>Speed stats:</summary>\n\n```\n{log(2040 + index)}```\n" for index in range(20)]
    Path("comments.txt").write_text("".join(comments), encoding="utf-8")
    import_twice(cli, 20, "comments.txt", "--history", "past")
    assert judged(cli, log(2400), "--history", "past") == (1, "slower")


def test_a_long_import_shows_progress(cli):
    write_data_js("data.js", "cargo", runs=120)
    assert "runs read: " in cli("import", "data.js", "--history", "past").err
