"""The rounds that count for each case.

A run of the whole suite is the truth: a case may be slower only after others have filled a cache or leaked memory.
Narrowed rounds are cheaper, and count only while they agree with the whole ones.
"""

import math
import statistics
from collections.abc import Mapping, Sequence

from gate.measure import tuning
from gate.measure.meter import Taken
from gate.measure.methods.protocol import Method
from gate.model.rounds import CaseId, Round

Rounds = Mapping[CaseId, Sequence[Round]]
# One standard deviation of a normal distribution, over its median deviation.
_DEVIATIONS_PER_MAD = 1.48


class Evidence:
    """All rounds of two sides."""

    def __init__(self) -> None:
        self._rounds: dict[CaseId, list[tuple[Round, bool]]] = {}
        self._first_plain: dict[CaseId, Round] = {}
        self._suite_noise: dict[str | None, float] = {}

    def add(self, taken: Taken) -> None:
        """Note one round of some cases. It replaces a case's rounds by any other method."""
        for id_, new in taken.rounds.items():
            kept = [(each, whole) for each, whole in self._rounds.get(id_, []) if each.method == new.method]
            self._rounds[id_] = [*kept, (new, taken.whole)]
            if new.method == "alternating":
                self._first_plain.setdefault(id_, new)
        changes = [abs(each.log_ratio) for id_, each in taken.rounds.items() if id_.metric is None]
        if taken.whole and len(changes) >= tuning.FEWEST_CASES_FOR_NOISE:
            method = next(iter(taken.rounds.values())).method
            self._suite_noise[method] = _DEVIATIONS_PER_MAD * statistics.median(changes)

    def plain_round(self, id_: CaseId) -> Round | None:
        """The case's first pair of plain runs, even if rounds by a better method have replaced it."""
        return self._first_plain.get(id_)

    def forget_slices(self, id_: CaseId) -> None:
        """Drop a case's rounds of time slices, which have turned out to mislead."""
        self._rounds[id_] = [pair for pair in self._rounds.get(id_, []) if not pair[0].paused]

    def has_whole(self, id_: CaseId) -> bool:
        """Whether one of the case's rounds ran the whole suite."""
        return any(whole for _, whole in self._rounds.get(id_, []))

    def needs_whole(self, id_: CaseId, method: Method) -> bool:
        """Whether the case's next round must run the whole suite."""
        if not any(whole and each.method == method.name for each, whole in self._rounds.get(id_, [])):
            return True
        # One narrowed round may be an outlier, and a second one costs far less than a whole one.
        return len(self._log_ratios(id_, whole=False)) > 1 and self.disagrees(id_)

    def disagrees(self, id_: CaseId) -> bool:
        """Whether the narrowed rounds lie outside what the whole ones show, by more than noise explains."""
        wholes, narrowed = (self._log_ratios(id_, whole=kind) for kind in (True, False))
        if not wholes or not narrowed:
            return False
        # Of two middle rounds the nearer one counts, since the other may be an outlier.
        gap = max(min(wholes) - statistics.median_high(narrowed), statistics.median_low(narrowed) - max(wholes))
        least, most = tuning.AGREEMENT
        method, middle = self._rounds[id_][0][0].method, statistics.median(narrowed)
        suite_noise = self._suite_noise.get(method, most if method == "alternating" else least)
        own_noise = _DEVIATIONS_PER_MAD * statistics.median(abs(each - middle) for each in narrowed)
        of_suite, of_own = tuning.AGREEMENT_DEVIATIONS
        return gap > min(max(of_suite * suite_noise, of_own * own_noise, least), most)

    def confirms(self, id_: CaseId, change: float, cost_sign: int) -> bool:
        """Whether the case's rounds show most of a slowdown that other rounds have proven."""
        costs = [each.log_ratio * cost_sign for each in self.rounds().get(id_, [])]
        least, share = tuning.CONFIRMING
        return len(costs) >= least and statistics.median_low(costs) > share * math.log1p(change)

    def rounds(self) -> dict[CaseId, list[Round]]:
        """Those that count, oldest first."""
        counted = {id_: not self.disagrees(id_) for id_ in self._rounds}
        return {id_: [each for each, whole in own if whole or counted[id_]] for id_, own in self._rounds.items() if own}

    def _log_ratios(self, id_: CaseId, *, whole: bool) -> list[float]:
        return [each.log_ratio for each, is_whole in self._rounds.get(id_, []) if is_whole is whole]
