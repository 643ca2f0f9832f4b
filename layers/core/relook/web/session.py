"""What belongs to the caller: signing in and out, preferences, and the tasks that they started."""

from datetime import timedelta

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from relook.admin.records import identity_provider
from relook.checks.review_mail import LINK_LIFE
from relook.platform import access
from relook.platform.access import Caller, LinkAlreadyUsed
from relook.platform.backends import Backend
from relook.platform.i18n import LANGUAGES
from relook.platform.records.people import Access, Preferences, profile_of
from relook.platform.tasks import starting
from relook.web import language, roles
from relook.web.admin.api import person_out
from relook.web.admin.shapes import PersonOut
from relook.web.dependencies import (
    REVIEW_COOKIE,
    BackendDep,
    CallerDep,
    PathId,
    VisitorDep,
    authenticate_request,
    session_cookie,
    set_cookie,
    visitor,
)
from relook.web.rendering import render
from relook.web.shapes import TaskOut

api = APIRouter(tags=["access"])
tasks_api = APIRouter(tags=["tasks"])
pages = APIRouter()


class Link(BaseModel):
    key: str = Field(max_length=200, description="The part of the link after #.")


class Entered(BaseModel):
    next: str


@api.post("/session", openapi_extra=roles.ANYONE)
def sign_in(backend: BackendDep, link: Link, request: Request, response: Response) -> Entered:
    """Sign a browser in with a personal link. The link in a review mail opens that review alone."""
    try:
        caller = authenticate_request(request, backend, link.key)
    except LinkAlreadyUsed:
        if signed_in := visitor(request, backend, bearer=None):  # most likely the browser that used it
            return home_of(signed_in)
        raise
    if not caller.review_id:
        welcome(backend, caller, access.open_session(backend, link.key), request, response)
        return home_of(caller)
    _restore_preferences(backend, caller, response)
    page = f"/reviews/{caller.review_id}"
    for path in (page, f"/api{page}"):
        set_cookie(backend, response, REVIEW_COOKIE, link.key, LINK_LIFE, path)
    return Entered(next=page)


def welcome(backend: Backend, caller: Caller, session: str, request: Request, response: Response) -> None:
    """Gives a browser that has just signed in its session's cookie and its person's preferences."""
    set_cookie(backend, response, session_cookie(backend), session, access.SESSION_LIFE)
    _restore_preferences(backend, caller, response)
    access.save_preferences(backend, caller, None, language.language_for(request))


def _restore_preferences(backend: Backend, caller: Caller, response: Response) -> None:
    if (kept := profile_of(backend.store, caller.person.id).preferences) != Preferences():
        _set_preferences_cookie(backend, response, kept)


def home_of(caller: Caller) -> Entered:
    return Entered(next="/" if caller.has(Access.REVIEW) else "/round")


@api.get("/session", openapi_extra=roles.CAPTURE)
def who_am_i(backend: BackendDep, caller: CallerDep) -> PersonOut:
    """Read who is signed in."""
    caller.require(Access.CAPTURE)
    return person_out(backend, caller.person)


@api.delete("/session", status_code=204, openapi_extra=roles.ANYONE)
def sign_out(backend: BackendDep, request: Request, response: Response) -> None:
    """Sign the browser out. The personal link stays valid."""
    access.close_session(backend, request.cookies.get(session_cookie(backend), ""))
    response.delete_cookie(session_cookie(backend))


@api.put("/session/preferences", openapi_extra=roles.ANYONE)
def set_preferences(
    backend: BackendDep, caller: VisitorDep, chosen: Preferences, request: Request, response: Response
) -> Preferences:
    """Set this browser's preferences. For someone signed in, they also apply to mail and to their other devices."""
    if caller and caller.has(Access.CAPTURE):
        access.save_preferences(backend, caller, chosen, language.browser_language(request))
    _set_preferences_cookie(backend, response, chosen)
    return chosen


@api.patch("/session/preferences", openapi_extra=roles.ANYONE)
def change_preferences(
    backend: BackendDep, caller: VisitorDep, edited: Preferences, request: Request, response: Response
) -> Preferences:
    """Change some preferences. What is left out stays as it is."""
    present = profile_of(backend.store, caller.person.id).preferences if caller else language.preferences_of(request)
    return set_preferences(backend, caller, present.but(**edited.model_dump(exclude_unset=True)), request, response)


def _set_preferences_cookie(backend: Backend, response: Response, chosen: Preferences) -> None:
    set_cookie(backend, response, language.COOKIE, language.as_cookie(chosen), timedelta(days=400))


@tasks_api.get("/tasks/{task_id}", openapi_extra=roles.CAPTURE)
def get_task(backend: BackendDep, caller: CallerDep, task_id: PathId) -> TaskOut:
    """Read a task.

    Poll it until its status is `done` or `failed`. Only whoever started it can see it, and for a day.
    """
    return TaskOut.of(backend.blobs, starting.get_task(backend, caller, task_id))


@tasks_api.post("/tasks/{task_id}/uploaded", openapi_extra=roles.CAPTURE)
def confirm_upload(backend: BackendDep, caller: CallerDep, task_id: PathId) -> TaskOut:
    """Say that a task's input file has been sent, which starts the task."""
    return TaskOut.of(backend.blobs, starting.confirm_upload(backend, caller, task_id))


@pages.get("/enter")
@pages.get("/enter/{check_id}")
def enter(request: Request, backend: BackendDep) -> Response:
    provider = identity_provider(backend.store)
    return render(request, "enter", check_id=request.path_params.get("check_id"), company=provider and provider.label)


@pages.get("/preferences")
def preferences_page(request: Request, caller: VisitorDep) -> Response:
    return render(request, "preferences", languages=LANGUAGES)
