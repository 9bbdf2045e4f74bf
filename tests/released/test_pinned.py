"""What a release printed and stored, held against today's code. A later release may add keys, and nothing else."""

import json
import subprocess

import pytest

from gate.ci.forge.marker import Marker
from tests.released.pin import MARKER, OUTPUTS, PINNED, STORED_RUNS, output
from tests.support import ROOT, git, write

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


@pytest.mark.parametrize("name", ["check.json", "backtest.json"])
def test_json_keeps_every_key_and_value(name):
    pinned = json.loads((PINNED / name).read_text(encoding="utf-8"))
    now = json.loads(output(*OUTPUTS[name]))
    # The example is judged at whatever commit is checked out.
    pinned.pop("commit", None)
    assert released_part(now, pinned) == pinned


def test_the_comment_keeps_its_lines():
    pinned = (PINNED / "comment.md").read_text(encoding="utf-8").splitlines()
    now = output(*OUTPUTS["comment.md"]).splitlines()
    assert [line for line in pinned if line not in now and not line.startswith(("Measured: ", "Baseline: "))] == []


@pytest.mark.parametrize("name", READ)
def test_a_sample_reads_as_it_did(cli, name):
    assert released_part(cli("read", ROOT / "tests/readers/samples" / name).json, READ[name]) == READ[name]


def test_a_released_comment_is_still_recognised():
    assert Marker.find("A comment.\n\n" + (PINNED / "marker.txt").read_text(encoding="utf-8")) == MARKER


@pytest.mark.parametrize("history", [PINNED / "history", "git:speed-history"])
def test_a_released_history_opens_whole(cli, history):
    git("init", "--quiet", "--initial-branch=main")
    subprocess.run(["git", "fast-import", "--quiet"], input=(PINNED / "branch.fast-import").read_bytes(), check=True)
    results = write("r.json", {"parse": 80, "render": 90}, machine="m")
    cases = cli("check", results, "--history", history, "--json").json["cases"]
    assert [(case["status"], case["runs"]) for case in cases] == [("slower", STORED_RUNS), ("ok", STORED_RUNS)]
