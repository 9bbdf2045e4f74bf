"""What the registry finds, and what finding it costs."""

import subprocess
import sys

import pytest

from gate import reading
from tests.readers.support import FOLDER, parse


@pytest.mark.parametrize("name", reading.FORMATS)
def test_a_format_is_named_as_its_module(name):
    assert reading.get(name).name == name


def test_finding_the_formats_compiles_no_regex_and_loads_no_library():
    """csv and shlex compile regexes of their own, so they are imported first."""
    code = (
        "import csv, re, shlex, sys, gate\n"
        "re.compile = None\n"
        "gate.reading.every()\n"
        "print({'regex', 'jmespath', 'charset_normalizer', 'numpy', 'subprocess'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=FOLDER.parents[2], text=True).strip() == "set()"


def test_a_go_handle_has_the_package_and_no_count_of_cpus():
    run = parse("pkg: shop\nBenchmarkA \t 9\t 5 ns/op\nBenchmarkA-8 \t 9\t 5 ns/op\nBenchmarkB/n-64-8 \t 9\t 5 ns/op\n")
    assert [case.handle for case in run.cases] == ["shop BenchmarkA", "shop BenchmarkA", "shop BenchmarkB/n-64"]
