"""How each harness chooses its cases and takes turns. Reading its results is the job of `gate.reading`."""

from gate.harnesses import (
    asv,
    benchmarkdotnet,
    catch2,
    criterion,
    go,
    google_benchmark,
    jmh,
    libtest,
    pytest_benchmark,
    vitest,
)
from gate.harnesses.protocol import Harness

_KNOWN = {
    module.HARNESS.name: module.HARNESS
    for module in (
        asv,
        benchmarkdotnet,
        catch2,
        criterion,
        go,
        google_benchmark,
        jmh,
        libtest,
        pytest_benchmark,
        vitest,
    )
}


def get(name: str) -> Harness:
    """The harness that writes this format. Most formats need nothing special."""
    return _KNOWN.get(name) or Harness(name)
