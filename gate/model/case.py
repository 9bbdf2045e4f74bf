"""One benchmark's measurement in one run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median
from typing import Any, Self

from gate.model import fields, units
from gate.model.comparison import Comparison
from gate.model.errors import GateError, located, quote
from gate.model.units import Direction

Key = tuple[str, str | None]
"""A case's identity: its name and its metric."""

_KEYS = frozenset(
    ("name", "metric", "unit", "value", "samples", "better", "error", "reference", "base", "params", "printed")
)


def label(name: str, metric: str | None) -> str:
    """A case's name as people see it."""
    return f"{name} [{metric}]" if metric else name


@dataclass(frozen=True, slots=True)
class Measurement:
    """A value with its samples, in its case's unit: of the base, of the head, or of another implementation."""

    value: float
    samples: tuple[float, ...] = ()
    name: str | None = None
    mean: float | None = None
    best: float | None = None
    """See `Case.mean` and `Case.best`."""

    def to_dict(self) -> dict[str, Any]:
        """The measurement as results.json holds it."""
        return fields.filled(name=self.name, value=self.value, samples=list(self.samples))


@dataclass(frozen=True, slots=True)
class Printed:
    """The numbers exactly as the harness printed them.

    Limits are checked against these, so that a pass or fail mark agrees with the line that it is shown on.
    """

    value: str | None = None
    relative_speed: str | None = None


@dataclass(frozen=True, slots=True)
class Case:
    """A value with its samples, or an error. Build it with `from_dict`, which checks it."""

    name: str
    metric: str | None = None
    unit: str = ""
    value: float | None = None
    samples: tuple[float, ...] = ()
    better: Direction | None = None
    """The direction that the results state. `direction` falls back to the unit's."""
    error: str | None = None
    reference: Measurement | None = None
    base: Measurement | None = None
    params: tuple[tuple[str, str], ...] = ()
    printed: Printed | None = None
    handle: str | None = field(default=None, compare=False)
    """The name that selects this case on the harness's command line, if it differs from `name`."""
    version: str | None = None
    """What work was measured, such as a hash of the code or a batch size. Different versions are not comparable."""
    full_name: str | None = None
    """A longer name that distinguishes it from cases with the same short name.

    It does not depend on the other cases.
    """
    former_names: tuple[str, ...] = ()
    """Other names that stored runs may know it by, likeliest first. One counts only if no other case claims it."""
    mean: float | None = field(default=None, compare=False)
    """The mean that the harness states, where `value` is another statistic. It shows a rare, large cost."""
    best: float | None = field(default=None, compare=False)
    """The best sample that the harness states, where `value` is another statistic."""
    base_obstacle: str | None = field(default=None, compare=False)
    """Why it has no `base`, though the base commit has the benchmark."""
    comparison: Comparison | None = field(default=None, compare=False)
    """How it compared with its base, in a run that is stored or about to be. No results file can set it."""

    @property
    def key(self) -> Key:
        """What identifies the case across runs."""
        return self.name, self.metric

    @property
    def direction(self) -> Direction | None:
        """Which way is better, if the results or the unit can say."""
        return self.better or units.parse(self.unit).better

    @property
    def cost_sign(self) -> int:
        """The factor that makes a slowdown of a log ratio positive."""
        return -1 if self.direction == "higher" else 1

    def measurement(self, unit: str) -> Measurement:
        """Its value, samples and statistics in a unit that its own converts to."""
        if self.unit == unit:
            return Measurement(self.value or 0.0, self.samples, mean=self.mean, best=self.best)
        samples = (units.convert(sample, self.unit, unit) for sample in self.samples)
        return Measurement(
            units.tidy(units.convert(self.value or 0.0, self.unit, unit) or 0.0),
            tuple(sample for sample in samples if sample is not None),
            mean=self.mean and units.convert(self.mean, self.unit, unit),
            best=self.best and units.convert(self.best, self.unit, unit),
        )

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], *, handle: str | None = None) -> Self:
        """Check one entry of `cases` in results.json, and spell its unit our way."""
        data = fields.mapping(data, "a case", _KEYS)
        if data.get("name") is None or not (name := fields.text(data["name"], "'name'")).strip():
            raise GateError("the case has no 'name'; give it one")
        try:
            return cls._named(name, data, handle)
        except GateError as error:
            raise GateError(f"case {quote(name)}: {error}") from None

    @classmethod
    def _named(cls, name: str, data: Mapping[str, Any], handle: str | None) -> Self:
        metric = fields.optional_text(data.get("metric"), "'metric'")
        stated = fields.mapping(data["params"], "'params'") if data.get("params") else {}
        params = tuple((fields.text(k, "a parameter"), fields.text(str(v)[:200], "it")) for k, v in stated.items())
        if data.get("error") not in (None, False, ""):
            error = data["error"][: fields.MAX_NAME] if isinstance(data["error"], str) else "failed"
            return cls(name, metric, error=fields.text(error, "'error'"), params=params)
        if (better := data.get("better")) not in (None, "lower", "higher"):
            raise GateError(f"'better' is {quote(better)}; write 'lower' or 'higher'")
        unit, scale = units.spelling(fields.optional_text(data.get("unit"), "'unit'") or "")
        value, samples = _measurement(data, scale)
        return cls(
            name,
            metric,
            unit,
            value,
            samples,
            better,
            reference=_nested(data, "reference", scale),
            base=_nested(data, "base", scale),
            params=params,
            printed=_printed(data["printed"]) if data.get("printed") and scale == 1 else None,
            handle=handle,
            version=fields.text_if_any(data.get("version")),
            full_name=fields.text_if_any(data.get("full_name")),
            former_names=fields.texts(data, "former_names") if data.get("former_names") else (),
        )

    def to_dict(self) -> dict[str, Any]:
        """The case as results.json holds it."""
        data = fields.filled(name=self.name, metric=self.metric, params=dict(self.params), error=self.error)
        if self.value is not None:
            data |= {"value": self.value, "unit": self.unit, "better": self.direction}
        return data | fields.filled(
            samples=list(self.samples),
            reference=self.reference and self.reference.to_dict(),
            base=self.base and self.base.to_dict(),
            printed=self.printed
            and fields.filled(value=self.printed.value, relative_speed=self.printed.relative_speed),
            version=self.version,
            full_name=self.full_name,
            former_names=list(self.former_names),
        )


def _measurement(data: Mapping[str, Any], scale: float) -> tuple[float, tuple[float, ...]]:
    samples = tuple([fields.number(s, "a sample") * scale for s in fields.sequence(data.get("samples"), "'samples'")])
    if data.get("value") is not None:
        return fields.number(data["value"], "'value'") * scale, samples
    if not samples:
        raise GateError("it has no 'value', 'samples' or 'error'; give it one of them")
    return median(samples), samples


def _nested(data: Mapping[str, Any], key: str, scale: float) -> Measurement | None:
    if data.get(key) is None:
        return None
    with located(repr(key)):
        side = fields.mapping(data[key], "it", ("name", "value", "samples"))
        if "unit" in side:
            to_case = units.factor(fields.text(side["unit"], "'unit'"), data.get("unit") or "")
            if to_case is None:
                raise GateError(f"its unit {quote(side['unit'])} is not of the case's kind; use the case's unit")
            scale *= to_case
        return Measurement(*_measurement(side, scale), fields.optional_text(side.get("name"), "'name'"))


def _printed(data: object) -> Printed:
    digits = [fields.mapping(data, "'printed'").get(key) for key in ("value", "relative_speed")]
    for text in digits:
        if text is not None and not (isinstance(text, str) and re.fullmatch(r"[0-9]{1,30}(\.[0-9]{1,30})?", text)):
            raise GateError(f"'printed' holds {quote(text)}; it takes digits as text, such as \"128.4\"")
    return Printed(*digits)
