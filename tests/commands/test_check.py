"""`gate check` and `gate read` as a user meets them."""

import json
import os
import sys
from pathlib import Path

import pytest

from gate.cli import main
from tests.support import results, spawn, write

LIMIT = "cases:\n  a:\n    max: 20ms\n"


@pytest.mark.parametrize(
    ("value", "code", "outcome"), [(10, 0, "pass"), (25, 1, "regression"), ({"error": "timed out"}, 2, "broken")]
)
def test_every_form_of_output_has_the_same_exit_code(cli, value, code, outcome):
    Path("thresholds.yaml").write_text(LIMIT)
    write("r.json", {"a": value})
    plain, markdown, data = (cli("check", "r.json", *flag) for flag in ((), ("--markdown",), ("--json",)))
    assert [done.code for done in (plain, markdown, data)] == [code] * 3
    assert data.json["outcome"] == outcome
    assert markdown.out.splitlines()[0] == f"### {plain.out.splitlines()[-1]}"
    assert ("timed out" in plain.err) == (code == 2)
    assert {"name", "metric", "status", "blocks", "value", "unit", "baseline", "change"} <= data.json["cases"][0].keys()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["empty.json"], "empty.json"),
        (["none-*.json"], "no file matches"),
        (["."], "name its files"),
        (["r.json", "--thresholds", "gone.yaml"], "gone.yaml"),
        (["r.json", "--history", ""], "--history is empty"),
        (["r.json", "--format", "nonesuch"], "nonesuch"),
        (["r.json", "--base", "other.json"], "shares no case"),
        (["r.json", "bytes.json"], "in 'ms' in one file"),
        (["items.json"], "--better"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(cli, words, message):
    Path("empty.json").touch()
    for name, case, unit in ("r", "a", "ms"), ("other", "b", "ms"), ("bytes", "a", "B"), ("items", "a", "items"):
        write(f"{name}.json", {case: 1}, unit)
    done = cli("check", *words)
    assert (done.code, done.out, len(done.err.splitlines())) == (2, "", 1)
    assert message in done.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_thresholds_saved_on_windows_read_the_same(cli, encoding):
    Path("thresholds.yaml").write_text(LIMIT, encoding=encoding, newline="\r\n")
    assert cli("check", write("r.json", {"a": 25})).code == 1


def test_files_are_shards_attempts_or_separate_parts(cli):
    write("1.json", {"a": 1}), write("2.json", {"a": 2, "b": 3}), write("3.json", {"a": 4}, suite="gpu")
    cases = cli("check", "?.json", "1.json", "--json").json["cases"]
    assert [(c["suite"], c["name"], c["attempts"]) for c in cases] == [
        (None, "a", [1, 2]),
        (None, "b", [3]),
        ("gpu", "a", [4]),
    ]


def test_a_base_file_needs_no_history(cli):
    write("base.json", {"a": {"samples": [0.1 + i / 1e4 for i in range(10)]}}, "s")
    for start, code in (100, 0), (150, 1):
        head = write("head.json", {"a": {"samples": [start + i / 10 for i in range(10)]}})
        assert cli("check", head, "--base", "base.json").code == code


def test_the_machine_is_detected_unless_it_is_named(cli):
    def machine(*flags, **top):
        return cli("check", write("r.json", {"a": 1}, **top), "--json", *flags).json["cases"][0]["machine"]

    assert f"{os.cpu_count()} CPUs" in machine()
    assert (machine(machine="X"), machine("--machine", "Y", machine="X")) == ("X", "Y")


def test_read_prints_results_that_read_the_same_again(cli):
    done = cli(
        "read", write("r.json", {"a": {"samples": [1, 2, 4]}, "b": {"error": "x"}}, "items"), "--better", "higher"
    )
    assert (done.code, done.json["cases"][0]["value"], done.json["cases"][0]["better"]) == (0, 2, "higher")
    Path("again.json").write_text(done.out)
    assert cli("read", "again.json").out == done.out


def test_standard_input_is_read_and_a_pipe_gets_plain_utf_8(cli):
    Path("thresholds.yaml").write_text(LIMIT)
    job = spawn("check", "-", stdin=-1, env={"PYTHONIOENCODING": "ascii"})
    out, _ = job.communicate(json.dumps(results({"a": 25})))
    assert (job.returncode, "❌" in out, "\x1b" in out) == (1, True, False)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_colour_unless_no_color_is_set(cli, no_colour):
    ours, theirs = os.openpty()
    job = spawn("check", write("r.json", {"a": 1}), stdout=theirs, env={"TERM": "xterm", "NO_COLOR": no_colour})
    assert (job.communicate()[1], job.returncode) == ("", 0)
    shown = os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    assert (b"\x1b[" in shown) == (not no_colour)


def test_a_bug_of_ours_is_no_verdict_and_not_a_regression(cli, monkeypatch, capfd):
    monkeypatch.setattr("gate.judge.check", lambda *_, **__: 1 / 0)
    assert main(["check", write("r.json", {"a": 1})]) == 2
    assert "internal error (ZeroDivisionError" in capfd.readouterr().err


def sampled(path, levels, **top):
    return write(
        path, {name: {"samples": [level + i / 10 for i in range(10)]} for name, level in levels.items()}, **top
    )


def test_shards_meet_their_bases_in_any_order(cli):
    heads = [sampled(f"{name}.json", {name: level}) for name, level in {"a": 100, "b": 600, "c": 100}.items()]
    bases = [f"--base={sampled(f'base-{name}.json', {name: 100})}" for name in "acb"]
    cases = cli("check", *heads, *bases, "--json").json["cases"]
    assert [case["status"] for case in cases] == ["ok", "slower", "ok"]


def test_each_machine_meets_its_own_base(cli):
    heads = sampled("1.json", {"a": 200}, machine="fast"), sampled("2.json", {"a": 300}, machine="slow")
    bases = sampled("3.json", {"a": 300}, machine="slow"), sampled("4.json", {"a": 100}, machine="fast")
    verdict = cli("check", *heads, "--base", bases[0], "--base", bases[1], "--json").json
    assert {case["machine"]: case["status"] for case in verdict["cases"]} == {"fast": "slower", "slow": "ok"}
    assert verdict["warnings"] == []
    assert "different machines ('slow' and 'fast')" in cli("check", heads[0], "--base", bases[0]).out


def test_a_base_six_times_its_own_history_is_said_in_the_comment(cli):
    cli("record", write("past.json", {"a": 100}), "--history", "kept")
    head, base = sampled("head.json", {"a": 600}), sampled("base.json", {"a": 600})
    done = cli("check", head, "--base", base, "--history", "kept", "--markdown")
    assert "The base measures 6 times its own history" in done.out


def test_a_case_whose_history_was_restarted_gets_no_tick(cli):
    for number in range(8):
        cli("record", write("past.json", {"a": 100 + number % 3, "b": 100 + number / 10}), "--history", "kept")
    cli("history", "restart", "--case", "b", "--history", "kept")
    done = cli("check", write("head.json", {"a": 100, "b": 600}), "--history", "kept")
    assert "its history was restarted" in done.out
    assert (done.code, done.out.splitlines()[-1]) == (0, "⚠️ Not fully checked: 1 case is not comparable")


@pytest.mark.parametrize(("form", "said"), [("csv", "an export of a history"), ("jsonl", "it holds 3 runs")])
def test_an_exported_history_is_not_one_run(cli, form, said):
    for number in range(3):
        cli("record", write("past.json", {"a": 100 + number}), "--history", "kept")
    Path("export").write_text(cli("history", "export", "--format", form, "--history", "kept").out)
    done = cli("check", "export")
    assert done.code == 2
    assert said in done.err


def test_a_suite_that_only_the_base_has_is_missing(cli):
    bases = sampled("1.json", {"a": 100}, suite="kept"), sampled("2.json", {"b": 100}, suite="dropped")
    done = cli("check", sampled("head.json", {"a": 100}, suite="kept"), "--base", bases[0], "--base", bases[1])
    assert "dropped" in done.out
    assert (done.code, done.out.splitlines()[-1]) == (2, "❌ Could not be checked: 1 case is missing")
