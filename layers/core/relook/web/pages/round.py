"""The round: the one page that a phone keeps, and that works with no signal."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from relook.platform.records.people import Access
from relook.web.context import CallerDep
from relook.web.rendering import render

router = APIRouter()


@router.get("/round")
def round_page(request: Request, caller: CallerDep) -> Response:
    caller.require(Access.CAPTURE)
    return render(request, "round", offers_certificate=hasattr(request.app.state, "authority"))


@router.get("/round-worker.js")
def service_worker() -> Response:
    """Not under /static, since a worker may serve only what lies beside or below it."""
    return FileResponse(Path(__file__).parents[1] / "static/phone/worker.js")
