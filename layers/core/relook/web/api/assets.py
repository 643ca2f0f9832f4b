"""Many assets at once: importing them, loading their photos, and printing their labels."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from relook.assets import importing, labels
from relook.assets.importing import ImportOptions
from relook.assets.labels import LabelOrder
from relook.assets.loading import Purpose, staged
from relook.assets.loading.staged import Listing, LoadOrder, Staged, Upload
from relook.web.context import BackendDep, CallerDep, PathId
from relook.web.shapes.tasks import TaskOut

router = APIRouter(tags=["subjects"])


class LoadStart(BaseModel, extra="forbid"):
    purpose: Purpose


@router.post("/imports", status_code=202)
def start_import(backend: BackendDep, caller: CallerDep, options: ImportOptions) -> TaskOut:
    """The task waits for a CSV or xlsx file. Its result says what was done, and what is wrong with which row."""
    return TaskOut.of(backend, importing.start_import(backend, caller, options))


@router.post("/labels", status_code=202)
def print_labels(backend: BackendDep, caller: CallerDep, order: LabelOrder) -> TaskOut:
    """The task's file is a PDF, to be printed at actual size."""
    return TaskOut.of(backend, labels.start_labels(backend, caller, order))


@router.post("/photo-loads", status_code=201)
def list_photos(backend: BackendDep, caller: CallerDep, listing: Listing) -> Staged:
    """Says where each file would go, by its path. Nothing is loaded yet."""
    return staged.stage(backend, caller, listing)


@router.get("/photo-loads/{load_id}/uploads")
def sign_uploads(
    backend: BackendDep, caller: CallerDep, load_id: PathId, start: Annotated[int, Query(ge=0)] = 0
) -> list[Upload]:
    """Forms for the next photos that have a place, counted from `start`. Empty after the last."""
    return staged.uploads(backend, caller, load_id, start)


@router.post("/photo-loads/{load_id}/start", status_code=202)
def start_load(backend: BackendDep, caller: CallerDep, load_id: PathId, start: LoadStart) -> TaskOut:
    """Sent again, it gives the same task."""
    return TaskOut.of(backend, staged.start_load(backend, caller, LoadOrder(load_id=load_id, purpose=start.purpose)))
