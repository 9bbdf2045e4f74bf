"""The data that the page's scripts draw, as plain JSON values."""

from collections.abc import Iterator, Mapping, Sequence

from gate.baseline import Scope
from gate.changes import Change
from gate.changes.entries import grouped
from gate.changes.timeline import Timeline, timelines
from gate.model import Column, Key, Record, units
from gate.model.fields import filled
from gate.model.verdict import Verdict
from gate.output import changes
from gate.output.headline import headline, remedies
from gate.output.words import count
from gate.report import change_list, chart, flame, row
from gate.report.band import bands
from gate.report.status import ReportedCase, reported_cases
from gate.report.values import Json, seconds
from gate.thresholds import Thresholds

# The bars of intervals span at least this change either way, so that a quiet candidate looks quiet.
_LEAST_INTERVAL_SCALE = 0.05


def content(
    records: Sequence[Record],
    thresholds: Thresholds,
    candidate: Verdict | None,
    candidate_records: Sequence[Record],
    repository_url: str | None,
    tags: Mapping[str, str],
) -> Json:
    """`scopes` hold the runs. `cases`, worst first, and `changes`, newest first, refer to them by position."""
    upcoming = [*_records_of(candidate, records), *candidate_records]
    scopes = list(timelines(records, thresholds, upcoming))
    cases = sorted((case for scope in scopes for case in reported_cases(scope, candidate)), key=lambda case: case.rank)
    positions = {
        (case.timeline.scope.suite, case.timeline.scope.machine, *case.history.key): position
        for position, case in enumerate(cases)
    }
    entries = _changes(cases)
    slowdown = None if candidate else change_list.last_slowdown(entries)
    featured = slowdown and change_list.entry(slowdown, positions, repository_url)
    newest_repository = records[-1].repository if records else None
    return {
        "repository": changes.web_address(newest_repository or repository_url),
        "headline": headline(candidate, pull_request=False).text if candidate else _headline(cases, slowdown),
        "featured": featured,
        "opened": featured["cases"][0]["case"] if featured else _case_to_open(cases),
        "candidate": candidate and _candidate(candidate, repository_url),
        "scopes": [_scope(scope, repository_url) for scope in scopes],
        "tags": [{"name": name, "commit": commit} for name, commit in tags.items()],
        "changes": [change_list.entry(entry, positions, repository_url) for entry in entries],
        "cases": list(_cases(cases, scopes, thresholds, candidate, repository_url)),
    }


def _records_of(candidate: Verdict | None, stored: Sequence[Record]) -> list[Record]:
    """The candidate's cases as records, for their names and units. One without a value keeps its stored unit."""
    columns: dict[Scope, list[Column]] = {}
    known: dict[Scope, set[Key]] = {}
    for case in candidate.cases if candidate else ():
        scope, column = Scope(case.suite, case.machine), Column(case.name, case.metric, case.unit, case.better)
        if case.value is None and scope not in known:
            lists = {id(record.columns): record.columns for record in stored if scope.admits(record)}
            known[scope] = {each.key for own in lists.values() for each in own}
        columns.setdefault(scope, [])
        if case.value is not None or column.key not in known[scope]:
            columns[scope].append(column)
    return [
        Record(tuple(own), [0.0] * len(own), suite=scope.suite, machine=scope.machine) for scope, own in columns.items()
    ]


def _changes(cases: Sequence[ReportedCase]) -> list[Change]:
    """What `history changes` lists, and the slowdowns that only the latest run has shown."""
    landed = grouped(change for case in cases for change in case.changes)
    unconfirmed = grouped(change for case in cases if (change := case.unconfirmed_slowdown))
    return [*unconfirmed, *landed]


def _headline(cases: Sequence[ReportedCase], slowdown: Change | None) -> str:
    if slowdown:
        what = "Last slowdown" if slowdown.runs > 1 else "The latest run"
        return f"{what}: {changes.extent(slowdown.cases)}"
    live = [case for case in cases if case.status != "retired"]
    if not live:
        return "No runs to show yet"
    if worrying := sum(case.worrying for case in live):
        return f"{worrying:,} of {count(len(live), 'case')} {'needs' if worrying == 1 else 'need'} a look"
    return "Too few runs to judge yet" if all(case.status == "new" for case in live) else "No lasting slowdown"


def _case_to_open(cases: Sequence[ReportedCase]) -> int | None:
    return 0 if len(cases) == 1 or (cases and cases[0].worrying) else None


def _candidate(verdict: Verdict, repository_url: str | None) -> Json:
    def linked(commit: str | None) -> Json:
        return {"commit": commit, "link": changes.commit_link(repository_url, commit)}

    against_history = {(case.suite, case.machine) for case in verdict.cases if case.against == "history"}
    baselines = [part.baseline for part in verdict.parts if (part.suite, part.machine) in against_history]
    return {
        **linked(verdict.commit),
        "base": linked(verdict.base_commit) if verdict.base_commit else None,
        "lastRecorded": [linked(commit) for commit in dict.fromkeys(each.last_commit for each in baselines) if commit],
        "problems": verdict.problems,
        "warnings": [*remedies(verdict), *verdict.warnings],
    }


def _scope(timeline: Timeline, repository_url: str | None) -> Json:
    return {
        "suite": timeline.scope.suite,
        "machine": timeline.scope.machine,
        "commits": [run.commit for run in timeline.runs],
        "links": [changes.commit_link(run.repository or repository_url, run.commit) for run in timeline.runs],
        "times": [seconds(run.time) for run in timeline.runs],
        "full": timeline.left_out > 0,
    }


def _cases(
    cases: Sequence[ReportedCase],
    scopes: Sequence[Timeline],
    thresholds: Thresholds,
    candidate: Verdict | None,
    repository_url: str | None,
) -> Iterator[Json]:
    positions = {timeline.scope: position for position, timeline in enumerate(scopes)}
    steps = [bands(timeline) for timeline in scopes]
    ends = [abs(row.log_change(end)) for case in cases for end in case.verdict.interval or ()]
    interval_scale = max([_LEAST_INTERVAL_SCALE, *ends])
    thresholds_file = candidate.thresholds_file if candidate else thresholds.source
    for case in cases:
        history, position = case.history, positions[case.timeline.scope]
        yield {
            **filled(
                scope=position,
                name=history.name,
                metric=history.metric,
                better=history.better,
                measures=_measures(history.unit),
                status=case.status,
                worrying=case.worrying,
                profile=flame.profile(case.verdict, repository_url, candidate.commit if candidate else None),
            ),
            **row.cells(case, thresholds_file, interval_scale),
            **chart.drawing(case, steps[position][history.column], repository_url),
        }


def _measures(unit: str) -> str:
    kind = units.parse(unit).kind
    if kind.startswith("time"):
        return "time"
    return "rate" if kind.endswith("/s") else "amount"
