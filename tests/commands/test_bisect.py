"""`bisect`, on real git and a made-up harness that prints the numbers in a file."""

import json
import sys
from pathlib import Path

import pytest

from gate.model.bisection import Bisection, Culprit
from gate.model.profile import Function, Profile
from gate.output.bisect import markdown
from tests.support import commit, git

BENCH = """import pathlib, random
print("name,value,unit")
for name, value in map(str.split, pathlib.Path("cost").read_text().splitlines()):
    print(f"{name},{float(value) * random.gauss(1, 0.003):.3f},ms")
"""
HARNESS = "--", sys.executable, "-S", "bench.py"


def line(*costs):
    """A commit for each text of the file `cost`."""
    Path("bench.py").write_text(BENCH)
    commits = []
    for number, cost in enumerate(costs):
        Path("cost").write_text(cost)
        git("add", "--all")
        commits.append(commit(f"change {number}"))
    return commits


def culprits(done):
    return [(each["commit"], each["cases"]) for each in done.json["culprits"]]


def test_it_names_each_culprit_builds_each_tree_once_and_leaves_the_checkout_alone(cli, origin, tmp_path):
    commits = line(*["a 100\nb 100"] * 3, *["a 130\nb 100"] * 3, *["a 130\nb 160"] * 2)
    Path("cost").write_text("not committed")
    setup = f"git rev-parse HEAD >> '{tmp_path / 'built'}'"
    done = cli("bisect", commits[0], "HEAD", "--json", "--setup", setup, *HARNESS)
    assert (done.code, culprits(done)) == (1, [(commits[3], ["a"]), (commits[6], ["b"])])
    assert done.json["culprits"][0]["change"] == pytest.approx(0.3, abs=0.02) and done.json["undecided"] == []
    built = (tmp_path / "built").read_text().split()
    assert len(built) == len(set(built)) > 2
    assert (git("status", "--porcelain"), git("worktree", "list").count("\n")) == ("M cost", 0)


def test_ends_that_do_not_differ_blame_nobody(cli, origin):
    commits = line("a 100", "a 200", "a 100")
    done = cli("bisect", commits[0], commits[2], *HARNESS)
    assert done.code == 0 and "No case is slower" in done.out


def test_commits_that_do_not_run_leave_a_range(cli, origin):
    commits = line("a 100", "a 100", "broken", "broken", "a 150", "a 150")
    done = cli("bisect", commits[0], "HEAD", "--json", *HARNESS)
    assert (done.code, done.json["culprits"], done.json["undecided"]) == (1, [], [commits[2:5]])
    assert "2 commits did not run" in done.json["notes"][0]


def test_a_merge_is_blamed_for_its_branch_and_case_picks_what_is_sought(cli, origin):
    good = line("a 100\nb 100")[0]
    git("checkout", "--quiet", "-b", "feature")
    line("a 100\nb 100", "a 150\nb 100")
    git("checkout", "--quiet", "main")
    git("merge", "--quiet", "--no-ff", "--message", "merge", "feature")
    merge = git("rev-parse", "HEAD")
    line("a 150\nb 150")
    assert culprits(cli("bisect", good, "HEAD", "--case", "a", "--json", *HARNESS)) == [(merge, ["a"])]


def test_it_works_from_a_shallow_clone(cli, origin, tmp_path, monkeypatch):
    commits = line("a 100", "a 100", "a 140", "a 140", "a 140")
    git("push", "--quiet", "origin", "main")
    git("config", "uploadpack.allowAnySHA1InWant", "true", cwd=origin)
    git("clone", "--quiet", "--depth=1", origin.as_uri(), tmp_path / "shallow")
    monkeypatch.chdir(tmp_path / "shallow")
    done = cli("bisect", commits[0], "HEAD", *HARNESS)
    assert done.code == 1 and f"{commits[2][:12]} change 2\n  made a slower: +" in done.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("HEAD", "HEAD~1"), "give the older, faster commit first"),
        (("nowhere", "HEAD"), "names no commit"),
        (("HEAD~2", "HEAD"), "both ends must run"),
        (("HEAD~1", "HEAD", "--case", "prase"), "try 'parse'"),
    ],
)
def test_a_search_that_cannot_be_made_is_refused(cli, origin, arguments, message):
    line("broken", "parse 100", "parse 150")
    done = cli("bisect", *arguments, *HARNESS)
    assert done.code == 2 and message in done.err


def test_subjects_cases_and_functions_stay_text_in_markdown():
    profile = Profile((Function("@all <b>", "kit.py", 3, 0.1),))
    found = Bisection((Culprit("a" * 40, "fix #1 @you", ("[x](y)",), 0.1, (0.09, 0.11), profile),))
    text = markdown(found, "https://example.com/o/r")
    assert all(f"`{part}`" in text for part in ("fix #1 @you", "[x](y)", "@all <b>"))
    assert f"https://example.com/o/r/blob/{'a' * 40}/kit.py#L3" in text


@pytest.mark.parametrize("name", ["*[memory]", "a [memory]"])
def test_case_picks_a_secondary_metric(cli, origin, name):
    commits = []
    for size in 40, 80, 80:
        cases = [
            {"name": "a", "unit": "ms", "value": 1},
            {"name": "a", "metric": "memory", "unit": "MB", "value": size},
        ]
        Path("r.json").write_text(json.dumps({"cases": cases}))
        git("add", "--all")
        commits.append(commit())
    done = cli("bisect", commits[0], "HEAD", "--case", name, "--json", "--", "cat", "r.json")
    assert culprits(done) == [(commits[1], ["a [memory]"])]
