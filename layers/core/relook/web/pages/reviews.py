"""Reviews and their queue."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from relook.admin import people
from relook.checks import reviewing
from relook.checks.records.reviews import DECIDED_AT
from relook.web.api import reviews as reviews_api
from relook.web.api import subjects as subjects_api
from relook.web.context import BackendDep, CallerDep, Paging, PathId, Reviewer
from relook.web.pages import GLANCE
from relook.web.rendering import render

router = APIRouter()


@router.get("/reviews")
def queue_page(request: Request, backend: BackendDep, caller: CallerDep, window: Paging) -> Response:
    return render(
        request,
        "queue",
        queue=reviews_api.list_queue(backend, caller, window),
        provisional=subjects_api.list_provisional(backend, caller, GLANCE),
        unconfirmed=people.list_unconfirmed(backend, caller),
    )


@router.get("/reviews/{check_id}")
def review_page(request: Request, backend: BackendDep, caller: Reviewer, check_id: PathId) -> Response:
    if own_page := DECIDED_AT.get(reviewing.find_review(backend, caller, check_id).question):
        return RedirectResponse(f"/reviews/{check_id}/{own_page}", 303)
    return render(request, "review", review=reviews_api.get_review(backend, caller, check_id))


@router.get("/reviews/{check_id}/replay")
def replay_page(request: Request, backend: BackendDep, caller: Reviewer, check_id: PathId) -> Response:
    return render(request, "replay", replay=reviews_api.get_replay(backend, caller, check_id), of_review=True)
