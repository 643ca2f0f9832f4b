"""What rounds, pages and reports say of a view: when to list it, whether it is due, and what must still happen.

All of it is read from the view's history, so an ordinary check writes nothing for it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from relook.checks.details import look_alike_subject
from relook.checks.lookup import baseline_of, view_of
from relook.checks.records.checks import CLOCK_SLACK, Check, CheckEntry, Outcome, Status, notes_on
from relook.checks.records.damage import REPORTED
from relook.checks.records.reviews import QUEUE, QueueEntry, Review
from relook.checks.records.subjects import DueEntry, Subject, View
from relook.checks.wording import message_of
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.records import find, load, scan, sortable_time

AHEAD_DAYS = 1  # a round that is fetched in the morning must last until the phone has a signal again
STEP_ASIDE = Message("Move a small step to one side, and keep the same things in the picture.")
ANSWERS_NEEDED = Message("This view has questions that were not answered. Take another photo, and answer them.")


class Need(StrEnum):
    """What an inspection that has begun is waiting for."""

    REVIEW = "review"
    SECOND_SHOT = "second_shot"
    PHOTO = "photo"


class DueState(StrEnum):
    """Where a view stands against its interval."""

    NOT_DUE = "not_due"
    DUE = "due"
    OVERDUE = "overdue"
    IN_REVIEW = "in_review"  # it is due, but its photo has come and waits for a reviewer


@dataclass(frozen=True)
class NextStep:
    """What must happen after a check before its view counts as inspected."""

    need: Need
    check_id: str
    advice: str = ""  # why, or what the photographer is to do
    step_aside: bool = False  # the shot is not to line up with the baseline


def listed_from(view: View) -> datetime | None:
    """When the view comes onto the round: a day before it is due, but not in the first half of its interval."""
    if view.on_route and view.on_rounds:
        return next(view.on_route.windows_after(view.inspected_at)).opens_at
    if view.due_at is None or view.interval_days is None:
        return None
    return view.due_at - timedelta(days=min(AHEAD_DAYS, view.interval_days / 2))


def due_state(store: Store, view: View, now: datetime) -> DueState:
    """Whether the view is due, overdue or in review. The store is read only for a view that is due."""
    if view.due_at is None or view.due_at > now:
        return DueState.NOT_DUE
    step = next_step_of_view(store, view, now)
    if step and step.need is Need.REVIEW:
        return DueState.IN_REVIEW
    return DueState.OVERDUE if view.overdue_at and view.overdue_at <= now else DueState.DUE


def overdue_among(store: Store, entries: Iterable[DueEntry], now: datetime) -> Iterator[DueEntry]:
    """The entries whose views are overdue. To keep a long list quick, only assets with an open review are read."""
    in_review = {review.subject_id for review in scan(store, QueueEntry, QUEUE)}
    for entry in entries:
        if entry.overdue_at > now:
            continue
        view = find(store, View, View.at(entry.subject_id, entry.view_id)) if entry.subject_id in in_review else None
        if view is None or due_state(store, view, now) is DueState.OVERDUE:
            yield entry


def next_step_of_view(store: Store, view: View, now: datetime) -> NextStep | None:
    """What the photos since the view's last inspection are waiting for. None if they need nothing, or none came."""
    history = CheckEntry.all(view.subject_id, view.id)
    after = f"{history.sort}{sortable_time(view.inspected_at)}#~" if view.inspected_at else None
    entries = [each for each in scan(store, CheckEntry, history, after=after) if each.captured_at <= now + CLOCK_SLACK]
    entries = [each for each in entries if each.reason != REPORTED]  # a report is no inspection
    waiting = {entry.status: entry for entry in entries}  # the newest of each status
    if entries and entries[-1].readings_state and entries[-1].status is Status.IN_REVIEW:
        step = next_step(store, load(store, Check, Check.at(entries[-1].id)))
        if step and step.need is Need.PHOTO:
            return step  # the review is about its readings alone
    if first_shot := waiting.get(Status.AWAITING_SHOT):
        return next_step(store, load(store, Check, Check.at(first_shot.id)))
    if in_review := waiting.get(Status.IN_REVIEW):
        shown = (entry for entry in entries if entry is in_review or entry.outcome is Outcome.JOINED)
        age = now - max(entry.captured_at for entry in shown)
        # A review that is left open does not excuse the next round.
        if view.period_days is None or age < timedelta(days=view.period_days):
            return NextStep(Need.REVIEW, in_review.id)
    step = next_step(store, load(store, Check, Check.at(entries[-1].id))) if entries else None
    return step if step and step.need is Need.PHOTO else None


def next_step(store: Store, check: Check) -> NextStep | None:
    """What this check is waiting for, or why its view needs another photo. None if it needs nothing."""
    if check.proof:
        return None
    falls_short = check.photo_outcome is Outcome.SENT_BACK or (check.photo_outcome and check.out_of_frame)
    if falls_short and not _was_inspected_since(store, check):
        return NextStep(Need.PHOTO, check.id, check.out_of_frame or message_of(check))
    if check.status is Status.IN_REVIEW:
        return NextStep(Need.REVIEW, check.id)
    if check.status is Status.AWAITING_SHOT:
        if check.reason == "partly_hidden":  # its message asks for a shot from nearer the baseline's spot
            return NextStep(Need.SECOND_SHOT, check.id, message_of(check))
        return NextStep(Need.SECOND_SHOT, check.id, STEP_ASIDE, step_aside=True)
    if check.outcome is Outcome.SENT_BACK:
        return NextStep(Need.PHOTO, check.id, message_of(check))
    if check.out_of_frame:
        return NextStep(Need.PHOTO, check.id, check.out_of_frame)
    if check.outcome is Outcome.DISMISSED and not (check.usable or check.photo_outcome):
        answer = load(store, Review, Review.at(check.id)).answer
        if answer:
            why = Message("{person} dismissed the last photo: “{reason}”", person=answer.person, reason=answer.reason)
            return NextStep(Need.PHOTO, check.id, why)
    lacks_answers = check.outcome and check.checklist and not check.checklist.is_complete
    if lacks_answers and not _was_inspected_since(store, check):
        return NextStep(Need.PHOTO, check.id, ANSWERS_NEEDED)
    return None


def _was_inspected_since(store: Store, check: Check) -> bool:
    inspected_at = view_of(store, check).inspected_at
    return inspected_at is not None and inspected_at >= check.captured_at


def deciding_check(store: Store, check: Check) -> Check:
    """The check that has the last word on this photo: itself, its second shot, its dispute, or the review it joined."""
    if check.status is not Status.FINISHED:
        return check
    disputes = (note.disputed_in for note in notes_on(store, check.id) if note.disputed_in not in ("", check.id))
    following_id = next(disputes, "") or check.second_shot or check.joined_to
    following = find(store, Check, Check.at(following_id)) if following_id else None
    return deciding_check(store, following) if following else check


def look_alike_of_baseline(backend: Backend, view: View) -> Subject | None:
    """Another asset that the view's baseline matched when it was taken, so that it may be a photo of the wrong one."""
    check = find(backend.store, Check, Check.at(baseline_of(backend.store, view, view.baseline).check_id))
    return look_alike_subject(backend, check) if check else None
