"""What a bisection found, for the terminal and as Markdown."""

from collections.abc import Callable, Sequence

from gate.model.bisection import Bisection, Culprit
from gate.output import profile
from gate.output.change import with_interval
from gate.output.escaping import code, link, prose
from gate.output.words import clean, count

_NOTHING = "No case is slower at the bad commit than at the good one."
_COUNTED = (" [memory]", " [allocations]")
_MOST_SHOWN = 10
_MOST_CASES = 3


def terminal(found: Bisection) -> str:
    """Each culprit, each range that is left, and the notes."""
    lines = [] if found.exit_code else [_NOTHING]
    for culprit in found.culprits:
        lines += [f"{culprit.commit[:12]} {culprit.subject}", f"  {_slowdown(culprit, str)}"]
        if culprit.profile:
            lines += [f"  {line}" for line in profile.as_text(culprit.profile.functions, culprit.profile.note)]
    lines += [_range(commits, lambda commit: commit[:12]) for commits in found.undecided]
    return "\n".join(map(clean, [*lines, *found.notes]))


def markdown(found: Bisection, repository_url: str | None = None) -> str:
    """The same, with links where the repository's address is known."""

    def linked(commit: str) -> str:
        return link(code(commit[:7]), repository_url and f"{repository_url}/commit/{commit}")

    items = []
    for culprit in found.culprits:
        item = f"- {linked(culprit.commit)} {code(culprit.subject)} {_slowdown(culprit, code)}"
        if shown := culprit.profile:
            item += f"\n  - {profile.as_markdown(shown.functions, shown.note, repository_url, culprit.commit)}"
        items.append(item)
    items += [f"- {_range(commits, linked)}" for commits in found.undecided]
    more = [f"And {len(items) - _MOST_SHOWN:,} more."] if len(items) > _MOST_SHOWN else []
    return "\n\n".join(["\n".join(items[:_MOST_SHOWN]) or _NOTHING, *more, *map(prose, found.notes)]) + "\n"


def _slowdown(culprit: Culprit, name: Callable[[str], str]) -> str:
    size = "from zero" if culprit.change is None else with_interval(culprit.change, culprit.interval)
    worst, *others = culprit.cases
    # A label ends with its metric, as in `put [allocations]`.
    text = f"made {name(worst)} {'worse' if worst.endswith(_COUNTED) else 'slower'}: {size}."
    if others:
        more = f" and {len(others) - _MOST_CASES:,} more" if len(others) > _MOST_CASES else ""
        text += f" Slower too: {', '.join(map(name, others[:_MOST_CASES]))}{more}."
    return text


def _range(commits: Sequence[str], name: Callable[[str], str]) -> str:
    return f"A slowdown is among the {count(len(commits), 'commit')} from {name(commits[0])} to {name(commits[-1])}."
