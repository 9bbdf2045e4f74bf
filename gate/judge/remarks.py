"""What the reader of a verdict should know besides its cases. Each remark becomes one of its warnings."""

from collections.abc import Iterator, Sequence

from gate.judge.context import Context
from gate.model import Run, ScopeSummary
from gate.model.errors import quote

STALE_DAYS = 30
_NAMED = 3


def some(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(map(quote, names[:_NAMED])) + more


def on_the_change(context: Context) -> Iterator[str]:
    """What makes the comparison with the base less than it seems."""
    if context.base_failure is not None:
        yield f"The base could not be measured, so only limits and history apply: {context.base_failure}"
    if context.shared_dependencies:
        yield (
            f"This change edits {some(context.shared_dependencies)}, but the base ran on the head's installation, so "
            "a slower dependency would not show. Give a 'setup' command that installs them inside each tree."
        )
    if context.edited_benchmarks:
        yield (
            f"This change edits the benchmarks themselves ({some(context.edited_benchmarks)}), so the numbers before "
            "and after may not measure the same work."
        )


def on_stale_baselines(scopes: Sequence[ScopeSummary], runs: Sequence[Run], context: Context) -> Iterator[str]:
    """A baseline that ends long before these runs. Only a caller that says what time it is gets this remark."""
    if context.now is None:
        return
    now = max((run.time for run in runs if run.time), default=context.now)
    for scope in scopes:
        if scope.baseline.last_time and (days := (now - scope.baseline.last_time).days) > STALE_DAYS:
            yield (
                f"The baseline on {quote(scope.machine)} is stale: its last run is {days} days old. "
                "Check that runs are recorded."
            )
