"""A refused operation as an HTTP answer: JSON for programs, a page for people."""

from functools import partial
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from relook.platform.access import TooFast
from relook.platform.backends.store import Conflict
from relook.platform.errors import Forbidden, Invalid, NoRoom, NotFound, NotSignedIn, TooLarge, TooLate
from relook.platform.i18n import translate
from relook.platform.inputs import problem
from relook.web.rendering import render

_STATUSES = {NotSignedIn: 401, Forbidden: 403, NotFound: 404, TooLate: 409, TooLarge: 413, Invalid: 422, NoRoom: 507}


class Problem(BaseModel):
    detail: str


RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "Refused; `detail` says why."},
    422: {"model": Problem, "description": "The request is not valid."},
}


def install(app: FastAPI) -> None:
    for kind, status in _STATUSES.items():
        app.add_exception_handler(kind, partial(refused, status))
    for other in (RequestValidationError, HTTPException, Conflict, TooFast, Exception):
        app.add_exception_handler(other, _from_elsewhere)


def refused(status: int, request: Request, why: object) -> Response:
    said = translate(str(why))
    if request.url.path.startswith("/api/") or "text/html" not in request.headers.get("accept", ""):
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        return JSONResponse({"detail": said}, status, headers)
    return render(request, "refused", status_code=status, status=status, why=said)


def _from_elsewhere(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        # Without the rejected input, which may be a key.
        faults = ((detail["loc"][1:], detail["msg"].removeprefix("Value error, ")) for detail in error.errors()[:5])
        problems = "; ".join(problem(where, translate(what)) for where, what in faults)
        return refused(422, request, problems.encode(errors="replace").decode())
    if isinstance(error, HTTPException):
        return refused(error.status_code, request, error.detail)
    if isinstance(error, TooFast):
        response = refused(429, request, error)
        response.headers["Retry-After"] = str(error.wait_s)
        return response
    if isinstance(error, Conflict):
        return refused(409, request, "Others were changing this at the same time. Try again.")
    return refused(500, request, "The server failed. Its log has the cause.")
