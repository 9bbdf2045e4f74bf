"""Small real projects for live trials. Each case repeats its work 20 times, so one repeat more is 5% slower."""

import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

REPEATS = 20
_PYTHON = shlex.quote(sys.executable)

_PYTHON_WORK = (
    "heapq.nsmallest(20, NUMBERS)",
    "pickle.loads(pickle.dumps(ROWS))",
    "[f'{n:,.2f}' for n in NUMBERS[:150]]",
    "difflib.SequenceMatcher(None, TEXT[:70], TEXT[9:80]).ratio()",
    "base64.b85encode(TEXT[:600].encode())",
    "{name: size for name, size in ROWS if size % 3}",
    "statistics.fmean(map(math.sqrt, NUMBERS))",
    "shlex.split(TEXT[:250])",
)
_PYTHON_KIT = """import base64, difflib, heapq, math, pickle, shlex, statistics
NUMBERS = [n * 7919 % 1009 / 7 for n in range(1000)]
ROWS = [(f"row{n}", n) for n in range(400)]
TEXT = " ".join(name for name, _ in ROWS)
"""
_PYTEST = """import kit, pytest
@pytest.mark.parametrize("name", kit.CASES)
def test_kit(benchmark, name):
    benchmark(kit.CASES[name])
"""
_SCRIPT = """import os, time, kit
chosen = os.environ.get("SPEED_GATE_CASES")
print("name,value,unit")
for name in open(chosen).read().split() if chosen else kit.CASES:
    start, calls = time.perf_counter(), 0
    while (taken := time.perf_counter() - start) < {seconds}:
        kit.CASES[name]()
        calls += 1
    print(f"{{name}},{{taken / calls}},s")
"""
_GO_WORK = (
    "Sink += len(strings.Fields(text))",
    "Sink += len(base64.StdEncoding.EncodeToString([]byte(text)))",
    "Sink += int(crc64.Checksum([]byte(text), table))",
    'Sink += len(strings.ReplaceAll(text, "ow", "ule"))',
    "for n := 0; n < 200; n++ { Sink += len(strconv.FormatFloat(float64(n)/7, 'g', -1, 64)) }",
    "Sink += len(url.QueryEscape(text))",
    "Sink += new(big.Int).MulRange(1, 400).BitLen()",
    "Sink += len(strings.ToUpper(text))",
)
_GO_KIT = """package kit
import ("encoding/base64"; "hash/crc64"; "math/big"; "net/url"; "strconv"; "strings")
var text = strings.Repeat("a row of plain words ", 200)
var table = crc64.MakeTable(crc64.ISO)
var Sink int
"""
_C_WORK = (
    "for (int n = 0; n < 150; n++) sink += snprintf(line, sizeof line, \"%x %e\", n, n / 7.0);",
    "for (int n = 1; n < 3000; n++) sink += cbrt(n + sink % 2);",
    "for (int n = 0; n < 400; n++) sink += strtod(\"12345.678e-3\", 0);",
    "for (int n = 0; n < 1500; n++) { char *volatile p = (char *)malloc(n % 300 + 1); free(p); }",
    "for (int n = 0; n < 300; n++) sink += fnmatch(\"*/[a-m]*.t?t\", \"docs/guide/manual.txt\", 0);",
    "for (int n = 0; n < 200; n++) sink += sscanf(\"17 rows\", \"%d %9s\", &number, line);",
    "for (int n = 1; n < 2000; n++) sink += lgamma(n + sink % 2);",
    "for (int n = 0; n < 4000; n++) sink += random() % 3;",
)  # fmt: skip
_C_KIT = """#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
volatile long sink; char line[80]; int number;
"""
_RUST_WORK = (
    "TEXT.split_whitespace().count()",
    '(0..100).map(|n| format!("{:.3}", black_box(n) as f64 / 7.0).len()).sum::<usize>()',
    "{ let mut words: Vec<_> = TEXT.split(' ').collect(); words.sort(); words[0].len() }",
    "TEXT.split(' ').collect::<std::collections::BTreeSet<_>>().len()",
    "TEXT.to_uppercase().len()",
    "(1..2000).map(|n| (black_box(n) as f64).cbrt()).sum::<f64>() as usize",
    'TEXT.replace("ow", "ule").len()',
    '(0..500).map(|_| black_box("12345.678e-3").parse::<f64>().unwrap()).sum::<f64>() as usize',
)
_RUST_KIT = """use std::hint::black_box;
static TEXT: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| (0..600).map(|n| format!("row{} ", n * 7919 % 1009)).collect());
"""
_CARGO = """[package]
name = "kit"
version = "0.1.0"
edition = "2021"
[dependencies]
{harness} = {{ version = "{version}", default-features = false }}
[lib]
path = "kit.rs"
bench = false
[[bench]]
name = "speed"
path = "bench.rs"
harness = false
"""
_JAVA_WORK = (
    "Arrays.hashCode(TEXT.split(\" \"))",
    "TEXT.replace(\"ow\", \"ule\").length()",
    "new BigInteger(DIGITS).pow(5).bitLength()",
    "Base64.getEncoder().encodeToString(TEXT.getBytes()).hashCode()",
    "new TreeSet<>(WORDS).size()",
    "TEXT.toUpperCase(Locale.ROOT).length()",
    "Double.toString(Math.cbrt(DIGITS.length() + i)).length()",
    "String.join(\",\", WORDS).length()",
)  # fmt: skip
_JAVA_KIT = """package kit;
import java.math.BigInteger;
import java.util.*;
public class Kit {
String TEXT = "a row of plain words ".repeat(100), DIGITS = "1234567890".repeat(20);
List<String> WORDS = Arrays.asList(TEXT.split(" "));
"""
_POM = """<project><modelVersion>4.0.0</modelVersion><groupId>kit</groupId><artifactId>kit</artifactId><version>1</version>
<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
<dependencies><dependency><groupId>org.openjdk.jmh</groupId><artifactId>jmh-generator-annprocess</artifactId>
<version>1.37</version></dependency></dependencies></project>
"""
_TORCH_KIT = """import torch
torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Conv2d(3, 16, 3), torch.nn.BatchNorm2d(16), torch.nn.ReLU(), torch.nn.Conv2d(16, 8, 3))
def step(batch):
    model(torch.ones(batch, 3, 16, 16)).sum().backward()
"""
# As OneFlow's script does: a warm-up, and then the mean of a fixed number of calls.
_COUNTED = """import time, kit
for name, work in kit.CASES.items():
    for _ in range(3): work()
    start = time.perf_counter()
    for _ in range({calls}): work()
    total = (time.perf_counter() - start) * 1000
    print(f"OneFlow {{name}} time: {{total / {calls}:.4f}}ms (= {{total:.1f}}ms / {calls}, input_shape=[1])", flush=True)
"""


class Kit(NamedTuple):
    """A project, and the commands that build and measure it."""

    files: Callable[[Sequence[int]], dict[str, str]]
    """Its files, given each case's repeats."""
    command: str
    setup: str = ""

    def gate(self, *words: str) -> list[str]:
        """The gate's command line, with this kit's harness after it."""
        results = ["--results", "results.json"] if "results.json" in self.command else []
        setup = ["--setup", self.setup] if self.setup else []
        gate = [sys.executable, "-P", "-m", "gate", *words, "--json", *results, *setup]
        return [*gate, "--", *shlex.split(self.command)]


def name_of(index: int) -> str:
    return f"case{index:03}"


def kits(cases: int, seconds: float) -> dict[str, Kit]:
    """Each kit, with a harness that spends about `seconds` on each case."""
    names = ",".join(map(name_of, range(cases)))
    return {
        "pytest-benchmark": Kit(
            lambda repeats: {"kit.py": _python(repeats), "test_kit.py": _PYTEST},
            f"{_PYTHON} -m pytest -q --benchmark-max-time {seconds} --benchmark-json results.json",
        ),
        "go": Kit(
            lambda repeats: {
                "go.mod": "module example.com/kit\ngo 1.21\n",
                "kit.go": _go(repeats),
                "kit_test.go": _go_benchmarks(cases),
            },
            f"go test -run ^$ -bench . -benchtime {seconds}s",
            "go test -run ^$",
        ),
        "google-benchmark": Kit(
            lambda repeats: {"kit.cc": _c(repeats), "bench.cc": _google(cases)},
            f"./kit --benchmark_min_time={seconds} --benchmark_out=results.json",
            "c++ -O2 kit.cc bench.cc -lbenchmark -lpthread -o kit",
        ),
        "hyperfine": Kit(
            lambda repeats: {"kit.c": _program(repeats)},
            f"hyperfine -N --runs {round(seconds * 40)} --export-json results.json -L name {names} './kit {{name}}'",
            "cc -O2 kit.c -lm -o kit",
        ),
        "script": Kit(
            lambda repeats: {"kit.py": _python(repeats), "bench.py": _SCRIPT.format(seconds=seconds)},
            f"{_PYTHON} bench.py",
        ),
        "pytorch": Kit(
            lambda repeats: {
                "kit.py": _python(repeats, _TORCH_KIT, [f"step({batch})" for batch in range(1, 9)]),
                "bench.py": _COUNTED.format(calls=round(seconds * 30)),
            },
            f"{_PYTHON} bench.py",
        ),
        "criterion": Kit(
            lambda repeats: {
                "Cargo.toml": _CARGO.format(harness="criterion", version="0.8"),
                "kit.rs": _rust(repeats),
                "bench.rs": _criterion(cases),
            },
            f"cargo bench -q --bench speed -- --warm-up-time {seconds / 4} --measurement-time {seconds} --nresamples 1001",
            "cargo bench -q --no-run",
        ),
        "divan": Kit(
            lambda repeats: {
                "Cargo.toml": _CARGO.format(harness="divan", version="0.1"),
                "kit.rs": _rust(repeats),
                "bench.rs": _divan(cases),
            },
            f"cargo bench -q --bench speed -- --min-time {seconds}",
            "cargo bench -q --no-run",
        ),
        "jmh": Kit(
            lambda repeats: {
                "pom.xml": _POM,
                "src/main/java/kit/Kit.java": _java(repeats),
                "src/main/java/kit/KitBenchmark.java": _jmh(cases),
            },
            # A heap that grows touches new pages, which on a virtual machine makes some iterations four times as slow.
            "java -cp target/classes:target/dependency/* org.openjdk.jmh.Main -f 1 -bm avgt -wi 3 -i 2 "
            f"-w {seconds * 1000:.0f}ms -r {seconds * 1000:.0f}ms -rf json -rff results.json "
            "-jvmArgs '-Xms64m -Xmx64m -XX:+AlwaysPreTouch'",
            "mvn -q compile dependency:copy-dependencies",
        ),
    }


def commit(folder: Path, files: dict[str, str], number: int = 0) -> str:
    """Commit the files, with `number` unused functions that move the rest of the code about."""
    unused = {
        ".py": "def unused{}(x): return x + {}\n",
        ".go": "var Unused{} = strconv.Itoa({})\n",
        ".rs": "#[used] static UNUSED{}: fn(u64) -> u64 = |x| x * {} + 1;\n",
    }
    (folder / ".gitignore").write_text("target\nCargo.lock\n__pycache__\nresults.json\n/kit\n")
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        line = unused.get(path.suffix, "int unused{}(int x) {{ return x * {}; }}\n")
        padding = "".join(line.format(n, n) for n in range(number))
        path.write_text(text.replace("PADDING\n", padding))
    identity = "-c user.name=trials -c user.email=trials@invalid"
    timed(f"git init -qb main && git add --all && git {identity} commit -q --allow-empty -m trial", folder)
    return timed("git rev-parse HEAD", folder)[1].strip()


def timed(command: str | Sequence[str], folder: Path) -> tuple[float, str]:
    """The seconds that a command took, and what it printed. The gate may exit with 1."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, shell=isinstance(command, str), capture_output=True, text=True)
    if done.returncode > (0 if isinstance(command, str) else 1):
        raise SystemExit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start, done.stdout


def _cases(work: Sequence[str], repeats: Sequence[int]) -> list[tuple[str, int, str]]:
    return [(name_of(index), count, work[index % len(work)]) for index, count in enumerate(repeats)]


def _python(repeats: Sequence[int], start: str = _PYTHON_KIT, works: Sequence[str] = _PYTHON_WORK) -> str:
    cases = _cases(works, repeats)
    functions = "".join(f"def {name}():\n    for _ in range({count}): {work}\n" for name, count, work in cases)
    return f"{start}PADDING\n{functions}CASES = dict({', '.join(f'{name}={name}' for name, *_ in cases)})\n"


def _go(repeats: Sequence[int]) -> str:
    function = "func {}() {{ for i := 0; i < {}; i++ {{ {} }} }}\n"
    return f"{_GO_KIT}PADDING\n" + "".join(function.format(*case) for case in _cases(_GO_WORK, repeats))


def _go_benchmarks(cases: int) -> str:
    function = "func Benchmark_{0}(b *testing.B) {{ for i := 0; i < b.N; i++ {{ {0}() }} }}\n"
    return f'package kit\nimport "testing"\n{_for_each(function, cases)}'


def _for_each(line: str, cases: int) -> str:
    return "".join(line.format(name_of(index)) for index in range(cases))


def _c(repeats: Sequence[int]) -> str:
    function = "void {}(void) {{ for (int i = 0; i < {}; i++) {{ {} }} }}\n"
    return f"{_C_KIT}PADDING\n" + "".join(function.format(*case) for case in _cases(_C_WORK, repeats))


def _google(cases: int) -> str:
    register = 'void {0}(); auto *r{0} = benchmark::RegisterBenchmark("{0}", [](benchmark::State &s) {{ for (auto _ : s) {0}(); }});\n'
    return f"#include <benchmark/benchmark.h>\n{_for_each(register, cases)}BENCHMARK_MAIN();\n"


def _program(repeats: Sequence[int]) -> str:
    call = '  if (!strcmp(argv[1], "{0}")) for (int i = 0; i < 20; i++) {0}();\n'
    calls = "".join(call.format(name_of(index)) for index in range(len(repeats)))
    return f"{_c(repeats)}int main(int argc, char **argv) {{\n{calls}}}\n"


def _rust(repeats: Sequence[int]) -> str:
    function = "#[inline(never)] pub fn {}() {{ for _ in 0..{} {{ black_box({}); }} }}\n"
    return f"{_RUST_KIT}PADDING\n" + "".join(function.format(*case) for case in _cases(_RUST_WORK, repeats))


def _criterion(cases: int) -> str:
    calls = _for_each('  c.bench_function("{0}", |b| b.iter(kit::{0}));\n', cases)
    return f"fn main() {{\n  let mut c = criterion::Criterion::default().configure_from_args();\n{calls}}}\n"


def _divan(cases: int) -> str:
    return _for_each("#[divan::bench] fn {0}() {{ kit::{0}() }}\n", cases) + "fn main() { divan::main(); }\n"


def _java(repeats: Sequence[int]) -> str:
    method = "int {}() {{ int sum = 0; for (int i = 0; i < {}; i++) sum += {}; return sum; }}\n"
    return f"{_JAVA_KIT}PADDING\n" + "".join(method.format(*case) for case in _cases(_JAVA_WORK, repeats)) + "}\n"


def _jmh(cases: int) -> str:
    methods = _for_each("@Benchmark public int {0}() {{ return kit.{0}(); }}\n", cases)
    return f"package kit;\nimport org.openjdk.jmh.annotations.*;\n@State(Scope.Thread) public class KitBenchmark {{\nKit kit = new Kit();\n{methods}}}\n"
