"""BenchmarkDotNet."""

from collections.abc import Sequence

from gate.harnesses.command_line import handles
from gate.harnesses.protocol import Harness, Selection
from gate.model import Case


def select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """Replaces the user's filter, which shows that the program hands its arguments to BenchmarkDotNet."""
    methods = handles(cases)
    own_from = words.index("--") + 1 if "--" in words else 0
    # Before `--`, -f is dotnet's own --framework.
    flags = ("--filter", "-f") if own_from else ("--filter",)
    start = next((at for at in range(own_from, len(words)) if words[at] in flags), None)
    if not methods or start is None or any(method.startswith("-") for method in methods):
        return None
    end = next((at for at in range(start + 1, len(words)) if words[at].startswith("-")), len(words))
    return Selection([*words[: start + 1], *methods, *words[end:]])


# It generates and builds a project of its own in every run, so nothing can be built ahead.
HARNESS = Harness("benchmarkdotnet", select, only_build=lambda _: None)
