from fastapi import APIRouter

from relook.jobs import manuals
from relook.jobs.manuals import NewManual
from relook.jobs.records.manuals import Manual
from relook.web.context import BackendDep, CallerDep, PathId
from relook.web.shapes.tasks import TaskOut

router = APIRouter(tags=["manuals"])


@router.post("/manuals", status_code=202)
def begin_manual(backend: BackendDep, caller: CallerDep, new: NewManual) -> TaskOut:
    """The task's result is the manual. Its `id` is a new job's `manual_id`."""
    return TaskOut.of(backend, manuals.begin_manual(backend, caller, new))


@router.get("/manuals/{manual_id}")
def get_manual(backend: BackendDep, caller: CallerDep, manual_id: PathId) -> Manual:
    return manuals.get_manual(backend, caller, manual_id)
