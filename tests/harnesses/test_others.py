"""The other harnesses that wait for their turns. None of them is told where its results are."""

import json
import subprocess

import pytest

from tests.sides import PYTEST, PYTHON, TOLERANT, assert_caught_in_lockstep, cases, save, slower

# Sleeps, so that time slices could not stand in for a plug-in that fails.
KILN = TOLERANT | {
    "kiln.py": "import time\ndef fire(name):\n    time.sleep(<<0.002|0.008>> if name == 'hot' else 0.002)\n"
}
NAMES = "('hot', 'cold', 'warm')"


def assert_only_hot_is_slower(done):
    assert_caught_in_lockstep(
        done, *([name for name in cases(done) if ("hot" in name) == is_hot] for is_hot in (True, False))
    )
    assert len(cases(done)) == 3


@pytest.mark.harness
def test_pytest_codspeed(against):
    test = f"import kiln, pytest\n@pytest.mark.parametrize('name', {NAMES})\n"
    test += "def test_fire(benchmark, name):\n    benchmark(kiln.fire, name)"
    command = f"{PYTEST} --codspeed --codspeed-max-time 0.1 --codspeed-warmup-time 0.02"
    done = against(KILN | {"test_kiln.py": test}, command)
    assert_only_hot_is_slower(done)
    assert cases(done)["test_kiln.py::test_fire[cold]"]["value"] < 3.5e6


@pytest.mark.harness
def test_pyperf(against):
    script = "import kiln, pyperf\nrunner = pyperf.Runner()\n"
    script += f"for name in {NAMES}:\n    runner.bench_func(name, kiln.fire, name)"
    assert_only_hot_is_slower(against(KILN | {"bench.py": script}, f"{PYTHON} bench.py -p 1 -n 3 -l 10 -o out.json"))


@pytest.mark.harness
def test_asv(against, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    config = {"version": 1, "project": "kiln", "repo": ".", "branches": ["HEAD"], "environment_type": "existing"}
    benchmark = "import pathlib, sys\nsys.path.insert(0, str(pathlib.Path(__file__).parents[1]))\nimport kiln\n"
    benchmark += f"def time_fire(name): kiln.fire(name)\ntime_fire.params, time_fire.rounds = list({NAMES}), 1"
    files = {"asv.conf.json": json.dumps(config), "benchmarks/__init__.py": "", "benchmarks/kit.py": benchmark}
    command = f"{PYTHON} -m asv run --python=same --set-commit-hash HEAD"
    assert_only_hot_is_slower(against(KILN | files, command, "--setup", f"{PYTHON} -m asv machine --yes"))


NAP = """const cell = new Int32Array(new SharedArrayBuffer(4));
export const fire = (name) => Atomics.wait(cell, 0, 0, name === 'hot' ? <<2|8>> : 2);"""
NODE = TOLERANT | {".gitignore": "node_modules\npackage-lock.json\n", "kiln.js": NAP}
TIMES = "{ time: 100, warmupTime: 10 }"


def install(package):
    save({"package.json": '{"type": "module", "private": true}'})
    subprocess.run(["npm", "install", "--silent", "--prefer-offline", "--no-audit", package], check=True)


@pytest.mark.harness
def test_vitest(against):
    install("vitest@3")
    bench = "import { bench } from 'vitest';\nimport { fire } from './kiln.js';\n"
    bench += f"for (const name of ['hot', 'cold', 'warm']) bench(name, () => fire(name), {TIMES});"
    command = "npx vitest bench --run --outputJson r.json"
    assert_only_hot_is_slower(against(NODE | {"kiln.bench.js": bench}, command, "--results", "r.json"))


@pytest.mark.harness
def test_tinybench(against):
    install("tinybench@5")
    bench = "import { Bench } from 'tinybench';\nimport { fire } from './kiln.js';\n"
    bench += "const bench = new Bench({ time: 50, iterations: 10, warmupTime: 5, warmupIterations: 2 });\n"
    bench += "for (const name of ['hot', 'cold', 'warm']) bench.add(name, () => fire(name));\n"
    bench += "await bench.run();\nconsole.table(bench.table());"
    assert_only_hot_is_slower(against(NODE | {"bench.js": bench}, "node bench.js"))


TOOL = "import time\nheld = b'x' * {}_000_000\ntime.sleep({})\n".format
TIMED = f"{PYTHON} -S tool.py"


@pytest.mark.live
def test_any_command_is_gated_on_its_time(against):
    done = against(TOLERANT | {"tool.py": TOOL(1, "<<0.02|0.12>>")}, [], "--time", TIMED)
    assert (done.code, slower(done), cases(done, "memory")[TIMED]["blocks"]) == (1, {TIMED}, False)


@pytest.mark.live
def test_the_memory_of_a_command_is_that_of_its_whole_process_tree(against):
    line = f"{TIMED} & {TIMED}; wait"
    done = against(TOLERANT | {"tool.py": TOOL("<<20|80>>", 0.3)}, [], "--time", line)
    memory = cases(done, "memory")[line]
    assert (done.code, memory["blocks"], memory["value"] > 160e6) == (1, True, True)


def test_a_timed_command_that_fails_breaks_the_run(cli):
    done = cli("run", "--time", "echo no such data set >&2; exit 3")
    assert (done.code, "no such data set" in done.err) == (2, True)


def test_time_takes_no_harness_beside_it(cli):
    assert "give either --time or a command" in cli("run", "--time", "true", "--", "pytest").err
