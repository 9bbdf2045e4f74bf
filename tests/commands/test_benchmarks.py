"""The benchmarks write a history by themselves, and must keep up with its code."""

from benchmarks import projects


def test_the_speed_benchmarks_project_has_its_history(cli, tmp_path, monkeypatch):
    projects.build(tmp_path / "project", cases=3, runs=8)
    monkeypatch.chdir(tmp_path / "project/full")
    assert {case["runs"] for case in cli("check", "results.json", "--json").json["cases"]} == {8}
