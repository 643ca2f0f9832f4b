"""The answers about checks: a check, its trace told step by step, and its review."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field

from relook.assets.details import PhotoPair, ReviewDetails
from relook.assets.reviews import decides_readings_too
from relook.checks.details import CheckDetails
from relook.checks.records.checks import Outcome
from relook.checks.records.damage import DamageReport
from relook.checks.records.photos import StoredPhoto
from relook.checks.records.proofs import Proof
from relook.checks.records.reviews import Answer, Question, QueueEntry, Review, Urgency
from relook.checks.records.traces import Event
from relook.checks.routes import Branch, Stage
from relook.checks.wording import QUESTIONS, event_text, look_alike_text, message_of, stage_title
from relook.model.records import Opinion
from relook.platform.backends.blobs import Blobs, UploadForm
from relook.results import Decision, Kind, Region, Severity
from relook.web.assets.shapes import CheckSummaryOut, NoteOut, PairOut
from relook.web.language import TranslatedStr
from relook.web.reading_shapes import ReadingOut
from relook.web.shapes import Shape, picture_url


class CheckOut(CheckSummaryOut):
    """One photo's way through the workflow, and what came of it."""

    message: TranslatedStr
    regions: tuple[Region, ...] = Field(description="On `evidence_url`.")
    decisions: tuple[Decision, ...]
    compared_share: float | None
    photo_size: tuple[int, int] | None
    baseline: int | None = Field(description="The number of the baseline that it was compared with.")
    baseline_url: str | None
    evidence_url: str | None = Field(description="The photo, or for a second shot the first.")
    marked_url: str | None
    failed: bool
    new_baseline: int
    finding_id: str
    closes: str
    second_to: str
    second_shot: str
    retry_of: str
    joined_to: str = Field(description="For the outcome `joined`, the check whose review shows this photo too.")
    looks_like: str = Field(description="For a new baseline, another subject that the photo matches.")
    needs_view: bool = Field(description="The photo was not recognised. POST its view to check it.")
    out_of_frame: TranslatedStr = Field(description="Not empty if the view stays due because a piece was left out.")
    disputes: str = Field(description="The finished check whose verdict this one puts to a reviewer.")
    disputable: bool
    report: DamageReport | None = Field(description="Set if a person marked damage on an earlier check's photo.")
    notes: list[NoteOut] = Field(description="With those on the check that it disputes, retries or follows.")
    answer: Answer | None = Field(description="To its review, or to that of the dispute which overruled it.")
    readings: list[ReadingOut]
    photo_outcome: Outcome | None = Field(description="Set if the review is about its readings alone.")
    opinion: Opinion | None
    proof: Proof | None

    @classmethod
    def of(cls, blobs: Blobs, details: CheckDetails) -> Self:
        check = details.check
        compared = check.comparison if check.usable and check.verdict else None

        def unless_expired(picture: StoredPhoto | str | None) -> str | None:
            return None if check.photos_expired else picture_url(blobs, picture)

        return cls.like(
            check,
            status="awaiting_upload" if details.awaiting_upload else check.status,
            message=look_alike_text(details.look_alike.name) if details.look_alike else message_of(check),
            looks_like=details.look_alike.id if details.look_alike else "",
            compared_share=compared.compared_share if compared else None,
            photo_size=check.comparison.photo_size if check.comparison else None,
            baseline=check.basis.baseline if check.basis and check.basis.baseline else None,
            photo_url=unless_expired(check.photo),
            baseline_url=picture_url(blobs, details.baseline_photo),
            evidence_url=unless_expired(check.evidence),
            marked_url=unless_expired(check.marked_key),
            failed=bool(check.error),
            disputable=details.disputable,
            answer=details.answer,
            readings=ReadingOut.of_all(check.readings),
            notes=[NoteOut.like(note) for note in details.notes],
        )


class StartedOut(Shape):
    """A check that has begun, and where to send its photo."""

    id: str
    upload: UploadForm | None = Field(description="POST `fields`, then the photo as `file`. Null once it has come.")


class TraceStepOut(Shape):
    """One event of a check's trace."""

    at: datetime
    stage: Stage
    branch: Branch
    title: TranslatedStr
    told: TranslatedStr = Field(description="What happened, in plain words.")
    decisions: tuple[Decision, ...]
    facts: dict[str, str | int | bool]
    hash: str

    @classmethod
    def of(cls, event: Event) -> Self:
        return cls.like(event, title=stage_title(event), told=event_text(event))


class ReplayOut(Shape):
    """A check's trace, told step by step."""

    check: CheckOut
    steps: list[TraceStepOut]
    pair: PairOut | None
    cause: Decision | None = Field(description="The number that led to the verdict.")
    signed_steps: int = Field(description="How many of the steps the signature covers so far.")
    fault: str | None = Field(description="What is wrong with the signed steps, checked now. Null if nothing is.")

    @classmethod
    def of(cls, blobs: Blobs, details: CheckDetails, pair: PhotoPair | None, fault: str | None) -> Self:
        check = details.check
        return cls(
            check=CheckOut.of(blobs, details),
            steps=[TraceStepOut.of(event) for event in check.events],
            pair=PairOut.of(blobs, pair),
            cause=check.cause,
            signed_steps=check.seal.events if check.seal else 0,
            fault=fault,
        )


class QueueEntryOut(Shape):
    """A review as a row in the queue."""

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
    def of_entry(cls, blobs: Blobs, entry: QueueEntry | Review, **own: Any) -> Self:
        photo_url = picture_url(blobs, entry.picture_key)
        return cls.like(entry, question_text=QUESTIONS[entry.question], photo_url=photo_url, **own)


class GrowthOut(Shape):
    """A finding that a change would count towards."""

    finding_id: str
    kind: Kind
    opened_at: datetime
    repaired: bool = Field(description="It was repaired after this photo was taken.")
    factor: float = Field(description="Its area on this photo over its area before.")


class ReviewOut(QueueEntryOut):
    """A question to a reviewer about a check, with its evidence."""

    answer: Answer | None
    may_decide: bool
    may_add_reference: bool = Field(description="Whether a dismissal can add the photo, or draw ignore zones.")
    decides_readings: bool = Field(description="The decision must have `readings_confirmed` too.")
    check: CheckOut
    joined: list[CheckOut] = Field(description="Later checks of the view that show the same: the last ten.")
    pair: PairOut | None
    causes: list[Decision | None] = Field(description="The decision behind each region, or else the verdict's.")
    growth: list[GrowthOut] = Field(description="The findings that confirming would count this towards.")
    changes_elsewhere: int = Field(description="How many regions of a closing photo lie away from its finding.")
    next_id: str = Field(description="The next open review in the queue.")

    @classmethod
    def of(cls, blobs: Blobs, details: ReviewDetails) -> Self:
        check = details.check.check
        growth = [
            GrowthOut.like(
                each.finding,
                finding_id=each.finding.id,
                repaired=bool(each.finding.closure),
                factor=round(each.factor, 3),
            )
            for each in details.growth
        ]
        return cls.of_entry(
            blobs,
            details.review,
            may_decide=details.may_decide,
            may_add_reference=details.may_add_reference,
            decides_readings=decides_readings_too(details.review, check),
            check=CheckOut.of(blobs, details.check),
            joined=[CheckOut.of(blobs, each) for each in details.joined],
            pair=PairOut.of(blobs, details.pair),
            causes=[region.cause for region in check.regions] or [check.cause],
            growth=growth,
            changes_elsewhere=details.changes_elsewhere,
            next_id=details.next_id,
        )
