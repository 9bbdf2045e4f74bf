"""A new user's way: from `speed-gate init` to a blocked slowdown and a passed change to the README."""

import json
import sys

import pytest

from tests.rig.server import run
from tests.rig.test_workflows import mark, notice

pytestmark = pytest.mark.rig

PYTHON = {
    "pyproject.toml": """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "squares"
version = "1"
""",
    "src/squares/__init__.py": """\
def total():
    result = 0
    for number in range(2000):
        result += number * number
    return result
""",
    "tests/test_speed.py": """\
import pytest

from squares import total


@pytest.mark.benchmark(max_time=0.3)
def test_total(benchmark):
    benchmark(total)
""",
}
NODE = {
    ".gitignore": "node_modules\ndist\n",
    "package.json": json.dumps(
        {
            "name": "squares",
            "private": True,
            "scripts": {"build": "mkdir -p dist && cp src/index.js dist", "bench": "node bench.js"},
            "devDependencies": {"benchmark": "2.1.4"},
        }
    ),
    "src/index.js": """\
exports.total = () => {
  let result = 0;
  for (let number = 0; number < 2000; number++) result += Math.sqrt(result + number);
  return result;
};
""",
    "bench.js": """\
const { Suite } = require("benchmark");
const { total } = require("./dist");

new Suite()
  .add("total", () => (globalThis.kept = total()), { maxTime: 0.3 })
  .on("cycle", (event) => console.log(String(event.target)))
  .run();
""",
}


def start(repository):
    """Run `init`, commit what it wrote, and return its workflow. The runner is what tries it here."""
    repository.gate("init", "--no-try")
    # The machine may be busy with other work, so only a large change may count.
    thresholds = (repository.work / "thresholds.yaml").read_text().replace("min_change: 3%", "min_change: 50%")
    repository.commit(files={"thresholds.yaml": thresholds})
    repository.push("main")
    return (repository.work / ".github/workflows/speed.yml").read_text()


def blocks_a_slowdown_and_passes_a_readme(repository, workflow, source):
    """The slowdown's comment."""
    six_times_the_work = (repository.work / source).read_text().replace("2000", "12000")
    slow = repository.open_pull("slow", files={source: six_times_the_work})
    assert not repository.on_pull(workflow, slow).passed
    comment, said = repository.comments(slow)
    assert (mark(comment), "total" in comment, said, repository.labels(slow)) == ("❌", True, notice("speed"), [])

    readme = repository.open_pull("readme", files={"README.md": "# Squares\n"})
    assert repository.on_pull(workflow, readme).passed
    (passed,) = repository.comments(readme)
    assert (mark(passed), repository.labels(readme)) == ("✔️", ["automerge"])
    return comment


def test_a_python_project_with_a_src_layout(empty_repository, rig):
    packages = "pytest-benchmark", "hatchling", "editables"
    run([sys.executable, "-m", "pip", "download", "--quiet", *packages, "--dest", rig / "wheels"])
    empty_repository.commit(files=PYTHON)
    workflow = start(empty_repository)
    assert "lockstep" in blocks_a_slowdown_and_passes_a_readme(empty_repository, workflow, "src/squares/__init__.py")


def test_an_npm_project_that_needs_a_build(empty_repository, rig):
    empty_repository.commit(files=NODE)
    # This fills the cache that the runner, which has no network, installs from.
    options = "--no-audit", "--omit-lockfile-registry-resolved=false", f"--cache={rig}/home/.npm"
    run(["npm", "install", *options], cwd=empty_repository.work)
    blocks_a_slowdown_and_passes_a_readme(empty_repository, start(empty_repository), "src/index.js")
