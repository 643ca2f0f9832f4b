"""The guide: its API, and the panel that a job's or an asset's page fetches."""

from fastapi import APIRouter, Request, Response

from relook.agents import guide
from relook.agents.guide import NewTurn
from relook.agents.records import Turn
from relook.checks.records.subjects import Use
from relook.model.settings import has_model
from relook.platform.paging import Window
from relook.web import roles
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId
from relook.web.rendering import render
from relook.web.shapes import PageOut, TaskOut, paged

api = APIRouter(tags=["guide"])
pages = APIRouter()


SHOWN_TURNS = 10


@api.post("/subjects/{subject_id}/guide", status_code=202, openapi_extra=roles.CAPTURE)
def begin_turn(backend: BackendDep, caller: CallerDep, subject_id: PathId, new: NewTurn) -> TaskOut:
    """Ask the guide about an asset or a job. The task's result is the turn."""
    return TaskOut.of(backend.blobs, guide.begin_turn(backend, caller, subject_id, new))


@api.get("/subjects/{subject_id}/guide", openapi_extra=roles.CAPTURE)
def list_turns(backend: BackendDep, caller: CallerDep, subject_id: PathId, window: PagingDep) -> PageOut[Turn]:
    """List your own questions to the guide and its answers, newest first."""
    return paged(guide.list_turns(backend, caller, subject_id, window), lambda turn: turn)


@pages.get("/subjects/{subject_id}/guide")
def guide_panel(request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId) -> Response:
    of_a_job = guide.guided_subject(backend, caller, subject_id).use is Use.JOB
    if not has_model(backend):
        return Response(status_code=204)
    newest_first = guide.list_turns(backend, caller, subject_id, Window(limit=SHOWN_TURNS)).items
    return render(request, "guide_panel", turns=list(reversed(newest_first)), of_a_job=of_a_job)
