"""What a workflow builds and runs for a project. These are guesses, which the user is told to check."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from gate.init.ecosystems import CMAKE, NODE, Build, Layout, ecosystem_of, read_table, section
from gate.init.harness_recipes import RECIPES, Project, Recipe
from gate.model import Run

_RESULTS = "results.json"
_RESULTS_FLAG = re.compile(r"-(?:json|out|outputJson|outputFile)[ =]([\w./-]+\.json)\b")
_LINKED = re.compile(r"target_link_libraries\s*\(\s*([\w.+-]+)\s[^)]*\bbenchmark(?:::|_main|[\s)])", re.IGNORECASE)


@dataclass(frozen=True)
class Job:
    """What the workflow does. Without `results`, the command's output is read."""

    build: Build
    command: str | None
    results: str | None


def fit(layout: Layout, run: Run | None, results: str | None, command: str | None) -> Job:
    """The job for the layout's harness or, where no results name one, for what the project is written in."""
    if layout.harness is None and run is None and command is None:
        layout = layout._replace(harness=_likely_harness(layout.folder))
    elif layout.harness is None and command and "pytest" in command:
        layout = layout._replace(harness="pytest-benchmark")
    ecosystem = ecosystem_of(layout.folder, layout.harness)
    names = [case.name for case in run.cases if not case.metric] if run else []
    project = Project(layout.folder, results or _RESULTS, names)
    recipe = RECIPES[layout.harness](project) if layout.harness and layout.harness in RECIPES else Recipe()
    if command is None:
        command = recipe.command
        if command is None and ecosystem is CMAKE and layout.harness == "google-benchmark":
            command = _google_benchmark(project)
        if command is None and ecosystem is NODE:
            command = _npm_script(layout.folder)
        results = project.results if project.results in (command or "") else results
    elif results is None and (named := _RESULTS_FLAG.search(command)):
        results = named[1]
    # A command that does not name the file was most likely redirected into it.
    if (recipe.prints or layout.harness in ("oneflow", "pattern")) and (results or "") not in (command or ""):
        results = None
    build = ecosystem.build(layout) if ecosystem else Build()
    return Job(Build([*build.steps, *recipe.steps], recipe.setup or build.setup, build.env), command, results)


def _likely_harness(folder: Path) -> str | None:
    ecosystem = ecosystem_of(folder)
    if ecosystem is NODE:
        package = read_table(folder / "package.json")
        tools = {*section(package, "dependencies"), *section(package, "devDependencies")}
        script = _npm_script(folder)
        runs_vitest = script is None or "vitest" in str(package["scripts"][script.split()[-1]])
        return "vitest" if "vitest" in tools and runs_vitest else None
    return ecosystem.harnesses[0] if ecosystem else None


def _npm_script(folder: Path) -> str | None:
    scripts = section(read_table(folder / "package.json"), "scripts")
    return next((f"npm run --silent {name}" for name in ("bench", "benchmark", "benchmarks") if name in scripts), None)


def _google_benchmark(project: Project) -> str | None:
    """The first program that links the library, where CMake puts it."""
    for file in sorted(project.root.glob("**/CMakeLists.txt"), key=lambda path: len(path.parts)):
        inside = file.parent.relative_to(project.root)
        is_foreign = {"_deps", "third_party", "extern", "vendor", "node_modules"} & set(inside.parts)
        if not is_foreign and (found := _LINKED.search(file.read_text("utf-8", errors="replace"))):
            program = (Path("build") / inside / found[1]).as_posix()
            return shlex.join([program, f"--benchmark_out={project.results}", "--benchmark_out_format=json"])
    return None
