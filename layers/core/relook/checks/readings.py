"""Turning the answers that came with a photo into its check's readings."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from itertools import takewhile

from relook.checks.records.checks import Check, Outcome, Status, newest_checks
from relook.checks.records.questions import Checklist, QuestionKind, Reading, ReadingValue, ViewQuestion
from relook.checks.records.readings import EarlierQuestions
from relook.checks.records.reviews import Review
from relook.checks.records.subjects import View
from relook.messages import Message
from relook.platform.backends.store import Store
from relook.platform.errors import Invalid
from relook.platform.inputs import search_form
from relook.platform.numbers import to_number
from relook.platform.records import find, load, scan

RETAKE_WITHIN = timedelta(hours=12)  # a later photo belongs to another visit, and needs fresh readings


def with_answers(
    store: Store, check: Check, view: View | None, answers: Mapping[str, ReadingValue], version: int | None
) -> Check:
    """A drafted check with its answers as readings. Raises Invalid for one that does not fit its question.

    `version` is that of the questions which were shown. By default they are those of the time of the photo.
    """
    if view is None:
        raise Invalid("Name the view whose questions these readings answer.", field="view_id")
    shown = in_force = _questions_at(store, view, check.captured_at)
    if version is not None:
        shown = _questions_of_version(store, view, version)
    if version == view.questions_version:  # even if the phone's clock says that they did not exist yet
        in_force = shown
    if unknown := sorted(answers.keys() - {question.id for question in shown}):
        raise Invalid(Message("This view has no question with the id {id}.", id=unknown[0]), field="readings")
    answered = [Reading(question=each, value=_value_for(each, answers.get(each.id or ""))) for each in shown]
    if not (readings := _held_to(in_force, answered)):
        return check
    earlier = _retaken_by(store, check, view)
    if earlier and earlier.readings == readings:
        return check.but(checklist=_repeated(store, earlier))
    return check.but(checklist=Checklist(readings=readings))


def with_unasked(store: Store, check: Check, view: View) -> Check:
    """A check that came with no answers: with those of the photo that it retakes, or else with all of them open."""
    if check.checklist or check.loaded or check.as_baseline or not (view.questions or view.questions_version):
        return check
    if earlier := _retaken_by(store, check, view):
        return check.but(checklist=_repeated(store, earlier))
    readings = tuple(Reading(question=each, value=None) for each in _questions_at(store, view, check.captured_at))
    return check.but(checklist=Checklist(readings=readings, asked=False)) if readings else check


def attempt_before(store: Store, view: View, moment: datetime, *, retakes_baseline: bool = False) -> Check | None:
    """The view's last check before this time, if it is recent, has readings, and called for another photo."""
    history = newest_checks(store, view.subject_id, view.id, moment, first_read=1)
    entry = next((each for each in history if each.captured_at <= moment), None)
    if not (entry and entry.readings_state and moment - entry.captured_at < RETAKE_WITHIN):
        return None
    check = load(store, Check, Check.at(entry.id))
    is_retaken = retakes_baseline and check.new_baseline == view.baseline
    wants_another = check.status is Status.AWAITING_SHOT or Outcome.SENT_BACK in (check.outcome, check.photo_outcome)
    return check if check.has_answers and (wants_another or check.out_of_frame or is_retaken) else None


def _retaken_by(store: Store, check: Check, view: View) -> Check | None:
    """The check with readings of which this one is the second shot, the retry or the retake."""
    if earlier_id := check.second_to or check.retry_of:
        earlier = find(store, Check, Check.at(earlier_id))
        return earlier if earlier and earlier.has_answers else None
    return attempt_before(store, view, check.captured_at, retakes_baseline=check.retake)


def _repeated(store: Store, earlier: Check) -> Checklist:
    """An earlier check's readings, as those of its retake."""
    checklist = earlier.checklist
    assert checklist
    was_reviewed = earlier.faults_to_review and find(store, Review, Review.at(earlier.id))
    reviewed_in = earlier.id if was_reviewed else checklist.reviewed_in
    return checklist.but(repeats=checklist.repeats or earlier.id, reviewed_in=reviewed_in)


def _questions_at(store: Store, view: View, moment: datetime) -> Sequence[ViewQuestion]:
    """The questions that the view had at a time."""
    if not view.questions_version:
        return view.questions
    newest_first = scan(store, EarlierQuestions, EarlierQuestions.all(view.subject_id, view.id), reverse=True)
    replaced_since = list(takewhile(lambda earlier: earlier.replaced_at > moment, newest_first))
    return replaced_since[-1].questions if replaced_since else view.questions


def _questions_of_version(store: Store, view: View, version: int) -> Sequence[ViewQuestion]:
    if version == view.questions_version:
        return view.questions
    for earlier in scan(store, EarlierQuestions, EarlierQuestions.all(view.subject_id, view.id), reverse=True):
        if earlier.version == version:
            return earlier.questions
    raise Invalid("This view's questions have no such version.", field="questions_version")


def _held_to(in_force: Sequence[ViewQuestion], answered: Sequence[Reading]) -> tuple[Reading, ...]:
    """The readings under the questions in force, of which an older version may have been shown.

    An answer takes the newer limits if its question still asks the same, and otherwise keeps its own words and
    limits. A question that was not shown is left unanswered.
    """
    by_id = {reading.question.id: reading for reading in answered}
    for question in in_force:
        reading = by_id.get(question.id)
        if reading is None or reading.value is None:
            by_id[question.id] = Reading(question=question, value=None)
        elif _asks_the_same(question, reading):
            by_id[question.id] = reading.but(question=question)
    return tuple(by_id.values())


def _asks_the_same(question: ViewQuestion, reading: Reading) -> bool:
    shown = reading.question
    still_offered = not question.choices or reading.value in question.choices
    return still_offered and (question.text, question.kind, question.unit) == (shown.text, shown.kind, shown.unit)


def _value_for(question: ViewQuestion, given: ReadingValue) -> ReadingValue:
    """An answer in the type of its question, or None for a blank."""
    if given is None or (isinstance(given, str) and not given.strip()):
        return None
    try:
        return to_number(given) if question.kind is QuestionKind.NUMBER else _option_for(question, given)
    except ValueError as error:
        sentence = Message("{question}: {what}", question=question.text, what=Message.of(error))
        raise Invalid(sentence, field=f"readings.{question.id}") from None


def _option_for(question: ViewQuestion, given: bool | float | str) -> bool | str:
    if question.kind is QuestionKind.YES_NO:
        if isinstance(given, bool):
            return given
        raise ValueError(Message("Answer with true or false."))
    for choice in question.choices:
        if isinstance(given, str) and search_form(given) == search_form(choice):
            return choice
    raise ValueError(Message("Answer with one of: {choices}.", choices=", ".join(question.choices)))
