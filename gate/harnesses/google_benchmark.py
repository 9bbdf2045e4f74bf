"""Google Benchmark."""

from collections.abc import Sequence

from gate.harnesses.command_line import exactly, has_option
from gate.harnesses.protocol import Addition, Harness, Selection
from gate.model import Case


def select(words: Sequence[str], cases: Sequence[Case]) -> Selection:
    """The variable reaches through a script. A flag on the command line would win over it, and the last flag wins."""
    pattern = exactly(cases)
    has_filter = has_option(words, "--benchmark_filter")
    words = [*words, f"--benchmark_filter={pattern}"] if has_filter else words
    return Selection(words, [Addition("BENCHMARK_FILTER", pattern)])


HARNESS = Harness("google-benchmark", select)
