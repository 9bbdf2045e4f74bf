"""`go test -bench`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gate.harnesses.protocol import Harness, Imported, Project, Recipe, Selection, TextForm
from gate.model import Case
from gate.parsing.log import Log
from gate.parsing.node import Node
from gate.parsing.results import Results

if TYPE_CHECKING:
    from gate.harnesses.profiling import Profiler
    from gate.harnesses.turns import Turns

_SIGN = (
    r"^ *+Benchmark(?![a-z]|\t[A-Za-z])\S*+(?: *+\t|[ \t]++[0-9]++[ \t]++[-+0-9NI]\S*+ \S)"
    r'|--- FAIL: Benchmark|^goos: |^FAIL\t\S|"Output":"(?:goos: |Benchmark)'
)


def _read(log: Log, out: Results) -> None:
    from gate.harnesses.go import reader

    reader.read(log, out)


def _recipe(_: Project) -> Recipe:
    return Recipe("go test -run '^$' -bench . -benchmem -count 5 ./...", prints=True)


def _read_imported(benches: list[Node], out: Results) -> None:
    from gate.harnesses.go import imported

    imported.read(benches, out)


def _is_imported(bench: Node) -> bool:
    return bench.get("name").words().startswith("Benchmark") and "ns/op" in bench.get("unit").words()


def _select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    from gate.harnesses.go.turns import select

    return select(words, cases)


def _turns() -> "Turns":
    from gate.harnesses.go.turns import TURNS

    return TURNS


def _profiler() -> "Profiler":
    from gate.harnesses.go.profile import profiler

    return profiler


HARNESS = Harness(
    "go",
    forms=(TextForm(("Benchmark", "FAIL\t"), _SIGN, _read),),
    recipe=_recipe,
    project_file="go.mod",
    imported=(Imported("go", _read_imported, _is_imported),),
    select=_select,
    turns=_turns,
    profiler=_profiler,
)
