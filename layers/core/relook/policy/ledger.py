"""The one way in which a number meets a threshold, so that every branch leaves a decision."""

import math
from dataclasses import dataclass, field
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, model_validator

from relook.results import Decision


class Thresholds(BaseModel):
    """A group of thresholds. A misspelt or non-finite override is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    # Names that a release had. Stored settings and users' files may still hold them, to no effect.
    retired: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _without_retired(cls, given: Any) -> Any:
        return (
            {name: each for name, each in given.items() if name not in cls.retired}
            if isinstance(given, dict)
            else given
        )


@dataclass(frozen=True)
class Refusal:
    """Why a photo cannot be used: a stable code, and the one thing to do about it."""

    reason: str
    instruction: str


@dataclass
class Ledger:
    """Collects decisions. Phrase each test so that true is the pass: a non-finite value fails it."""

    decisions: list[Decision] = field(default_factory=list)

    def at_least(self, metric: str, value: float, threshold: float, passed: str, failed: str) -> bool:
        return self._note(metric, value, threshold, passed, failed, holds=value >= threshold)

    def at_most(self, metric: str, value: float, threshold: float, passed: str, failed: str) -> bool:
        return self._note(metric, value, threshold, passed, failed, holds=value <= threshold)

    def _note(self, metric: str, value: float, threshold: float, passed: str, failed: str, *, holds: bool) -> bool:
        measured = math.isfinite(value)
        holds = measured and bool(holds)
        stored = round(float(value), 4) if measured else None
        self.decisions.append(Decision(metric, stored, float(threshold), passed if holds else failed))
        return holds
