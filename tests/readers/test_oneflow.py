"""OneFlow's speed test in each spelling that it has printed."""

from pathlib import Path

import pytest

from gate import reading
from gate.model import GateError, Printed
from tests.readers.support import find, mains, parse, sample

REAL = Path(__file__).parents[1] / "data" / "oneflow"
LOG = sample("oneflow.txt")
BERT = "bert (batch=8)"


def printed_again(run):
    return "\n".join(line.text for line in run.log) + "\n"


def test_all_real_runs_are_read_and_keep_their_lines():
    paths = sorted(REAL.glob("*-run?.txt"))
    assert len(paths) == 13
    for path in paths:
        run, text = reading.read(path), path.read_text(encoding="utf-8")
        assert printed_again(run) == text
        assert len(run.cases) == text.count("Relative speed")
        assert {case.reference.name for case in run.cases} == {"PyTorch"}
        assert run.machine == "GeForce GTX 1080"


def test_marks_are_dropped():
    assert reading.read(REAL / "2022-03-run1.marked.txt") == reading.read(REAL / "2022-03-run1.txt")


def test_a_log_copied_from_a_browser_reads_the_same():
    assert parse(LOG.replace(" time", "\u00a0time")) == parse(LOG)


def test_the_value_is_total_over_iterations_and_the_digits_are_kept():
    run = parse(LOG)
    case = find(run, BERT)
    assert (case.value, case.reference.value, case.printed) == (20.48, 25.6, Printed("20.5", "1.25"))
    assert [line.shows for line in run.log[:5]] == [None, None, "value", None, "relative_speed"]


def test_banners_and_shell_traces_are_dropped():
    noisy = LOG.replace("Theirs bert", "*****\nSetting OMP_NUM_THREADS\n\nTheirs bert")
    assert printed_again(parse("+ grep 'Relative speed'\n+ echo 'GPU Name: x'\n" + noisy + "\ndone\n")) == LOG


@pytest.mark.parametrize(
    ("line", "name", "value", "unit"),
    [
        ("A net time: 0.0877 (= 1.754 / 20, shape=[16, 3])", "net (shape=[16, 3])", 0.0877, "s"),
        (
            "A net time: 8.0ms (= 80.0ms / 10, shape=[1], backward is disabled",
            "net (shape=[1], backward is disabled)",
            8,
            "ms",
        ),
        ("A net time: 8.0ms (= 80.0ms / 10, shape=(1, 2))", "net (shape=(1, 2))", 8, "ms"),
        ("A data loader time: 0.005s (= 1.080s / 200, workers=8)", "data loader (workers=8)", 0.0054, "s"),
        ("A net time: 128.4ms (= 12,843.5ms / 100)", "net", 128.435, "ms"),
    ],
)
def test_a_block_of_one_line_in_each_spelling(line, name, value, unit):
    assert mains(parse(line)) == {name: (value, unit)}


def test_memory_is_a_secondary_metric():
    memory = "Ours GPU used (rank 0): 2841 MiB\nTheirs GPU used (rank 0, estimated): 3012 MiB\n"
    case = find(parse(LOG.replace("Relative speed: 1.25", memory + "Relative speed: 1.25")), BERT, "memory")
    assert (case.value, case.unit, case.reference.value) == (2841, "MiB", 3012)


def test_the_short_form_is_named_by_position():
    text = "Build: 3.5s\nB: 140.4ms\nA: 128.4ms\nRelative speed: 1.09\n\nA: 50.0ms\nB: 40.0ms\nRelative speed: 0.80\n"
    assert mains(parse(text)) == {"block 1": (128.4, "ms"), "block 2": (50, "ms")}
    assert mains(parse("A: 128.4ms\n", own="A")) == {"block 1": (128.4, "ms")}


def test_own_is_asked_for_where_the_ratio_cannot_tell():
    tie = "A: 10.0ms\nB: 10.0ms\nRelative speed: 1.00\n"
    with pytest.raises(GateError, match=r"set `own` in thresholds\.yaml to 'A' or 'B'"):
        parse(tie)
    assert parse(tie, own="B").cases[0].reference.name == "A"
    with pytest.raises(GateError, match="'C', which has no time"):
        parse(tie, own="C")


def test_a_ratio_that_is_of_the_other_side_is_not_the_cases():
    case = find(parse(LOG, own="Theirs"), BERT)
    assert (case.value, case.printed) == (25.6, Printed("25.6"))


def test_a_block_with_only_the_own_side_has_no_reference():
    run = parse(
        LOG + "\nOurs gpt time: 9.0ms (= 90.0ms / 10, batch=1)\n\n" + LOG.replace("=8", "=4").replace("=2", "=1")
    )
    assert find(run, "gpt (batch=1)").reference is None
    assert not run.warnings


@pytest.mark.parametrize("lost", [1, 2])
def test_a_real_log_cut_off_inside_its_last_block_is_refused(lost):
    for name in ("2022-03-run1.txt", "2021-backward-a-run1.txt"):
        lines = (REAL / name).read_text(encoding="utf-8").splitlines(keepends=True)
        with pytest.raises(GateError, match="check that the harness finished"):
            parse("".join(lines[:-lost]))


def test_a_log_with_no_case_is_an_error():
    with pytest.raises(GateError, match="no benchmark"):
        parse("GPU Name: Tesla T4\n\n")
