"""`gate report` as a process, on a history that `gate record` wrote."""

import json
from pathlib import Path

import pytest

from gate.cli import main
from tests.report.sample import commit, data, noisy, run
from tests.report.tab import cell, opened
from tests.support import spawn


def save(path, results):
    path.write_text(json.dumps(results.to_dict()), encoding="utf-8")


def command(*arguments):
    """The exit code, the output and the errors."""
    process = spawn("report", "--history", "history", *arguments)
    output, errors = process.communicate()
    return process.returncode, output, errors


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Fifteen runs of "parse", a limit, and a candidate that takes twice as long."""
    monkeypatch.chdir(tmp_path)
    for index, value in enumerate(noisy(10, 15)):
        save(tmp_path / "results.json", run(index, {"parse": value}))
        assert main(["record", "results.json", "--history", "history"]) == 0
    save(tmp_path / "results.json", run(15, {"parse": 20}))
    (tmp_path / "thresholds.yaml").write_text("cases: {parse: {max: 25ms}}\n", encoding="utf-8")
    return tmp_path


def test_the_report_is_one_file_that_holds_the_history(project):
    assert command("--out", "site/speed") == (0, f"Wrote {Path('site/speed/index.html')}\n", "")
    (path,) = (project / "site/speed").iterdir()
    assert data(path.read_text(encoding="utf-8"))["boards"][0]["commits"] == [commit(index) for index in range(15)]


def test_a_folder_that_cannot_be_written_is_an_error(project):
    code, _, errors = command("--out", "results.json")
    assert code == 2
    assert "cannot write the report" in errors


@pytest.mark.browser
def test_a_blocked_author_sees_why(project, visit):
    assert command("--out", "site", "results.json")[0] == 0
    tab = visit((project / "site/index.html").read_text(encoding="utf-8"))
    assert tab.inner_text("h1") == "The candidate is blocked by 1 case"
    assert (opened(tab), cell(tab, "parse", "value")) == (["parse"], "20 ms")
    assert tab.text_content(".plot .limit") == "max 25 ms"
    assert tab.get_by_role("slider").get_attribute("aria-valuemax") == "16"
