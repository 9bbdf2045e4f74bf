"""Which of the files that a change edits hold the benchmarks themselves. It is a guess from their names and text."""

import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from gate.model import Run

# bench.py, benches/, sort_bench.cc, io.bench.ts, SortBenchmark.java
_BENCHMARK_PATH = re.compile(r"(?:(?<![A-Za-z])bench|Bench)(?:es|marks?)?(?![a-z])")
# Prose, settings and results, which often lie beside benchmarks.
_NOT_CODE = {".md", ".rst", ".txt", ".json", ".jsonl", ".csv", ".yaml", ".yml", ".lock", ".png", ".svg", ".html", ""}
# Names that only a benchmark's own file is likely to spell out.
_BENCHMARK_FUNCTION = re.compile(r"\b(?:Benchmark[A-Z_]|BM_|bench_)\w+")
_MOST_FILES_READ = 200


def edited_benchmarks(
    changed: Sequence[str], runs: Sequence[Run], command: str | None, read: Callable[[str], str]
) -> tuple[str, ...]:
    """`changed` are paths from the project's folder, and `read` gives the text of one."""
    names = {case.name for run in runs for case in run.cases}
    scripts = harness_scripts(command, runs)
    test_files = {name.partition("::")[0] for name in names if "::" in name}
    functions = {function for name in names for function in _BENCHMARK_FUNCTION.findall(name)}

    code = [path for path in changed if PurePosixPath(path).suffix.lower() not in _NOT_CODE]
    edited = {path for path in code if path in scripts or path in test_files or _BENCHMARK_PATH.search(path)}
    if functions:
        others = [path for path in code if path not in edited][:_MOST_FILES_READ]
        edited.update(path for path in others if functions.intersection(_BENCHMARK_FUNCTION.findall(read(path))))
    return tuple(sorted(edited))


def harness_scripts(command: str | None, runs: Sequence[Run]) -> set[str]:
    """The words of a `speed-gate run` line that may be paths of the harness's own files."""
    harness = (command or "").split(" -- ", 1)[-1]
    words = {word.strip("'\"").removeprefix("./") for word in harness.split()}
    # A file that a case is named after, as with hyperfine, is the code under test.
    return words - {word.removeprefix("./") for run in runs for case in run.cases for word in case.name.split()}
