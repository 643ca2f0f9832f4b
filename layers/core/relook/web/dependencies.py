"""FastAPI's dependencies: the backend, the caller and their cookies, and the page of a list that is asked for."""

import hashlib
from datetime import timedelta
from typing import Annotated

from fastapi import Depends, Path, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from relook.messages import Message
from relook.platform.access import Caller, authenticate
from relook.platform.backends import Backend
from relook.platform.errors import NotSignedIn
from relook.platform.inputs import ID_PATTERN
from relook.platform.paging import Window
from relook.platform.records.people import Access

REVIEW_COOKIE = "relook-review"
NO_KEY = Message("Open your personal link, or send your key as a bearer token.")

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


BackendDep = Annotated[Backend, Depends(_backend)]


def session_cookie(backend: Backend) -> str:
    """The session cookie's name. Each installation has its own, since two on one host share the browser's cookies."""
    return f"relook-{hashlib.sha256(backend.public_url.encode()).hexdigest()[:8]}"


def set_cookie(backend: Backend, response: Response, name: str, value: str, life: timedelta, path: str = "/") -> None:
    secure = backend.public_url.startswith("https:")
    response.set_cookie(name, value, int(life.total_seconds()), path=path, secure=secure, httponly=True, samesite="lax")


def authenticate_request(request: Request, backend: Backend, secret: str) -> Caller:
    """The caller whose key this is. A request that may change something counts against their rate limit."""
    request.state.caller = caller = authenticate(backend, secret)
    if request.method != "GET":
        request.app.state.rate_limiter.admit(backend, caller)
    return caller


def _caller(request: Request, backend: BackendDep, bearer: Bearer) -> Caller:
    secret = bearer.credentials if bearer else request.cookies.get(session_cookie(backend))
    if not secret:
        raise NotSignedIn(NO_KEY)
    return authenticate_request(request, backend, secret)


def visitor(request: Request, backend: BackendDep, bearer: Bearer) -> Caller | None:
    """The caller, or None for someone who is not signed in."""
    try:
        return _caller(request, backend, bearer)
    except NotSignedIn:
        return None


def _reviewer(request: Request, backend: BackendDep, bearer: Bearer) -> Caller:
    """The signed-in reviewer if there is one, and otherwise whoever opened this review's link."""
    mailed = request.cookies.get(REVIEW_COOKIE)
    try:
        caller = _caller(request, backend, bearer)
        if caller.has(Access.REVIEW) or not mailed:
            return caller
    except NotSignedIn:
        if not mailed:
            raise
    return authenticate_request(request, backend, mailed)


async def _window(
    cursor: Annotated[str, Query(max_length=2000, description="From the page before.")] = "",
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Window:
    return Window(cursor, limit)


CallerDep = Annotated[Caller, Depends(_caller)]
VisitorDep = Annotated[Caller | None, Depends(visitor)]
ReviewerDep = Annotated[Caller, Depends(_reviewer)]
PagingDep = Annotated[Window, Depends(_window)]
PathId = Annotated[str, Path(pattern=ID_PATTERN)]
