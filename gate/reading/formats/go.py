"""`go test -bench`, plain, with -v or with -json, and as github-action-benchmark stores it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from gate.model import GateError
from gate.reading.parsing.log import Log, Waiting, at_line, unreadable
from gate.reading.parsing.node import Node
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.results import REPEATS, Results
from gate.reading.protocol import Format, Imported, TextForm

_NAME = r"Benchmark(?![a-z])\S*+"
# What a benchmark prints lands before its name, or between its name and its numbers.
_START = rf"^\s*+({_NAME})(?=\s++[0-9]++(?!:)| *+$)|({_NAME}) *+\t"
_NUMBERS = rf"(?:^\s*+([0-9][0-9,]*+)|[0-9]\t)((?:\s*+(?<=\s){NUMBER} ++[^\s0-9]\S*+)++)$"
_VERDICT = rf"--- (FAIL|SKIP): ({_NAME})"
_END = r"(ok|FAIL)\s++(\S++)\s++([0-9.]++s|\(cached\)|\[.*\])"
_CRASH = r"(?:^|\t)((?:panic|fatal error|signal): .*|\*\*\* Test killed.*)"
_LOGGED = r"\s++\S+\.go:[0-9]++: (.*)"
_DIRECTION = r"Unit\s++(\S++)\s(?:.*\s)?better=(higher|lower)\b"
_TWO_RESULTS = rf"^\s*+{_NAME}\s.*?(?:{_NAME} *+\t\s*+[0-9]|[0-9] ns/op\b.*[0-9] ns/op\b)"
_EVENT = r'\{"(?:Time|Action)"|\{".*"Action":'
_METRICS = {"B/op": "memory", "allocs/op": "allocations", "MB/s": "throughput"}
_SIGN = (
    r"^ *+Benchmark(?![a-z]|\t[A-Za-z])\S*+(?: *+\t|[ \t]++[0-9]++[ \t]++[-+0-9NI]\S*+ \S)"
    r'|--- FAIL: Benchmark|^goos: |^FAIL\t\S|"Output":"(?:goos: |Benchmark)'
)


@dataclass(slots=True)
class _Line:
    """One result as Go prints it: the name still ends in GOMAXPROCS."""

    package: str
    name: str
    values: dict[str, float]
    at: int | None = None


@dataclass(slots=True)
class _Package:
    """What one test binary printed."""

    name: str = ""
    lines: list[_Line] = field(default_factory=list)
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
        """The benchmark to blame for a crash, if that is known."""
        return self.waiting.name if self.waiting else self.announced


def _read(log: Log, out: Results) -> None:
    """A case for each benchmark of each package."""
    packages, directions = [_Package()], dict[str, str]()
    for line in _output(log):
        package, bare = packages[-1], line.strip()
        if end := re.match(_END, bare):
            package.name = package.name or end[2]
            _close(package, _failure(end), log)
            packages.append(_Package())
        elif stated := re.match(_DIRECTION, bare):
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
    if not re.match(_END, text[-2000:].rpartition("\n")[2]):
        out.note_open_end(log.text)
    _close(last, None, log)
    _add_packages(packages, directions, out)


def _add(lines: Sequence[_Line], out: Results, directions: Mapping[str, str] = {}) -> str:
    """Add results, and give the suffix that was taken off their names. `directions` are those stated for units."""
    # A sub-benchmark's own name may end in -64, and -cpu 1,2 makes two cases: remove a suffix only if all have it.
    suffixes = {_suffix(line.name) for line in lines}
    common = suffixes.pop() if len(suffixes) == 1 else ""
    # A function's name holds no hyphen, so its suffix is always the number of CPUs.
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


def _add_line(line: _Line, bare_name: str, selector: str, directions: Mapping[str, str], out: Results) -> None:
    name = _with_package(line.package, bare_name)
    in_earlier_versions = [_with_package(package, bare_name) for package in _earlier_versions(line.package)]
    # Tools that we import from dropped the package. In a run of its own, a name loses any number at its end.
    former_names = dict.fromkeys([bare_name, name.removesuffix(_suffix(line.name)), *in_earlier_versions])
    main = "ns/op" if "ns/op" in line.values else next(iter(line.values))
    out.add(
        name,
        line.values[main],
        main,
        better=directions.get(main),
        handle=f"{line.package} {selector}",
        origin=REPEATS,
        full_name=_with_package(line.package, line.name),
        former_names=[former for former in former_names if former != name],
    )
    for unit, value in line.values.items():
        if unit != main:
            out.secondary(name, _METRICS.get(unit, unit), value, unit, better=directions.get(unit))


def _earlier_versions(package: str) -> Iterator[str]:
    """A module's path gains `/v2` with its second major version, and that number then rises."""
    for version in re.finditer(r"([/.]v)([2-9]|[1-9][0-9]{1,2})(?=/|$)", package):
        start, end = package[: version.start()], package[version.end() :]
        yield f"{start}{version[1]}{int(version[2]) - 1}{end}"
        yield start + end


def _values(text: str) -> dict[str, float]:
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
            event = json.loads(line) if re.match(_EVENT, line) else {"Output": f"{line}\n"}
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
    elif logged := re.match(_LOGGED, line):
        package.logged = logged[1]
    elif verdict := re.search(_VERDICT, line):
        if verdict[1] == "SKIP":
            package.skipped.append(verdict[2])
        else:
            package.failed[verdict[2]] = package.logged if package.announced else ""
        package.waiting, package.announced = None, ""
    else:
        _read_result(line, package, log)


def _read_result(line: str, package: _Package, log: Log) -> None:
    rest = line.rstrip()
    if re.search(_TWO_RESULTS, line):
        raise GateError("two results stand on this line; let no two runs of go test write into one file at once")
    if start := re.search(_START, line):
        log.check_not_waiting(package.waiting, "go test")
        if start[1] and not line[start.end() :].strip(" "):
            package.announced, package.logged = start[1], ""
            return
        package.waiting, rest = Waiting(start[1] or start[2], log.line, line), rest[start.end() :]
    if package.waiting and (numbers := re.search(_NUMBERS, rest)):
        # A benchmark that panics may get a line of no iterations before the panic's message.
        if numbers[1] != "0":
            package.lines.append(_Line("", package.waiting.name, _values(numbers[2]), log.line))
            package.waiting, package.announced = None, ""
    elif crash := re.search(_CRASH, rest):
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
    # Outside a module, Go names the package by its folder's path, which differs between machines.
    if package.name.startswith("_/") or package.name == "command-line-arguments":
        package.name = ""
    for line in package.lines:
        line.package = package.name


def _add_packages(packages: list[_Package], directions: Mapping[str, str], out: Results) -> None:
    suffix = _add([line for package in packages for line in package.lines], out, directions)
    for package in packages:
        parents = {name[: slash.start()] for name in package.failed for slash in re.finditer("/", name)}
        for name, error in package.failed.items():
            if name not in parents and name.removesuffix(suffix) not in parents:
                out.fail(_with_package(package.name, name.removesuffix(suffix)) or "go test", error, origin=REPEATS)
        for name in package.skipped:
            out.skip(_with_package(package.name, name.removesuffix(suffix)))


def _with_package(package: str, name: str) -> str:
    return ".".join(filter(None, (package, name)))


def _read_imported(benches: list[Node], out: Results) -> None:
    """Put each line together again. A line of several metrics is stored whole, metric by metric, or both ways."""
    lines: list[_Line] = []
    # The units that the last line has had one by one. When one comes again, so does the line, as with -count.
    apart: set[str] = set()
    for bench in benches:
        stored, unit = bench["name"].text(), bench["unit"].text()
        whole = stored.removesuffix(f" - {unit}")
        name, _, package = whole.partition(" (")
        procs = re.search(r"([0-9]++) procs", bench.get("extra").words()[:200])
        line = _Line(package.removesuffix(")"), f"{name}-{procs[1]}" if procs else name, {})
        same = lines and (lines[-1].package, lines[-1].name) == (line.package, line.name)
        if whole == stored or unit in apart or not same:
            lines.append(line)
            apart.clear()
        if whole != stored:
            apart.add(unit)
        lines[-1].values |= _values(f"{bench['value'].number()!r} {unit.strip() or 'ns/op'}")
    _add(lines, out)


def _is_imported(bench: Node) -> bool:
    return bench.get("name").words().startswith("Benchmark") and "ns/op" in bench.get("unit").words()


FORMAT = Format(
    "go",
    forms=(TextForm(("Benchmark", "FAIL\t"), _SIGN, _read),),
    imported=(Imported("go", _read_imported, _is_imported),),
)
