"""Tables that harnesses print for people: their cells, and the numbers in them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gate.model import GateError, units
from gate.model.errors import quote
from gate.reading.parsing.log import Log, unreadable
from gate.reading.parsing.names import with_params
from gate.reading.parsing.numerals import NUMBER, Mark, number
from gate.reading.parsing.results import Results

MULTIPLES = {"": 1.0, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15}
NODE_CRASH = r"^\w{0,40}Error\b.*+(?=(?:\n.*+){0,60}?\n\nNode\.js v[0-9.]++$)"
"""An uncaught error. Node prints its version below the stack; a benchmark may print that line too, on its own."""

_QUANTITY = rf"\s*+({NUMBER})\s*+(\S*+)"
_BAR = r"(?<!\\)\|"
_FEWEST_STEPS = 20
"""A number whose digits, read as a whole number, are less than this cannot show a change of 5%."""


class Quantity(NamedTuple):
    """A printed number with its unit."""

    value: float
    unit: str
    digits: str

    def to(self, unit: str) -> float:
        """The value in another unit of its kind."""
        scale = units.factor(self.unit, unit)
        if scale is None:
            raise GateError(f"{quote(f'{self.digits} {self.unit}')} cannot be given in {unit}; check that it is whole")
        return units.tidy(self.value * scale)

    def refined(self, exact: float) -> float:
        """A more exact value from another column, if it rounds to this one. Else this one."""
        step = 10.0 ** -len(self.digits.partition(".")[2])
        return exact if abs(exact - self.value) <= step * 0.6 else self.value


def quantity(text: str, mark: Mark | None = ".") -> Quantity:
    """The number and unit that a cell begins with, as in `41.2 ms ± 0.3`."""
    if not (match := re.match(_QUANTITY, text)):
        raise GateError(f"{quote(text.strip())} is not a number; check that the output is whole")
    return Quantity(number(match[1], mark), match[2], match[1])


def in_unit(text: str, unit: str) -> Quantity:
    """The number that a cell begins with, where its column has the unit: `41.2 ± 0.3`."""
    digits = text.strip().partition(" ")[0].partition("±")[0]
    return Quantity(number(digits), unit, digits)


def duration(text: str, mark: Mark | None = ".") -> Quantity:
    """A quantity that must be a time. Here `m` is a minute."""
    time = quantity(text, mark)
    time = time._replace(unit="min") if time.unit == "m" else time
    if units.parse(time.unit).kind != "time":
        raise GateError(f"{quote(text.strip())} is not a time; check that the output is whole")
    return time


def binary_size(text: str, mark: Mark | None = ".") -> float:
    """The bytes of a size whose harness means 1,024 by `KB`."""
    size = quantity(text, mark)
    unit = f"{size.unit[0]}iB" if size.unit.upper() in ("KB", "MB", "GB", "TB") else size.unit
    return size._replace(unit=unit).to("B")


def note_rounding(name: str, printed: Quantity, remedy: str, out: Results) -> None:
    """Warn of a value that the table rounds so much that a change would hide, or a tiny one look large."""
    digits = "".join(filter(str.isdecimal, printed.digits)).lstrip("0")
    if len(digits) <= 2 and int(digits or 0) < _FEWEST_STEPS:
        out.warn(f"{quote(name)} is printed as {printed.digits} {printed.unit}, too few digits to show 5%; {remedy}")


def nested(*parts: str) -> str:
    """The name of a benchmark within its file and groups, as the JavaScript harnesses print it."""
    return " > ".join(filter(None, parts))


def cells(line: str) -> list[str]:
    """The cells of a row of a Markdown table, whose outer bars may be missing."""
    inner = line.strip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in re.split(_BAR, inner)]


class Markdown:
    """Picks the rows of one harness's Markdown tables out of a log."""

    def __init__(self, harness: str, is_header: Callable[[list[str]], bool]) -> None:
        self.harness = harness
        self.is_header = is_header
        self.header: list[str] = []
        self.count = 0
        """How many tables have begun."""
        self._previous = ""

    def row(self, line: str) -> list[str] | None:
        """The cells, if this line is a row of such a table. Call it for every line."""
        if "|" not in line:
            return None
        found = cells(line)
        previous, self._previous = self._previous, line
        if self.is_header(found):
            self.header = found
            self.count += 1
            return None
        if not line.strip(" |:-"):
            # A rule under any other header begins a table that is not this harness's.
            if "-" in line and not self.is_header(cells(previous)):
                self.header = []
            return None
        if not self.header or (not any(map(str.isdecimal, line)) and "NA" not in found):
            return None
        if len(found) == len(self.header):
            return found
        if (line.lstrip().startswith("|") and any(re.fullmatch(_QUANTITY, cell) for cell in found)) or _is_open(line):
            raise unreadable(line, self.harness)
        return None

    def rows(self, log: Log) -> Iterator[dict[str, str]]:
        """Every row, with its cells under their columns' names."""
        for line in log.lines(lambda line: bool(self.header) and line.startswith("|")):
            if found := self.row(line):
                yield dict(zip(self.header, found, strict=True))


def _is_open(line: str) -> bool:
    """Whether a row was begun and never closed."""
    return line.startswith("|") and not line.endswith("|")


def with_differences(results: Sequence[tuple[str, Mapping[str, str]]]) -> list[str]:
    """Each name, with those of its settings that differ among the results of that name."""
    totals = Counter(name for name, _ in results)
    sharing = Counter((name, *setting) for name, settings in results for setting in settings.items())
    names = []
    for name, settings in results:
        differing = {key: value for key, value in sorted(settings.items()) if sharing[name, key, value] < totals[name]}
        names.append(with_params(name, differing))
    return names


def failure_level(percent: float) -> str:
    """A `version` for a load test. A failed request is usually quick, so times at other levels are not comparable."""
    for limit, level in ((5, "under 5%"), (20, "5 to 20%"), (50, "20 to 50%")):
        if percent < limit:
            return f"{level} of the requests failed"
    return "most requests failed"
