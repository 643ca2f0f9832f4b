"""The interface through which a use takes part in a check. `assets.rules` and `jobs.rules` implement it.

Parts have no rules here: a station decides them on its own machine, and they share only the review and the audit.
"""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, ClassVar

from relook.checks.records.asset_jobs import Defect
from relook.checks.records.checks import Check
from relook.checks.records.reviews import Question, Review
from relook.checks.records.subjects import Use, View
from relook.checks.records.traces import Facts
from relook.checks.routes import Branch
from relook.model.records import Opinion, Usage
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.records import Record
from relook.policy.ledger import Refusal
from relook.results import Comparison, Severity

if TYPE_CHECKING:
    from relook.checks.judging import CheckInputs, Judgement
    from relook.model.calls import Advisor
    from relook.model.pictures import Picture

# By name, so that this package imports no use.
_RULES = {Use.ASSET: "relook.assets.rules:AssetRules", Use.JOB: "relook.jobs.rules:JobRules"}


@dataclass(frozen=True)
class Admission:
    """A check that may be compared, with the view to compare it with."""

    check: Check
    view: View  # with the baseline and the zones to compare with
    records: tuple[Record, ...] = ()  # saved together with the verdict


class FirstMail(Enum):
    """When the reviewers first hear of a review."""

    NOW = auto()
    AT_REMINDER = auto()
    ONLY_IF_CRITICAL = auto()


@dataclass(frozen=True)
class ReviewRequest:
    """What a person is asked about a check."""

    check: Check
    title: str
    question: Question
    severity: Severity
    first_mail: FirstMail = FirstMail.NOW
    records: tuple[Record, ...] = ()  # saved together with the review
    reported: tuple[str, ...] = ()  # lines for the mail, before those about the check itself
    picture_key: str = ""  # shown if the check has no photo
    joins: Review | None = None  # an open review that takes the photo in, so that no new one opens


@dataclass(frozen=True)
class AfterModel:
    """Where a check goes once a model has given its opinion."""

    check: Check
    branch: Branch
    records: tuple[Record, ...] = ()


@dataclass(frozen=True)
class Effect:
    """The records to save when a check ends, and the facts about them that its trace is to hold."""

    check: Check
    view: View | None
    records: tuple[Record, ...] = ()
    facts: Facts = field(default_factory=dict)
    resumes: tuple[str, ...] = ()  # the ids of other checks whose reviews these records answer


class CheckRules(ABC):
    """What the stages ask of a use, in the order in which they ask. No method saves anything; the stages do."""

    reads_labels: ClassVar[bool]  # a QR label of another subject in the photo refuses it
    baseline_can_move: ClassVar[bool]  # another check may replace the baseline while this one is compared
    model_can_refuse: ClassVar[bool]  # a model's opinion may send the photo back

    @abstractmethod
    def ensure_may_start(self, backend: Backend, check: Check) -> None:
        """Raises an error for the caller if this drafted check makes no sense for the use."""

    @abstractmethod
    def admit(self, backend: Backend, check: Check, view: View) -> Admission | Refusal:
        """The baseline and zones to compare the photo with, or why the subject takes no photo just now."""

    @abstractmethod
    def judge(self, inputs: "CheckInputs", first: Comparison | None = None) -> "Judgement":
        """Compares the photo. `first` is given for the closer look. Only this method may load OpenCV."""

    @abstractmethod
    def ask_model(self, advisor: "Advisor", check: Check, crops: Sequence["Picture"]) -> tuple[Opinion, Usage]:
        """Puts the use's question about the crops to a model. Raises `NoAnswer`."""

    @abstractmethod
    def after_model(self, backend: Backend, check: Check) -> AfterModel:
        """What follows from `check.opinion`."""

    @abstractmethod
    def question(self, backend: Backend, check: Check, view: View | None) -> ReviewRequest:
        """What a person is asked."""

    @abstractmethod
    def effect(self, backend: Backend, check: Check, view: View | None) -> Effect:
        """The check's outcome, and what it does to the subject."""

    def defect(self, store: Store, finding_id: str) -> Defect | None:
        """A finding of this use, for a job that is to repair it. None if there is no such finding."""
        return None


def rules_for(view: View | None) -> CheckRules:
    """The rules of the view's use, or an asset's rules if the view is not known."""
    return rules_of_use(view.use if view else Use.ASSET)


def rules_of_use(use: Use) -> CheckRules:
    """The rules of a use. A part type has no rules and no views, so an asset's rules refuse a photo sent for one."""
    rules: CheckRules = pkgutil.resolve_name(_RULES.get(use, _RULES[Use.ASSET]))()
    return rules
