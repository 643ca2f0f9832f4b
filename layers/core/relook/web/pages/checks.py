"""Sending a photo, and its result."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from relook.checks import lookup, starting
from relook.checks.starting import NewCheck
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.records.people import Access
from relook.web.api import round as round_api
from relook.web.api import samples as samples_api
from relook.web.api import subjects as subjects_api
from relook.web.context import BackendDep, CallerDep, PathId
from relook.web.rendering import render
from relook.web.shapes.checks import CheckOut
from relook.web.shapes.pictures import PairOut

router = APIRouter()


@router.get("/upload")
def upload_page(
    request: Request, backend: BackendDep, caller: CallerDep, new: Annotated[NewCheck, Query()]
) -> Response:
    caller.require(Access.CAPTURE)
    draft = starting.draft_check(backend, caller, new, check_id="")
    subject = subjects_api.get_subject(backend, caller, draft.subject_id) if draft.subject_id else None
    view = subjects_api.get_view(backend, caller, draft.subject_id, draft.view_id) if draft.view_id else None
    stops = round_api.list_stops(backend, caller, draft.subject_id) if view else []
    stop = next((stop for stop in stops if stop.view_id == draft.view_id), None)
    return render(request, "upload", new=new, subject=subject, view=view, stop=stop)


@router.get("/checks/{check_id}")
def result_page(request: Request, backend: BackendDep, caller: CallerDep, check_id: PathId) -> Response:
    return _result(request, backend, caller, check_id, "result")


@router.get("/checks/{check_id}/verdict")
def verdict_part(request: Request, backend: BackendDep, caller: CallerDep, check_id: PathId) -> Response:
    """The top of the result page alone, which the round shows without leaving its own."""
    return _result(request, backend, caller, check_id, "verdict")


def _result(request: Request, backend: Backend, caller: Caller, check_id: str, template: str) -> Response:
    check = lookup.get_check(backend, caller, check_id)
    subject = subjects_api.get_subject(backend, caller, check.subject_id) if check.subject_id else None
    return render(
        request,
        template,
        on_round=template == "verdict",
        check=CheckOut.of(backend, check),
        pair=PairOut.of(backend, check),
        trace=check.trace,
        again=starting.request_like(check).model_dump(exclude_defaults=True, exclude={"captured_at"}),
        subject=subject,
        view=next((view for view in subject.views if view.id == check.view_id), None) if subject else None,
        walk=samples_api.walk_of(backend, caller, subject),
    )
