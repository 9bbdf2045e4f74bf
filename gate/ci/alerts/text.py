"""An alert's Markdown. The names of branches, suites, cases and pull requests are untrusted."""

from collections.abc import Sequence
from urllib.parse import quote

from gate.ci.alerts.alert import Alert
from gate.ci.alerts.confirming import ConfirmedSlowdown
from gate.ci.alerts.span import Search, Span
from gate.ci.step import Step
from gate.output import markdown, words
from gate.output.escaping import code

HOW_IT_CLOSES = "This issue closes when the speed is back. To accept the slowdown, close it yourself."
_MAX_CANDIDATES = 20
_SECTION_BYTES = 15_000


def title(step: Step) -> str:
    """The issue's title, which is plain text."""
    suite = f" ({step.inputs.suite})" if step.inputs.suite else ""
    return words.clean(f"Benchmarks got slower on {_branch(step)}{suite}", 200)


def alert(step: Step, span: Span, slowdown: ConfirmedSlowdown, found: Search) -> str:
    """What is slower, how that was confirmed, and the commit or else the candidates."""
    url = step.event.repository_url
    good, bad = _commit(step, span.good), _commit(step, span.bad)
    if step.inputs.measures:
        proof = f"{bad} was measured against the last good commit, {good}, on one machine."
    else:
        proof = f"Two runs in a row, the second at {bad}, were slower than those up to {good}."
    run = f" [See the run]({step.run_url})." if step.run_url else ""
    sections = [
        f"### ❌ {words.count(len(slowdown.cases), 'case')} got slower on {code(_branch(step))}",
        proof + run,
        markdown.case_list(slowdown.verdict, slowdown.cases, repository_url=url, limit=_SECTION_BYTES),
        found.markdown,
        "" if found.culprits or found.undecided else _candidates(step, span),
    ]
    return "\n\n".join(_whole_lines(section.strip()) for section in sections if section)


def recovery(step: Step, over: Sequence[Alert], commit: str, left: int) -> str:
    """The comment that says that slowdowns are over."""
    goods = ", ".join(_commit(step, alert.good) for alert in over)
    rest = f" This issue stays open for {words.count(left, 'other slowdown')}." if left else ""
    return f"✔️ At {_commit(step, commit)}, what got slower after {goods} is fast again.{rest}"


def link(step: Step, number: int) -> str:
    """A Markdown link to an issue or a pull request."""
    return f"[#{number}]({step.event.repository_url}/issues/{number})"


def _candidates(step: Step, span: Span) -> str:
    pulls = {pull.commit: pull for pull in span.pulls}
    # The pull requests come first, since their own commits can be many.
    items = [f"- #{pull.number} {code(pull.title)}, merged as {_commit(step, pull.commit)}" for pull in span.pulls]
    items += [f"- {_commit(step, commit)}" for commit in span.commits if commit not in pulls]
    more = [f"- … and {len(items) - _MAX_CANDIDATES:,} more"] if len(items) > _MAX_CANDIDATES else []
    changes = f"{step.event.repository_url}/compare/{quote(span.good)}...{quote(span.bad)}"
    return "\n".join([f"**Candidates** ([all changes]({changes}))\n", *items[:_MAX_CANDIDATES], *more])


def _commit(step: Step, commit: str) -> str:
    return f"[{code(commit[:7])}]({step.event.repository_url}/commit/{quote(commit)})"


def _branch(step: Step) -> str:
    return step.event.ref.removeprefix("refs/heads/") or step.event.default_branch or "the default branch"


def _whole_lines(section: str) -> str:
    """As many lines as fit. A cut inside one could open a code span, and turn a name into markup."""
    data = section.encode()
    return section if len(data) <= _SECTION_BYTES else data[:_SECTION_BYTES].rpartition(b"\n")[0].decode()
