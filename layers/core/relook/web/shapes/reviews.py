"""Reviews and their queue."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field

from relook.assets import reviews
from relook.assets.growth import growth_in
from relook.checks import reviewing
from relook.checks.lookup import view_if_any
from relook.checks.records.checks import Check
from relook.checks.records.reviews import Answer, Question, QueueEntry, Review, Urgency
from relook.checks.wording import QUESTIONS
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.records.people import Access
from relook.results import Decision, Kind, Severity
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape, picture_url
from relook.web.shapes.checks import CheckOut
from relook.web.shapes.pictures import PairOut


class QueueEntryOut(Shape):
    check_id: str
    title: str
    question: Question
    question_text: TranslatedStr
    severity: Severity
    critical: bool
    urgency: Urgency
    opened_at: datetime
    photo_url: str | None

    @classmethod
    def of_entry(cls, backend: Backend, entry: QueueEntry | Review, **own: Any) -> Self:
        photo_url = picture_url(backend, entry.picture_key)
        return cls.like(entry, question_text=QUESTIONS[entry.question], photo_url=photo_url, **own)


class GrowthOut(Shape):
    finding_id: str
    kind: Kind
    opened_at: datetime
    factor: float = Field(description="Its area on this photo over its area before.")


class ReviewOut(QueueEntryOut):
    answer: Answer | None
    may_decide: bool
    may_add_reference: bool = Field(description="Whether a dismissal can add the photo, or draw ignore zones.")
    check: CheckOut
    pair: PairOut | None
    causes: list[Decision | None] = Field(description="The number behind each region, or with none behind the verdict.")
    growth: list[GrowthOut] = Field(description="The open findings that confirming would count this towards.")
    next_id: str = Field(description="The next open review in the queue.")

    @classmethod
    def of(cls, backend: Backend, caller: Caller, review: Review, check: Check) -> Self:
        may_decide = review.answer is None and (caller.has(Access.REVIEW) or not review.critical)
        view = None if review.answer else view_if_any(backend.store, check)
        growth = [
            GrowthOut.like(each.finding, finding_id=each.finding.id, factor=round(each.factor, 3))
            for each in (growth_in(backend, check, view) if view else ())
        ]
        return cls.of_entry(
            backend,
            review,
            may_decide=may_decide,
            may_add_reference=may_decide and not reviews.reference_obstacle(backend, review, check),
            check=CheckOut.of(backend, check),
            pair=PairOut.of(backend, check),
            causes=[region.cause for region in check.regions] or [check.cause],
            growth=growth,
            next_id=reviewing.next_after(backend, caller, review),
        )
