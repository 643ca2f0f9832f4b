"""The round: the one page that a phone keeps and that works with no signal, and the list of stops that it shows."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Self

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from relook.assets import register
from relook.assets.search import DueSearch
from relook.checks import lookup
from relook.checks.records.subjects import Subject, View
from relook.platform.backends.blobs import Blobs
from relook.platform.inputs import Site
from relook.platform.records.people import Access
from relook.web import roles
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId
from relook.web.rendering import render
from relook.web.shapes import PageOut, paged, picture_url

api = APIRouter(tags=["checks"])
pages = APIRouter()


AHEAD_DAYS = 1  # a round that is fetched in the morning must last until the phone has a signal again


class StopOut(BaseModel):
    """What a phone needs to photograph one view with no signal."""

    subject_id: str
    view_id: str
    name: str
    view_name: str
    tag: str
    site: str
    thermal: bool
    due_at: datetime | None
    overdue_at: datetime | None
    baseline_url: str | None = Field(description="Its path changes only when the picture does.")

    @classmethod
    def of(cls, blobs: Blobs, subject: Subject, view: View) -> Self:
        return cls(
            subject_id=subject.id,
            view_id=view.id,
            name=subject.name,
            view_name=view.name,
            tag=subject.tag,
            site=subject.site,
            thermal=view.thermal,
            due_at=view.due_at,
            overdue_at=view.overdue_at,
            baseline_url=picture_url(blobs, view.picture_key),
        )


@api.get("/round", openapi_extra=roles.CAPTURE)
def list_round(
    backend: BackendDep, caller: CallerDep, window: PagingDep, site: Annotated[Site | None, Query()] = None
) -> PageOut[StopOut]:
    """List the views that are due, or will be within a day, the longest due first."""
    due = register.list_due(backend, caller, window, DueSearch(site=site, within_days=AHEAD_DAYS))
    return paged(due, lambda pair: StopOut.of(backend.blobs, *pair))


@api.get("/round/{subject_id}", openapi_extra=roles.CAPTURE)
def list_stops(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> list[StopOut]:
    """List a subject's views in use, due or not, as after scanning its label."""
    subject = lookup.get_subject(backend, caller, subject_id)
    return [StopOut.of(backend.blobs, subject, view) for view in lookup.views_of(backend, subject) if not view.retired]


@pages.get("/round")
def round_page(request: Request, caller: CallerDep) -> Response:
    caller.require(Access.CAPTURE)
    return render(request, "round", offers_certificate=hasattr(request.app.state, "authority"))


@pages.get("/round-worker.js")
def service_worker() -> Response:
    """The script that keeps the round working offline.

    A worker controls only its own folder, so it is not in /static.
    """
    return FileResponse(Path(__file__).parent / "static/phone/worker.js")
