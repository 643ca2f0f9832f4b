"""Checks."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from relook.checks.lookup import baseline_of
from relook.checks.notes import why_not_disputed
from relook.checks.records.checks import Check, CheckEntry, Outcome, Status, notes_on
from relook.checks.records.photos import StoredPhoto, upload_key
from relook.checks.records.proofs import Proof
from relook.checks.wording import message_of
from relook.model.records import Opinion
from relook.platform.backends import Backend
from relook.platform.backends.blobs import UploadForm
from relook.results import Decision, Region, Severity, Verdict
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape, picture_url


class CheckSummaryOut(Shape):
    id: str
    subject_id: str
    view_id: str
    sender: str
    captured_at: datetime
    status: Status | Literal["awaiting_upload"]
    verdict: Verdict | None
    outcome: Outcome | None
    reason: str
    severity: Severity | None
    photo_url: str | None
    photos_expired: bool = Field(description="Its photos were deleted when their time was up.")
    old_photo: bool = Field(description="Its own time stamp is well before it was sent, and is its `captured_at`.")

    @classmethod
    def of_entry(cls, backend: Backend, entry: CheckEntry) -> Self:
        return cls.like(entry, photo_url=None if entry.photos_expired else picture_url(backend, entry.photo))


class NoteOut(Shape):
    text: str
    person: str
    at: datetime
    disputed_in: str = Field(description="For a dispute, the check whose review answers it.")


class CheckOut(CheckSummaryOut):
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
    disputes: str = Field(description="The finished check whose verdict this one puts to a reviewer.")
    disputable: bool
    notes: list[NoteOut]
    opinion: Opinion | None
    proof: Proof | None

    @classmethod
    def of(cls, backend: Backend, check: Check) -> Self:
        number = check.basis.baseline if check.basis else 0
        before = baseline_of(backend.store, check, number).references[0] if number else None
        compared = check.comparison if check.usable and check.verdict else None

        def own_url(picture: StoredPhoto | str | None) -> str | None:
            return None if check.photos_expired else picture_url(backend, picture)

        return cls.like(
            check,
            status=check.status if check.events or backend.blobs.exists(upload_key(check.id)) else "awaiting_upload",
            message=message_of(check),
            compared_share=compared.compared_share if compared else None,
            photo_size=check.comparison.photo_size if check.comparison else None,
            baseline=number or None,
            photo_url=own_url(check.photo),
            baseline_url=picture_url(backend, before),
            evidence_url=own_url(check.evidence),
            marked_url=own_url(check.marked_key),
            failed=bool(check.error),
            disputable=why_not_disputed(check) is None,
            notes=[NoteOut.like(note) for note in notes_on(backend.store, check.id)] if check.seal else [],
        )


class StartedOut(Shape):
    id: str
    upload: UploadForm | None = Field(description="POST `fields`, then the photo as `file`. Null once it has come.")
