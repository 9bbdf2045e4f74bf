"""Divan's tree of benchmarks, as `cargo bench` prints it."""

import re

from gate.reading.formats import cargo
from gate.reading.parsing.console import MULTIPLES, duration, quantity
from gate.reading.parsing.log import Log, Waiting, unreadable
from gate.reading.parsing.results import Results
from gate.reading.protocol import Format, TextForm

_HEADER = r"(?<=\S) ++fastest ++│ slowest ++│ median "
_BRANCH = r"([│ ]*+)([├╰])─ (.*)"
_ALLOCATION_METRICS = {"alloc": ("allocations", "memory")}


class _Tree:
    """Follows the branches, and adds each leaf's row and the rows below it."""

    def __init__(self, log: Log, out: Results) -> None:
        self.log = log
        self.out = out
        self.path: list[str] = []
        self.margin = 0
        self.more_to_come: list[bool] = []
        """For each level of the path, whether a further branch was promised."""
        self.is_group = False
        self.waiting: Waiting | None = None
        self.measured = ""
        self.counters = 0
        self.allocation_metrics: list[str] = []

    @property
    def is_open(self) -> bool:
        return self.is_group or any(self.more_to_come)

    def read(self, line: str) -> None:
        if root := re.search(_HEADER, line):
            self._begin(line[: root.start()])
        elif self.waiting and "panicked at" in line:
            self._fail(self.waiting.name, line)
        elif self.path and (branch := re.match(_BRANCH, line)):
            self._branch(len(branch[1]), branch[2] == "├", branch[3], line)
        elif self.path and line.count("│") >= 4:
            self._continue(line)

    def _begin(self, target: str) -> None:
        self.log.check_not_waiting(self.waiting, "divan")
        self.path = [target.strip()]
        self.margin = len(target) - len(target.lstrip())
        self.more_to_come = []
        self.is_group = True
        self.measured = ""

    def _branch(self, indent: int, more_to_come: bool, rest: str, line: str) -> None:
        self.log.check_not_waiting(self.waiting, "divan")
        depth = max(indent - self.margin, 0) // 3
        if depth >= len(self.path):
            raise unreadable(line, "divan")
        cells = rest.rsplit("│", 5)
        label, gap, fastest = cells[0].rstrip().rpartition("  ")
        if len(cells) == 6 and not cells[2].strip() and fastest != "(ignored)":
            label, fastest = cells[0], ""
        elif len(cells) < 6 or not gap:
            label = rest.partition("  ")[0]
        self.path[depth + 1 :] = [label.strip()]
        self.more_to_come[depth:] = [more_to_come]
        self.is_group = len(cells) == 6 and not fastest
        name = "" if self.is_group else "::".join(self.path)
        self.measured = ""
        if fastest == "(ignored)":
            self.out.skip(name)
        elif "panicked at" in rest:
            self._fail(name, rest.partition("  ")[2])
        elif len(cells) < 6:
            # The name comes before the benchmark runs, so what it prints pushes the numbers onto a later line.
            self.waiting = Waiting(name, self.log.line, line)
        elif fastest:
            self._add(name, [fastest, *cells[1:]], line)

    def _continue(self, line: str) -> None:
        if self.waiting:
            self._add(self.waiting.name, line.rsplit("│", 5), line)
        elif self.measured:
            cells = [cell.strip("│ ") for cell in line.rsplit("│", 5)]
            if cells[0].endswith(":"):
                operation = cells[0].removesuffix(":")
                metrics = _ALLOCATION_METRICS.get(operation, (f"{operation} count", f"{operation} size"))
                self.allocation_metrics = list(metrics)
            elif cells[2]:
                self._add_secondary(cells[2])

    def _add(self, name: str, cells: list[str], line: str) -> None:
        if len(cells) < 6 or not cells[5].strip():
            raise unreadable(line, "divan")
        median = duration(cells[2])
        best, mean = (duration(cell).to(median.unit) for cell in (cells[0], cells[3]))
        self.out.add(name, median.value, median.unit, median=median.value, mean=mean, best=best)
        self.waiting = None
        self.measured = name
        self.counters = 0
        self.allocation_metrics = []

    def _add_secondary(self, cell: str) -> None:
        if cell.startswith("inf"):
            return
        amount = quantity(cell)
        if self.allocation_metrics:
            metric = self.allocation_metrics.pop(0)
            value, unit = (amount.to("B"), "B") if amount.unit else (amount.value, "")
            self.out.secondary(self.measured, metric, value, unit, better="lower")
            return
        # The prefix changes with the value, and the history needs one unit.
        if amount.unit.endswith("B/s"):
            value, unit = amount.to("B/s"), "B/s"
        else:
            unit = amount.unit.lstrip("KMGTP")
            value = amount.value * MULTIPLES.get(amount.unit.removesuffix(unit), 1.0)
        self.out.secondary(self.measured, f"throughput in {unit}" if self.counters else "throughput", value, unit)
        self.counters += 1

    def _fail(self, name: str, message: str) -> None:
        self.out.fail(name, message)
        self.waiting = None
        self.path = []
        self.more_to_come = []


def _read(log: Log, out: Results) -> None:
    """The median of each benchmark."""
    tree = _Tree(log, out)
    for line in log.lines(lambda line: "│" in line):
        tree.read(line)
    cargo.check_ending(log, out)
    if out.failed and tree.waiting:
        out.fail(tree.waiting.name, "it began and gave no result")
    elif not out.failed:
        log.check_not_waiting(tree.waiting, "divan")
        if tree.is_open:
            raise log.ends_early("before the last branch of divan's tree")


FORMAT = Format(
    "divan",
    forms=(TextForm(("│ slowest",), _HEADER, _read),),
)
