"""The ledger, which compares each measurement with its threshold and records the decision for the trace."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, model_validator

from relook.messages import MessageStr
from relook.results import Comparison, Decision


class Thresholds(BaseModel):
    """A group of thresholds. A misspelt or non-finite override is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    # Thresholds that no longer exist. Stored settings and users' files may still name them, and that is ignored.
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
    instruction: MessageStr
    cause: Decision | None = field(default=None, compare=False)  # set where no comparison was made, which would hold it


@dataclass
class Ledger:
    """Collects decisions. Phrase each test so that true is the pass: a non-finite value fails it."""

    decisions: list[Decision] = field(default_factory=list)

    @property
    def latest(self) -> Decision | None:
        return self.decisions[-1] if self.decisions else None

    def latest_to(self, branch: str) -> Decision | None:
        """The latest decision that took this branch."""
        return next((each for each in reversed(self.decisions) if each.branch == branch), None)

    def at_least(self, metric: str, value: float, threshold: float, passed: str, failed: str) -> bool:
        """Whether the value reaches the threshold. The decision's branch is named `passed` if so, else `failed`."""
        return self._note(metric, value, threshold, passed, failed, holds=value >= threshold)

    def at_most(self, metric: str, value: float, threshold: float, passed: str, failed: str) -> bool:
        """Whether the value stays within the threshold. The branch is named as for `at_least`."""
        return self._note(metric, value, threshold, passed, failed, holds=value <= threshold)

    def _note(self, metric: str, value: float, threshold: float, passed: str, failed: str, *, holds: bool) -> bool:
        measured = math.isfinite(value)
        holds = measured and bool(holds)
        stored = round(float(value), 4) if measured else None
        self.decisions.append(Decision(metric, stored, float(threshold), passed if holds else failed))
        return holds


def with_causes_prefixed(comparison: Comparison, prefix: str) -> Comparison:
    """The comparison with a prefix on the metric of each cause, to match a trace that prefixes its decisions."""
    regions = tuple(replace(each, cause=each.cause and each.cause.prefixed(prefix)) for each in comparison.regions)
    return replace(comparison, regions=regions, cause=comparison.cause and comparison.cause.prefixed(prefix))
