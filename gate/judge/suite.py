"""The verdict on a whole run: each suite and machine apart, within one budget of false alarms."""

from collections.abc import Sequence
from dataclasses import replace

from gate import stats
from gate.baseline.table import Past, Wanted
from gate.judge import absent
from gate.judge.case import conclude, unmeasured
from gate.judge.evidence import Subject, findings
from gate.judge.marks import marked_logs
from gate.model import Baseline, CaseVerdict, GateError, Key, Part, Record, Run, Verdict
from gate.model.group import Group
from gate.thresholds import Thresholds


def judge(runs: Sequence[Run], history: Sequence[Record], thresholds: Thresholds, partial: bool) -> Verdict:
    """See `gate.check`."""
    groups = Group.all(runs)
    if not any(group.attempts for group in groups):
        raise GateError("there are no results to check; give at least one run with a case in it")
    judged = [_judge_group(group, history, thresholds, thresholds.false_alarms / len(groups)) for group in groups]
    required, unused = absent.audit_entries(groups, thresholds)
    cases = {(c.suite, c.machine, c.name, c.metric): c for _, found in judged for c in found}
    for case in required:
        cases[case.suite, case.machine, case.name, case.metric] = replace(case, blocks=case.blocks and not partial)
    warnings = [text for run in runs for text in run.warnings] + ([] if partial else unused)
    if not cases:
        warnings.append("Every case is ignored, so nothing was judged.")
    return Verdict(
        tuple(cases.values()),
        tuple(part for part, _ in judged),
        commit=next((run.commit for run in runs if run.commit), None),
        warnings=tuple(dict.fromkeys(warnings)),
        thresholds_file=thresholds.source,
    )


def _judge_group(
    group: Group, history: Sequence[Record], thresholds: Thresholds, budget: float
) -> tuple[Part, list[CaseVerdict]]:
    subjects: list[Subject] = []
    verdicts: dict[Key, CaseVerdict] = {}
    for key, attempts in group.attempts.items():
        rule = thresholds.rule(*key, group.suite, group.machine)
        if rule.ignore:
            continue
        if error := next((case.error for case in attempts if case.error), None):
            verdicts[key] = unmeasured(key, "failed", rule, group, error)
        else:
            subjects.append(Subject(attempts, rule, rule.direction(attempts[0]), len(subjects)))
    of_suite = [record for record in history if record.suite == group.suite]
    # A run that names no machine, such as an imported one, serves every machine.
    own = [record for record in of_suite if record.machine in (group.machine, None)]
    wanted = [Wanted(*s.attempts[0].key, s.attempts[0].unit, s.rule.renamed_from) for s in subjects]
    past = Past.of(own, wanted, most=stats.WINDOW)
    found = findings(subjects, past, budget)
    for subject in subjects:
        verdicts[subject.attempts[0].key] = conclude(subject, found.get(subject.column), past, group)
    part = Part(
        group.suite,
        group.machine,
        attempts=max(map(len, group.attempts.values()), default=0),
        baseline=_baseline(past, [record for record in of_suite if record.machine != group.machine]),
        skipped=tuple(dict.fromkeys(name for run in group.runs for name in run.skipped)),
        logs=marked_logs(group, verdicts),
    )
    in_order = [verdicts[key] for key in group.attempts if key in verdicts]
    return part, [*in_order, *absent.dropped(past.unclaimed, group, thresholds)]


def _baseline(past: Past, elsewhere: Sequence[Record]) -> Baseline:
    thin = len(past.rows) < stats.MIN_RUNS
    others = tuple(dict.fromkeys(record.machine for record in elsewhere if record.machine)) if thin else ()
    if not past.rows:
        return Baseline(other_machines=others)
    first, last = past.rows[0], past.rows[-1]
    return Baseline(len(past.rows), first.commit, last.commit, first.time, last.time, others)
