"""`go test -bench`."""

from gate.harnesses.protocol import Harness, Project, Recipe, TextForm
from gate.parsing.log import Log
from gate.parsing.results import Results

_SIGN = (
    r"^ *+Benchmark(?![a-z])\S*+(?: *+\t|[ \t]++[0-9]++[ \t]++[-+0-9NI]\S*+ \S)"
    r'|--- FAIL: Benchmark|^goos: |^FAIL\t\S|"Output":"(?:goos: |Benchmark)'
)


def _read(log: Log, out: Results) -> None:
    from gate.harnesses.go import reader

    reader.read(log, out)


def _recipe(_: Project) -> Recipe:
    steps = [{"uses": "actions/setup-go@v6", "with": {"go-version-file": "go.mod"}}]
    return Recipe("go test -run '^$' -bench . -benchmem -count 5 ./...", steps, prints=True)


HARNESS = Harness("go", forms=(TextForm(("Benchmark", "FAIL\t"), _SIGN, _read),), recipe=_recipe, project_file="go.mod")
