"""The mark before a case or a headline."""

from gate.model.verdict import CaseVerdict

PASSED, FAILED, WARNED, UNCHECKED = "✔️", "❌", "⚠️", "➖"  # noqa: RUF001


def mark(case: CaseVerdict) -> str:
    """❌ blocks, ⚠️ deserves a look, ✔️ passed, and a dash was compared with nothing."""
    if case.blocks:
        return FAILED
    if not case.passed:
        return WARNED
    return PASSED if case.checked else UNCHECKED
