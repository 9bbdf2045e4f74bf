"""Files as shells, CI systems and spreadsheets save them, and the limits on them."""

import gzip
import re
from dataclasses import replace

import pytest

from gate import reading
from gate.model import GateError
from gate.reading.parsing import documents, log, results, text
from tests.readers.support import SAMPLES, mains, parse, sample

NOISE = '[INFO] step 3, retrying; see {"attempt": 2} or [1, 2\n'


def each_line(before, after=""):
    return lambda content: "".join(f"{before}{line}{after}\n" for line in content.splitlines())


WAYS = {
    "bom": lambda t: t.encode("utf-8-sig"),
    "powershell": lambda t: t.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda t: t.encode("utf-16-be"),
    "windows-1252": lambda t: t.encode("cp1252"),
    "crlf": lambda t: t.replace("\n", "\r\n"),
    "no last newline": lambda t: t.rstrip("\n"),
    "gzip": lambda t: gzip.compress(t.encode("utf-16")),
    "colour": each_line("\x1b[1;32m", "\x1b(B\x1b[m"),
    "github": each_line("2025-05-01T10:00:00.1234567Z "),
    "gh run view": each_line("bench\tRun benchmarks\t2025-05-01T10:00:00.1234567Z "),
    "gitlab": each_line("2025-05-01T10:00:00.123456Z 01O "),
    "jenkins": each_line("[2025-05-01T10:00:00.123Z] "),
    "clock": each_line("10:00:00 "),
    "ts": each_line("May 01 10:00:00 "),
    "tab after the time": each_line("[10:00:00]\t"),
    "buildkite": each_line("\x1b_bk;t=1746093600000\x07"),
    "banner": lambda t: f"{NOISE}{{ not JSON\n{t}\n{NOISE}Done in 3.2s\n",
    "greek mu": lambda t: re.sub(r"\b[uµ]s\b", "μs", t),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_sample_reads_the_same_however_it_was_saved(way):
    for file in SAMPLES:
        if way == "windows-1252" and "?" in sample(file).replace("?", "").encode("cp1252", "replace").decode("cp1252"):
            continue
        saved, clean = parse(WAYS[way](sample(file))), parse(sample(file))
        assert replace(saved, warnings=()) == replace(clean, warnings=()), file


@pytest.mark.parametrize("file", [file for file in SAMPLES if file.endswith((".txt", ".csv", ".jsonl"))])
def test_noise_after_any_line_changes_nothing(file):
    lines, clean = sample(file).splitlines(keepends=True), parse(sample(file))
    for at in range(len(lines)):
        assert parse("".join([*lines[:at], NOISE, *lines[at:]])) == clean, at


@pytest.mark.parametrize("file", [file for file in SAMPLES if file.endswith((".txt", ".md"))])
def test_no_break_spaces_and_spaces_at_line_ends_lose_no_row(file):
    clean = [case.value for case in parse(sample(file)).cases]
    for saved in (sample(file).replace(" ", "\u00a0"), sample(file).replace("\n", "  \n")):
        assert [case.value for case in parse(saved).cases] == clean


def test_a_stray_nul_does_not_make_a_file_utf_16():
    assert mains(parse("progress\0\nname,value,unit\nfire,41.25,ms\n")) == {"fire": (41.25, "ms")}


@pytest.mark.parametrize(
    ("table", "values"),
    [
        ("Name;Value;Unit\na;1,5;ms\nb;1.234;ms\n", [1.5, 1234]),
        ("sep=;\nname;value;unit\na;1.234,5;ms\n;;\n", [1234.5]),
        ('name,value,unit\na,"1,234",ms\nb,0.5,ms\n', [1234, 0.5]),
        ("unit\tname\tvalue\nms\ta\t1 234,5\n", [1234.5]),
        ("Nightly results\n\nbenchmark, value (ms)\na, 2.5\n", [2.5]),
        ("name,value\na,2.5 ms\nb,3ms\n", [2.5, 3]),
        ('name,value,unit\n"two\nlines",2.5,ms\n', [2.5]),
    ],
)
def test_a_table_in_each_spelling(table, values):
    assert list(mains(parse(table)).values()) == [(value, "ms") for value in values]


def test_a_comma_that_could_be_either_is_named():
    with pytest.raises(GateError, match=r"line 2: .*'1,234' may mark thousands or decimals; write 1234 or 1\.234"):
        parse("name;value;unit\na;1,234;ms\n")


@pytest.mark.parametrize("bad", ["NaN", "Infinity", "-1.5", "1e999"])
@pytest.mark.parametrize(
    ("file", "value"),
    [
        ("benchmarkdotnet.json", "52.5"),
        ("benchmarkjs.txt", "73.25"),
        ("bmf.json", "2436.5"),
        ("catch2.txt", "6.21069"),
        ("catch2.xml", "7.52436"),
        ("criterion.jsonl", "5250.0"),
        ("criterion.txt", "1.0025"),
        ("custom-json.json", "182.5"),
        ("go-failures.txt", "112.1"),
        ("google-benchmark.csv", "7.25"),
        ("google-benchmark.json", "7.25"),
        ("hyperfine.json", "0.004998584"),
        ("jmh.csv", "310,500000"),
        ("jmh.json", "310.5"),
        ("julia.json", "190.5"),
        ("libtest.txt", "95.50"),
        ("native.json", "41.9"),
        ("oneflow.txt", "2048.0"),
        ("plain.csv", "0.75"),
        ("pyperf.json", "0.023"),
        ("pytest-benchmark.json", "2.659000074345386e-07"),
        ("vitest.json", "12.5"),
    ],
)
def test_nan_infinite_and_negative_values_are_refused(file, value, bad):
    with pytest.raises(GateError, match="finite and not negative"):
        parse(sample(file).replace(value, bad))


@pytest.mark.parametrize("file", SAMPLES)
def test_a_file_cut_anywhere_gives_no_wrong_result(file):
    """Where the format has no end mark, a cut between two results can only lose the later ones.

    A case that failed, or whose unit was cut so that it has no direction, gets no verdict.
    """
    data, clean = sample(file).encode(), parse(sample(file))
    known = [value for case in clean.cases for value in (case.value, *case.samples)]
    for size in range(1, len(data.rstrip()), 1 + len(data) // 120):
        try:
            run = parse(data[:size])
        except GateError:
            continue
        if not (run.warnings or any(not case.direction for case in run.cases if not case.metric)):
            assert not file.endswith((".json", ".xml")), size
            assert all(set(case.samples or [case.value]) <= set(known) for case in run.cases), size
            assert {case.unit for case in run.cases} <= {case.unit for case in clean.cases}, size


@pytest.mark.parametrize("content", [b"", b" \n", b"\xef\xbb\xbf", gzip.compress(b"", mtime=0)])
def test_an_empty_file_is_an_error(content):
    with pytest.raises(GateError, match=r"out\.txt: it is empty"):
        parse(content)


def test_a_missing_file_and_a_folder_are_errors(tmp_path):
    with pytest.raises(GateError, match="no such file"):
        reading.read(tmp_path / "none.json")
    with pytest.raises(GateError, match="is a folder"):
        reading.read(tmp_path)


@pytest.mark.parametrize(
    "content", [gzip.compress(b"name,value\n", mtime=0)[:-6], "name,value\n".encode("utf-16")[:-1]]
)
def test_cut_gzip_and_utf_16_are_named(content):
    with pytest.raises(GateError, match="cut off or damaged"):
        parse(content)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_past_the_size_limit_is_refused_compressed_or_not(pack, monkeypatch, tmp_path):
    monkeypatch.setattr(text, "MAX_BYTES", 2**20)
    (tmp_path / "big").write_bytes(pack(b" " * (2**20 + 1)))
    with pytest.raises(GateError, match="limit of 1 MiB"):
        reading.read(tmp_path / "big")


@pytest.mark.parametrize("depth", [documents.MAX_DEPTH + 1, 100_000])
def test_nesting_past_the_limit_is_refused(depth):
    for content in (
        '{"cases": ' + "[" * depth + "]" * depth + "}",
        "[" * depth + "]" * depth,
        "<Catch>" + "<a>" * depth,
    ):
        with pytest.raises(GateError, match="nested deeper than the limit"):
            parse(content)


def test_cases_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(results, "MAX_CASES", 1)
    with pytest.raises(GateError, match="more cases than the limit"):
        parse(sample("benchmarkjs.txt"))


def test_lines_and_pieces_of_json_past_their_limits_are_refused(monkeypatch):
    monkeypatch.setattr(log, "MAX_LINES", 5)
    monkeypatch.setattr(documents, "MAX_DOCUMENTS", 5)
    with pytest.raises(GateError, match="more lines than the limit of 5"):
        parse(sample("go.txt"))
    with pytest.raises(GateError, match="limit of 5 pieces of JSON"):
        parse('{"a": 1}' * 6)


@pytest.mark.parametrize("file", ["benchmarkjs.txt", "criterion.txt", "hyperfine.csv"])
def test_a_format_with_no_end_mark_warns_of_an_unfinished_last_line(file):
    assert "may be cut off" in parse(sample(file).rstrip("\n")).warnings[0]


def test_an_overlong_line_is_refused_only_where_it_may_be_a_result():
    long = "x" * log.MAX_LINE
    assert parse(f"{long}!\n" + sample("benchmarkjs.txt")) == parse(sample("benchmarkjs.txt"))
    with pytest.raises(GateError, match="line 1: it is longer than the limit"):
        parse(long + sample("benchmarkjs.txt"))


def test_an_xml_entity_is_never_expanded():
    doctype = '<!DOCTYPE Catch2TestRun [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>\n<Catch2TestRun'
    with pytest.raises(GateError, match="undefined entity"):
        parse(sample("catch2.xml").replace("<Catch2TestRun", doctype).replace('"chatty"', '"&b;"'))
