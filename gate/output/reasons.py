"""What a case measured and what that was compared with, in sentences that every output shares."""

from collections.abc import Iterator

from gate.model.errors import quote
from gate.model.verdict import CaseVerdict, LimitCheck
from gate.output import figures
from gate.output.change import change, is_tiny, with_interval
from gate.output.figures import bounds, value
from gate.output.numbers import number, share
from gate.output.words import count


def reason(case: CaseVerdict) -> str:
    """Why the case has its status."""
    return " ".join(_sentences(case))


def missed_limit(case: CaseVerdict, check: LimitCheck) -> str:
    """A short phrase for a table: `4.7% over its limit of 129 ms`."""
    limit = bounds(case, check)[1]
    if check.key == "min_relative_speed":
        limit += f"× the speed of {case.reference}"
    distance = f"{share(check.value / check.limit - 1)} " if check.limit else ""
    return f"{distance}{'over' if check.key == 'max' else 'under'} its limit of {limit}"


def drift(case: CaseVerdict) -> str:
    """How much small slowdowns added up to, and since when."""
    if not (found := case.drift):
        return ""
    limit = f", past its max_drift of {share(found.limit or 0)}" if found.exceeded else ""
    since = figures.run_name(found.since_commit, found.since_time)
    return f"Small slowdowns add up to {share(found.total)} over {count(found.runs, 'run')}, since {since}{limit}."


def _sentences(case: CaseVerdict) -> Iterator[str]:
    if case.status == "failed":
        yield f"It failed: {quote(case.note)}."
        return
    if case.unaffected:
        yield "This change cannot affect it, so it was not compared."
    missed = [check for check in case.limits if not check.passed]
    for check in missed:
        yield from _missed(case, check)
    if case.regressed or not (missed or case.drifted):
        if case.baseline is not None and not figures.values_disagree(case):
            yield _against(case, case.baseline)
        elif case.change is not None:
            yield from _from_rounds(case, case.change)
    if case.undecided and not case.note:
        yield "Measuring ended before the noise could be told from a slowdown."
    if case.drifted:
        yield f"It is {value(case, case.value)}. {drift(case)}"
    if len(case.attempts) > 1:
        yield f"Attempts: {figures.attempts(case)}."
    if case.status == "suspect" and _last_run_was_worse(case):
        yield f"The baseline's last run was worse still, at {value(case, case.recent[-1])}, but it is only one run."
    if case.note:
        yield case.note


def _missed(case: CaseVerdict, check: LimitCheck) -> Iterator[str]:
    measured, limit = bounds(case, check)
    if check.key == "min_relative_speed":
        every = f" (attempts: {', '.join(map(number, check.attempts))})" if len(check.attempts) > 1 else ""
        yield (
            f"At {value(case, case.value)} it is {measured} times as fast as {case.reference}{every}, "
            f"and the limit is at least {limit}."
        )
    else:
        yield f"It is {measured}, and the limit is at {'most' if check.key == 'max' else 'least'} {limit}."
    if check.base_missed:
        branch = check.base_branch or "The base branch"
        yield f"{branch} missed this limit in {check.base_missed} of its last {count(check.base_runs, 'run')}."
    if check.soft:
        yield "The miss is within its usual noise, which soft_limits forgives."


def _against(case: CaseVerdict, baseline: float) -> str:
    # A counter can move by less than four digits show.
    exact = value(case, case.value) == value(case, baseline)
    now, before = value(case, case.value, exact=exact), value(case, baseline, exact=exact)
    whose = "the base commit's" if case.against == "base" else "the baseline of"
    measurable = case.change is not None and case.value != 0
    relation = f"{change(case.change or 0.0, case.unit, case.better)} than" if measurable else "against"
    if measurable and case.passed and is_tiny(case.change or 0.0):
        relation = "about the same as"
    sentence = f"It is {now}, {relation} {whose} {before}"

    facts = [] if case.status == "faster" else [f"min_change {figures.min_change(case)}"]
    if case.interval and case.change is not None:
        rounds = f" in {count(case.rounds, 'round')}" if case.rounds else ""
        return f"{sentence}: {'; '.join([with_interval(case.change, case.interval) + rounds, *facts])}."
    if case.against == "history":
        facts.insert(0, count(case.runs, "run"))
    if case.spread is not None:
        facts.insert(0, f"usual spread ±{share(case.spread)}" if case.spread else "it never varies")
    return f"{sentence} ({'; '.join(facts)})." if facts else f"{sentence}."


def _from_rounds(case: CaseVerdict, extra_cost: float) -> Iterator[str]:
    """For a change that the case's values do not show by themselves."""
    rounds = f" in {count(case.rounds, 'round')}" if case.rounds else ""
    least = "" if case.status == "faster" else f"; min_change {figures.min_change(case)}"
    size = change(extra_cost, case.unit, case.better)
    yield f"It is {size} than the base commit: {with_interval(extra_cost, case.interval)}{rounds}{least}."
    if case.value is not None and case.baseline is not None:
        now, before = value(case, case.value), value(case, case.baseline)
        yield f"Single runs, which are noisier than the rounds, measured {now} against the base's {before}."
    elif case.value is not None:
        yield f"Run alone, it measured {value(case, case.value)}."


def _last_run_was_worse(case: CaseVerdict) -> bool:
    if case.against != "history" or not case.recent or case.value is None or (case.change or 0.0) <= 0:
        return False
    return case.recent[-1] < case.value if case.better == "higher" else case.recent[-1] > case.value
