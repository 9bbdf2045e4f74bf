"""Of the files that git ignores, inputs reach the base and the head's builds do not."""

import sys
from pathlib import Path

import pytest

from gate.trees import WrongCodeError
from tests.trees.support import change, linux, output, posix, printed, put, save, sides

pytestmark = [posix, pytest.mark.usefixtures("origin")]
IGNORE = {".gitignore": "*.json\n*.so\n.env\nbuild\ndata\n"}
FILES = ["corpus/a.json", "data/program.js", ".env", "table.json", "build/a.json", "data.so", ".tool/a.json"]


def in_the_base(**options):
    with sides(**options) as (_, _, base):
        return [name for name in FILES if (base.root / name).exists()]


def test_after_a_change_to_code_only_clear_inputs_are_copied():
    change({"kit.c": "SIDE"}, IGNORE | {"corpus/tracked": ""})
    put(dict.fromkeys(FILES, ""))
    assert in_the_base() == FILES[:3]


def test_data_from_before_the_change_is_copied():
    save(IGNORE | {"kit.c": "base"})
    put(dict.fromkeys(FILES, ""))
    save({"README": ""})
    put({"kit.c": "head"})
    assert in_the_base(base="HEAD") == FILES[:4]


def test_after_a_change_to_documents_all_data_is_copied():
    change({"README.md": "SIDE"}, IGNORE)
    put(dict.fromkeys(FILES, ""))
    assert in_the_base() == FILES[:5]


def test_setup_gets_the_inputs_and_makes_its_own_outputs():
    change({"kit.c": "SIDE"}, IGNORE)
    put({"data/input": "input "})
    setup = "test -e data/made || cat data/input kit.c > data/made"
    assert printed("cat data/made", setup=setup) == ["input head", "input base"]


def test_the_base_cannot_change_the_users_input():
    change({"kit.c": "SIDE"}, IGNORE)
    put({"data/input": "the user's"})
    with sides() as (_, _, base):
        output("echo harm >> data/input", base)
    assert Path("data/input").read_text() == "the user's"


@linux
def test_a_build_that_only_the_head_opens_is_refused():
    change({"kit.c": "SIDE"}, IGNORE)
    put({"build/index": "fast"})
    with pytest.raises(WrongCodeError, match=r"the head uses build/index.*make it in `setup`"):
        printed("cat build/* || echo slow")
    assert printed("cat kit.c") == ["head", "base"]
    assert printed("cat build/* || true; mkdir -p build; touch build/other") == ["fast", ""]


def test_a_build_that_the_heads_code_only_looks_for_is_refused():
    change({"kit.py": "import os; print(os.path.exists('build/index.json'))  # SIDE"}, IGNORE)
    put({"build/index.json": ""})
    with pytest.raises(WrongCodeError, match=r"the head uses build/index\.json"):
        printed([sys.executable, "-c", "import kit"])


def test_a_file_that_only_the_head_writes_is_no_input():
    change({"bench.sh": "if test SIDE = head; then echo new > 'old.json'; fi; echo SIDE"}, IGNORE)
    put({"old.json": "old"})
    assert printed("sh bench.sh") == ["head", "base"]
