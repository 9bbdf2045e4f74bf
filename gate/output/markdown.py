"""The verdict as a pull request comment or a job summary."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from gate.model.verdict import CaseVerdict, Verdict
from gate.output import clusters, figures, profile, reasons
from gate.output.advice import advice, next_step
from gate.output.clusters import Cluster
from gate.output.details import add_details
from gate.output.escaping import code, code_block, link, prose
from gate.output.headline import headline, remedies
from gate.output.marks import FAILED, WARNED, mark
from gate.output.page import Page
from gate.output.scopes import by_scope, footer, not_measured, scope_name
from gate.output.words import clean

# The most items to list: _MANY for cases that decide the outcome, and _FEW for the others. The collapsed table has
# every case.
_MANY, _FEW = 5, 3
_MOST_MESSAGES = 10
_LONG_LIST = 25
_MOST_SCOPES_NAMED = 4
_MOST_LOG_LINES = 20
_LONGEST_LOG_LINE = 200
# Room for the closing tags and the line that counts what was left out.
_RESERVE = 600


def comment(
    verdict: Verdict,
    *,
    commit_url: str | None = None,
    run_url: str | None = None,
    repository_url: str | None = None,
    label: str = "automerge",
    accept_label: str = "accept-slowdown",
    notes: Sequence[str] = (),
    limit: int = 60_000,
    pull_request: bool = True,
) -> str:
    """At most `limit` bytes, with what blocks first. `notes` are trusted lines of Markdown.

    Without `pull_request` it speaks of no merge and no label.
    """
    page = Page(limit - _RESERVE)
    page.add(f"### {headline(verdict, pull_request=pull_request)}\n")
    items = _Items(verdict, repository_url, accept_label, pull_request)
    cases = verdict.cases
    blocking = [case for case in cases if case.blocks]
    if not verdict.stops_merge:
        for why in verdict.needs_person[:_MOST_MESSAGES]:
            page.add(f"{prose(why)}\n")
    to_do = next_step(verdict, label, accept_label, pull_request=pull_request)
    # Advice on a limit names that case's line, so it stands with the case.
    if to_do and not any(not check.passed for case in blocking for check in case.limits):
        page.add(f"**What to do:** {prose(to_do)}\n")
        items.advice_given.add(to_do)
    if origin := _origin(verdict, commit_url, run_url):
        page.add(f"{origin}\n")
    problems = [_message(FAILED, problem) for problem in verdict.problems]
    if verdict.base_failure is not None and verdict.base_excuse != "new-benchmarks":
        excuse = f", which the label '{accept_label}' accepts" if verdict.base_excuse and pull_request else ""
        sign = FAILED if verdict.base_blocks else WARNED
        problems.append(_message(sign, f"The base could not be measured{excuse}: {verdict.base_failure}"))
    page.section(None, problems, _MOST_MESSAGES)
    for note in notes:
        page.add(f"{note}\n")

    page.section(None, items.of(blocking), _MANY, share=0.6)
    page.section(None, [_message(WARNED, warning) for warning in verdict.warnings], _MOST_MESSAGES)
    accepted = f"Accepted by the label {code(accept_label)}" if pull_request else "Accepted"
    page.section(accepted, items.of(case for case in cases if case.accepted), _MANY)
    page.section("This change loosens the thresholds", [prose(change) for change in verdict.loosened], _LONG_LIST)
    page.section("Not blocking" if pull_request else "Worth a look", items.of(filter(_worth_a_look, cases)), _FEW)
    for remedy in remedies(verdict):
        page.add(f"{prose(remedy)}\n")
    page.section("Faster", items.of(c for c in cases if c.status == "faster" and not c.metric), _FEW)
    page.section("Drift", items.drifting(), _FEW)

    if skipped := not_measured(verdict):
        page.add(f"{prose(skipped)}\n")
    scopes = by_scope(verdict)
    for scope, own in scopes:
        title = f"{code(scope_name(scope))}: " if len(scopes) > 1 else ""
        if facts := footer(scope, own, verdict.base_commit):
            page.add(f"{title}{prose(facts)}\n")
    if verdict.command:
        page.add("To get this verdict on your own machine:\n", code_block(verdict.command.splitlines()) + "\n")
    if cases:
        add_details(page, scopes)
    return page.text()


def case_list(
    verdict: Verdict, cases: Iterable[CaseVerdict], *, repository_url: str | None = None, limit: int = 30_000
) -> str:
    """Only these cases of the verdict, with their profiles, for a text that is not about a pull request."""
    page = Page(limit - _RESERVE)
    page.section(None, _Items(verdict, repository_url, None, pull_request=False).of(cases), _LONG_LIST, share=1.0)
    return page.text()


@dataclass(frozen=True)
class _Items:
    """Cases as the items of a list."""

    verdict: Verdict
    repository_url: str | None
    accept_label: str | None
    pull_request: bool
    advice_given: set[str] = field(default_factory=set)

    def of(self, cases: Iterable[CaseVerdict]) -> list[str]:
        items = []
        found = clusters.clusters(cases)
        # The worst of each metric comes first, so that a short list shows all that the headline names.
        leaders = {id(cluster) for cluster in {each[0].metric: each for each in reversed(found)}.values()}
        for cluster in sorted(found, key=lambda cluster: id(cluster) not in leaders):
            lines = self._lines(cluster)
            # The same advice under every case would hide the numbers.
            to_do = advice(cluster[0], self.verdict, self.accept_label, pull_request=self.pull_request)
            if to_do not in self.advice_given:
                self.advice_given.add(to_do)
                lines.append(prose(to_do))
            items.append("<br>".join(filter(None, lines)))
        return items

    def drifting(self) -> list[str]:
        totals = [(case.drift.total, case) for case in self.verdict.cases if case.drift and not case.drifted]
        totals.sort(key=lambda pair: -pair[0])
        return [f"{self._title(case)} {prose(reasons.drift(case))}" for _, case in totals]

    def _lines(self, cluster: Cluster) -> list[str]:
        first = cluster[0]
        if len(cluster) == 1:
            title, reason = self._title(first), reasons.reason(first)
        else:
            title, reason = prose(clusters.title(cluster)) + self._scope(first), clusters.reason(cluster)
        if first.advisory and first.faulty:
            reason += " This is advisory."
        profiled = next((case for case in cluster if case.profile), first)
        functions = profile.as_markdown(
            profiled.profile, profiled.profile_note, self.repository_url, self.verdict.commit
        )
        if functions and len(cluster) > 1:
            functions = f"{code(profiled.label)}: {functions}"
        return [f"{mark(first)} {title}", prose(reason), functions]

    def _title(self, case: CaseVerdict) -> str:
        return f"{code(case.label)}{self._scope(case)} {figures.trend(case)}".rstrip()

    def _scope(self, case: CaseVerdict) -> str:
        return f" ({code(scope_name(case))})" if len(self.verdict.parts) > 1 else ""


def _worth_a_look(case: CaseVerdict) -> bool:
    """A secondary metric that does not gate is left to the table, unless it is clearly worse."""
    if case.blocks or case.accepted or (case.metric and case.advisory and not case.worse):
        return False
    return case.incomparable or not case.passed


def _origin(verdict: Verdict, commit_url: str | None, run_url: str | None) -> str:
    facts = [link(code(verdict.commit[:7]), commit_url)] if verdict.commit else []
    facts += [code(scope_name(scope)) for scope in verdict.parts[:_MOST_SCOPES_NAMED] if scope_name(scope)]
    if run_url:
        facts.append(link("see the run", run_url))
    return f"Measured: {' · '.join(facts)}" if facts else ""


def _message(sign: str, text: str) -> str:
    """A problem or a warning. Lines after the first are a program's output, and keep their shape."""
    first, *output = text.strip().splitlines() or [""]
    item = f"{sign} {prose(first)}"
    output = [clean(line, _LONGEST_LOG_LINE) for line in output]
    if len(output) > _MOST_LOG_LINES:
        output = [output[0], "…", *output[-_MOST_LOG_LINES:]]
    return f"{item}\n{code_block(output, indent='  ')}" if output else item
