from functools import partial
from typing import Annotated

from fastapi import APIRouter, Body, Path, Query

from relook.parts import ingest, lots, part_types, references, replay
from relook.parts.ingest import Batch
from relook.parts.part_types import SHA256_PATTERN, NewPartType, PartTypeChanges
from relook.parts.references import NewReferences
from relook.parts.replay import NewReplay
from relook.platform.inputs import MAX_NAME_LENGTH
from relook.web.context import BackendDep, CallerDep, Paging, PathId
from relook.web.shapes import PageOut, paged
from relook.web.shapes.parts import LotOut, PartTypeOut, Receipt
from relook.web.shapes.tasks import TaskOut

router = APIRouter(prefix="/parts", tags=["parts"])


@router.get("")
def list_part_types(
    backend: BackendDep, caller: CallerDep, window: Paging, name: Annotated[str, Query(max_length=MAX_NAME_LENGTH)] = ""
) -> PageOut[PartTypeOut]:
    """By name. With `name`, only those that are called so, in any case."""
    return paged(part_types.list_part_types(backend, caller, window, name), partial(PartTypeOut.of, backend))


@router.post("", status_code=201)
def create_part_type(backend: BackendDep, caller: CallerDep, new: NewPartType) -> PartTypeOut:
    return PartTypeOut.of(backend, part_types.create_part_type(backend, caller, new))


@router.get("/{part_id}")
def get_part_type(backend: BackendDep, caller: CallerDep, part_id: PathId) -> PartTypeOut:
    return PartTypeOut.of(backend, part_types.get_part_type(backend, caller, part_id))


@router.patch("/{part_id}")
def change_part_type(backend: BackendDep, caller: CallerDep, part_id: PathId, changes: PartTypeChanges) -> PartTypeOut:
    """Stations take the change up by themselves."""
    return PartTypeOut.of(backend, part_types.change_part_type(backend, caller, part_id, changes))


@router.post("/{part_id}/references", status_code=202)
def add_references(
    backend: BackendDep, caller: CallerDep, part_id: PathId, new: NewReferences | None = None
) -> TaskOut:
    """The task's result is the new calibration."""
    return TaskOut.of(backend, references.start_adding(backend, caller, part_id, new or NewReferences()))


@router.post("/{part_id}/calibration", status_code=202)
def calibrate(backend: BackendDep, caller: CallerDep, part_id: PathId) -> TaskOut:
    return TaskOut.of(backend, references.start_calibrating(backend, caller, part_id))


@router.post("/{part_id}/replay", status_code=202)
def replay_history(backend: BackendDep, caller: CallerDep, part_id: PathId, new: NewReplay) -> TaskOut:
    """What the latest parts would have come to under other thresholds. It changes nothing."""
    return TaskOut.of(backend, replay.start_replay(backend, caller, part_id, new))


@router.put("/{part_id}/pictures/{sha256}", status_code=204)
def keep_picture(
    backend: BackendDep,
    caller: CallerDep,
    part_id: PathId,
    sha256: Annotated[str, Path(pattern=SHA256_PATTERN)],
    jpeg: Annotated[bytes, Body(media_type="image/jpeg")],
) -> None:
    """A picture that a result or a reference is about to name."""
    part_types.keep_picture(backend, caller, part_id, sha256, jpeg)


@router.post("/{part_id}/results")
def report_results(backend: BackendDep, caller: CallerDep, part_id: PathId, batch: Batch) -> Receipt:
    """A station's batch. A result whose id is known is not stored again."""
    new = ingest.ingest(backend, caller, part_id, batch)
    return Receipt(received=[result.id for result in batch.results], new=new)


@router.get("/{part_id}/lots")
def list_lots(backend: BackendDep, caller: CallerDep, part_id: PathId, window: Paging) -> PageOut[LotOut]:
    """Newest first."""
    subject = part_types.get_part_type(backend, caller, part_id).subject
    return paged(lots.list_lots(backend, subject, window), partial(LotOut.of, subject))
