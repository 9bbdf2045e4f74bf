"""A slowdown that has merged: confirmed, told once, and taken back when the speed is."""

import json
import re
import sys

import pytest

from gate.model import GateError
from tests.ci import payloads
from tests.ci.project import FINE, SLOW, git, markup
from tests.ci.test_measuring import PYTHON

# A file called `noise` makes every tree that much slower, as a slow runner would.
HARNESS = """
import json, os, pathlib
noise = pathlib.Path(os.environ["NOISE"])
factor = float(noise.read_text()) if noise.exists() else 1
cases = [
    {"name": name, "unit": "ms", "samples": [value * factor * (1 + step / 500) for step in range(-3, 4)]}
    for name, value in json.loads(pathlib.Path("speeds.json").read_text()).items()
]
print(json.dumps({"machine": "box", "cases": cases}))
"""


class Branch:
    """main, with a nightly job that measures."""

    def __init__(self, project):
        self.project, self.forge = project, project.forge
        self.good = project.commit({"bench.py": HARNESS, "speeds.json": json.dumps(FINE)})
        assert self.night(alert="issue").code == 0

    def merge(self, speeds=None, **settings):
        base = self.project.head
        commit = self.project.commit({"speeds.json": json.dumps(speeds)} if speeds else {})
        return self.forge.open("a" * 40, base, state="closed", into=commit, **settings)

    def night(self, **inputs):
        self.project.push("main")
        inputs = {"run": f"{PYTHON} bench.py", "results": "", "env": {"NOISE": self.project.root / "noise"}} | inputs
        return self.project.run("schedule", {"schedule": "17 3 * * *"}, **inputs)


@pytest.fixture
def main(project):
    return Branch(project)


def issues(project):
    return list(project.forge.issues.values())


@pytest.mark.parametrize("against", ["", pytest.param("base", marks=pytest.mark.live)])
@pytest.mark.parametrize("history", ["project", "new_project"])
def test_one_issue_lists_the_candidates_and_closes_when_the_speed_is_back(request, history, against):
    main = Branch(request.getfixturevalue(history))
    pulls = [main.merge(), main.merge(SLOW), main.merge()]
    ended = main.night(alert="issue", against=against)
    (issue,) = issues(main.project)
    assert (ended.code, issue.title, f"#{issue.number}" in ended.summary) == (0, "Benchmarks got slower on main", True)
    assert all(text in issue.body for text in ("`parse`", main.good, *(f"#{pull.number} " for pull in pulls)))
    assert not re.search("`render`|label|blocks", issue.body)

    main.night(alert="issue", against=against)
    main.merge()
    main.night(alert="issue", against=against)
    assert main.forge.writes == ["create_issue"]

    fix = main.merge(FINE)
    main.night(alert="issue", against=against)
    assert (issues(main.project), issue.state, fix.into in issue.bodies[0]) == ([issue], "closed", True)


def test_a_slow_runner_alerts_nobody(main):
    main.merge()
    (main.project.root / "noise").write_text("1.5")
    ended = main.night(alert="issue")
    assert (ended.code, ended.outputs["outcome"], main.forge.writes) == (0, "regression", [])


@pytest.mark.live
def test_a_second_slowdown_updates_the_issue_which_stays_open_until_both_are_over(main):
    states = []
    for speeds in (SLOW, SLOW | {"render": 90}, FINE | {"render": 90}, FINE):
        main.merge(speeds)
        main.night(alert="issue")
        (issue,) = issues(main.project)
        states.append((issue.state, len(issue.bodies)))
    assert states == [("open", 0), ("open", 1), ("open", 2), ("closed", 3)]
    assert ("`render`" in issue.bodies[0], "`parse`" in issue.bodies[0]) == (True, False)


@pytest.mark.live
def test_a_case_that_gets_slower_still_is_told_again(main):
    for parse in (150, 220):
        main.merge(FINE | {"parse": parse})
        main.night(alert="issue")
    (issue,) = issues(main.project)
    assert re.search(r"4[67](\.\d)?%", issue.bodies[0])


def test_an_issue_that_a_person_closed_is_not_opened_again(main):
    main.merge(SLOW)
    main.night(alert="issue")
    issues(main.project)[0].state = "closed"
    main.merge()
    main.night(alert="issue")
    assert main.forge.writes == ["create_issue"]


def test_a_strangers_copy_of_an_alert_silences_nothing(main):
    main.merge(SLOW)
    main.night(alert="issue")
    issues(main.project)[0].author = "stranger"
    main.night(alert="issue")
    assert len(issues(main.project)) == 2


def test_the_merged_pull_request_is_told_once(main):
    pull = main.merge(SLOW)
    for _ in range(3):
        assert main.night(alert="pull-request").code == 0
        main.merge()
    assert (main.forge.writes, "`parse`" in pull.bodies[0]) == (["create_comment"], True)


def test_a_slowdown_without_a_pull_request_gets_an_issue(main):
    commit = main.project.commit({"speeds.json": json.dumps(SLOW)})
    main.night(alert="pull-request")
    assert commit in issues(main.project)[0].body.split("Candidates")[1]


@pytest.mark.parametrize(("merged", "alerts"), [(150, 0), (250, 1)])
def test_what_was_accepted_on_its_pull_request_is_no_news(main, merged, alerts):
    pull = main.project.open_pull([])
    pull.add_label("accept-slowdown")
    assert main.project.check(pull, SLOW).code == 0
    git(main.project.work, "checkout", "-q", "main")
    pull.state, pull.into = "closed", main.project.commit({"speeds.json": json.dumps(FINE | {"parse": merged})})
    main.night(alert="issue")
    assert len(issues(main.project)) == alerts


def test_an_alert_that_cannot_be_posted_fails_the_job_keeps_the_run_and_goes_out_next_time(main):
    main.merge(SLOW)
    tip = main.project.history_tip()
    main.forge.fail("create_issue", 403)
    ended = main.night(alert="issue")
    assert (ended.code, "issues: write" in ended.summary, main.project.history_tip() != tip) == (2, True, True)
    main.forge.mend()
    main.forge.fail("create_issue", 502, times=1, carried_out=True)
    assert (main.night(alert="issue").code, len(issues(main.project))) == (0, 1)


@pytest.mark.parametrize("rebased", [False, True])
@pytest.mark.live
def test_bisecting_names_the_commit_and_tells_its_pull_request_alone(main, rebased):
    before = main.merge()
    culprit = main.project.commit({"speeds.json": json.dumps(SLOW)})
    pull = main.merge() if rebased else main.forge.open("a" * 40, before.into, state="closed", into=culprit)
    main.forge.rebased[culprit] = pull
    main.merge()
    for _ in range(2):
        assert main.night(alert="pull-request", bisect=True).code == 0
    (comment,) = pull.bodies
    assert (culprit in comment, before.into in comment, main.forge.writes) == (True, False, ["create_comment"])


def test_an_alert_lists_the_candidates_when_the_search_fails(main, monkeypatch):
    def fail(*_, **__):
        raise GateError("the disk is full")

    monkeypatch.setattr("gate.ci.bisection.bisect", fail)
    pull = main.merge(SLOW)
    main.night(alert="issue", bisect=True)
    assert all(text in issues(main.project)[0].body for text in ("the disk is full", f"#{pull.number} "))


@pytest.mark.harness
def test_an_alert_carries_the_culprits_profile(new_project):
    source = "def work():\n    total = 0\n    for number in range({}):\n        total += number\n"
    test = "from lib import work\n\ndef test_work(benchmark):\n    benchmark(work)\n"
    run = f'"{sys.executable}" -m pytest --benchmark-max-time=0.2 --benchmark-json=out.json'
    inputs = {"run": run, "results": "out.json", "alert": "issue", "bisect": True}
    for count in (1000, 10_000):
        new_project.commit({"lib.py": source.format(count), "test_speed.py": test})
        assert new_project.run("schedule", {}, **inputs).code == 0
    assert f"/blob/{new_project.head}/lib.py#L" in issues(new_project)[0].body


@pytest.mark.parametrize(("speeds", "outcome", "code"), [(SLOW, "regression", 1), (FINE, "pass", 0)])
@pytest.mark.live
def test_bisecting_on_demand_records_and_posts_nothing(main, speeds, outcome, code):
    main.merge()
    changed = main.merge(speeds).into
    main.merge()
    tip, requests = main.project.history_tip(), len(main.forge.calls)
    ended = main.night(mode="bisect", good=main.good)
    assert (ended.code, ended.outputs["outcome"], changed in ended.summary) == (code, outcome, bool(code))
    assert [culprit["commit"] for culprit in ended.verdict["culprits"]] == [changed] * code
    assert (main.project.history_tip(), len(main.forge.calls)) == (tip, requests)


@pytest.mark.parametrize(("good", "message"), [("", "needs the inputs"), ("--upload-pack=x", "names no commit")])
def test_bisecting_from_no_commit_is_one_clear_error(main, good, message):
    ended = main.night(mode="bisect", good=good)
    (error,) = ended.annotations("error")
    assert (ended.code, ended.outputs["outcome"], message in error) == (2, "broken", True)


def test_a_pull_requests_own_run_alerts_nobody(main):
    assert main.project.check(main.project.open_pull([]), SLOW, alert="issue").code == 1
    assert not issues(main.project)


def test_without_run_it_takes_a_second_slow_run(project):
    def push(parse):
        project.merge(FINE | {"parse": parse}, alert="issue")
        return [issue.state for issue in issues(project)]

    assert [push(parse) for parse in (150, 100.2, 99.9)] == [[], [], []]
    good = project.head
    assert [push(parse) for parse in (150.1, 149, 151, 150.5)] == [[], ["open"], ["open"], ["open"]]
    assert (good in issues(project)[0].body, issues(project)[0].bodies) == (True, [])
    assert push(100.1) == ["closed"]


@pytest.mark.live
def test_names_stay_text_and_thousands_of_cases_fit(new_project, monkeypatch):
    names = ["<img src=x> @owner `a", "x\n<!-- speed-gate-alert AAAA -->", *(f"case/{i}" for i in range(1500))]
    main = Branch(new_project)
    main.merge(dict.fromkeys(names, 10))
    main.night(alert="issue")
    main.merge({name: 15 + index for index, name in enumerate(reversed(names))})
    plain = payloads.pull
    monkeypatch.setattr(payloads, "pull", lambda **given: plain(**given) | {"title": names[0]})
    for _ in range(2):
        main.night(alert="issue")
    (issue,) = issues(new_project)
    assert ("@owner" in issue.body, issue.bodies) == (True, [])
    assert not re.search("<img|@owner", markup(issue.body))
