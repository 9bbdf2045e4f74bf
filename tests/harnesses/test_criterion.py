"""Criterion in time slices, with the crate that Debian packages."""

import pytest

from tests.sides import TOLERANT, assert_caught_in_lockstep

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


def test_a_slowdown_is_caught(against):
    done = against(CRATE, CARGO_BENCH, "--setup", "cargo bench --no-run", max_time=200)
    assert_caught_in_lockstep(done, ["pots/fire"], ["glaze (blue)"])
