"""The workflows that users are given. `python -m tests.ci.workflows FOLDER` writes them out for the linters."""

import re
import sys
import tempfile
import textwrap
from pathlib import Path

import yaml

from tests.support import ROOT, git, spawn, write

_AROUND_STEPS = "on: pull_request\npermissions: {}\njobs:\n  example:\n    runs-on: ubuntu-latest\n    steps:\n"


def printed(page):
    """A page's workflows. Steps that are shown alone get a job around them."""
    for _, block in re.findall(r"^( *)```ya?ml\n(.*?)^\1```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL):
        text = textwrap.dedent(block)
        if re.search(r"^jobs:", text, re.MULTILINE):
            yield text
        elif re.search("uses:|run:", text) and isinstance(yaml.safe_load(text), list):
            yield _AROUND_STEPS + textwrap.indent(text, " " * 6)


def documented():
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    return {f"{page.stem}-{index}": text for page in pages for index, text in enumerate(printed(page), 1)}


def named(name):
    return next(text for text in printed(ROOT / "docs/workflows.md") if yaml.safe_load(text).get("name") == name)


def initial():
    """What `speed-gate init` writes."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "results.json"), {"a": 1})
        git("init", "--quiet", "--initial-branch=main", cwd=folder)
        process = spawn("init", "results.json", cwd=folder)
        _, errors = process.communicate()
        assert process.returncode == 0, errors
        (workflow,) = Path(folder, ".github/workflows").iterdir()
        return workflow.read_text("utf-8")


if __name__ == "__main__":
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    for name, text in (documented() | {"init": initial()}).items():
        (out / f"{name}.yml").write_text(text, "utf-8")
