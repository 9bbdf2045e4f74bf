"""Real harnesses, run briefly: what they print and what they save give the same cases."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gate import reading
from tests.readers.support import find, mains, parse

SORT = "const sort = (n) => Array.from({ length: n }, (_, i) => (i * 7919) % 301).sort();\n"


def printed(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=300, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def seconds(run, name):
    value, unit = mains(run)[name]
    return value * {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}[unit]


def assert_agree(table, saved, names, tolerance=0.01):
    assert set(mains(table)) == set(mains(saved)) == names
    for name in names:
        assert seconds(table, name) == pytest.approx(seconds(saved, name), rel=tolerance)


def npm_install(folder, *packages):
    (folder / "package.json").write_text('{"private": true, "type": "module"}')
    printed(folder, "npm", "install", "--save-dev", "--no-audit", "--no-fund", *packages)


def test_pytest_benchmark(tmp_path):
    (tmp_path / "test_kiln.py").write_text(
        "import pytest\n"
        "class TestPots:\n"
        "    @pytest.mark.parametrize('n', [100, 1000])\n"
        "    def test_sort(self, benchmark, n): benchmark(sorted, range(n))\n"
    )
    flags = ["-v", "--benchmark-max-time=0.01", "--benchmark-json=results.json"]
    table = parse(printed(tmp_path, sys.executable, "-m", "pytest", *flags))
    names = {f"test_kiln.py::TestPots::test_sort[{n}]" for n in (100, 1000)}
    assert_agree(table, reading.read(tmp_path / "results.json"), names)


@pytest.mark.harness
def test_hyperfine(tmp_path):
    exports = ["--export-json", "results.json", "--export-markdown", "results.md"]
    # The median of two runs is their mean.
    table = parse(printed(tmp_path, "hyperfine", "--runs", "2", *exports, "sleep 0.05"))
    for run in (table, reading.read(tmp_path / "results.md")):
        assert_agree(run, reading.read(tmp_path / "results.json"), {"sleep 0.05"})


@pytest.mark.harness
def test_google_benchmark(tmp_path):
    (tmp_path / "bench.cc").write_text(
        "#include <benchmark/benchmark.h>\n"
        "#include <vector>\n"
        "void BM_Fill(benchmark::State& s) { for (auto _ : s) benchmark::DoNotOptimize(std::vector<int>(900)); }\n"
        "BENCHMARK(BM_Fill)->Iterations(1000)->Repetitions(3);\n"
        "BENCHMARK_MAIN();\n"
    )
    printed(tmp_path, "c++", "bench.cc", "-o", "bench", "-lbenchmark", "-lpthread")
    table = parse(printed(tmp_path, "./bench", "--benchmark_out=results.json"))
    assert_agree(table, reading.read(tmp_path / "results.json"), {"BM_Fill/iterations:1000/repeats:3"})


@pytest.mark.harness
def test_tinybench(tmp_path):
    npm_install(tmp_path, "tinybench@6")
    (tmp_path / "bench.js").write_text(
        f"import {{ Bench }} from 'tinybench'; import fs from 'fs'; {SORT}"
        "const bench = new Bench({ time: 20 }).add('sort', () => { sort(300) });\n"
        "await bench.run();\n"
        "console.table(bench.table());\n"
        "fs.writeFileSync('results.json', JSON.stringify(bench.tasks.map((t) => ({ name: t.name, ...t.result }))));\n"
    )
    table = parse(printed(tmp_path, "node", "bench.js"))
    assert_agree(table, reading.read(tmp_path / "results.json"), {"sort"})


@pytest.mark.harness
def test_mitata(tmp_path):
    npm_install(tmp_path, "mitata@1")
    (tmp_path / "bench.js").write_text(
        f"import {{ bench, group, run }} from 'mitata'; import fs from 'fs'; {SORT}"
        "group('pots', () => { bench('sort', () => sort(300)) });\n"
        "fs.writeFileSync('results.json', JSON.stringify(await run()));\n"
    )
    table = parse(printed(tmp_path, "node", "bench.js"))
    assert_agree(table, reading.read(tmp_path / "results.json"), {"pots > sort"})


@pytest.mark.harness
def test_size_limit(tmp_path):
    npm_install(tmp_path, "size-limit@11", "@size-limit/file@11")
    (tmp_path / "sort.js").write_text(SORT)
    checks = [{"name": name, "path": "sort.js", "brotli": False, "limit": "1 kB"} for name in ("core", "copy")]
    (tmp_path / ".size-limit.json").write_text(json.dumps(checks))
    for flags in ([], ["--json"]):
        run = parse(printed(tmp_path, "npx", "size-limit", *flags))
        assert mains(run) == {"core": (len(SORT), "B"), "copy": (len(SORT), "B")}


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def shop():
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.harness
def test_locust(tmp_path, shop):
    printed(tmp_path, sys.executable, "-m", "venv", "venv")
    printed(tmp_path, "venv/bin/pip", "install", "--quiet", "locust>=2.37,<3")
    (tmp_path / "locustfile.py").write_text(
        "from locust import HttpUser, constant, task\n"
        "class Buyer(HttpUser):\n"
        "    wait_time = constant(0.05)\n"
        "    @task\n"
        "    def pots(self): self.client.get('/pots')\n"
    )
    flags = ["--headless", "--run-time", "4s", "--host", shop, "--csv", "run", "--json-file", "results"]
    table = parse(printed(tmp_path, "venv/bin/locust", *flags))
    saved, sheet = (reading.read(tmp_path / file) for file in ("results.json", "run_stats.csv"))
    assert set(mains(table)) == set(mains(saved)) == set(mains(sheet)) == {"GET /pots"}
    # The table has whole milliseconds, and may hold a request more than the file.
    assert find(table, "GET /pots").value == pytest.approx(find(saved, "GET /pots").value, abs=1.5, rel=0.5)
    assert find(sheet, "GET /pots", "failures").value == 0
