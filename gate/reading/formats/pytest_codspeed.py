"""pytest-codspeed's results of its walltime mode, which it writes to the folder .codspeed."""

from typing import Any

from gate.model import GateError
from gate.reading.parsing.node import Node
from gate.reading.parsing.results import REPEATS, Results
from gate.reading.parsing.shapes import has, lists
from gate.reading.protocol import Format, JsonForm

_USE_WALLTIME = "run pytest with --codspeed --codspeed-mode walltime"
_FIND_JSON = "find the newest .codspeed/results_*.json"


def _read_json(document: Node, out: Results) -> None:
    """The median of each benchmark. The file names no processor, so the machine is the one that reads it."""
    if not document.get("benchmarks") and document.get("instrument").get("type").raw != "walltime":
        raise GateError(
            f"pytest-codspeed's simulation and memory modes measure only in CodSpeed's runner; {_USE_WALLTIME}"
        )
    python = document.get("python").get("sysconfig")
    # The tag of compiled modules, such as `cpython-312-x86_64-linux-gnu`, begins with the implementation.
    implementation = python.get("SOABI").words().partition("-")[0].rstrip("0123456789")
    out.built_with(
        {"cpython": "CPython", "pypy": "PyPy"}.get(implementation, "Python"), python.get("py_version").words()
    )
    for entry in document["benchmarks"]:
        stats = entry["stats"]
        stated = stats.statistics("median_ns", "mean_ns", "min_ns")
        out.add(entry["uri"].text(), stats["median_ns"].number(), "ns", **stated, origin=REPEATS)


def _fits(document: Any) -> bool:
    return lists(document, "benchmarks", "uri") or (has(document, "creator") and has(document, "instrument"))


FORMAT = Format(
    "pytest-codspeed",
    forms=(JsonForm(_fits, _read_json),),
    advice={
        # The table divides by the calls of a round twice, and rounds many results to 0ns.
        "Time (best)": f"pytest-codspeed's table, whose times are not those of one call; {_FIND_JSON}",
        " benchmark tested =": f"a simulation, which measures only at CodSpeed; {_USE_WALLTIME}, {_FIND_JSON}",
        "Harness: codspeed v": "`cargo codspeed`, which measures only at CodSpeed; save the output of `cargo bench`",
    },
)
