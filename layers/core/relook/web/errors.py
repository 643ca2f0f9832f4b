"""Turns an error into an HTTP answer in the reader's language: JSON for programs, and a page for people."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from relook.admin.records import identity_provider
from relook.messages import Message
from relook.platform.access import TooFast
from relook.platform.backends.store import Conflict
from relook.platform.errors import (
    SERVER_FAILED,
    FieldRefusal,
    Forbidden,
    Invalid,
    NoRoom,
    NotFound,
    NotSignedIn,
    TooLarge,
    TooLate,
)
from relook.platform.i18n import _, translate
from relook.platform.inputs import explain_faults
from relook.web.dependencies import NO_KEY
from relook.web.field_errors import FieldError, field_errors
from relook.web.rendering import render

_STATUSES = {NotSignedIn: 401, Forbidden: 403, NotFound: 404, TooLate: 409, TooLarge: 413, Invalid: 422, NoRoom: 507}
_ROUTING_FAULTS = {404: Message("Not Found"), 405: Message("Method Not Allowed")}


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str
    fields: list[FieldError] = Field(default=[], description="Given where particular fields are at fault.")


RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "Refused; `detail` says why."},
    422: {"model": Problem, "description": "The request is not valid."},
}


def install(app: FastAPI) -> None:
    """Registers a handler for every error."""
    for kind, status in _STATUSES.items():
        app.add_exception_handler(kind, partial(refused, status))
    for other in (RequestValidationError, HTTPException, Conflict, TooFast, Exception):
        app.add_exception_handler(other, _answer_other_error)


def refused(status: int, request: Request, why: object, fields: Sequence[FieldError] = ()) -> Response:
    """The answer with this status. `why` is an error or a sentence."""
    detail = translate(str(why)).encode(errors="replace").decode()  # a field's name may hold half a surrogate pair
    if isinstance(why, FieldRefusal) and why.field:
        fields = [FieldError(path=[*why.field.split(".")], message=detail, standalone=True)]
    if request.url.path.startswith("/api/") or "text/html" not in request.headers.get("accept", ""):
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        problem = Problem(detail=detail, fields=list(fields))
        return JSONResponse(problem.model_dump(exclude_defaults=True), status, headers)
    if not all(field.standalone for field in fields):  # a page has no body, so the fault is in its address
        detail = _("Part of this page's address is not valid. Go back, and check what you entered.")
    provider = identity_provider(request.app.state.backend.store) if status == 401 else None
    here = "" if request.url.path.startswith("/enter") else f"{request.url.path}?{request.url.query}".removesuffix("?")
    company = provider and provider.label
    if company and str(why) == NO_KEY:
        detail = _("Sign in to go on.")
    return render(request, "refused", status_code=status, status=status, why=detail, company=company, here=here)


def _answer_other_error(request: Request, error: Exception) -> Response:
    """The answer to an error of the framework, of the store, or that nobody foresaw."""
    if isinstance(error, RequestValidationError):
        in_body_or_query = [{**fault, "loc": fault["loc"][1:]} for fault in error.errors()]
        return refused(422, request, explain_faults(in_body_or_query), field_errors(in_body_or_query))
    if isinstance(error, HTTPException):
        return refused(error.status_code, request, _ROUTING_FAULTS.get(error.status_code, error.detail))
    if isinstance(error, TooFast):
        response = refused(429, request, error)
        response.headers["Retry-After"] = str(error.wait_s)
        return response
    if isinstance(error, Conflict):
        return refused(409, request, Message("Others were changing this at the same time. Try again."))
    return refused(500, request, SERVER_FAILED)
