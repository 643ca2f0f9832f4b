from fastapi import APIRouter

from relook.platform.tasks import starting
from relook.web.context import BackendDep, CallerDep, PathId
from relook.web.shapes.tasks import TaskOut

router = APIRouter(tags=["tasks"])


@router.get("/tasks/{task_id}")
def get_task(backend: BackendDep, caller: CallerDep, task_id: PathId) -> TaskOut:
    """Ask until the status is `done` or `failed`. Only whoever started a task can see it, and for a day."""
    return TaskOut.of(backend, starting.get_task(backend, caller, task_id))


@router.post("/tasks/{task_id}/uploaded")
def confirm_upload(backend: BackendDep, caller: CallerDep, task_id: PathId) -> TaskOut:
    """Says that the task's input file has been sent, and starts it."""
    return TaskOut.of(backend, starting.confirm_upload(backend, caller, task_id))
