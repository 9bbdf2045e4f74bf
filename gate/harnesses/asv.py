"""asv"""

from collections.abc import Sequence

from gate.harnesses.command_line import any_of, handles, program, without_option
from gate.harnesses.protocol import Harness, Selection
from gate.model import Case


def select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """Every combination of a benchmark's parameters runs. The user's own `-b` would add to ours, so it goes."""
    benchmarks = handles(cases)
    if not benchmarks or program(words[0]) != "asv" or list(words[1:2]) != ["run"] or "--" in words:
        return None
    kept = without_option(words, "-b", "--bench")
    return Selection([*kept, "--bench", rf"^{any_of(benchmarks)}(?:\(|$)"])


HARNESS = Harness("asv", select)
