"""Part types, lots and results."""

import shlex

from fastapi import APIRouter, Request, Response

from relook.checks.records.baselines import MAX_REFERENCES
from relook.checks.records.subjects import policy_of
from relook.parts import lots, part_types
from relook.platform.paging import Window
from relook.platform.records.people import Access
from relook.web.api import lots as lots_api
from relook.web.api import parts as parts_api
from relook.web.context import BackendDep, CallerDep, Paging, PathId, Reviewer
from relook.web.rendering import render
from relook.web.shapes.parts import LotOut, PartTypeOut

router = APIRouter()


@router.get("/parts")
def part_types_page(request: Request, backend: BackendDep, caller: CallerDep, window: Paging) -> Response:
    page = part_types.list_part_types(backend, caller, window)
    rows = [
        (
            PartTypeOut.of(backend, each),
            [LotOut.of(each.subject, lot) for lot in lots.list_lots(backend, each.subject, Window(limit=1)).items],
        )
        for each in page.items
    ]
    return render(request, "part_types", rows=rows, listing=page)


@router.get("/parts/new")
def new_part_type_page(request: Request, caller: CallerDep) -> Response:
    caller.require(Access.ADMIN)
    return render(request, "part_new")


@router.get("/parts/{part_id}")
def part_type_page(
    request: Request, backend: BackendDep, caller: CallerDep, part_id: PathId, window: Paging
) -> Response:
    part = parts_api.get_part_type(backend, caller, part_id)
    its_lots = parts_api.list_lots(backend, caller, part_id, window)
    return render(request, "part_type", part=part, lots=its_lots, most=MAX_REFERENCES, quoted=shlex.quote(part.name))


@router.get("/parts/{part_id}/zones")
def part_zones_page(request: Request, backend: BackendDep, caller: CallerDep, part_id: PathId) -> Response:
    caller.require(Access.ADMIN)
    return render(request, "part_zones", part=parts_api.get_part_type(backend, caller, part_id))


@router.get("/parts/{part_id}/thresholds")
def part_thresholds_page(request: Request, backend: BackendDep, caller: CallerDep, part_id: PathId) -> Response:
    caller.require(Access.REVIEW)
    part = parts_api.get_part_type(backend, caller, part_id)
    return render(request, "part_thresholds", part=part, now=policy_of(part.policy).parts, usual=policy_of().parts)


@router.get("/lots/{lot_id}")
def lot_page(
    request: Request, backend: BackendDep, caller: CallerDep, lot_id: PathId, window: Paging, flagged: bool = True
) -> Response:
    results = lots_api.list_results(backend, caller, lot_id, window, flagged)
    return render(request, "lot", lot=lots_api.get_lot(backend, caller, lot_id), results=results, flagged=flagged)


@router.get("/reviews/{result_id}/part")
def result_page(request: Request, backend: BackendDep, caller: Reviewer, result_id: PathId) -> Response:
    return render(request, "part_result", result=lots_api.get_result(backend, caller, result_id))
