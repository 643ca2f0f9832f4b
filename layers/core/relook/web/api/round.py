from datetime import datetime
from typing import Annotated, Self

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from relook.assets import register
from relook.assets.search import DueSearch
from relook.checks import lookup
from relook.checks.records.subjects import Subject, View
from relook.platform.backends import Backend
from relook.platform.inputs import Site
from relook.web.context import BackendDep, CallerDep, Paging, PathId
from relook.web.shapes import PageOut, paged, picture_url

router = APIRouter(prefix="/round", tags=["checks"])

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
    def of(cls, backend: Backend, subject: Subject, view: View) -> Self:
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
            baseline_url=picture_url(backend, view.picture_key),
        )


@router.get("")
def list_round(
    backend: BackendDep, caller: CallerDep, window: Paging, site: Annotated[Site | None, Query()] = None
) -> PageOut[StopOut]:
    """The views that are due, or will be within a day. Longest due first."""
    due = register.list_due(backend, caller, window, DueSearch(site=site, within_days=AHEAD_DAYS))
    return paged(due, lambda pair: StopOut.of(backend, *pair))


@router.get("/{subject_id}")
def list_stops(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> list[StopOut]:
    """The views in use of the subject that a label names, due or not."""
    subject = lookup.get_subject(backend, caller, subject_id)
    return [StopOut.of(backend, subject, view) for view in lookup.views_of(backend, subject) if not view.retired]
