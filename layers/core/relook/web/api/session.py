"""Trading a link for a cookie."""

from datetime import timedelta

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from relook.checks.review_mail import LINK_LIFE
from relook.platform import access
from relook.platform.backends import Backend
from relook.platform.records.people import Access, Preferences, profile_of
from relook.web import language
from relook.web.context import REVIEW_COOKIE, BackendDep, CallerDep, Visitor, admitted, session_cookie, set_cookie
from relook.web.shapes.people import PersonOut

router = APIRouter(prefix="/session", tags=["access"])


class Link(BaseModel):
    key: str = Field(max_length=200, description="The part of the link after #.")


class Entered(BaseModel):
    next: str


@router.post("")
def sign_in(backend: BackendDep, link: Link, request: Request, response: Response) -> Entered:
    """A personal link signs the browser in. The link in a review mail lets it into that review alone."""
    caller = admitted(request, backend, link.key)
    if (kept := profile_of(backend.store, caller.person.id).preferences) != Preferences():
        _keep_in_browser(backend, response, kept)
    if not caller.review_id:
        set_cookie(
            backend, response, session_cookie(backend), access.open_session(backend, caller), access.SESSION_LIFE
        )
        access.remember(backend, caller, None, language.language_for(request))
        return Entered(next="/" if caller.has(Access.REVIEW) else "/round")
    page = f"/reviews/{caller.review_id}"
    for path in (page, f"/api{page}"):
        set_cookie(backend, response, REVIEW_COOKIE, link.key, LINK_LIFE, path)
    return Entered(next=page)


@router.get("")
def who_am_i(backend: BackendDep, caller: CallerDep) -> PersonOut:
    caller.require(Access.CAPTURE)
    return PersonOut.of(backend, caller.person)


@router.delete("", status_code=204)
def sign_out(backend: BackendDep, request: Request, response: Response) -> None:
    access.close_session(backend, request.cookies.get(session_cookie(backend), ""))
    response.delete_cookie(session_cookie(backend))


@router.put("/preferences")
def set_preferences(
    backend: BackendDep, caller: Visitor, chosen: Preferences, request: Request, response: Response
) -> Preferences:
    """For this browser. For someone signed in they also set the language of mail, and follow them to other devices."""
    if caller and caller.has(Access.CAPTURE):
        access.remember(backend, caller, chosen, language.asked_for(request))
    _keep_in_browser(backend, response, chosen)
    return chosen


def _keep_in_browser(backend: Backend, response: Response, chosen: Preferences) -> None:
    set_cookie(backend, response, language.COOKIE, language.as_cookie(chosen), timedelta(days=400))
