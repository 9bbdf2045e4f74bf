"""Criterion in lockstep and under perf, with the crate that Debian packages."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.sides import TOLERANT, assert_caught_in_lockstep, blamed, cases, methods, on_side, save, slower
from tests.support import commit, git, spawn

pytestmark = pytest.mark.harness

CRATE = TOLERANT | {
    ".gitignore": "target\nCargo.lock\n",
    ".cargo/config.toml": '[source.crates-io]\nreplace-with = "debian"\n'
    '[source.debian]\ndirectory = "/usr/share/cargo/registry"\n',
    "Cargo.toml": """[package]
name = "kiln"
version = "0.1.0"
edition = "2021"
[dev-dependencies]
criterion = "0.3"
[lib]
bench = false
[[bench]]
name = "pots"
harness = false
[profile.bench]
debug = 1
[profile.bench.package."*"]
opt-level = 0
debug = 0
""",
    "src/lib.rs": """use std::hint::black_box;
#[inline(never)]
pub fn glaze(n: u64) -> u64 {
    (0..n * 101).fold(1, |sum, i| black_box(sum + i))
}
#[inline(never)]
pub fn fire(n: u64) -> u64 {
    (0..n * <<100|400>>).fold(0, |bits, i| black_box(bits ^ i))
}
""",
    "benches/pots.rs": """use criterion::{criterion_group, criterion_main, Criterion, Throughput};
fn pots(c: &mut Criterion) {
    c.bench_function("glaze (blue)", |b| b.iter(|| kiln::glaze(100)));
    let mut group = c.benchmark_group("pots");
    group.throughput(Throughput::Elements(100));
    group.bench_function("fire", |b| b.iter(|| kiln::fire(100) + kiln::glaze(10)));
    group.finish();
}
criterion_group!(all, pots);
criterion_main!(all);
""",
}
CARGO_BENCH = "cargo bench -- --warm-up-time 1 --measurement-time 1 --nresamples 1001 --noplot"


@pytest.fixture(autouse=True)
def _one_build_of_the_dependencies(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path_factory.getbasetemp() / "cargo-target"))


def test_a_slowdown_is_caught_with_its_throughput_and_its_function(against):
    done = against(CRATE, CARGO_BENCH, "--profile", "--setup", "cargo bench --no-run", max_time=300)
    assert_caught_in_lockstep(done, ["pots/fire"], ["glaze (blue)"])
    duration, rate = (cases(done, metric)["pots/fire"] for metric in (None, "throughput"))
    assert 1 < duration["change"] < 7
    assert (rate["method"], rate["change"]) == ("lockstep", pytest.approx(duration["change"], rel=0.25))
    function = blamed(done, "pots/fire")
    assert (function["function"], function["file"], function["touched"]) == ("kiln::fire", "src/lib.rs", True)
    # An optimised function's first instruction may belong to its body.
    assert function["line"] in (7, 8)


def test_alternating_rounds_are_narrowed_by_criterions_filter(against):
    files = CRATE | {"thresholds.yaml": "cases: {'glaze*': {ignore: true}}"}
    command = f"{CARGO_BENCH} 2>&1 | tee -a {Path.cwd().parent / 'log'}"
    done = against(files, command, "--method", "alternating", "--setup", "cargo bench --no-run", max_time=300)
    assert (slower(done), methods(done)["pots/fire"]) == ({"pots/fire"}, "alternating")
    log = Path("../log").read_text()
    assert log.count("glaze (blue): Analyzing") == 2 < log.count("pots/fire: Analyzing")


def test_an_interrupt_leaves_no_stopped_process(origin):
    save({name: on_side(text, "base") for name, text in CRATE.items()})
    git("add", "--all")
    commit()
    job = spawn("run", "--against", "HEAD", "--", CARGO_BENCH, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    sides = []
    while len(sides) < 2 and job.poll() is None:
        time.sleep(0.05)
        with suppress(psutil.Error):
            sides = [child for child in psutil.Process(job.pid).children() if "--sample-size" in child.cmdline()]
    job.terminate()
    assert (job.wait(), len(sides)) == (130, 2)
    assert not any(side.is_running() for side in sides)
