"""Compares cases with their base. Rounds from every source get the same test, and stored findings are reused."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, median

import numpy as np

from gate.baseline.table import RunTable
from gate.judge.findings import Finding, Subject
from gate.model import Measurement
from gate.model.comparison import ERRORS_IN_INTERVAL, Comparison, Method
from gate.model.rounds import Round
from gate.model.units import is_timed
from gate.stats import tuning
from gate.stats.arrays import Floats, count, padded, to_cost, to_share
from gate.stats.clock import Clock
from gate.stats.comparison import Assessment, assess, exactly
from gate.stats.evidence import least_change
from gate.stats.samples import sampling_errors

# Zero has no logarithm, so a count of zero is replaced by this share of the case's largest count.
_ZERO_COUNT = 1e-3
# Only a rate of zero makes a log ratio this large.
_INFINITE = 40.0


def against_base(subjects: Sequence[Subject], past: RunTable, shards: int, *, rare_costs: bool) -> dict[int, Finding]:
    """The finding for each subject's column. With `rare_costs`, the means are tested too."""
    found: dict[int, Finding] = {}
    pools: dict[tuple[str | None, Method | None, str, bool], list[Subject]] = {}
    for subject in subjects:
        # One case's noise says something about another's only if the same job measured both in the same way.
        key = subject.shard, subject.rounds[-1].method, _noise_model(subject), subject.attempts[0].metric is None
        pools.setdefault(key, []).append(subject)
    for (_, method, model, is_main), pool in pools.items():
        earlier = past.ratios(method)[-tuning.WINDOW :, [subject.column for subject in pool]]
        found |= _findings(pool, earlier, model, shards)
        if rare_costs and is_main and model != "amounts":
            found |= _rare_costs(pool, found, shards)
    return found


def replayed(subject: Subject, stored: Comparison) -> Finding:
    """The finding that was stored with the run. A slowdown now passes only if `min_change` has grown to cover it."""
    case = subject.attempts[0]
    reach = ERRORS_IN_INTERVAL * stored.error
    change, low, high = (_share(stored.log_ratio + offset) for offset in (0, -reach, reach))
    baseline = case.base.value if case.base else math.nan
    is_small = change <= subject.rule.min_share(case, case.base.value if case.base else case.value or 0.0)
    result = "ok" if is_small and stored.result in ("slower", "undecided") else stored.result
    return Finding(
        "base",
        case.value or 0.0,
        baseline,
        change,
        spread=_share(stored.error * math.sqrt(stored.rounds)),
        detectable=math.nan,
        slower=result == "slower",
        suspect=result in ("suspect", "undecided"),
        faster=result == "faster",
        large=result == "undecided",
        interval=(low, high),
        rounds=stored.rounds,
        method=stored.method,
    )


def _noise_model(subject: Subject) -> str:
    last = subject.rounds[-1]
    if not is_timed(subject.unit):
        return "amounts"
    has_samples = min(len(last.base.samples), len(last.head.samples)) >= tuning.FEWEST_SAMPLES
    return last.method or ("samples" if has_samples else "values")


def _findings(pool: Sequence[Subject], earlier: Floats, model: str, shards: int) -> dict[int, Finding]:
    """Test cases that share a noise model."""
    higher = np.array([subject.better == "higher" for subject in pool])
    bases = padded([[each.base.value for each in subject.rounds] for subject in pool])
    heads = padded([[each.head.value for each in subject.rounds] for subject in pool])
    timed = model != "amounts"
    if not timed:
        largest = np.fmax.reduce(np.vstack([bases, heads]))
        zero = np.array([s.about_zero or _ZERO_COUNT * top for s, top in zip(pool, largest, strict=True)])
        near_zero = np.array([subject.about_zero for subject in pool])
        bases, heads = (np.where(side <= near_zero, zero, side) for side in (bases, heads))
    clock = Clock.of(bases, heads, higher, np.full(len(pool), timed))
    given = padded([[each.ratio or math.nan for each in subject.rounds] for subject in pool])
    ratios = np.where(np.isnan(given), clock.costs(heads) - clock.costs(bases), to_cost(given, higher))

    reported = [_reported_values(subject) for subject in pool]
    levels = np.array([value if math.isnan(baseline) else baseline for value, baseline in reported])
    least = least_change(
        levels if timed else np.maximum(levels, zero),
        higher,
        np.array([subject.rule.min_change for subject in pool]),
        np.array([subject.min_amount for subject in pool]),
    )
    is_exact = np.array([not timed and _is_exact(s.rounds, past) for s, past in zip(pool, earlier.T, strict=True)])
    noisy = np.flatnonzero(~is_exact & (count(ratios) > 0)).tolist()
    assessed = exactly(ratios, least)
    if noisy:
        tested = assess(
            ratios[:, noisy],
            _known_errors([pool[index] for index in noisy], len(ratios)),
            earlier[:, noisy],
            tuning.NOISE_MODELS[model],
            least=least[noisy],
            tick=clock.tick_cost[noisy],
            chance=np.array([pool[index].chance for index in noisy]),
            shards=shards,
        )
        for whole, part in zip(assessed, tested, strict=True):
            whole[noisy] = part
    return dict(_as_findings(pool, reported, assessed))


def _as_findings(
    pool: Sequence[Subject], reported: Sequence[tuple[float, float]], found: Assessment
) -> Iterator[tuple[int, Finding]]:
    shares = [np.where(x > _INFINITE, math.inf, to_share(x)) for x in (found.change, found.spread, found.detectable)]
    columns = [*shares, found.slower, found.suspect, found.faster, found.large, found.settled]
    intervals = zip(to_share(found.low).tolist(), to_share(found.high).tolist(), strict=True)
    rows = zip(*(column.tolist() for column in columns), intervals, strict=True)
    for subject, values, row in zip(pool, reported, rows, strict=True):
        finding = Finding("base", *values, *row)
        settled = finding.settled and not (finding.slower and _may_be_rounding(subject))
        yield (
            subject.column,
            finding._replace(settled=settled, rounds=len(subject.rounds), method=subject.rounds[-1].method),
        )


def _reported_values(subject: Subject) -> tuple[float, float]:
    """The values to report for the head and the base. Paused rounds are left out, since their values are too large."""
    if unpaused := [each for each in subject.rounds if not each.paused]:
        return median(each.head.value for each in unpaused), median(each.base.value for each in unpaused)
    bases = [case.base.value for case in subject.attempts if case.base]
    return median(case.value or 0.0 for case in subject.attempts), median(bases) if bases else math.nan


def _known_errors(pool: Sequence[Subject], depth: int) -> Floats:
    """The known standard errors, as rounds × cases.

    Samples are used only for results from files. Sides that took turns share the machine's changes of speed, so their
    samples would overstate the error.
    """
    errors = np.zeros((depth, len(pool)))
    places = [(row, column, each) for column, s in enumerate(pool) for row, each in enumerate(s.rounds)]
    pairs = [((), ()) if each.method else (each.base.samples, each.head.samples) for _, _, each in places]
    higher = np.array([pool[column].better == "higher" for _, column, _ in places])
    for (row, column, each), of_samples in zip(places, sampling_errors(pairs, higher).tolist(), strict=True):
        errors[row, column] = each.error or of_samples
    return errors


def _is_exact(rounds: Sequence[Round], earlier: Floats) -> bool:
    """Whether a size or a count has been seen not to vary, in this job or in the stored ones."""
    bases = [value for each in rounds for value in each.base.samples or (each.base.value,)]
    heads = [value for each in rounds for value in each.head.samples or (each.head.value,)]
    if len(set(bases)) > 1 or len(set(heads)) > 1:
        return False
    stored = np.count_nonzero(~np.isnan(earlier))
    if stored >= tuning.MIN_RUNS:
        return bool(2 * np.count_nonzero(earlier == 0) > stored)
    return min(len(bases), len(heads)) > 1


def _may_be_rounding(subject: Subject) -> bool:
    """Whether a single round shows a count that changed by exactly one.

    Harnesses round average counts to whole numbers, so a second round must confirm it.
    """
    first, *more = subject.rounds
    return not more and not is_timed(subject.unit) and abs(first.head.value - first.base.value) == 1


def _rare_costs(pool: Sequence[Subject], found: dict[int, Finding], shards: int) -> dict[int, Finding]:
    """The findings on the means, for the cases where those show a large slowdown that their own statistic hides."""
    with_means = [of_means for subject in pool if (of_means := _with_means(subject))]
    hiding = {
        subject.column: shown
        for subject in with_means
        if not found[subject.column].slower and (shown := _rounds_with_rare_cost(subject, found[subject.column]))
    }
    if not hiding:
        return {}
    tested = _findings(with_means, np.empty((0, len(with_means))), "means", shards)
    findings = {}
    for column, shown in hiding.items():
        finding, own = tested[column], found[column]
        # One stall of the machine raises one round's mean, and it may raise it a hundredfold.
        if shown < 2 or 2 * shown <= (finding.rounds or 0):
            is_open = shown + 1 >= (finding.rounds or 0) and not own.suspect
            finding = finding._replace(slower=False, suspect=is_open, large=False, settled=False)
        if finding.slower or finding.large or (finding.suspect and not own.large):
            findings[column] = finding._replace(of_means=True)
    return findings


def _with_means(subject: Subject) -> Subject | None:
    """The subject with the mean as each round's value; None if a round has no mean."""
    rounds = []
    for each in subject.rounds:
        base, head = (_mean(side, higher=subject.better == "higher") for side in (each.base, each.head))
        if not (base and head):
            return None
        rounds.append(Round(Measurement(base), Measurement(head), each.method, each.paused))
    rule = replace(subject.rule, min_change=max(subject.rule.min_change, tuning.LEAST_RARE_COST))
    return replace(subject, rounds=rounds, rule=rule)


def _mean(side: Measurement, *, higher: bool) -> float | None:
    """A rare cost hardly lowers the mean of rates, so those are averaged as times."""
    if higher:
        return 1 / fmean([1 / sample for sample in side.samples]) if side.samples and all(side.samples) else None
    return side.mean or (fmean(side.samples) if side.samples else None)


def _rounds_with_rare_cost(of_means: Subject, own: Finding) -> int:
    """In how many rounds the mean rose far more than the case's own statistic."""
    power = -1 if of_means.better == "higher" else 1
    limit = (1 + tuning.LEAST_RARE_COST) * max(1.0, 1 + own.change)
    return sum((each.head.value / each.base.value) ** power > limit for each in of_means.rounds)


def _share(log_ratio: float) -> float:
    return math.inf if log_ratio > _INFINITE else math.expm1(log_ratio)
