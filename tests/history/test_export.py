"""`speed-gate history export`, and `import` of what it prints."""

import csv
from pathlib import Path

import pytest

from tests.support import commit, write

CASES = {
    '=SUM(1), "quoted" ×½': {"value": 0.1 + 0.2, "base": {"value": 1e-7}, "version": "v1", "former_names": ["old"]},
    "'rate": {"value": 5, "unit": "ops/s", "reference": {"value": 0}, "full_name": "rate-8"},
}


@pytest.fixture
def exported(cli, origin):
    """Exports a history that has one of everything, and returns the file's name."""
    cli("record", write("r.json", CASES, toolchain="go1.22", suite="s", former_machine="old"), "--history", "kept")
    commit()
    cli("record", write("r.json", {"a": 1, "b": 2}, time="2026-01-01T00:00:00Z"), "--history", "kept")
    cli("import", write("r.json", {"a": 3}, commit="v1.0", repository="https://forge.invalid/a"), "--history", "kept")
    cli("history", "restart", "HEAD", "--case", "a", "--history", "kept")

    def export(form):
        Path(f"export.{form}").write_text(cli("history", "export", "--format", form, "--history", "kept").out, "utf-8")
        return Path(f"export.{form}")

    return export


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.jsonl")}


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_an_export_comes_back_byte_for_byte_and_is_not_new_to_its_own_history(cli, exported, form):
    path = exported(form)
    assert "Imported 3 runs" in cli("import", path, "--history", "copy").out
    assert len(files("copy")) == 4
    assert files("copy") == files("kept")
    assert "Nothing new" in cli("import", path, "--history", "kept").out


def test_a_csv_holds_no_formula_and_survives_a_spreadsheet(cli, exported):
    with exported("csv").open(encoding="utf-8") as file:
        headings, *rows = csv.reader(file)
    assert not any(cell.startswith("=") for row in rows for cell in row)
    with Path("saved.csv").open("w", encoding="utf-16", newline="") as file:
        table = [[heading.upper() for heading in headings], *sorted(rows, key=lambda row: row[5])]
        csv.writer(file, delimiter=";").writerows([["Benchmarks"], [], *(row[::-1] for row in table), []])
    assert cli("import", "saved.csv", "--history", "copy").code == 0
    assert files("copy") == files("kept")


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_an_export_that_was_cut_short_is_refused_at_its_line(cli, exported, form):
    path = exported(form)
    lines = path.read_bytes().count(b"\n")
    path.write_bytes(path.read_bytes()[:-30])
    done = cli("import", path, "--history", "copy")
    assert (done.code, f"{path}:{lines}:" in done.err, Path("copy").exists()) == (2, True, False)


def test_a_run_that_lost_a_row_is_warned_of(cli, exported):
    path = exported("csv")
    path.write_text("".join(row for row in path.read_text("utf-8").splitlines(True) if ",b," not in row), "utf-8")
    assert "not as it was exported" in cli("import", path, "--history", "copy").err
