"""Rust: Criterion, divan and nightly's own harness. CodSpeed's packages for the first two run as the originals."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.init.files import Files, section, strings
from gate.init.recipe import Ecosystem, Given, Recipe, seconds_per_case

_NIGHTLY = {"run": "rustup toolchain install nightly --profile minimal"}
_FLAGS = {
    "criterion": "--warm-up-time {seconds:g} --measurement-time {twice:g} --sample-size 20 --nresamples 5000 --noplot",
    "divan": "--max-time {twice:g}",
}


class _Target(NamedTuple):
    """A `[[bench]]` with a `main` of its own."""

    package: str | None
    """None for the package in the project's folder."""
    name: str
    features: Sequence[str]
    harness: str | None
    benchmarks: int


def _recipe(files: Files, given: Given) -> Recipe:
    targets = [] if given.timed else list(_targets(files))
    for harness, flags in _FLAGS.items():
        # The targets are named, since any other would refuse the harness's flags.
        if (own := [target for target in targets if target.harness == harness]) and given.allows(harness):
            seconds = seconds_per_case(sum(target.benchmarks for target in own))
            return _bench(harness, _choosing(own), given, f" -- {flags.format(seconds=seconds, twice=2 * seconds)}")
    if given.allows("libtest") and not targets and (given.harness or files.matches(r"#\[bench\]", "*.rs")):
        return Recipe("libtest", "cargo +nightly bench 2>&1", setup="cargo +nightly bench --no-run", steps=[_NIGHTLY])
    if given.harness == "gungraun":
        return Recipe(setup="cargo bench --no-run")
    if given.harness in ECOSYSTEM.harnesses or (targets and not given.harness):
        return _bench(given.harness, _choosing(targets), given)
    return Recipe(setup="cargo build --release")


def _bench(harness: str | None, choice: Sequence[str], given: Given, flags: str = "") -> Recipe:
    cargo = shlex.join(["cargo", "bench", *(() if given.command else choice)])
    return Recipe(harness, f"{cargo}{flags} 2>&1", setup=f"{cargo} --no-run")


def _targets(files: Files) -> Iterator[_Target]:
    is_workspace = "workspace" in files.table("Cargo.toml")
    for manifest in files.named("Cargo.toml"):
        table, is_top = files.table(manifest), len(manifest.parts) == 1
        if not is_top and (not is_workspace or "workspace" in table):
            continue
        listed = table.get("bench")
        for bench in listed if isinstance(listed, list) else ():
            if not isinstance(bench, dict) or bench.get("harness") is not False or "name" not in bench:
                continue
            name = str(bench["name"])
            paths = [str(bench["path"])] if "path" in bench else [f"benches/{name}.rs", f"benches/{name}/main.rs"]
            source = "".join(files.text(manifest.parent / path) for path in paths)
            yield _Target(
                None if is_top else str(section(table, "package").get("name")),
                name,
                strings(bench.get("required-features")),
                next((harness for harness in _FLAGS if re.search(rf"{harness}(?:_compat)?(?:::|_main)", source)), None),
                len(re.findall(r"\.bench_\w+\(|divan::bench", source)),
            )


def _choosing(targets: Sequence[_Target]) -> list[str]:
    """cargo's options for exactly these targets."""
    options: list[tuple[str, ...]] = []
    if any(target.package for target in targets):
        has_top = not all(target.package for target in targets)
        options += [("--workspace",)] if has_top else [("--package", str(target.package)) for target in targets]
    options += [("--bench", target.name) for target in targets]
    for target in targets:
        prefix = f"{target.package}/" if target.package else ""
        options += [("--features", name if "/" in name else prefix + name) for name in target.features]
    return [word for option in dict.fromkeys(options) for word in option]


ECOSYSTEM = Ecosystem(("criterion", "libtest", "divan", "gungraun"), lambda files: files.has("Cargo.toml"), _recipe)
