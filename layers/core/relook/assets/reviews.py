"""Reading and deciding the reviews of assets' photos."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from pydantic import AfterValidator, Field

from relook.assets import next_baseline, repairs
from relook.assets.known_damage import known_damage
from relook.assets.next_baseline import open_marks, placement
from relook.checks.geometry import WHOLE, Outline, area, area_within, bounds, corners, transform_zones
from relook.checks.lookup import baseline_of, policy_for, view_of
from relook.checks.progress import advance
from relook.checks.records.checks import Check
from relook.checks.records.reviews import DECIDED_AT, Question, Review
from relook.checks.records.subjects import View
from relook.checks.reviewing import answer_from, ensure_may_decide, find_review
from relook.checks.routes import Branch
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Forbidden, Invalid, TooLate
from relook.platform.inputs import Reason
from relook.platform.records import Value, load, retrying, save
from relook.policy import review as rules
from relook.policy.ledger import Ledger
from relook.results import Box, Role
from relook.zones import MAX_ZONES, MIN_ZONE_SHARE, Fraction, Zone

MAX_IGNORED_BOXES = 8


def _encloses_something(box: Box) -> Box:
    if min(box[2] - box[0], box[3] - box[1]) < 0 or area(corners(box)) < MIN_ZONE_SHARE:
        raise ValueError(Message("must be x0, y0, x1, y1, and enclose something"))
    return box


DrawnBox = Annotated[tuple[Fraction, Fraction, Fraction, Fraction], AfterValidator(_encloses_something)]


class NewAnswer(Value):
    confirmed: bool = Field(description="True answers the review's question with yes; false dismisses it.")
    reason: Reason
    add_reference: bool = Field(default=False, description="With a dismissal: add the photo to the baseline.")
    ignore: tuple[DrawnBox, ...] = Field(
        default=(),
        max_length=MAX_IGNORED_BOXES,
        description="With a dismissal: boxes, in fractions of the photo, that become ignore zones.",
    )
    separate: bool = Field(default=False, description="Open a finding of its own, though it touches an open one.")
    harmless: bool = Field(default=False, description="With a repair: open no finding for the changes elsewhere.")
    readings_confirmed: bool | None = Field(
        default=None,
        description="Needed where the review has `decides_readings`: true opens a finding for the faulty readings.",
    )


def decides_readings_too(review: Review, check: Check) -> bool:
    """Whether a review about the photo needs a second decision, about faults in the readings."""
    return bool(check.faults_to_review) and review.question is not Question.READING


def get_review(backend: Backend, caller: Caller, check_id: str) -> tuple[Review, Check]:
    review = find_review(backend, caller, check_id)
    if not review.question.has_check:
        raise _decided_elsewhere(review)
    return review, load(backend.store, Check, Check.at(check_id))


def reference_obstacle(backend: Backend, review: Review, check: Check) -> str:
    """Why a dismissal could not add this photo to the baseline; empty if it could."""
    if review.question not in (Question.CHANGE, Question.DOUBT):
        return Message("it was not compared with the baseline")
    return next_baseline.why_cannot_join(backend.store, check, view_of(backend.store, check))


def decide(backend: Backend, caller: Caller, check_id: str, new: NewAnswer) -> None:
    """Answers a review. The answer and the check's next step are one write, so an acknowledged one is never lost."""

    def attempt() -> None:
        review, check = get_review(backend, caller, check_id)
        _ensure_allowed(backend, caller, review, check, new)
        answer = answer_from(backend, caller, confirmed=new.confirmed, reason=new.reason).but(**dict(new))
        ledger, zoned = Ledger(), []
        if new.ignore:
            zoned.append(_with_ignore_zones(backend, caller, check, view_of(backend.store, check), new.ignore, ledger))
        decided = advance(backend, check, Branch.DECIDED, ledger.decisions, answer.facts)
        save(backend.store, review.but(answer=answer), decided, *zoned)

    retrying(attempt)
    backend.runner.resume(check_id)


def _decided_elsewhere(review: Review) -> Invalid:
    return Invalid(
        Message(
            "This review is decided at {route}.", route=f"/api/reviews/{review.check_id}/{DECIDED_AT[review.question]}"
        )
    )


def _ensure_allowed(backend: Backend, caller: Caller, review: Review, check: Check, new: NewAnswer) -> None:
    if review.question in DECIDED_AT:
        raise _decided_elsewhere(review)
    ensure_may_decide(caller, review)
    if decides_readings_too(review, check) and new.readings_confirmed is None:
        raise Invalid("Say also whether the readings show a fault.", field="readings_confirmed")
    if new.readings_confirmed is not None and not decides_readings_too(review, check):
        raise Invalid("This review needs no separate decision about readings.", field="readings_confirmed")
    if new.confirmed and not check.view_id:
        raise Invalid("The photo is of no known view, so there is nothing to open a finding on. Retry or dismiss it.")
    as_first_photo = new.confirmed and review.question is Question.BASELINE and not check.as_baseline
    if as_first_photo and view_of(backend.store, check).baseline:
        raise TooLate("The view has a baseline by now, from another photo. Dismiss this one.")
    if new.confirmed and check.closes and not (check.error or check.photo_outcome):
        repairs.ensure_may_close(backend.store, check, view_of(backend.store, check))
    if new.add_reference and new.confirmed:
        raise Invalid("Only a dismissal can add the photo to the baseline's references.")
    if new.add_reference and (obstacle := reference_obstacle(backend, review, check)):
        raise Invalid(Message("The photo cannot join the baseline: {obstacle}.", obstacle=Message.of(obstacle)))
    if new.ignore and new.confirmed:
        raise Invalid("Only a dismissal can draw an ignore zone.")
    if new.ignore and (obstacle := reference_obstacle(backend, review, check)):
        raise Invalid(Message("No ignore zone can be drawn on this photo: {obstacle}.", obstacle=Message.of(obstacle)))


def _with_ignore_zones(
    backend: Backend, caller: Caller, check: Check, view: View, boxes: Sequence[Box], ledger: Ledger
) -> View:
    """The view with the boxes, which lie on the check's photo, as ignore zones. Raises if they would hide too much."""
    drawn = [Zone(role=Role.IGNORE, polygon=corners(box)) for box in boxes]
    new = transform_zones(drawn, placement(check))
    if len(new) < len(drawn):
        raise Invalid("An ignore zone lies outside what the baseline shows.")
    if len(view.zones) + len(new) > MAX_ZONES:
        raise Invalid(Message("A view has at most {most} zones.", most=MAX_ZONES))
    if any(_covered_area(zone.polygon, new) for zone in view.zones if zone.role in (Role.CRITICAL, Role.KEEP)):
        raise Invalid("An ignore zone cannot overlap a critical zone.")
    defects = open_marks(backend.store, baseline_of(backend.store, view, view.baseline))
    reported = [each.reported_at for each in known_damage(backend.store, view) if each.reported_at]
    if any(_covered_area(outline, new) for outline in (*(mark.outline for mark in defects), *reported)):
        raise Invalid("An ignore zone cannot overlap an open finding, since it would hide its growth.")

    policy = policy_for(backend.store, check).ignoring
    watched = [zone.polygon for zone in view.zones if zone.role is not Role.IGNORE] or [corners(WHOLE)]
    touched = [outline for outline in watched if _covered_area(outline, new)]
    ignored = [*(zone for zone in view.zones if zone.role is Role.IGNORE), *new]
    if not rules.leaves_enough(_worst_share(touched, ignored), policy, ledger):
        raise Invalid(
            Message(
                "That would leave more than {share} of a watched area ignored.", share=f"{policy.max_ignored_share:.0%}"
            )
        )
    if caller.review_id and not rules.suits_a_mailed_link(_worst_share(touched, new), policy, ledger):
        raise Forbidden(
            Message(
                "The link in a mail can ignore at most {share} of a watched area.",
                share=f"{policy.max_mailed_share:.0%}",
            )
        )
    return view.but(zones=(*view.zones, *new))


def _covered_area(outline: Outline, zones: Iterable[Zone]) -> float:
    """An upper bound on the area of the outline that the zones cover. Overlaps count twice."""
    return sum(min(area(zone.polygon), area_within(outline, bounds(zone.polygon))) for zone in zones)


def _worst_share(watched: Iterable[Outline], zones: Sequence[Zone]) -> float:
    """The largest share of any watched outline that the zones cover."""
    return max((_covered_area(outline, zones) / area(outline) for outline in watched), default=0.0)
