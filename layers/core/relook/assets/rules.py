"""How an asset takes part in a check: it expects no change, and a person confirms or dismisses any that is found."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from relook.assets import job_repairs, repairs
from relook.assets.coverage import with_coverage
from relook.assets.effects import effect_of
from relook.assets.growth import growth_in, most_severe
from relook.assets.known_damage import known_damage
from relook.assets.reading_reviews import after_own_review, severity_of_readings, with_readings
from relook.assets.twin_reviews import review_to_join
from relook.checks.lookup import subject_of
from relook.checks.reading_text import fault_lines
from relook.checks.readings import with_unasked
from relook.checks.records.asset_jobs import Defect
from relook.checks.records.checks import Check
from relook.checks.records.reviews import Question
from relook.checks.records.subjects import View
from relook.checks.routes import Branch, Stage
from relook.checks.rules import Admission, AfterModel, CheckRules, Effect, FirstMail, ReviewRequest
from relook.messages import Message
from relook.model.records import Opinion, Usage
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.policy.ledger import Refusal
from relook.programme.counting import counted_by_check
from relook.programme.needless_reviews import dismissals_after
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
        if check.closes:
            repairs.ensure_still_open(backend.store, check)

    def admit(self, backend: Backend, check: Check, view: View) -> Admission | Refusal:
        """A retake that comes after the baseline was accepted is compared like any photo."""
        admitted = job_repairs.admit(backend.store, with_unasked(backend.store, check, view), view)
        if isinstance(admitted, Refusal):
            return admitted
        admitted = admitted.but(known_damage=known_damage(backend.store, view))
        return Admission(admitted.but(retake=check.retake and view.may_retake), view)

    def judge(self, inputs: "CheckInputs", first: Comparison | None = None) -> "Judgement":
        from relook.assets.judging import judge
        from relook.assets.repair_judging import judge_repair

        judgement = judge(inputs, first)
        return judge_repair(inputs, judgement) if inputs.check.closes else judgement

    def ask_model(self, advisor: "Advisor", check: Check, crops: Sequence["Picture"]) -> tuple[Opinion, Usage]:
        from relook.model import verifier

        answer = verifier.second_opinion(advisor, crops)
        return Opinion(**dict(answer.value), model=answer.usage.model), answer.usage

    def after_model(self, backend: Backend, check: Check) -> AfterModel:
        """Goes on to the reviewer, for whom the opinion is only advice."""
        return AfterModel(check, Branch.REVIEW)

    def question(self, backend: Backend, check: Check, view: View | None) -> ReviewRequest:
        name = subject_of(backend.store, check).name if check.subject_id else Message("Unidentified photo")
        question = _question(check, view)
        of_photo = None if question is Question.READING else _severity(backend, check, view, question)
        severity = most_severe(filter(None, (of_photo, severity_of_readings(check)))) or Severity.MEDIUM
        return ReviewRequest(
            check,
            title=f"{name} · {view.name}" if view else name,
            question=question,
            severity=severity,
            joins=None if check.faults_to_review else review_to_join(backend.store, check, question, severity),
            reported=tuple(fault_lines(check.faults_to_review)),
            first_mail=_first_mail(check),
        )

    def effect(self, backend: Backend, check: Check, view: View | None) -> Effect:
        if view is None:
            return effect_of(backend, check, view)
        if check.photo_outcome:
            effect = after_own_review(backend.store, check, view)
        else:
            effect = with_coverage(backend.store, effect_of(backend, check, view), view)
            effect = with_readings(backend.store, job_repairs.with_awaited_repair(effect), view)
        counted = counted_by_check(backend, effect.check, view, effect.view or view)
        return replace(effect, records=(*effect.records, *counted, *dismissals_after(backend, effect.check, view)))

    def defect(self, store: Store, finding_id: str) -> Defect | None:
        return job_repairs.defect_of(store, finding_id)


def _first_mail(check: Check) -> FirstMail:
    if check.review_first and not check.job_id:  # the reviewer who sent it is looking at it
        return FirstMail.AT_REMINDER
    return FirstMail.ONLY_IF_CRITICAL if check.loaded else FirstMail.NOW


def _question(check: Check, view: View | None) -> Question:
    if check.photo_outcome:
        return Question.READING
    if check.error:
        return Question.FAILED
    if check.report:
        return Question.REPORTED
    if check.closes:
        return Question.REPAIR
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
    """The worst of the regions and the findings that they touch. A crack's new tip matters as much as the crack."""
    if check.opinion and check.opinion.sees_hazard:
        return Severity.CRITICAL
    regions, findings = list(check.regions), []
    if view:
        findings = [growth.finding for growth in growth_in(backend, check, view)]
    if view and check.closes:
        regions = repairs.changes_elsewhere(backend, check, view)
        findings.append(repairs.finding_closed_by(backend.store, check))
    ungraded = Severity.HIGH if question is Question.UNMATCHED else Severity.MEDIUM
    return most_severe([*(each.severity for each in regions), *(each.severity for each in findings)]) or ungraded
