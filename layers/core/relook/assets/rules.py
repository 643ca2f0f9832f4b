"""How an asset takes part in a check: it expects no change, and a person confirms or dismisses any that is found."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from relook.assets.effects import effect_of
from relook.assets.growth import severity_with_growth
from relook.assets.records import Finding
from relook.checks.lookup import subject_of
from relook.checks.records.checks import Check
from relook.checks.records.reviews import Question
from relook.checks.records.subjects import View
from relook.checks.routes import Branch, Stage
from relook.checks.rules import Admission, AfterModel, CheckRules, Effect, FirstMail, ReviewRequest
from relook.messages import Message
from relook.model.records import Opinion, Usage
from relook.platform.backends import Backend
from relook.platform.errors import TooLate
from relook.platform.records import load
from relook.results import Comparison, Severity, Verdict

if TYPE_CHECKING:
    from relook.checks.judging import CheckInputs, Judgement
    from relook.model.calls import Advisor
    from relook.model.pictures import Picture


class AssetRules(CheckRules):
    reads_labels = True
    baseline_can_move = True
    model_can_refuse = False

    def ensure_may_start(self, backend: Backend, check: Check) -> None:
        if check.closes and (
            closure := load(backend.store, Finding, Finding.at(check.subject_id, check.closes)).closure
        ):
            raise TooLate(
                Message("{person} closed this finding on {at}.", person=closure.person, at=f"{closure.at:%Y-%m-%d}")
            )

    def admit(self, backend: Backend, check: Check, view: View) -> Admission:
        return Admission(check, view)

    def judge(self, inputs: "CheckInputs", first: Comparison | None = None) -> "Judgement":
        from relook.assets.judging import judge

        return judge(inputs, first)

    def ask_model(self, advisor: "Advisor", check: Check, crops: Sequence["Picture"]) -> tuple[Opinion, Usage]:
        from relook.model import verifier

        answer = verifier.second_opinion(advisor, crops)
        return Opinion(**dict(answer.value), model=answer.usage.model), answer.usage

    def after_model(self, backend: Backend, check: Check) -> AfterModel:
        """The opinion is only advice for the reviewer."""
        return AfterModel(check, Branch.REVIEW)

    def question(self, backend: Backend, check: Check, view: View | None) -> ReviewRequest:
        name = subject_of(backend.store, check).name if check.subject_id else Message("Unidentified photo")
        question = _question(check, view)
        return ReviewRequest(
            check,
            title=f"{name} · {view.name}" if view else name,
            question=question,
            severity=_severity(backend, check, view, question),
            first_mail=FirstMail.ONLY_IF_CRITICAL if check.loaded else FirstMail.NOW,
        )

    def effect(self, backend: Backend, check: Check, view: View | None) -> Effect:
        return effect_of(backend, check, view)


def _question(check: Check, view: View | None) -> Question:
    if check.error:
        return Question.FAILED
    if check.as_baseline or (view and not view.baseline):
        return Question.BASELINE
    if check.disputes:
        return Question.DISPUTED
    if check.branch_from(Stage.RECAPTURE) is Branch.REVIEW:
        return Question.REFUSED
    if check.verdict is Verdict.DIFFERENT:
        return Question.UNMATCHED
    return Question.CHANGE if check.verdict is Verdict.CHANGED else Question.DOUBT


def _severity(backend: Backend, check: Check, view: View | None, question: Question) -> Severity:
    if check.opinion and check.opinion.sees_hazard:
        return Severity.CRITICAL
    ungraded = Severity.HIGH if question is Question.UNMATCHED else Severity.MEDIUM
    return severity_with_growth(backend, check, view) or ungraded
