"""Working a check's decisions out again, from the original uploads and the settings that it ran under."""

from dataclasses import dataclass

from relook.checks.judging import CheckInputs, Judgement
from relook.checks.lookup import view_of
from relook.checks.photo_library import OriginalsLibrary
from relook.checks.records.checks import Check
from relook.checks.records.traces import Event
from relook.checks.routes import Branch, Stage
from relook.checks.rules import rules_for
from relook.platform.backends import Backend


@dataclass(frozen=True)
class Replayed:
    """One comparing stage as the trace recorded it, and as it came out again."""

    recorded: Event
    again: Judgement

    @property
    def agrees(self) -> bool:
        """Whether both have the same branch and decisions. Asking a model first depends only on the installation."""
        branch = Branch.REVIEW if self.recorded.branch is Branch.CONSULT else self.recorded.branch
        return (branch, self.recorded.decisions) == (self.again.branch, self.again.decisions)


def replay(backend: Backend, check: Check) -> list[Replayed]:
    """Repeats the stages that gave the check its verdict. Empty if it never came to one."""
    comparisons = [event for event in check.events if event.stage in (Stage.COMPARE, Stage.LOOK_CLOSER)]
    comparisons = [event for event in comparisons if event.branch not in (Branch.ERROR, Branch.SENT_BACK)]
    starts = [index for index, event in enumerate(comparisons) if event.stage is Stage.COMPARE]
    if not starts or comparisons[-1].branch is Branch.SUPERSEDED:
        return []
    compared, *closer = comparisons[starts[-1] :]
    inputs = CheckInputs.of(backend.store, OriginalsLibrary(backend.blobs), check)
    rules = rules_for(view_of(backend.store, check))
    first = rules.judge(inputs)
    replayed = [Replayed(compared, first)]
    if closer and first.comparison:
        replayed.append(Replayed(closer[0], rules.judge(inputs, first.comparison)))
    return replayed
