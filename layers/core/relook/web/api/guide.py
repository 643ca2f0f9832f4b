from fastapi import APIRouter

from relook.agents import guide
from relook.agents.guide import NewTurn
from relook.agents.records import Turn
from relook.web.context import BackendDep, CallerDep, Paging, PathId
from relook.web.shapes import PageOut, paged
from relook.web.shapes.tasks import TaskOut

router = APIRouter(tags=["guide"])


@router.post("/subjects/{subject_id}/guide", status_code=202)
def begin_turn(backend: BackendDep, caller: CallerDep, subject_id: PathId, new: NewTurn) -> TaskOut:
    """Ask the guide about an asset or a job. The task's result is the turn."""
    return TaskOut.of(backend, guide.begin_turn(backend, caller, subject_id, new))


@router.get("/subjects/{subject_id}/guide")
def list_turns(backend: BackendDep, caller: CallerDep, subject_id: PathId, window: Paging) -> PageOut[Turn]:
    """Your own turns, newest first."""
    return paged(guide.list_turns(backend, caller, subject_id, window), lambda turn: turn)
