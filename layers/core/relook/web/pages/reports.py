"""Reports, exports and the digest."""

from datetime import date

from fastapi import APIRouter, Request, Response

from relook.assets.search import list_sites
from relook.web.api import reports as api
from relook.web.context import BackendDep, CallerDep
from relook.web.rendering import render

router = APIRouter()


@router.get("/reports")
def reports_page(request: Request, backend: BackendDep, caller: CallerDep, day: date | None = None) -> Response:
    return render(
        request,
        "reports",
        digest=api.get_digest(backend, caller, day),
        mailed=api.get_digest_mail(backend, caller).wanted,
        sites=[site.name for site in list_sites(backend, caller) if site.name],
    )
