"""`go test -bench`, plain, with -v or with -json."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from gate.model import GateError
from gate.reading.parsing.log import Log, Waiting, at_line, unreadable
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.regexes import Regex
from gate.reading.parsing.results import Results

_NAME = r"Benchmark(?![a-z])\S*+"
# What a benchmark prints lands before its name, or between its name and its numbers.
_START = Regex(rf"^\s*+({_NAME})(?=\s++[0-9]++(?!:)| *+$)|({_NAME}) *+\t")
_NUMBERS = Regex(rf"(?:^\s*+([0-9][0-9,]*+)|[0-9]\t)((?:\s*+(?<=\s){NUMBER} ++[^\s0-9]\S*+)++)$")
_VERDICT = Regex(rf"--- (FAIL|SKIP): ({_NAME})")
_END = Regex(r"(ok|FAIL)\s++(\S++)\s++([0-9.]++s|\(cached\)|\[.*\])")
_CRASH = Regex(r"(?:^|\t)((?:panic|fatal error|signal): .*|\*\*\* Test killed.*)")
_LOGGED = Regex(r"\s++\S+\.go:[0-9]++: (.*)")
_DIRECTION = Regex(r"Unit\s++(\S++)\s(?:.*\s)?better=(higher|lower)\b")
_TWO_RESULTS = Regex(rf"^\s*+{_NAME}\s.*?(?:{_NAME} *+\t\s*+[0-9]|[0-9] ns/op\b.*[0-9] ns/op\b)")
_EVENT = Regex(r'\{"(?:Time|Action)"|\{".*"Action":')
_METRICS = {"B/op": "memory", "allocs/op": "allocations", "MB/s": "throughput"}


@dataclass(slots=True)
class Line:
    """One result as Go prints it: the name still ends in GOMAXPROCS."""

    package: str
    name: str
    values: dict[str, float]
    at: int | None = None


@dataclass(slots=True)
class _Package:
    """What one test binary printed."""

    name: str = ""
    lines: list[Line] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    announced: str = ""
    """The name that -v printed last, until its result comes."""
    waiting: Waiting | None = None
    logged: str = ""
    system: str = ""
    is_open: bool = False

    @property
    def running(self) -> str:
        """The benchmark that a crash would be of, where that is known."""
        return self.waiting.name if self.waiting else self.announced


def read(log: Log, out: Results) -> None:
    """A case for each benchmark of each package."""
    packages, directions = [_Package()], dict[str, str]()
    for line in _output(log):
        package, bare = packages[-1], line.strip()
        if end := _END.match(bare):
            package.name = package.name or end[2]
            _close(package, _failure(end), log)
            packages.append(_Package())
        elif stated := _DIRECTION.match(bare):
            directions[stated[1]] = stated[2]
        elif bare.startswith("pkg: "):
            if package.name or package.lines:
                _close(package, None, log)
                packages.append(package := _Package(system=package.system, is_open=True))
            package.name = bare[5:].strip()
        else:
            _read_line(line, package, log, out)
    last, text = packages[-1], log.text
    cut_unit = last.lines and not text.endswith("\n") and re.search(r"[0-9] (?:n|ns|\S+/o?)$", text[-100:])
    if (last.is_open or cut_unit) and not (last.failed or last.waiting):
        raise log.ends_early("before go test's PASS, ok or FAIL")
    if not _END.match(text[-2000:].rpartition("\n")[2]):
        out.note_open_end(log.text)
    _close(last, None, log)
    _add_packages(packages, directions, out)


def add(lines: Sequence[Line], out: Results, directions: Mapping[str, str] = {}) -> str:
    """Add results, and give the suffix that was taken off their names. `directions` are those stated for units."""
    # A sub-benchmark's own name may end in -64, and -cpu 1,2 makes two cases: only a suffix on every name is the CPUs'.
    suffixes = {_suffix(line.name) for line in lines}
    common = suffixes.pop() if len(suffixes) == 1 else ""
    # A function's name holds no hyphen, so a suffix on one is the CPUs' for sure.
    of_cpus = {common, *(_suffix(line.name) for line in lines if "/" not in line.name)}
    for line in lines:
        suffix = _suffix(line.name)
        selector = line.name.removesuffix(suffix) if suffix in of_cpus else line.name
        with at_line(line.at):
            _add_line(line, line.name.removesuffix(common), selector, directions, out)
    return common


def _suffix(name: str) -> str:
    match = re.search(r"-[0-9]{1,5}$", name)
    return match[0] if match else ""


def _add_line(line: Line, bare_name: str, selector: str, directions: Mapping[str, str], out: Results) -> None:
    name = _with_package(line.package, bare_name)
    # Tools that we import from dropped the package. Without its neighbours, the name lost any number at its end.
    former_names = dict.fromkeys([bare_name, name.removesuffix(_suffix(line.name))])
    main = "ns/op" if "ns/op" in line.values else next(iter(line.values))
    out.add(
        name,
        line.values[main],
        main,
        better=directions.get(main),
        handle=f"{line.package} {selector}",
        full_name=_with_package(line.package, line.name),
        former_names=[former for former in former_names if former != name],
    )
    for unit, value in line.values.items():
        if unit != main:
            out.secondary(name, _METRICS.get(unit, unit), value, unit, better=directions.get(unit))


def values(text: str) -> dict[str, float]:
    """The numbers of `12 ns/op  3 B/op`, by unit."""
    words = text.split()
    return {
        unit: float(value) if value in ("NaN", "+Inf", "-Inf") else number(value)
        for value, unit in zip(words[::2], words[1::2], strict=False)
    }


def _output(log: Log) -> Iterator[str]:
    """The lines that the tests printed. -json cuts them into events, and mixes the packages' events."""
    if '"Action":' not in log.text:
        yield from log.lines(lambda line: "ns/op" in line, strip=False)
        return
    printed: dict[str, list[tuple[int | None, str]]] = {}
    for line in log.lines(lambda line: "ns/op" in line):
        try:
            event = json.loads(line) if _EVENT.match(line) else {"Output": f"{line}\n"}
        except (ValueError, RecursionError):
            raise unreadable(line, "go test") from None
        printed.setdefault(str(event.get("Package")), []).append((log.line, str(event.get("Output", ""))))
    for pieces in printed.values():
        rest = ""
        for line_number, piece in pieces:
            log.line = line_number
            *whole, rest = (rest[:1000] + piece).split("\n")
            yield from whole
        yield rest
    log.line = None


def _read_line(line: str, package: _Package, log: Log, out: Results) -> None:
    bare = line.strip()
    if bare.startswith("goos: "):
        package.is_open = True
        package.system = bare.removeprefix("goos: ")
    elif bare.startswith("cpu: "):
        out.on(bare.removeprefix("cpu: "), system=package.system.capitalize())
    elif bare in ("PASS", "FAIL"):
        package.is_open = False
        if bare == "FAIL" and package.lines and not package.failed:
            package.failed[""] = "go test failed"
    elif logged := _LOGGED.match(line):
        package.logged = logged[1]
    elif verdict := _VERDICT.search(line):
        if verdict[1] == "SKIP":
            package.skipped.append(verdict[2])
        else:
            package.failed[verdict[2]] = package.logged if package.announced else ""
        package.waiting, package.announced = None, ""
    else:
        _read_result(line, package, log)


def _read_result(line: str, package: _Package, log: Log) -> None:
    rest = line.rstrip()
    if _TWO_RESULTS.search(line):
        raise GateError("two results stand on this line; let no two runs of go test write into one file at once")
    if start := _START.search(line):
        log.check_not_waiting(package.waiting, "go test")
        if start[1] and not line[start.end() :].strip(" "):
            package.announced, package.logged = start[1], ""
            return
        package.waiting, rest = Waiting(start[1] or start[2], log.line, line), rest[start.end() :]
    if package.waiting and (numbers := _NUMBERS.search(rest)):
        # A benchmark that panics may get a line of no iterations before the panic's message.
        if numbers[1] != "0":
            package.lines.append(Line("", package.waiting.name, values(numbers[2]), log.line))
            package.waiting, package.announced = None, ""
    elif crash := _CRASH.search(rest):
        if not package.failed or package.waiting or package.announced:
            package.failed[package.running] = crash[1]
        package.waiting, package.announced = None, ""
    elif " ns/op" in rest and (start or re.search(r"Benchmark|^\s*+[0-9]++\s++\S++ ns/op", rest)):
        raise unreadable(line, "go test")


def _failure(end: re.Match[str]) -> str | None:
    if end[1] == "ok":
        return None
    return end[3].strip("[]") if end[3].startswith("[") else "go test failed"


def _close(package: _Package, failure: str | None, log: Log) -> None:
    if failure and not package.failed:
        package.failed[package.running] = failure
    else:
        log.check_not_waiting(package.waiting, "go test")
    # Outside a module Go makes the name of the folder's path, which differs between machines.
    if package.name.startswith("_/") or package.name == "command-line-arguments":
        package.name = ""
    for line in package.lines:
        line.package = package.name


def _add_packages(packages: list[_Package], directions: Mapping[str, str], out: Results) -> None:
    suffix = add([line for package in packages for line in package.lines], out, directions)
    for package in packages:
        parents = {name[: slash.start()] for name in package.failed for slash in re.finditer("/", name)}
        for name, error in package.failed.items():
            if name not in parents and name.removesuffix(suffix) not in parents:
                out.fail(_with_package(package.name, name.removesuffix(suffix)) or "go test", error)
        for name in package.skipped:
            out.skip(_with_package(package.name, name.removesuffix(suffix)))


def _with_package(package: str, name: str) -> str:
    return ".".join(filter(None, (package, name)))
