from fastapi import APIRouter

from relook.admin import erasure
from relook.assets import retiring
from relook.assets.retiring import Replacement
from relook.web.api.subjects import VIEW
from relook.web.context import BackendDep, CallerDep, PathId
from relook.web.shapes.subjects import SubjectOut, ViewOut
from relook.web.shapes.tasks import TaskOut

router = APIRouter(tags=["subjects"])


@router.post("/subjects/{subject_id}/retire")
def retire_asset(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> SubjectOut:
    """It leaves the lists and takes no more photos. Its history, reviews and findings stay."""
    return SubjectOut.of(backend, retiring.retire_asset(backend, caller, subject_id))


@router.post("/subjects/{subject_id}/restore")
def restore_asset(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> SubjectOut:
    return SubjectOut.of(backend, retiring.restore_asset(backend, caller, subject_id))


@router.post("/subjects/{subject_id}/replace", status_code=201)
def replace_asset(backend: BackendDep, caller: CallerDep, subject_id: PathId, replacement: Replacement) -> SubjectOut:
    """Retires it, and gives a new asset with the same views and no baselines. Sent again, it gives the same one."""
    return SubjectOut.of(backend, retiring.replace_asset(backend, caller, subject_id, replacement))


@router.post(VIEW + "/retire")
def retire_view(backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId) -> ViewOut:
    return ViewOut.of(backend, retiring.retire_view(backend, caller, subject_id, view_id))


@router.post(VIEW + "/restore")
def restore_view(backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId) -> ViewOut:
    return ViewOut.of(backend, retiring.restore_view(backend, caller, subject_id, view_id))


@router.delete("/subjects/{subject_id}", status_code=202)
def delete_subject(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> TaskOut:
    """An asset, a job or a part type, with all its photos, checks, reviews and findings. It cannot be undone."""
    return TaskOut.of(backend, erasure.start_deletion(backend, caller, subject_id))
