"""The docs' commands run, and their reference agrees with the code."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from gate import Thresholds, stats
from gate.cli.parser import parser
from gate.model.verdict import Verdict
from gate.output.markdown import comment
from gate.thresholds.reading import READING_KEYS
from gate.thresholds.values import ENTRY_KEYS, TOP_KEYS
from tests.support import ROOT, commit, git, results

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
}
COMMANDS = parser()._subparsers._group_actions[0].choices


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def section(page, heading):
    return PAGES[page].split(f"\n## {heading}\n")[1].split("\n## ")[0]


def first_column(text):
    return {word for cell in re.findall(r"^\| ([^|]*)", text, re.MULTILINE) for word in re.findall(r"`([\w-]+)`", cell)}


def anchors(text):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text)}


def test_the_readmes_first_command_gives_its_verdict(cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    done = cli(*shlex.split(blocks("README.md", "sh")[0].splitlines()[0].split("python -m gate")[1]))
    assert (done.code, "✔️" in done.out, "❌" in done.out) == (1, True, True)


def test_the_readmes_comment_is_that_of_a_saved_verdict():
    saved = json.loads((ROOT / "examples/words/verdict.json").read_text("utf-8"))
    printed = comment(Verdict.from_dict(saved)).splitlines()
    shown = [line[2:] for line in PAGES["README.md"].splitlines() if line.startswith("> ")]
    assert len(shown) > 1
    assert [line for line in shown if line not in printed] == []


@pytest.mark.skipif(sys.platform == "win32", reason="./bench.sh is a shell script")
def test_the_tasks_run_in_order(cli, origin):
    Path("bench.sh").write_text(f"#!/bin/sh\necho '{json.dumps(results({'a': 1}))}'\n")
    Path("bench.sh").chmod(0o755)
    git("add", "bench.sh")
    commit()
    first, *rest = "".join(blocks("docs/tasks.md", "sh")).splitlines()
    assert first == "./bench.sh > results.txt"
    Path("results.txt").write_text(json.dumps(results({"a": 1})))
    assert [line for line in rest if cli(*shlex.split(line.removeprefix("speed-gate "))).code] == []
    assert Path("report/index.html").exists()


@pytest.mark.parametrize("page", PAGES)
def test_every_command_line_parses_and_every_link_leads_somewhere(page):
    for line in re.findall(r"(?m)^(?:speed-gate|python -m gate) ([^>|#\n]*)", "".join(blocks(page, "sh"))):
        assert parser().parse_args(shlex.split(line)).command
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path.read_text("utf-8")), f"{target}#{anchor}"


def test_the_python_example_runs():
    scope = {}
    exec(blocks("docs/commands.md", "python")[0], scope)
    assert scope["verdict"].cases[0].status == "slower"


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_has_every_flag_and_no_other(command):
    def flags(text):
        return set(re.findall(r"--[a-z][a-z-]*", text))

    offered = {flag for action in COMMANDS[command]._actions for flag in flags(" ".join(action.option_strings))}
    shared = [flags(section("docs/commands.md", heading)) for heading in ("Common options", "Measuring options")]
    shared = shared[:1] if command == "init" else shared
    own = flags(section("docs/commands.md", command))
    assert own <= offered
    assert own.union(*(each for each in shared if each & offered)) == offered - {"--help"}


def test_the_reference_has_every_key_and_its_examples_load():
    page = "docs/thresholds.md"
    assert first_column(section(page, "Top-level keys")) == TOP_KEYS.keys() | READING_KEYS.keys()
    assert first_column(section(page, "Keys of an entry")) == ENTRY_KEYS.keys()
    examples = [Thresholds.from_yaml(text) for text in blocks(page, "yaml")]
    assert all(each.entries or each.paths for each in examples)
    defaults = dict(re.findall(r"(?m)^\| `(\w+)` \| `([^`]+)` \|", PAGES[page]))
    assert len(defaults) == 5
    assert Thresholds.from_dict(defaults) == Thresholds()


def test_the_docs_count_runs_as_the_code_does():
    assert (stats.MIN_RUNS, "needs six runs" in PAGES["README.md"]) == (6, True)
    assert f"The last {stats.WINDOW} runs" in PAGES["docs/history.md"]


@pytest.mark.parametrize("page", [page for page in PAGES if page != "CHANGELOG.md"])
def test_every_source_path_that_a_page_names_exists(page):
    named = set(re.findall(r"`(gate/[\w/.]*)`", PAGES[page]))
    made_up = {"gate/reading/formats/kiln.py"}
    assert [path for path in named - made_up if not (ROOT / path).exists()] == []
