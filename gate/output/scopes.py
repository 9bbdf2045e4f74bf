"""What each scope was compared with, and how."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gate.model.listing import some
from gate.model.rounds import Method
from gate.model.verdict import CaseVerdict, ScopeSummary, Verdict
from gate.output.figures import is_speed, run_name, values_disagree
from gate.output.numbers import share
from gate.output.words import count

_METHODS: dict[Method, str] = {
    "lockstep": "in lockstep, turn by turn",
    "together": "together, on one CPU",
    "alternating": "alternating, one side after the other",
}
_UNAFFECTED = {
    "paths": "this change touches no file in their 'paths'",
    "identical": "base and head build to the same bytes",
}


def scope_name(subject: ScopeSummary | CaseVerdict) -> str:
    """The suite and the machine."""
    return " on ".join(name for name in (subject.suite, subject.machine) if name)


def by_scope(verdict: Verdict) -> list[tuple[ScopeSummary, list[CaseVerdict]]]:
    """Each scope with its cases."""
    cases: dict[tuple[str | None, str | None], list[CaseVerdict]] = {}
    for case in verdict.cases:
        cases.setdefault((case.suite, case.machine), []).append(case)
    scopes = {(scope.suite, scope.machine): scope for scope in verdict.parts}
    return [(scopes.get(key) or ScopeSummary(*key), cases.get(key, [])) for key in {**scopes, **cases}]


def footer(scope: ScopeSummary, cases: Sequence[CaseVerdict], base_commit: str | None) -> str:
    """Which runs the scope was compared with, how small a slowdown they can show, and what is lacking."""
    if cases and all(case.unaffected for case in cases):
        return ""
    paired = [case for case in cases if case.against == "base" and not case.unaffected]
    sentences = [
        *(_base(paired, base_commit) if paired else _baseline(scope)),
        *_sensitivity(cases),
        *_lacking(scope, cases),
    ]
    if scope.attempts > 1 and not any(case.method for case in paired):
        sentences.append(f"Measured {scope.attempts} times.")
    if scope.skipped:
        sentences.append(f"Skipped by the harness: {some(scope.skipped)}.")
    return " ".join(sentences)


def not_measured(verdict: Verdict) -> str:
    """One sentence on what was passed without measuring, and why; nothing if all was measured."""
    if verdict.outside_paths:
        return "Nothing was measured, because this change touches no file in 'paths'."
    parts = []
    for why, words in _UNAFFECTED.items():
        if names := list(dict.fromkeys(case.name for case in verdict.cases if case.unaffected == why)):
            parts.append(f"{some(names, most=2)}, because {words}")
    return f"Not measured: {'; '.join(parts)}." if parts else ""


def _base(paired: Sequence[CaseVerdict], commit: str | None) -> Iterator[str]:
    yield f"Compared with the base commit{f' {commit[:7]}' if commit else ''}, measured in the same job."
    main = [case for case in paired if case.metric is None] or paired
    methods = Counter(case.method for case in main if case.method)
    for method, amount in methods.most_common():
        rounds = [case.rounds or 0 for case in main if case.method == method]
        fewest = f"{min(rounds):,} to " if min(rounds) < max(rounds) else ""
        which = f" for {count(amount, 'case')}" if len(methods) > 1 else ""
        yield f"Method{which}: {_METHODS[method]}, for {fewest}{count(max(rounds), 'round')}."
    if any(map(values_disagree, paired)):
        yield "Changes come from the rounds. The values beside them come from single runs, which are noisier."


def _baseline(scope: ScopeSummary) -> Iterator[str]:
    past = scope.baseline
    if not past.runs:
        yield "There is no baseline yet."
        return
    first, last = run_name(past.first_commit, past.first_time), run_name(past.last_commit, past.last_time)
    span = f", {last}" if first == last else f", from {first} to {last}"
    yield f"Baseline: {count(past.runs, 'run')}{span if past.last_commit or past.last_time else ''}."
    if past.unrecorded:
        yield f"Since then, {count(past.unrecorded, 'commit')} of the base {_has(past.unrecorded)} no run."


def _has(amount: int) -> str:
    return "has" if amount == 1 else "have"


def _sensitivity(cases: Sequence[CaseVerdict]) -> Iterator[str]:
    cases = [case for case in cases if case.metric is None and not case.advisory]
    cases = [case for case in cases if is_speed(case)] or cases
    sizes = sorted(case.detectable for case in cases if case.detectable is not None)
    if not sizes:
        return
    least, typical, most = sizes[0], sizes[len(sizes) // 2], sizes[-1]
    figures = {share(typical): "the typical case"}
    # A case that blocked below the typical figure would seem to contradict it.
    if any(case.regressed and case.change is not None and case.change < typical for case in cases):
        figures = {share(least): "the steadiest case"} | figures
    if len(figures) > 1 or share(most) not in figures:
        figures[share(most)] = "the noisiest"
    *first, last = (f"{size} for {which}" for size, which in figures.items())
    sizes_in_words = f"{', '.join(first)}, and {last}" if first else share(typical)
    yield f"The smallest slowdown that this can detect is {sizes_in_words}."


def _lacking(scope: ScopeSummary, cases: Sequence[CaseVerdict]) -> Iterator[str]:
    lacking = [case.runs_lacking for case in cases if case.runs_lacking and not case.metric]
    if not lacking:
        return
    up_to = "" if min(lacking) == max(lacking) else "up to "
    yield (
        f"{count(len(lacking), 'case')} {'lacks' if len(lacking) == 1 else 'lack'} {up_to}"
        f"{count(max(lacking), 'more run')} for the statistical test; limits still apply."
    )
    if scope.baseline.other_machines:
        yield (
            f"This machine has too little history, and runs on {some(scope.baseline.other_machines)} are no fair "
            "baseline for it. Measuring the base in the same job ('against: base') needs none."
        )
