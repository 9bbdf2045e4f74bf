"""What the releases printed, stored and showed in their docs, against today's code. The JSON is the first release's."""

import json
import subprocess

import pytest

from tests.released.pin import PINNED, STORED_RUNS, stored_values
from tests.support import ROOT, git, write

RELEASES = "b895b65", "b0a609f"
EXAMPLE = "--history", ROOT / "examples/oneflow/history", "--json"
OUTPUTS = {"check.json": ("check", ROOT / "examples/oneflow/results.txt"), "backtest.json": ("backtest",)}
READ = json.loads((PINNED / "read.json").read_text(encoding="utf-8"))
# A better statistical test estimates these anew. They must still be numbers where they were.
ESTIMATES = {"baseline", "change", "spread", "detectable"}


def released_part(now, pinned):
    """`now` without the keys that `pinned` lacks, and without the warning that the example's runs grow old."""
    if isinstance(now, dict) and isinstance(pinned, dict):
        # Where a machine's name has been corrected, the released one still finds its stored runs.
        now = now | ({"machine": now["former_machine"]} if "former_machine" in now else {})
        estimated = {key for key in ESTIMATES if isinstance(now.get(key), float) and isinstance(pinned.get(key), float)}
        return {
            key: pinned[key] if key in estimated else released_part(now[key], pinned[key])
            for key in pinned
            if key in now
        }
    if isinstance(now, list) and isinstance(pinned, list):
        now = [item for item in now if not (isinstance(item, str) and "is stale" in item)]
        return [released_part(*pair) for pair in zip(now, pinned, strict=False)] + now[len(pinned) :]
    return now


@pytest.mark.parametrize("name", OUTPUTS)
def test_json_keeps_every_key_and_value(cli, monkeypatch, name):
    pinned = json.loads((PINNED / name).read_text(encoding="utf-8"))
    monkeypatch.chdir(ROOT)
    now = cli(*OUTPUTS[name], *EXAMPLE).json
    # The example is judged at whatever commit is checked out.
    pinned.pop("commit", None)
    # Memory gates now, and was only shown then.
    for case in pinned.get("cases", ()):
        if isinstance(case, dict) and case.get("metric"):
            for key in "advisory", "min_change":
                case.pop(key, None)
    assert released_part(now, pinned) == pinned


@pytest.mark.parametrize("name", READ)
def test_a_sample_reads_as_it_did(cli, name):
    assert released_part(cli("read", ROOT / "tests/readers/samples" / name).json, READ[name]) == READ[name]


@pytest.fixture(params=[(release, kind) for release in RELEASES for kind in ("folder", "branch")], ids="-".join)
def history(request, cli):
    """The flag for a history that a release stored, in a repository with its commits."""
    release, kind = request.param
    git("init", "--quiet", "--initial-branch=main")
    stream = (PINNED / release / "branch.fast-import").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], input=stream, check=True)
    return "--history", PINNED / release / "history" if kind == "folder" else "git:speed-history"


def test_a_released_history_serves_as_the_baseline(cli, history):
    cases = cli("check", write("r.json", {"parse": 80, "render": 90}, machine="m"), *history, "--json").json["cases"]
    assert [(case["status"], case["runs"]) for case in cases] == [("slower", STORED_RUNS), ("ok", STORED_RUNS)]


def test_a_released_history_keeps_every_number(cli, history):
    runs = [json.loads(line)["cases"] for line in cli("history", "export", *history).out.splitlines()]
    found = [(parse["value"], parse["base"], render["value"], render["reference"]) for parse, render in runs]
    stored = map(stored_values, range(STORED_RUNS))
    assert found == [(each["parse"]["value"], 40, each["render"]["value"], 120) for each in stored]


def test_ratios_of_an_unknown_method_do_not_vouch_for_a_pair_of_files(cli, history):
    pair = write("r.json", {"parse": {"value": 44.8, "base": {"value": 40}}, "render": 90}, machine="m")
    assert cli("check", pair, *history, "--json").json["cases"][0]["status"] == "suspect"


@pytest.mark.parametrize("release", RELEASES)
def test_the_programs_of_the_released_docs_still_run(release):
    programs = list((PINNED / release).glob("program*.txt"))
    assert programs
    for program in programs:
        exec(compile(program.read_text(encoding="utf-8"), program, "exec"), {})
