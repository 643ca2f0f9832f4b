"""What a check's readings add to the effect of its photo: a review, a finding, or an inspection that is withheld.

The photo takes effect first, so that a baseline is written and a retake is asked for at once. If it needed no review,
the check then waits for one about its readings alone. If it had one, that review has decided the readings too.
"""

from dataclasses import replace

from relook.assets.records import Finding, FindingStatus
from relook.checks.progress import was_decided
from relook.checks.reading_text import value_text
from relook.checks.records.checks import Check, Outcome
from relook.checks.records.questions import ReadingState
from relook.checks.records.reviews import Answer, Review
from relook.checks.records.subjects import View
from relook.checks.rules import Effect
from relook.checks.sender_rights import ACCESS_ENDED
from relook.platform.backends.store import Store
from relook.platform.i18n import translate, use_language
from relook.platform.records import find, load, scan
from relook.platform.records.people import language_of
from relook.results import Kind, Severity


def severity_of_readings(check: Check) -> Severity | None:
    if not check.faults_to_review:
        return None
    return Severity.HIGH if check.readings_state is ReadingState.OUT_OF_LIMITS else Severity.MEDIUM


def with_readings(store: Store, effect: Effect, before: View) -> Effect:
    """The effect of a photo, with that of its readings. `before` is the view without either."""
    check, checklist = effect.check, effect.check.checklist
    if checklist is None:
        return effect
    if check.refusal == ACCESS_ENDED:
        return replace(effect, check=check.but(checklist=None))
    if check.faults_to_review and was_decided(check):
        answer = _answer_of(store, check)
        if answer.readings_confirmed:
            return _with_finding(store, effect, answer)
    if not checklist.is_complete and effect.view:
        effect = replace(effect, view=effect.view.but(inspected_at=before.inspected_at))
    if _needs_own_review(check):
        return replace(effect, check=check.but(outcome=None, photo_outcome=check.outcome))
    return _not_as_a_pass(store, effect) if checklist.faults and check.outcome is Outcome.UNCHANGED else effect


def after_own_review(store: Store, check: Check, view: View) -> Effect:
    """The effect of a review that asked about the readings alone."""
    answer, dismissed = _answer_of(store, check), check.but(outcome=Outcome.DISMISSED)
    if not answer.confirmed:
        return Effect(dismissed, view)
    if check.photo_outcome is not Outcome.SENT_BACK and not check.out_of_frame:
        view = view.but(inspected_at=max(view.inspected_at or check.captured_at, check.captured_at))
    return _with_finding(store, Effect(dismissed, view), answer)


def _needs_own_review(check: Check) -> bool:
    """A photo that is sent back inspects nothing, so what it leaves unanswered can wait for its retake."""
    if was_decided(check) or not check.faults_to_review:
        return False
    return check.outcome is not Outcome.SENT_BACK or check.readings_state is ReadingState.OUT_OF_LIMITS


def _not_as_a_pass(store: Store, effect: Effect) -> Effect:
    """The effect of an unchanged photo that came without answers, or whose readings another check's review has."""
    check = effect.check
    assert check.checklist
    if not (review_id := check.checklist.reviewed_in):
        return replace(effect, check=check.but(outcome=Outcome.INCOMPLETE))
    review = load(store, Review, Review.at(review_id))
    joined = () if review.answer else (review.but(joined=(*review.joined, check.id)),)
    check = check.but(outcome=Outcome.JOINED, joined_to=review_id)
    return replace(effect, check=check, records=(*effect.records, *joined))


def _answer_of(store: Store, check: Check) -> Answer:
    answer = load(store, Review, Review.at(check.id)).answer
    assert answer
    return answer


def _with_finding(store: Store, effect: Effect, answer: Answer) -> Effect:
    """The effect with the confirmed readings in a finding: the photo's own, an open one of theirs, or a new one."""
    check, severity = effect.check, severity_of_readings(effect.check)
    assert severity
    with use_language(language_of(store, answer.person_id)):  # in which the reason is written too
        values = "; ".join(f"{each.question.text}: {translate(value_text(each))}" for each in check.faults_to_review)
    note = f"{values}. {answer.reason}"
    changed = {each.id: each for each in effect.records if isinstance(each, Finding)}
    known = changed.get(check.id) or _open_finding_about(store, check)
    if known:
        known = changed.get(known.id, known)
        status = FindingStatus.OPEN if known.status is FindingStatus.ACCEPTED else known.status
        worst = max(known.severity, severity, key=lambda each: each.rank)
        finding = known.updated(status, answer.person, answer.at, note, check.id, severity=worst)
    else:
        finding = Finding(
            id=check.id,
            subject_id=check.subject_id,
            view_id=check.view_id,
            site=check.site,
            kind=Kind.OTHER,
            severity=severity,
            note=note,
            opened_by=answer.person,
            opened_at=answer.at,
        )
    outcome = Outcome.READING_CONFIRMED if check.outcome is Outcome.DISMISSED else check.outcome
    return replace(
        effect,
        check=check.but(outcome=outcome, finding_id=check.finding_id or finding.id),
        records=(*(each for each in effect.records if each.key != finding.key), finding),
        facts={"finding_opened" if finding.id == check.id else "finding_grew": finding.id, **effect.facts},
    )


def _open_finding_about(store: Store, check: Check) -> Finding | None:
    """An open finding of the view that was opened for the same questions, so that a lasting fault has only one."""
    asked_about = {reading.question.id for reading in check.faults_to_review}
    for finding in scan(store, Finding, Finding.at(check.subject_id)):
        if finding.view_id != check.view_id or finding.closure or finding.id == check.closes:
            continue
        opened_by = find(store, Check, Check.at(finding.id))
        faults = opened_by.faults_to_review if opened_by and opened_by.outcome is Outcome.READING_CONFIRMED else ()
        if asked_about <= {reading.question.id for reading in faults}:
            return finding
    return None
