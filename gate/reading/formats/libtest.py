"""`cargo bench` with the built-in harness, and whatever imitates its lines."""

import re

from gate.reading.formats import cargo
from gate.reading.parsing.log import Log, Waiting, unreadable
from gate.reading.parsing.numerals import NUMBER, number
from gate.reading.parsing.results import Results
from gate.reading.protocol import Format, TextForm

# With --quiet, each ignored test leaves an `i` in front of the next line.
_TEST = r"\s*+i*+test (.+?) \.\.\.(?: |$)"
_BENCH = rf"bench: *+({NUMBER}) (\S++) \(\+/- *+{NUMBER}\)(?: = ({NUMBER}) (MB/s))?$"


def read(log: Log, out: Results) -> None:
    """A case for each `bench:` line. Unit tests show as ignored, so those are not skipped benchmarks."""
    results, target, lacking = [], cargo.Target(), 0
    waiting: Waiting | None = None
    for line in log.lines(lambda line: " bench: " in line):
        target, rest = cargo.target(line, log.line) or target, line
        if test := re.match(_TEST, line):
            log.check_not_waiting(waiting, "cargo bench")
            waiting, rest, lacking = Waiting(test[1].strip(), log.line, line), line[test.end() :], lacking - 1
        elif count := re.fullmatch(r"running ([0-9]{1,9}) tests?", line):
            lacking = int(count[1])
        elif line.startswith("test result: "):
            lacking = 0
        # What a benchmark prints may push its outcome onto a later line.
        if waiting and (bench := re.search(_BENCH, rest)):
            throughput = (number(bench[3]), bench[4]) if bench[3] else None
            results.append(cargo.Result(target, waiting.name, number(bench[1]), bench[2], log.line, throughput))
        elif re.search(r"^bench: |\.\.\. bench:|/iter \(\+/-", line):
            raise unreadable(line, "cargo bench")
        elif waiting and (rest.startswith(("FAILED", "error: ")) or "panicked at" in rest):
            out.fail(waiting.name, rest.replace("FAILED", ""))
        elif not re.match(r"(?:ok|ignored)\b", rest):
            continue
        waiting = None
    log.check_not_waiting(waiting, "cargo bench")
    cargo.add(results, "median", out)
    cargo.check_ending(log, out)
    if not out.failed and (lacking > 0 or re.search(r"\ntest (?!result)(?!.* \.\.\. ).*\Z", log.text[-2000:])):
        raise log.ends_early("before every benchmark has run")


FORMAT = Format(
    "libtest",
    forms=(TextForm(("bench:", "... FAILED"), r"^ *+i*+test .* \.\.\. (?:bench:|FAILED)|^bench: .*/iter", read),),
)
