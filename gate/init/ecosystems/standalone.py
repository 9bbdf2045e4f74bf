"""Harnesses that `init` cannot find in a project's files, and knows from their results or from `--format`."""

import shlex
from dataclasses import replace

from gate.init.recipe import Given, Recipe, apt_install

ONLY_PRINTING = ("benchmarkjs", "oneflow", "pattern")
"""These write no file, and have no usual command."""
# The runner must have the library's version.
_GUNGRAUN = "cargo fetch && cargo install gungraun-runner --version \"$(cargo pkgid gungraun | sed 's/.*[@#]//')\""
_RECIPES = {
    "deno": Recipe(command="deno bench --json > {results}", steps=[{"uses": "denoland/setup-deno@v2"}]),
    "gungraun": Recipe(command="cargo bench 2>&1", steps=[apt_install("valgrind"), {"run": _GUNGRAUN}]),
    "hyperfine": Recipe(
        command="hyperfine --warmup 3 --export-json {results} {cases}", steps=[apt_install("hyperfine")]
    ),
    "k6": Recipe(command="k6 run --summary-export {results} script.js", steps=[{"uses": "grafana/setup-k6-action@v1"}]),
    "llama-bench": Recipe(
        command="build/bin/llama-bench --model model.gguf --output json > {results}",
        setup="cmake -B build && cmake --build build --config Release --target llama-bench",
    ),
    "locust": Recipe(
        command="locust --headless --users 10 --run-time 1m --json > {results}", steps=[{"run": "pip install locust"}]
    ),
    "mitata": Recipe(command="node --expose-gc bench.js"),
    "nvbench": Recipe(
        command="build/bench --json {results}", setup="cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build"
    ),
    "size-limit": Recipe(command="npx size-limit --json > {results}"),
    "tinybench": Recipe(command="node bench.js"),
    "vllm": Recipe(command="vllm bench latency --output-json {results}", steps=[{"run": "pip install vllm"}]),
}


def completed(recipe: Recipe, given: Given) -> Recipe:
    """The ecosystem's recipe, with the usual command and the installation of such a harness."""
    own = _RECIPES.get(given.harness or "")
    if own is None or own.command is None or recipe.command:
        return recipe
    return replace(
        recipe,
        harness=given.harness,
        command=own.command.format(results=shlex.quote(given.results_file), cases=shlex.join(given.case_names)),
        results=[given.results_file] if "{results}" in own.command else [],
        setup=own.setup or recipe.setup,
        steps=[*recipe.steps, *own.steps],
    )
