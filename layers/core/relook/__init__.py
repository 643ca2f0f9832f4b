"""Photograph a thing again, and learn whether it changed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from relook.platform.errors import MissingWeights, UnreadablePhoto
from relook.results import Comparison, Decision, Kind, Mode, Region, Severity, Verdict

if TYPE_CHECKING:
    from relook.conditions.comparing import compare_sets
    from relook.conditions.results import SetComparison
    from relook.engine import Prepared, Result, compare, prepare
    from relook.policy import Policy
    from relook.zones import Zone

__version__ = "0.1.0"
__all__ = [
    "Comparison",
    "Decision",
    "Kind",
    "MissingWeights",
    "Mode",
    "Policy",
    "Prepared",
    "Region",
    "Result",
    "SetComparison",
    "Severity",
    "UnreadablePhoto",
    "Verdict",
    "Zone",
    "compare",
    "compare_sets",
    "prepare",
]

# Loaded on first use, so that `relook --help` and the API never pay for OpenCV.
_HOMES = {
    "Prepared": "engine",
    "Result": "engine",
    "compare": "engine",
    "prepare": "engine",
    "SetComparison": "conditions.results",
    "compare_sets": "conditions.comparing",
    "Policy": "policy",
    "Zone": "zones",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'relook' has no attribute {name!r}")
    return getattr(import_module(f"relook.{_HOMES[name]}"), name)
