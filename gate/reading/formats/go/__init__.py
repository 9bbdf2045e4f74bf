"""`go test -bench`."""

from gate.reading.parsing.log import Log
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import Results
from gate.reading.protocol import Format, Imported, TextForm

_SIGN = (
    r"^ *+Benchmark(?![a-z]|\t[A-Za-z])\S*+(?: *+\t|[ \t]++[0-9]++[ \t]++[-+0-9NI]\S*+ \S)"
    r'|--- FAIL: Benchmark|^goos: |^FAIL\t\S|"Output":"(?:goos: |Benchmark)'
)


def _read(log: Log, out: Results) -> None:
    from gate.reading.formats.go import reader

    reader.read(log, out)


def _read_imported(benches: list[Node], out: Results) -> None:
    from gate.reading.formats.go import imported

    imported.read(benches, out)


def _is_imported(bench: Node) -> bool:
    return bench.get("name").words().startswith("Benchmark") and "ns/op" in bench.get("unit").words()


FORMAT = Format(
    "go",
    forms=(TextForm(("Benchmark", "FAIL\t"), _SIGN, _read),),
    imported=(Imported("go", _read_imported, _is_imported),),
)
