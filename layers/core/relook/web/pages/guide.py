"""The guide's panel, which a job's or an asset's page fetches, and a manual's pages."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from relook.agents import guide
from relook.checks.records.subjects import Use
from relook.jobs.manuals import get_manual
from relook.jobs.manuals.pages import pages_of
from relook.model.settings import has_model
from relook.platform.errors import NotFound
from relook.platform.paging import Window
from relook.web.context import BackendDep, CallerDep, PathId
from relook.web.rendering import render

router = APIRouter()

SHOWN_TURNS = 10


@router.get("/subjects/{subject_id}/guide")
def guide_panel(request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId) -> Response:
    of_a_job = guide.guided_subject(backend, caller, subject_id).use is Use.JOB
    if not has_model(backend):
        return Response(status_code=204)
    turns = guide.list_turns(backend, caller, subject_id, Window(limit=SHOWN_TURNS)).items[::-1]
    return render(request, "guide_panel", turns=turns, of_a_job=of_a_job)


@router.get("/manuals/{manual_id}")
def manual_page(
    request: Request, backend: BackendDep, caller: CallerDep, manual_id: PathId, page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    manual = get_manual(backend, caller, manual_id)
    if page > manual.pages:
        raise NotFound("The manual has no such page.")
    return render(request, "manual", manual=manual, number=page, text=pages_of(backend, manual)[page - 1])
