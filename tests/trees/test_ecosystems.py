"""In each ecosystem, what `init` writes for a folder of a monorepo blocks a slowdown, with the real tools."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support import git
from tests.trees.support import posix, save, venv

pytestmark = [posix, pytest.mark.harness, pytest.mark.usefixtures("origin")]
# Each project sleeps for WAIT milliseconds, which a busy machine disturbs little.
PYTHON = {
    "pyproject.toml": '[project]\nname = "kit"\nversion = "1"\n',
    "src/kit/__init__.py": "import time\ndef work():\n    time.sleep(WAIT / 1000)\n",
    "tests/test_work.py": "import kit, pytest\n@pytest.mark.benchmark(max_time=0.1)\n"
    "def test_work(benchmark):\n    benchmark(kit.work)\n",
}
NPM = {
    "../package.json": json.dumps({"workspaces": ["app", "kit"]}),
    "../kit/package.json": json.dumps({"name": "kit", "version": "1.0.0", "scripts": {"build": "cp work.js index.js"}}),
    "../kit/work.js": "module.exports = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, WAIT)",
    "package.json": json.dumps(
        {"name": "app", "scripts": {"bench": "node bench.js"}, "dependencies": {"kit": "*", "benchmark": "2.1.4"}}
    ),
    "bench.js": "new (require('benchmark'))('work', require('kit'), {maxTime: 0.1})"
    ".on('complete', event => console.log(String(event.target))).run()",
}
GO = {
    "go.mod": "module kit\n\ngo 1.22\n",
    "kit.go": 'package kit\nimport "time"\nfunc Work() { time.Sleep(WAIT * time.Millisecond) }\n',
    "kit_test.go": 'package kit\nimport "testing"\nfunc BenchmarkWork(b *testing.B) { for range b.N { Work() } }\n',
}
TIMER = {
    "Cargo.toml": '[package]\nname = "timer"\nversion = "1.0.0"\n',
    "build.rs": "fn main() {}",
    "src/lib.rs": "pub fn bench(work: fn()) { let start = std::time::Instant::now(); work();\n"
    'println!("test work ... bench: {} ns/iter (+/- 0)", start.elapsed().as_nanos()) }',
}
CARGO = {
    "Cargo.toml": '[package]\nname = "kit"\nversion = "1.0.0"\nedition = "2021"\n'
    '[[bench]]\nname = "work"\nharness = false\n',
    "src/lib.rs": "pub fn work() { std::thread::sleep(std::time::Duration::from_millis(WAIT)) }\n",
    "benches/work.rs": "fn main() { timer::bench(kit::work) }\n",
}
CMAKE = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.17)\nproject(kit CXX)\nfind_package(benchmark REQUIRED)\n"
    "add_executable(timings main.cc work.cc)\ntarget_link_libraries(timings benchmark::benchmark)\n",
    "work.cc": "#include <unistd.h>\nvoid work() { usleep(WAIT * 1000); }\n",
    "main.cc": "#include <benchmark/benchmark.h>\nvoid work();\n"
    "void Work(benchmark::State& state) { for (auto _ : state) work(); }\n"
    "BENCHMARK(Work)->UseRealTime()->MinTime(0.05);\nBENCHMARK_MAIN();\n",
}


@pytest.fixture
def gate(cli, monkeypatch):
    """Commits a project in app/ and a slowdown of it, and runs the step that `init` writes. Returns the log."""

    def call(files, prepare="true"):
        root = Path.cwd()
        (root / "app").mkdir()
        monkeypatch.chdir("app")
        save({name: text.replace("WAIT", "2") for name, text in files.items()})
        subprocess.run(f"{prepare} && git add --all ..", shell=True, check=True)
        assert cli("init", "--no-try").code == 0
        save({"README": ""})
        save({name: text.replace("WAIT", "12") for name, text in files.items() if "WAIT" in text})
        step = yaml.safe_load((root / ".github/workflows/speed.yml").read_text("utf-8"))["jobs"]["speed"]["steps"][-1]
        given = step["with"]
        assert (given["working-directory"], given["against"]) == ("app", "base")
        for name, value in {**step.get("env", {}), "GITHUB_WORKSPACE": str(root)}.items():
            monkeypatch.setenv(name, value.replace("${{ github.workspace }}", str(root)))
        flags = ["--setup", given["setup"], *(["--results", given["results"]] if "results" in given else [])]
        done = cli("run", "--against", "HEAD^", "--json", "--max-time", 30, *flags, "--", given["run"])
        assert done.code == 1, done
        assert max(case["change"] for case in done.json["cases"] if case["status"] == "slower") > 1
        return done.err

    return call


def test_python(gate, tmp_path, monkeypatch):
    site = venv(tmp_path / "env", monkeypatch, pip=True)
    gate(PYTHON)
    assert not list(site.glob("*kit*"))


def test_npm_workspaces(gate):
    gate(NPM, "npm install --package-lock-only")


def test_go(gate):
    gate(GO)


@pytest.mark.parametrize("shared_target", [False, True])
def test_cargo_compiles_a_dependency_once(gate, tmp_path, monkeypatch, shared_target):
    if shared_target:
        monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "target"))
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    git("init", "--quiet", tmp_path / "timer")
    save(TIMER, tmp_path / "timer")
    log = gate(CARGO, f"cargo add timer --git {(tmp_path / 'timer').as_uri()} && cargo generate-lockfile")
    assert (log.count("Compiling timer"), log.count("Compiling kit")) == (1, 2)


def test_cmake_compiles_an_unchanged_file_once(gate, tmp_path, monkeypatch):
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / "ccache"))
    monkeypatch.setenv("CCACHE_STATSLOG", str(tmp_path / "log"))
    gate(CMAKE)
    assert re.search(r"main\.cc\n\w+_cache_hit", (tmp_path / "log").read_text())
