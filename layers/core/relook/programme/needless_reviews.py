"""The views whose reviews are dismissed most often, and what to do about each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from relook.checks.geometry import bounds
from relook.checks.records.checks import Check, Outcome
from relook.checks.records.reviews import Question, Review
from relook.checks.records.subjects import Subject, View
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.records import find, load, scan, with_field
from relook.programme.records import MAX_DISMISSALS, NEEDLESS, Cause, Dismissal, Dismissals, NeedlessEntry
from relook.results import Box

RECENT_DAYS = 90
MOST_VIEWS = 5
# Of the other questions, a person asked for the review or the fault was the server's.
_RAISED_BY_THE_VIEW = (Question.CHANGE, Question.DOUBT, Question.UNMATCHED, Question.REFUSED)


class Remedy(StrEnum):
    IGNORE_ZONE = "ignore_zone"
    WATCH_ZONE = "watch_zone"
    ADD_REFERENCE = "add_reference"
    NEW_BASELINE = "new_baseline"
    STANDPOINT = "standpoint"
    WAIT = "wait"


ADVICE = {
    Remedy.IGNORE_ZONE: Message("The same spot keeps changing. If nothing there matters, draw an ignore zone over it."),
    Remedy.WATCH_ZONE: Message("Harmless changes turn up in different places. Draw a watch zone around what matters."),
    Remedy.ADD_REFERENCE: Message(
        "It can look different and still be sound. At the next dismissal, add the photo to the baseline."
    ),
    Remedy.NEW_BASELINE: Message("It has slowly moved away from its starting photo. Take a new baseline."),
    Remedy.STANDPOINT: Message(
        "Its photos could not be compared. Mark where to stand, check the light, or take a new baseline."
    ),
    Remedy.WAIT: Message("The last dismissal added a zone or a photo. Nothing to do unless it comes back."),
}


@dataclass(frozen=True)
class NeedlessView:
    subject: Subject
    view: View
    dismissed: int
    last_check_id: str
    remedy: Remedy


def dismissals_after(backend: Backend, check: Check, view: View) -> list[Dismissals]:
    """The record to save with a check whose review was needless. Empty for any other check."""
    if check.outcome is not Outcome.DISMISSED or check.loaded:
        return []
    review = load(backend.store, Review, Review.at(check.id))
    if review.answer is None or review.question not in _RAISED_BY_THE_VIEW:
        return []
    outline = check.regions[0].baseline_outline if check.regions else ()
    dismissal = Dismissal(
        check_id=check.id,
        at=review.answer.at,
        cause=_cause(check),
        box=bounds(outline) if outline else None,
        mended=review.answer.add_reference or bool(review.answer.ignore),
    )
    blank = Dismissals(subject_id=view.subject_id, view_id=view.id, site=view.site)
    known = find(backend.store, Dismissals, blank.key) or blank
    recent = (each for each in known.recent if dismissal.at - each.at < timedelta(days=RECENT_DAYS))
    return [known.but(recent=(*recent, dismissal)[-MAX_DISMISSALS:])]


def _cause(check: Check) -> Cause:
    if not check.usable:
        return Cause.UNUSABLE
    if check.reason == "drift":
        return Cause.DRIFT
    return Cause.CHANGE if check.regions else Cause.WHOLE_VIEW


def needless_views(backend: Backend, site: str | None) -> list[NeedlessView]:
    """The views in use with the most dismissed reviews of late, at one site or at all for None."""
    store, since = backend.store, backend.now() - timedelta(days=RECENT_DAYS)
    worst: list[tuple[int, View]] = []
    for entry in scan(store, NeedlessEntry, NEEDLESS, holding=() if site is None else [with_field("site", site)]):
        to_beat = worst[-1][0] if len(worst) == MOST_VIEWS else 0
        if len(entry.times) <= to_beat:
            break
        dismissed = sum(time > since for time in entry.times)
        view = find(store, View, View.at(entry.subject_id, entry.view_id)) if dismissed > to_beat else None
        if view and not view.retired:
            worst = sorted([*worst, (dismissed, view)], key=lambda each: -each[0])[:MOST_VIEWS]
    found = []
    for dismissed, view in worst:
        subject = load(store, Subject, Subject.at(view.subject_id))
        recent = load(store, Dismissals, Dismissals.at(subject.id, view.id)).recent[-dismissed:]
        found.append(NeedlessView(subject, view, dismissed, recent[-1].check_id, remedy_for(recent)))
    return found


def remedy_for(dismissals: Sequence[Dismissal]) -> Remedy:
    """What would have spared most of these reviews. Of two causes that are as common, the later one counts."""
    if dismissals[-1].mended:
        return Remedy.WAIT
    ((cause, _count),) = Counter(each.cause for each in reversed(dismissals)).most_common(1)
    if cause is Cause.UNUSABLE:
        return Remedy.STANDPOINT
    if cause is Cause.DRIFT:
        return Remedy.NEW_BASELINE
    boxes = [each.box for each in dismissals if each.cause is Cause.CHANGE and each.box]
    if cause is Cause.WHOLE_VIEW or len(boxes) < 2:
        return Remedy.ADD_REFERENCE
    at_one_spot = max(sum(_overlap(box, other) for other in boxes) for box in boxes)
    return Remedy.IGNORE_ZONE if at_one_spot > len(boxes) / 2 else Remedy.WATCH_ZONE


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
