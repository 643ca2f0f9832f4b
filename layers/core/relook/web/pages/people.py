"""Who has access."""

from fastapi import APIRouter, Request, Response

from relook.web.api import people as people_api
from relook.web.context import BackendDep, CallerDep
from relook.web.rendering import render

router = APIRouter()


@router.get("/people")
def people_page(request: Request, backend: BackendDep, caller: CallerDep) -> Response:
    return render(request, "people", people=people_api.list_people(backend, caller))
