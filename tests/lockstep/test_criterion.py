"""Criterion in lockstep and under perf, with the crate that Debian packages."""

import pytest

from tests.lockstep.support import TOLERANT, assert_caught_in_lockstep, blamed, cases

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


def test_a_slowdown_is_caught_with_its_throughput_and_its_function(against):
    done = against(CRATE, CARGO_BENCH, "--profile", "--setup", "cargo bench --no-run", max_time=300)
    assert_caught_in_lockstep(done, ["pots/fire"], ["glaze (blue)"])
    time, rate = (cases(done, metric)["pots/fire"] for metric in (None, "throughput"))
    assert 1 < time["change"] < 7
    assert (rate["method"], rate["change"]) == ("lockstep", pytest.approx(time["change"], rel=0.25))
    function = blamed(done, "pots/fire")
    assert [function[key] for key in ("function", "file", "line", "touched")] == ["kiln::fire", "src/lib.rs", 7, True]
