"""Many assets at once: sites, importing, loading photos, and labels."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from relook.assets.importing.options import MAX_FILE_BYTES
from relook.assets.label_stock import STOCKS
from relook.assets.loading.staged import MAX_FILES
from relook.checks.lookup import get_subject
from relook.platform.inputs import ID_PATTERN
from relook.platform.records.people import Access
from relook.web.api import subjects as subjects_api
from relook.web.context import BackendDep, CallerDep
from relook.web.rendering import render
from relook.web.searching import Searched

router = APIRouter()


@router.get("/sites")
def sites_page(request: Request, backend: BackendDep, caller: CallerDep) -> Response:
    return render(request, "sites", sites=subjects_api.list_sites(backend, caller))


@router.get("/import")
def import_page(request: Request, caller: CallerDep) -> Response:
    caller.require(Access.ADMIN)
    return render(request, "import", max_bytes=MAX_FILE_BYTES)


@router.get("/load")
def load_page(request: Request, caller: CallerDep) -> Response:
    caller.require(Access.ADMIN)
    return render(request, "load", max_files=MAX_FILES)


@router.get("/labels")
def labels_page(
    request: Request,
    backend: BackendDep,
    caller: CallerDep,
    wanted: Searched,
    subject_id: Annotated[str | None, Query(pattern=ID_PATTERN)] = None,
) -> Response:
    caller.require(Access.CAPTURE)
    subject = get_subject(backend, caller, subject_id) if subject_id else None
    return render(request, "labels", wanted=wanted, subject=subject, stocks=STOCKS)
