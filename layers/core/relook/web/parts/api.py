"""The API for parts: part types, their lots, and each part's result."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Body, Path, Query

from relook.checks.records.traces import Trace
from relook.parts import (
    ingest,
    lots,
    opinions,
    part_types,
    qualification,
    references,
    replay,
    report,
    results,
    variants,
)
from relook.parts.ingest import Batch
from relook.parts.lots import NewHoldChange
from relook.parts.part_types import SHA256_PATTERN, NewPartType, PartType, PartTypeChanges
from relook.parts.qualification import NewSample
from relook.parts.references import NewDefects, NewReferences
from relook.parts.replay import NewReplay
from relook.parts.results import NewPartAnswer
from relook.parts.variants import NewVariant, NewWithdrawal
from relook.platform.backends import Backend
from relook.platform.inputs import MAX_NAME_LENGTH
from relook.web import roles
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId, ReviewerDep
from relook.web.parts.shapes import (
    LotOut,
    PartTypeOut,
    PartTypeState,
    QualificationOut,
    Receipt,
    ResultEntryOut,
    ResultOut,
)
from relook.web.shapes import PageOut, TaskOut, paged

router = APIRouter(tags=["parts"])
ROUTERS = [router]

PathSha256 = Annotated[str, Path(pattern=SHA256_PATTERN)]


def part_type_out(backend: Backend, part_type: PartType) -> PartTypeOut:
    calibration = references.calibration_for(backend, part_type)
    return PartTypeOut.of(backend.blobs, part_type, calibration, lots.held_lots(backend, part_type.subject))


# Part types


@router.get("/parts", openapi_extra=roles.CAPTURE)
def list_part_types(
    backend: BackendDep,
    caller: CallerDep,
    window: PagingDep,
    name: Annotated[str, Query(max_length=MAX_NAME_LENGTH)] = "",
) -> PageOut[PartTypeOut]:
    """List part types by name. With `name`, only those of that name, in upper or lower case."""
    return paged(part_types.list_part_types(backend, caller, window, name), partial(part_type_out, backend))


@router.post("/parts", status_code=201, openapi_extra=roles.ADMIN)
def create_part_type(backend: BackendDep, caller: CallerDep, new: NewPartType) -> PartTypeOut:
    """Add a part type."""
    return part_type_out(backend, part_types.create_part_type(backend, caller, new))


@router.get("/parts/{part_id}", openapi_extra=roles.CAPTURE)
def get_part_type(backend: BackendDep, caller: CallerDep, part_id: PathId) -> PartTypeOut:
    """Read a part type, with its references and its calibration."""
    return part_type_out(backend, part_types.get_part_type(backend, caller, part_id))


@router.get("/parts/{part_id}/state", openapi_extra=roles.CAPTURE)
def get_part_type_state(backend: BackendDep, caller: CallerDep, part_id: PathId) -> PartTypeState:
    """Read only a part type's revision and its held lots."""
    part_type = part_types.get_part_type(backend, caller, part_id)
    return PartTypeState(revision=part_type.revision, held_lots=lots.held_lots(backend, part_type.subject))


@router.patch("/parts/{part_id}", openapi_extra=roles.ADMIN)
def change_part_type(backend: BackendDep, caller: CallerDep, part_id: PathId, changes: PartTypeChanges) -> PartTypeOut:
    """Change a part type. Stations take up the change by themselves."""
    return part_type_out(backend, part_types.change_part_type(backend, caller, part_id, changes))


@router.post("/parts/{part_id}/references", status_code=202, openapi_extra=roles.ADMIN)
def add_references(
    backend: BackendDep, caller: CallerDep, part_id: PathId, new: NewReferences | None = None
) -> TaskOut:
    """Add pictures of good parts. The task's result is the new calibration."""
    return TaskOut.of(
        backend.blobs, references.start_adding_references(backend, caller, part_id, new or NewReferences())
    )


@router.post("/parts/{part_id}/defects", status_code=202, openapi_extra=roles.REVIEW)
def add_known_defects(
    backend: BackendDep, caller: CallerDep, part_id: PathId, new: NewDefects | None = None
) -> TaskOut:
    """Add pictures of bad parts, which the limit then takes into account. The task's result is the new calibration."""
    return TaskOut.of(backend.blobs, references.start_adding_defects(backend, caller, part_id, new or NewDefects()))


@router.post("/parts/{part_id}/samples", status_code=202, openapi_extra=roles.REVIEW)
def add_sample(backend: BackendDep, caller: CallerDep, part_id: PathId, new: NewSample) -> TaskOut:
    """Add a good or a bad part to test the part type on. The task waits for its photo."""
    return TaskOut.of(backend.blobs, qualification.start_adding_sample(backend, caller, part_id, new))


@router.delete("/parts/{part_id}/samples", status_code=204, openapi_extra=roles.REVIEW)
def remove_samples(
    backend: BackendDep,
    caller: CallerDep,
    part_id: PathId,
    sha256: Annotated[str | None, Query(pattern=SHA256_PATTERN)] = None,
) -> None:
    """Remove one test part, or without `sha256` all of them."""
    qualification.remove_samples(backend, caller, part_id, sha256)


@router.post("/parts/{part_id}/qualification", status_code=202, openapi_extra=roles.REVIEW)
def qualify(backend: BackendDep, caller: CallerDep, part_id: PathId) -> TaskOut:
    """Score the references, the known defects and the test parts. When the task is done, read the qualification."""
    return TaskOut.of(backend.blobs, qualification.start_qualifying(backend, caller, part_id))


@router.get("/parts/{part_id}/qualification", openapi_extra=roles.CAPTURE)
def get_qualification(backend: BackendDep, caller: CallerDep, part_id: PathId) -> QualificationOut:
    """Read both error rates, a suggested limit, each part's score and the mistakes."""
    part_type = part_types.get_part_type(backend, caller, part_id)
    return QualificationOut.of(backend.blobs, part_id, qualification.qualification_details(backend, part_type))


@router.post("/parts/{part_id}/calibration", status_code=202, openapi_extra=roles.REVIEW)
def calibrate(backend: BackendDep, caller: CallerDep, part_id: PathId) -> TaskOut:
    """Work out how many good parts would be rejected. The task's result is the calibration."""
    return TaskOut.of(backend.blobs, references.start_calibrating(backend, caller, part_id))


@router.post("/parts/{part_id}/replay", status_code=202, openapi_extra=roles.REVIEW)
def replay_history(backend: BackendDep, caller: CallerDep, part_id: PathId, new: NewReplay) -> TaskOut:
    """Work out how the latest parts would have been judged under other thresholds. It changes nothing."""
    return TaskOut.of(backend.blobs, replay.start_replay(backend, caller, part_id, new))


@router.put("/parts/{part_id}/pictures/{sha256}", status_code=204, openapi_extra=roles.CAPTURE)
def keep_picture(
    backend: BackendDep,
    caller: CallerDep,
    part_id: PathId,
    sha256: PathSha256,
    jpeg: Annotated[bytes, Body(media_type="image/jpeg")],
) -> None:
    """Store a JPEG or a PNG of up to 1 MB under its SHA-256, before a result or a reference names it."""
    part_types.keep_picture(backend, caller, part_id, sha256, jpeg)


@router.post("/parts/{part_id}/pictures/{sha256}", status_code=202, openapi_extra=roles.CAPTURE)
def upload_picture(backend: BackendDep, caller: CallerDep, part_id: PathId, sha256: PathSha256) -> TaskOut:
    """Store a larger picture under its SHA-256. The task waits for the file."""
    return TaskOut.of(backend.blobs, part_types.start_picture_upload(backend, caller, part_id, sha256))


@router.post("/parts/{part_id}/results", openapi_extra=roles.CAPTURE)
def report_results(backend: BackendDep, caller: CallerDep, part_id: PathId, batch: Batch) -> Receipt:
    """Store a station's batch of results. A result whose id is known is not stored again."""
    new = ingest.ingest(backend, caller, part_id, batch)
    return Receipt(received=[result.id for result in batch.results], new=new)


@router.get("/parts/{part_id}/lots", openapi_extra=roles.CAPTURE)
def list_lots(backend: BackendDep, caller: CallerDep, part_id: PathId, window: PagingDep) -> PageOut[LotOut]:
    """List a part type's lots, newest first."""
    subject = part_types.get_part_type(backend, caller, part_id).subject
    return paged(lots.list_lots(backend, subject, window), partial(LotOut.of, subject))


# Lots


@router.get("/lots/{lot_id}", openapi_extra=roles.CAPTURE)
def get_lot(backend: BackendDep, caller: CallerDep, lot_id: PathId) -> LotOut:
    """Read a lot, with its counts, its commonest defects and its warnings."""
    return LotOut.of(*lots.get_lot(backend, caller, lot_id))


@router.get("/lots/{lot_id}/results", openapi_extra=roles.CAPTURE)
def list_results(
    backend: BackendDep, caller: CallerDep, lot_id: PathId, window: PagingDep, flagged: bool = False
) -> PageOut[ResultEntryOut]:
    """List a lot's results, newest first. With `flagged`, only those that the station or a person did not pass."""
    subject, lot = lots.get_lot(backend, caller, lot_id)
    page = lots.list_results(backend, lot, window, flagged=flagged)
    return paged(page, partial(ResultEntryOut.of, backend.blobs, subject.id))


@router.post("/lots/{lot_id}/hold", openapi_extra=roles.REVIEW)
def hold_lot(backend: BackendDep, caller: CallerDep, lot_id: PathId, new: NewHoldChange) -> LotOut:
    """Put a lot on hold."""
    lots.change_hold(backend, caller, lot_id, new, held=True)
    return get_lot(backend, caller, lot_id)


@router.post("/lots/{lot_id}/release", openapi_extra=roles.REVIEW)
def release_lot(backend: BackendDep, caller: CallerDep, lot_id: PathId, new: NewHoldChange) -> LotOut:
    """Release a lot. This is refused while one of its parts has a critical defect that nobody has decided."""
    lots.change_hold(backend, caller, lot_id, new, held=False)
    return get_lot(backend, caller, lot_id)


@router.get("/lots/{lot_id}/trace", openapi_extra=roles.CAPTURE)
def get_lot_trace(backend: BackendDep, caller: CallerDep, lot_id: PathId) -> Trace:
    """Get the signed trace of a lot's holds and releases. It is empty until the first hold."""
    _, lot = lots.get_lot(backend, caller, lot_id)
    return lot.trace


@router.post("/lots/{lot_id}/report", status_code=202, openapi_extra=roles.CAPTURE)
def make_lot_report(backend: BackendDep, caller: CallerDep, lot_id: PathId) -> TaskOut:
    """Make a lot's report. The task's file is a PDF."""
    return TaskOut.of(backend.blobs, report.start_report(backend, caller, lot_id))


@router.post("/lots/{lot_id}/export", status_code=202, openapi_extra=roles.CAPTURE)
def export_lot(backend: BackendDep, caller: CallerDep, lot_id: PathId) -> TaskOut:
    """Export a lot's results, each with its score and limit. The task's file is a CSV."""
    return TaskOut.of(backend.blobs, report.start_export(backend, caller, lot_id))


# Results. They lie under /reviews, since the link in a review mail opens only what lies there.


@router.get("/reviews/{result_id}/part", openapi_extra=roles.CAPTURE | roles.MAILED_LINK)
def get_result(backend: BackendDep, caller: ReviewerDep, result_id: PathId) -> ResultOut:
    """Read one part's result, whether or not it waits for a review."""
    records = results.get_part_records(backend, caller, result_id)
    return ResultOut.of(
        backend.blobs,
        records,
        opinions.opinion_on(backend, records.result),
        may_decide=results.may_decide(caller, records.result),
        may_accept=variants.may_accept(caller, records.result),
        may_ask_model=opinions.may_ask(backend, caller, records.result),
    )


@router.post("/reviews/{result_id}/part", openapi_extra=roles.REVIEW | roles.MAILED_LINK)
def decide_part(backend: BackendDep, caller: ReviewerDep, result_id: PathId, new: NewPartAnswer) -> ResultOut:
    """Pass or reject a part. The first decision stands, and a second gets 409."""
    results.decide_part(backend, caller, result_id, new)
    return get_result(backend, caller, result_id)


@router.post("/reviews/{result_id}/part/variant", status_code=202, openapi_extra=roles.REVIEW)
def accept_variant(backend: BackendDep, caller: CallerDep, result_id: PathId, new: NewVariant | None = None) -> TaskOut:
    """Pass a part and make it a reference. The task's result has `accepted` and, if that is false, `would_pass`."""
    return TaskOut.of(backend.blobs, variants.start_accepting(backend, caller, result_id, new or NewVariant()))


@router.post("/reviews/{result_id}/part/variant/withdrawal", openapi_extra=roles.REVIEW)
def withdraw_variant(backend: BackendDep, caller: CallerDep, result_id: PathId, new: NewWithdrawal) -> ResultOut:
    """Take a variant back: it is no reference any more, and it and the parts passed with it are rejected."""
    variants.withdraw_variant(backend, caller, result_id, new)
    return get_result(backend, caller, result_id)


@router.post("/reviews/{result_id}/part/opinion", status_code=202, openapi_extra=roles.REVIEW)
def ask_model(backend: BackendDep, caller: CallerDep, result_id: PathId) -> TaskOut:
    """Ask the model for a second opinion on the part's worst place. It decides nothing."""
    return TaskOut.of(backend.blobs, opinions.start_opinion(backend, caller, result_id))


@router.get("/reviews/{result_id}/part/trace", openapi_extra=roles.CAPTURE | roles.MAILED_LINK)
def get_result_trace(backend: BackendDep, caller: ReviewerDep, result_id: PathId) -> Trace:
    """Get a result's signed trace, which `relook trace verify` reads."""
    return results.get_part_records(backend, caller, result_id).result.trace
