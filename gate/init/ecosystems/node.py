"""npm, pnpm and yarn, with Vitest or the project's own script."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from gate.init.files import Files, section
from gate.init.recipe import Ecosystem, Given, Recipe, Step, installed_version

_INSTALLS = {
    "package-lock.json": ("npm", "ci --prefer-offline"),
    "pnpm-lock.yaml": ("pnpm", "install --frozen-lockfile"),
    "yarn.lock": ("yarn", "install"),
}
_SCRIPTS = ("bench", "benchmark", "benchmarks", "bench:node", "benchmark:node")
# How each lock file, and then package.json, gives the major version.
_VITEST_VERSION = re.compile(
    r"""node_modules/vitest": \{\s*"version": "(\d+)|^\s*"?vitest@(?:npm:)?[\^~]?(\d+)|"vitest":\s*"[\^~]?(\d+)""", re.M
)


def _recipe(files: Files, given: Given) -> Recipe:
    lock = _lock_file(files)
    manager, install = _INSTALLS[lock.name] if lock else ("npm", "install --prefer-offline")
    # Corepack comes with Node, and fetches a package manager that is not installed.
    tool = manager if manager == "npm" or shutil.which(manager) else f"corepack {manager}"
    recipe = Recipe(
        setup=_setup(files, lock.parent if lock else files.folder, tool, install), steps=_steps(files, manager)
    )
    package = files.table("package.json")
    scripts = section(package, "scripts")
    script = next((name for name in _SCRIPTS if name in scripts), None)
    line = str(scripts[script]) if script else ""
    has_vitest = "vitest" in section(package, "dependencies") | section(package, "devDependencies")
    uses_vitest = "vitest" in line if script else has_vitest and files.named("*.bench.*", "*.benchmark.*")
    if given.allows("vitest") and (given.harness or uses_vitest):
        # The script's own options may name a configuration or a folder.
        vitest = line if re.fullmatch(r"vitest bench[^&|;>]*", line) else "vitest bench"
        flags = [*([] if "--run" in vitest else ["--run"]), *_vitest_output(files, lock), given.results_file]
        command = f"{tool if manager == 'yarn' else 'npx'} {vitest} {shlex.join(flags)}"
        return replace(recipe, harness="vitest", command=command, results=[given.results_file])
    if script and not given.timed and given.harness in (None, "benchmarkjs", "tinybench", "mitata"):
        return replace(recipe, command=f"{tool} run {'' if manager == 'yarn' else '--silent '}{script}")
    return recipe


def _lock_file(files: Files) -> Path | None:
    """The project's own, or that of the workspace around it."""
    lock = files.nearest(*_INSTALLS)
    if lock is None or lock.parent == files.folder:
        return lock
    is_workspace = "workspaces" in files.table(lock.with_name("package.json"))
    return lock if is_workspace or files.has(lock.with_name("pnpm-workspace.yaml")) else None


def _setup(files: Files, top: Path, tool: str, install: str) -> str:
    package = files.table(top / "package.json")
    commands = [] if top == files.folder else [f"cd {files.from_folder(top)}"]
    commands.append(f"{tool} {install}")
    if "build" in section(package, "scripts"):
        commands.append(f"{tool} run build")
    elif tool.endswith("pnpm"):
        commands.append(f"{tool} --recursive --if-present run build")
    elif "workspaces" in package:
        commands.append("npm run build --workspaces --if-present")
    return " && ".join(commands)


def _steps(files: Files, manager: str) -> list[Step]:
    inputs = None
    if pinned := files.nearest(".nvmrc", ".node-version"):
        inputs = {"node-version-file": files.from_root(pinned)}
    elif manager != "npm":
        # The runner's own Node may be too old for the project's package manager.
        inputs = {"node-version": installed_version("node", files.folder, parts=1) or "lts/*"}
    steps: list[Step] = [{"uses": "actions/setup-node@v6", "with": inputs}] if inputs else []
    return steps if manager == "npm" else [*steps, {"run": "npm install --global --force corepack && corepack enable"}]


def _vitest_output(files: Files, lock: Path | None) -> list[str]:
    """The options that come before the results file, which version 5 changed."""
    found = _VITEST_VERSION.search((files.text(lock) if lock else "") + files.text("package.json"))
    is_old = found and int("".join(found.groups(""))) < 5
    return ["--outputJson"] if is_old else ["--reporter", "json", "--outputFile"]


ECOSYSTEM = Ecosystem(
    ("vitest", "benchmarkjs", "tinybench", "mitata", "size-limit"), lambda files: files.has("package.json"), _recipe
)
