"""The round: the one page that a phone keeps and that works with no signal, and the answers that it shows.

The server says what state each stop and each sent photo is in. The phone keeps the latest answers, and infers nothing.
"""

from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Self

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from relook.assets import register, route_rounds
from relook.assets.round import AHEAD_DAYS, Need, NextStep, deciding_check, listed_from, next_step, next_step_of_view
from relook.assets.search import DueSearch
from relook.checks import lookup
from relook.checks.readings import attempt_before
from relook.checks.records.checks import Check, Outcome, Status, notes_on
from relook.checks.records.questions import ReadingState, ViewQuestion
from relook.checks.records.subjects import Subject, View
from relook.checks.wording import READING_LABELS, state_code
from relook.messages import Message
from relook.platform.backends import Backend
from relook.platform.inputs import Id, SiteName
from relook.platform.records.people import Access
from relook.programme.inspection_routes import find_route, get_route
from relook.programme.records import InspectionRoute, Stop
from relook.results import Verdict
from relook.web import roles
from relook.web.assets.api import SearchDep
from relook.web.assets.shapes import NextStepOut
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId
from relook.web.language import TranslatedStr
from relook.web.reading_shapes import ReadingOut
from relook.web.rendering import render
from relook.web.shapes import PageOut, paged, picture_url

api = APIRouter(tags=["checks"])
pages = APIRouter()


class RoutePlaceOut(BaseModel):
    """Where a stop lies on its inspection route."""

    id: str
    name: str
    owner_id: str
    position: int = Field(description="From 1.")

    @classmethod
    def of(cls, route: InspectionRoute | None, view: View) -> Self | None:
        stop = Stop(view.subject_id, view.id)
        if route is None or route.site != view.site or stop not in route.stops:
            return None
        return cls(id=route.id, name=route.name, owner_id=route.owner_id, position=route.stops.index(stop) + 1)


class StopOut(BaseModel):
    """What a phone needs to photograph one view with no signal."""

    subject_id: str
    view_id: str
    name: str
    view_name: str
    tag: str
    site: str
    thermal: bool
    interval_days: int | None
    period_days: int | None = Field(description="About how many days lie between two inspections, on a route too.")
    route: RoutePlaceOut | None = Field(default=None, description="Never given by `/stops`.")
    listed_from: datetime | None = Field(description="When it comes onto the list of views to photograph.")
    due_at: datetime | None
    overdue_at: datetime | None
    as_of: datetime = Field(description="The server's time of this answer.")
    next_step: NextStepOut | None = Field(description="What the photos since its last inspection are waiting for.")
    baseline_url: str | None = Field(description="Its path changes only when the picture does.")
    questions: tuple[ViewQuestion, ...]
    questions_version: int
    answered: list[ReadingOut] = Field(default=[], description="What came with the photo that is to be taken again.")

    @classmethod
    def of(cls, backend: Backend, subject: Subject, view: View, step: NextStep | None = None) -> Self:
        return cls(
            subject_id=subject.id,
            view_id=view.id,
            name=subject.name,
            view_name=view.name,
            tag=subject.tag,
            site=subject.site,
            thermal=view.thermal,
            interval_days=view.interval_days,
            period_days=view.period_days,
            listed_from=listed_from(view),
            as_of=backend.now(),
            next_step=NextStepOut.of(step),
            due_at=view.due_at,
            overdue_at=view.overdue_at,
            baseline_url=picture_url(backend.blobs, view.picture_key),
            questions=view.questions,
            questions_version=view.questions_version,
        )


class FlagOut(BaseModel):
    """A short remark on a photo, beside its state."""

    tone: str
    text: TranslatedStr


class SentPhotoOut(BaseModel):
    """What became of a photo. All but `status` follow its second shot, its dispute, or the review that it joined."""

    id: str
    status: Status
    state: str = Field(description="The outcome or, until there is one, the status.")
    label: str = Field(description="As `state`, but `known_damage` for an unchanged photo of an open finding's view.")
    settled: bool = Field(description="False while another photo or a decision may still change this answer.")
    bad_news: bool = Field(description="A change, a review, or anything else that should not be overlooked.")
    flags: list[FlagOut]
    next_step: NextStepOut | None
    stop: StopOut | None = Field(description="Its view as it is now. Null while it runs, or if it was not recognised.")


def _current_stop(
    backend: Backend, subject: Subject, view: View, *, route_of: Callable[[str], InspectionRoute | None] | None = None
) -> StopOut:
    """`route_of` finds a route by its id, so that a list reads each only once."""
    stop = StopOut.of(backend, subject, view, next_step_of_view(backend.store, view, backend.now()))
    if view.route_id:
        route_of = route_of or partial(find_route, backend.store)
        stop.route = RoutePlaceOut.of(route_of(view.route_id), view)
    if stop.next_step and view.questions and (attempt := attempt_before(backend.store, view, backend.now())):
        stop.answered = ReadingOut.of_all(attempt.readings)
    return stop


def _flags(check: Check, view: View | None) -> list[FlagOut]:
    applies = {
        ("bad", Message("Changed")): check.status is Status.IN_REVIEW and check.verdict is Verdict.CHANGED,
        READING_LABELS[ReadingState.OUT_OF_LIMITS]: check.readings_state is ReadingState.OUT_OF_LIMITS,
        ("warn", Message("Only partly seen")): check.out_of_frame,
        ("warn", Message("Old photo")): check.old_photo,
        ("warn", Message("Is this the right asset?")): check.looks_like and view and view.provisional,
    }
    return [FlagOut(tone=tone, text=text) for (tone, text), holds in applies.items() if holds]


@api.get("/round", openapi_extra=roles.CAPTURE)
def list_round(
    backend: BackendDep,
    caller: CallerDep,
    window: PagingDep,
    site: Annotated[SiteName | None, Query()] = None,
    route_id: Annotated[Id | None, Query(description="Only this inspection route's stops.")] = None,
    own_routes: Annotated[bool, Query(description="Only the stops of the routes that you own.")] = False,
) -> PageOut[StopOut]:
    """List the views that are due, or will be within a day: the longest due first, or a route's in its order."""
    if route_id or own_routes:
        routes = [get_route(backend, caller, route_id)] if route_id else route_rounds.own_routes(backend, caller, site)
        due = route_rounds.due_in_order(backend, caller, routes, window)
    else:
        due = register.list_due(backend, caller, window, DueSearch(site=site, within_days=AHEAD_DAYS))
    route_of = cache(partial(find_route, backend.store))
    return paged(due, lambda pair: _current_stop(backend, *pair, route_of=route_of))


@api.get("/round/{subject_id}", openapi_extra=roles.CAPTURE)
def list_stops(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> list[StopOut]:
    """List a subject's views in use, due or not, as after scanning its label."""
    subject = lookup.get_subject(backend, caller, subject_id)
    return [_current_stop(backend, subject, view) for view in lookup.views_of(backend, subject) if not view.retired]


@api.get("/stops", openapi_extra=roles.CAPTURE)
def list_all_stops(backend: BackendDep, caller: CallerDep, window: PagingDep, search: SearchDep) -> PageOut[StopOut]:
    """List the views of all assets in use, due or not, without `next_step`. `limit` counts assets."""
    subjects = register.list_subjects(backend, caller, window, search)
    stops = [
        StopOut.of(backend, subject, view)
        for subject in subjects.items
        for view in lookup.views_of(backend, subject)
        if view.on_rounds
    ]
    return PageOut(items=stops, cursor=subjects.cursor)


@api.get("/checks/{check_id}/state", openapi_extra=roles.CAPTURE)
def get_photo_state(backend: BackendDep, caller: CallerDep, check_id: PathId) -> SentPhotoOut:
    """Read what became of a photo, and the state of its view, as the round shows them."""
    check = lookup.get_check(backend, caller, check_id)
    deciding = deciding_check(backend.store, check)
    view = None if check.status is Status.RUNNING else lookup.view_if_any(backend.store, check)
    flags, step = _flags(deciding, view), next_step(backend.store, deciding)
    if check.seal and any(note.reported_in for note in notes_on(backend.store, check.id)):
        flags.append(FlagOut(tone="warn", text=Message("Damage reported")))
    if step and step.need is Need.PHOTO and view and view.inspected_at and view.inspected_at >= check.captured_at:
        step = None  # another photo has done the inspection since
    return SentPhotoOut(
        id=check.id,
        status=check.status,
        state=deciding.outcome or deciding.status,
        label=state_code(deciding),
        settled=deciding.status is Status.FINISHED and not (step and view),
        bad_news=deciding.status is Status.IN_REVIEW
        or bool(flags)
        or deciding.outcome in (Outcome.LOGGED, Outcome.CONFIRMED, Outcome.READING_CONFIRMED),
        flags=flags,
        next_step=NextStepOut.of(step),
        stop=_current_stop(backend, lookup.subject_of(backend.store, check), view) if view else None,
    )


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
