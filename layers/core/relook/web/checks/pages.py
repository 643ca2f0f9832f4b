"""The pages for checks: sending a photo, its result, its trace, and the queue of reviews."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from relook.admin import people
from relook.assets.details import photo_pair
from relook.assets.reporting import list_first_photos
from relook.assets.round import deciding_check, next_step
from relook.checks import lookup, reviewing, starting
from relook.checks.records.checks import Status
from relook.checks.records.reviews import DECIDED_AT
from relook.checks.starting import NewCheck
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.paging import Window
from relook.platform.records.people import Access
from relook.web import round as round_api
from relook.web.assets import api as assets_api
from relook.web.assets.pages import FIRST_FEW, walk_of
from relook.web.assets.shapes import NextStepOut, PairOut
from relook.web.checks import api
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId, ReviewerDep
from relook.web.rendering import render

router = APIRouter()


@router.get("/upload")
def upload_page(
    request: Request, backend: BackendDep, caller: CallerDep, new: Annotated[NewCheck, Query()]
) -> Response:
    caller.require(Access.CAPTURE)
    new = new.but(review_first=bool(new.closes))  # on the pages, a person sees before and after first
    draft = starting.draft_check(backend, caller, new, check_id="")
    subject = assets_api.get_subject(backend, caller, draft.subject_id) if draft.subject_id else None
    view = assets_api.get_view(backend, caller, draft.subject_id, draft.view_id) if draft.view_id else None
    stops = round_api.list_stops(backend, caller, draft.subject_id) if view else []
    stop = next((stop for stop in stops if stop.view_id == draft.view_id), None)
    first_shot = lookup.get_check(backend, caller, new.second_to) if new.second_to else None
    step = NextStepOut.of(next_step(backend.store, first_shot)) if first_shot else None
    return render(request, "upload", new=new, subject=subject, view=view, stop=stop, next_step=step)


@router.get("/checks/{check_id}")
def result_page(request: Request, backend: BackendDep, caller: CallerDep, check_id: PathId) -> Response:
    check = lookup.get_check(backend, caller, check_id)
    if check.review_first and check.status is Status.IN_REVIEW and not check.error and caller.has(Access.REVIEW):
        return RedirectResponse(f"/reviews/{check_id}", 303)
    return _result(request, backend, caller, check_id, "result")


@router.get("/checks/{check_id}/verdict")
def verdict_fragment(request: Request, backend: BackendDep, caller: CallerDep, check_id: PathId) -> Response:
    """The top of the result page alone, which the round shows in its own page."""
    return _result(request, backend, caller, check_id, "verdict")


def _result(request: Request, backend: Backend, caller: Caller, check_id: str, template: str) -> Response:
    check = lookup.get_check(backend, caller, check_id)
    subject = assets_api.get_subject(backend, caller, check.subject_id) if check.subject_id else None
    return render(
        request,
        template,
        on_round=template == "verdict",
        check=api.check_out(backend, check),
        pair=PairOut.of(backend.blobs, photo_pair(backend, check)),
        trace=check.trace,
        next_step=next_step(backend.store, deciding_check(backend.store, check)),
        again=starting.request_like(check).model_dump(exclude_defaults=True, exclude={"captured_at"}),
        subject=subject,
        view=next((view for view in subject.views if view.id == check.view_id), None) if subject else None,
        walk=walk_of(backend, caller, subject),
    )


@router.get("/checks/{check_id}/replay")
def replay_page(request: Request, backend: BackendDep, caller: CallerDep, check_id: PathId) -> Response:
    return render(request, "replay", replay=api.get_replay(backend, caller, check_id), of_review=False)


@router.get("/reviews")
def queue_page(request: Request, backend: BackendDep, caller: CallerDep, window: PagingDep) -> Response:
    return render(
        request,
        "queue",
        queue=api.list_queue(backend, caller, window),
        provisional=assets_api.list_provisional(backend, caller, FIRST_FEW),
        has_first_photos=bool(list_first_photos(backend, caller, Window(limit=1)).items),
        unconfirmed=people.list_unconfirmed(backend, caller),
    )


@router.get("/reviews/{check_id}")
def review_page(request: Request, backend: BackendDep, caller: ReviewerDep, check_id: PathId) -> Response:
    if own_page := DECIDED_AT.get(reviewing.find_review(backend, caller, check_id).question):
        return RedirectResponse(f"/reviews/{check_id}/{own_page}", 303)
    return render(request, "review", review=api.get_review(backend, caller, check_id))


@router.get("/reviews/{check_id}/replay")
def review_replay_page(request: Request, backend: BackendDep, caller: ReviewerDep, check_id: PathId) -> Response:
    return render(request, "replay", replay=api.get_review_replay(backend, caller, check_id), of_review=True)
