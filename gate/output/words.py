"""The verdict in plain sentences, which the terminal, the comment and the annotations share."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from gate.model import CaseVerdict, LimitCheck, ScopeSummary, Verdict
from gate.model.errors import quote
from gate.output.numbers import number, quantity, share, sparkline

PASSED, FAILED, WARNED, UNJUDGED = "✔️", "❌", "⚠️", "➖"  # noqa: RUF001
BAD = ("slower", "over-limit", "failed", "missing")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_COMMAND = re.compile(r"^(\s*:)(?=:)|(#)(?=#\[)")


def clean(text: str, limit: int = 2000) -> str:
    """Untrusted text on one line, unable to move a cursor or to act as a workflow command in a log."""
    text = _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
    if len(text) > limit:
        # Long names often differ only at their end.
        text = f"{text[: limit // 2]}…{text[-(limit // 2 - 1) :]}"
    return _COMMAND.sub("\\g<0>\u200b", text) if "::" in text or "##[" in text else text


def count(amount: int, thing: str) -> str:
    """`1 case`, `2 cases`."""
    return f"{amount:,} {thing}{'s' * (amount != 1)}"


def mark(case: CaseVerdict) -> str:
    """❌ blocks, ⚠️ deserves a look, ✔️ passed, and a dash was held against nothing."""
    if case.blocks:
        return FAILED
    if case.status in (*BAD, "suspect"):
        return WARNED
    return PASSED if case.against or case.limits else UNJUDGED


def headline(verdict: Verdict) -> str:
    """The verdict in one line."""
    cases = verdict.cases
    blocking = [case for case in cases if case.blocks]
    total = count(len(cases), "case")
    if verdict.outcome == "broken":
        kinds = Counter(case.status for case in blocking if case.broken)
        causes = [f"{count(n, 'case')} {status}" for status, n in kinds.items()] or ["there is no verdict"]
        return f"{FAILED} Broken run: {', '.join(causes)}"
    if blocking:
        return (
            f"{FAILED} Too slow: {len(blocking):,} of {total} {'blocks' if len(blocking) == 1 else 'block'} the merge"
        )
    if verdict.advisory and (would := sum(case.advisory and case.status in BAD for case in cases)):
        return f"{WARNED} Advisory only: {would:,} of {total} did not pass"
    tally = Counter("accepted" if case.accepted else case.status for case in cases)
    names = "accepted", "slower", "over-limit", "failed", "suspect", "faster", "new", "missing"
    aside = ", ".join(f"{tally[n]:,} {n}{' (advisory)' * (n in BAD[:3])}" for n in names if tally[n])
    if not any(case.against for case in cases):
        if any(part.baseline.other_machines for part in verdict.parts):
            return f"{WARNED} Passed on limits alone: this machine has too little history"
        if not any(case.limits for case in cases):
            return f"{PASSED} Passed, with nothing to hold {total} against yet"
    return f"{PASSED} Speed check passed: {total}" + (f", {aside}" if aside else "")


def value(case: CaseVerdict, amount: float | None, *, exact: bool = False) -> str:
    """One of the case's numbers with its unit."""
    return "" if amount is None else quantity(amount, case.unit, like=case.value, exact=exact)


def bounds(case: CaseVerdict, check: LimitCheck) -> tuple[str, str]:
    """What was measured and what the limit is, in the digits that were compared."""
    if check.key == "min_relative_speed":
        return number(check.value, exact=True), number(check.limit, exact=True)
    # A limit far from the value, as under a wildcard, reads better in a unit of its own.
    like = case.value if check.value / 100 < check.limit < check.value * 100 else None
    return value(case, check.value, exact=True), quantity(check.limit, case.unit, like=like, exact=True)


def reason(case: CaseVerdict) -> str:
    """What the case measured, and what that was held against."""
    return " ".join(_reasons(case))


def _reasons(case: CaseVerdict) -> Iterator[str]:
    if case.status == "failed":
        yield f"It failed: {quote(case.note)}."
        return
    missed = [check for check in case.limits if not check.passed]
    for check in missed:
        yield from _missed(case, check)
    if case.baseline is not None and (case.regressed or (not missed and not (case.drift and case.drift.exceeded))):
        yield _against(case, case.baseline)
    if case.drift and case.drift.exceeded:
        yield f"It is {value(case, case.value)}. {creep(case)}"
    if len(case.attempts) > 1:
        yield f"Attempts: {attempts(case)}."
    if case.note:
        yield case.note


def _missed(case: CaseVerdict, check: LimitCheck) -> Iterator[str]:
    measured, limit = bounds(case, check)
    if check.key == "min_relative_speed":
        every = f" (attempts: {', '.join(number(a) for a in check.attempts)})" if len(check.attempts) > 1 else ""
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
    what = "the base commit's" if case.against == "base" else "the baseline of"
    # A counter can move by less than four digits show.
    exact = value(case, case.value) == value(case, baseline)
    if case.change is None:
        change = "against"
    elif case.change < 0:
        change = f"{share(1 / max(1 + case.change, 1e-9) - 1)} faster than"
    else:
        change = f"{share(case.change)} slower than"
    facts = [f"usual spread ±{share(case.spread)}" if case.spread else "it never varies"]
    facts += [count(case.runs, "run")] if case.against == "history" else []
    facts += [f"min_change {rule(case)}"] if case.status != "faster" else []
    return (
        f"It is {value(case, case.value, exact=exact)}, {change} {what} {value(case, baseline, exact=exact)} "
        f"({'; '.join(facts)})."
    )


def rule(case: CaseVerdict) -> str:
    """The `min_change` that applied, and where it came from."""
    source = "by default" if case.rule is None else f"from {quote(case.rule)}"
    return "" if case.min_change is None else f"{share(case.min_change)} {source}"


def attempts(case: CaseVerdict) -> str:
    """Every attempt's value."""
    return ", ".join(value(case, each) for each in case.attempts[:20])


def creep(case: CaseVerdict) -> str:
    """How much small slowdowns added up to, and since when."""
    if not (drift := case.drift):
        return ""
    limit = f", past its max_drift of {share(drift.limit or 0)}" if drift.exceeded else ""
    since = _run(drift.since_commit, drift.since_time)
    return f"Small slowdowns add up to {share(drift.total)} over {count(drift.runs, 'run')}, since {since}{limit}."


def trend(case: CaseVerdict) -> str:
    """Recent history and then this run, for a case that changed."""
    return sparkline([*case.recent[-30:], case.value]) if len(case.recent) > 1 and case.value is not None else ""


def advice(case: CaseVerdict, verdict: Verdict, accept_label: str | None) -> str:
    """What to do next about a case that blocks or was accepted."""
    file = verdict.thresholds_file or "thresholds.yaml"
    missed = [check for check in case.limits if not check.passed and not check.soft]
    edits = " and ".join(
        f"{file}{f':{check.line}' if check.line else ''} to '{check.key}: {bounds(case, check)[0].replace(',', '')}'"
        for check in missed
    )
    if case.accepted:
        return f"Change {edits} or looser, or the next pull request misses this limit too." if missed else ""
    if case.status == "failed":
        return "Mend the benchmark; the job's log should say what went wrong."
    if case.status == "missing":
        return f"Measure it again or, if it is gone on purpose, remove its entry from {file}."
    if any(check.base_missed for check in missed):
        return f"The limit may be too tight for the noise: run again, or change {edits} or looser."
    if missed:
        return f"Make it faster or, if this is intended, change {edits} or looser."
    if accept_label:
        return f"Make it faster or, if this is intended, add the label {accept_label}."
    return "Make it faster or, if this is intended, accept it on the pull request: the baseline follows a merge."


def baseline(part: ScopeSummary, cases: list[CaseVerdict]) -> Iterator[str]:
    """Which runs the part was held against, how small a slowdown they can show, and what is lacking."""
    past = part.baseline
    if any(case.against == "base" for case in cases):
        yield "Held against the base commit, measured in the same job."
    elif past.runs:
        first, last = _run(past.first_commit, past.first_time), _run(past.last_commit, past.last_time)
        yield f"Baseline: {count(past.runs, 'run')}, " + (f"from {first} to {last}." if first != last else f"{last}.")
    else:
        yield "There is no baseline yet."
    if sizes := sorted(case.detectable for case in cases if case.detectable is not None and not case.advisory):
        middle, worst = share(sizes[len(sizes) // 2]), share(sizes[-1])
        rest = f" for the typical case, and {worst} for the noisiest" if middle != worst else ""
        yield f"The smallest slowdown that this can detect is {middle}{rest}."
    if lacking := [case.runs_lacking for case in cases if case.runs_lacking]:
        most = "" if min(lacking) == max(lacking) else "up to "
        yield (
            f"{count(len(lacking), 'case')} {'lacks' if len(lacking) == 1 else 'lack'} {most}"
            f"{count(max(lacking), 'more run')} for the statistical test; limits still apply."
        )
    if past.other_machines and lacking:
        others = ", ".join(quote(machine) for machine in past.other_machines[:3])
        yield (
            f"This machine has too little history, and runs on {others} are no fair baseline for it. "
            "Measuring the base in the same job ('against: base') needs none."
        )
    if part.attempts > 1:
        yield f"Measured {part.attempts} times."
    if part.skipped:
        more = f" and {len(part.skipped) - 3:,} more" if len(part.skipped) > 3 else ""
        yield f"Skipped by the harness: {', '.join(map(quote, part.skipped[:3]))}{more}."


def where(subject: ScopeSummary | CaseVerdict) -> str:
    """The suite and the machine."""
    return " on ".join(name for name in (subject.suite, subject.machine) if name)


def by_part(verdict: Verdict) -> list[tuple[ScopeSummary, list[CaseVerdict]]]:
    """Each part with its cases."""
    cases: dict[tuple[str | None, str | None], list[CaseVerdict]] = {}
    for case in verdict.cases:
        cases.setdefault((case.suite, case.machine), []).append(case)
    parts = {(part.suite, part.machine): part for part in verdict.parts}
    return [(parts.get(key) or ScopeSummary(*key), cases.get(key, [])) for key in {**parts, **cases}]


def _run(commit: str | None, time: datetime | None) -> str:
    day = time.date().isoformat() if time else ""
    return f"{commit[:7]} ({day})" if commit and day else (commit or "")[:7] or day or "an undated run"
