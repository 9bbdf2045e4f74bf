"""`speed-gate report` on a history that the commands wrote."""

import json
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import pytest

from gate.cli import main
from tests.report.sample import URL, commit, data, noisy, run
from tests.report.tab import cell, opened


def save(path, results):
    path.write_text(json.dumps(results.to_dict()), encoding="utf-8")


def command(*arguments):
    """The exit code, the output and the errors."""
    with redirect_stdout(StringIO()) as output, redirect_stderr(StringIO()) as errors:
        code = main(["report", "--history", "history", *arguments])
    return code, output.getvalue(), errors.getvalue()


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
    assert data(path.read_text(encoding="utf-8"))["scopes"][0]["commits"] == [commit(index) for index in range(15)]


def test_a_folder_that_cannot_be_written_is_an_error(project):
    code, _, errors = command("--out", "results.json")
    assert code == 2
    assert "cannot write the report" in errors


@pytest.mark.browser
def test_a_blocked_author_sees_why(project, visit):
    assert command("--out", "site", "results.json")[0] == 0
    tab = visit((project / "site/index.html").read_text(encoding="utf-8"))
    assert tab.inner_text("h1") == "Too slow: 1 of 1 case"
    assert (opened(tab), cell(tab, "parse", "value")) == (["parse"], "20 ms")
    assert tab.text_content(".plot .limit") == "max 25 ms"
    assert tab.get_by_role("slider").get_attribute("aria-valuemax") == "16"


def written(project):
    return (project / "site/index.html").read_text(encoding="utf-8")


def test_a_saved_verdict_gives_the_page_that_its_results_give(project, capsys):
    capsys.readouterr()
    assert main(["check", "results.json", "--history", "history", "--json"]) == 1
    (project / "verdict.json").write_text(capsys.readouterr().out, encoding="utf-16")
    assert command("--out", "site", "results.json")[0] == 0
    from_results = data(written(project))
    assert command("--out", "site", "verdict.json")[0] == 0
    assert data(written(project)) == from_results

    code, _, errors = command("--out", "site", "verdict.json", "results.json")
    assert (code, "verdict.json: it is a verdict" in errors) == (2, True)


def test_a_damaged_verdict_is_refused(project):
    (project / "verdict.json").write_text('{"outcome": "pass", "parts": [], "cases": [{}]}', encoding="utf-8")
    code, _, errors = command("--out", "site", "verdict.json")
    assert (code, "verdict.json: " in errors, "cases[0]" in errors) == (2, True, True)


def test_a_tag_stands_for_the_nearest_run_at_or_before_it(tmp_path, monkeypatch):
    def git(*words):
        identity = "-c", "user.name=Test", "-c", "user.email=test@example.com"
        return subprocess.check_output(["git", *identity, *words], text=True).strip()

    monkeypatch.chdir(tmp_path)
    git("init", "-q")
    commits = []
    for index, tag in enumerate([["too-early"], ["v9"], ["-a", "v10", "-m", "release"], ["v11"]]):
        git("commit", "-q", "--allow-empty", "-m", "change")
        git("tag", *tag)
        commits.append(git("rev-parse", "HEAD"))
        if index in (1, 3):
            save(tmp_path / "results.json", run(index, {"parse": 10}, commit=commits[-1]))
            assert main(["record", "results.json", "--history", "history"]) == 0
    assert command("--out", "site")[0] == 0
    tags = [(tag["name"], tag["commit"]) for tag in data(written(tmp_path))["tags"]]
    assert tags == [("v9", commits[1]), ("v10", commits[1]), ("v11", commits[3])]


@pytest.mark.browser
def test_an_imported_history_links_to_its_own_repository(tmp_path, monkeypatch, visit):
    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "remote", "add", "origin", "https://example.com/another/project"], check=True)
    runs = [
        {
            "commit": {"id": commit(index)},
            "date": 1_700_000_000_000 + index * 3_600_000,
            "tool": "customSmallerIsBetter",
            "benches": [{"name": "parse", "value": value, "unit": "ms"}],
        }
        for index, value in enumerate(noisy(10, 15) + noisy(20, 5))
    ]
    stored = {"lastUpdate": 0, "repoUrl": URL, "entries": {"Benchmark": runs}}
    (tmp_path / "data.js").write_text(f"window.BENCHMARK_DATA = {json.dumps(stored)}", encoding="utf-8")
    assert main(["import", "data.js", "--history", "history"]) == 0
    assert command("--out", "site")[0] == 0
    tab = visit(written(tmp_path))
    assert tab.get_attribute("#featured .commit", "href") == f"{URL}/compare/{commit(14)}...{commit(15)}"
    assert tab.get_attribute(".readout a", "href") == f"{URL}/commit/{commit(19)}"
    assert tab.locator("a[href*=another]").count() == 0


def test_a_page_of_the_users_is_left_as_it_is(project):
    (project / "site").mkdir()
    (project / "site/index.html").write_text("<title>Our manual</title>", encoding="utf-8")
    code, _, errors = command("--out", "site")
    assert (code, written(project)) == (2, "<title>Our manual</title>")
    assert "index.html: this is not a speed-gate report" in errors


def test_the_candidates_secrets_stay_out_of_the_page(project, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "known-secret")
    cases = {"parse": {"error": "login failed for unknown-password"}, "get known-secret": 1}
    save(project / "results.json", run(15, cases))
    assert command("--out", "site", "results.json")[0] == 0
    assert [case["name"] for case in data(written(project))["cases"]] == ["parse", "get $API_TOKEN"]
    assert ("known-secret" in written(project), "unknown-password" in written(project)) == (False, False)
