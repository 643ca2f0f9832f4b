"""The pages for parts: part types and their settings, a lot, and one part's result."""

import shlex

from fastapi import APIRouter, Request, Response

from relook.checks.records.subjects import policy_of
from relook.parts import lots, part_types, qualification
from relook.parts.records.part_types import MAX_GOOD_PARTS
from relook.platform.paging import Window
from relook.platform.records.people import Access
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId, ReviewerDep
from relook.web.parts import api
from relook.web.parts.shapes import LotOut, QualificationOut
from relook.web.rendering import render

router = APIRouter()


@router.get("/parts")
def part_types_page(request: Request, backend: BackendDep, caller: CallerDep, window: PagingDep) -> Response:
    page = part_types.list_part_types(backend, caller, window)
    rows = []
    for part_type in page.items:
        latest = lots.list_lots(backend, part_type.subject, Window(limit=1)).items
        rows.append((api.part_type_out(backend, part_type), [LotOut.of(part_type.subject, lot) for lot in latest]))
    return render(request, "part_types", rows=rows, listing=page)


@router.get("/parts/new")
def new_part_type_page(request: Request, caller: CallerDep) -> Response:
    caller.require(Access.ADMIN)
    return render(request, "part_new")


@router.get("/parts/{part_id}")
def part_type_page(
    request: Request, backend: BackendDep, caller: CallerDep, part_id: PathId, window: PagingDep
) -> Response:
    part_type = part_types.get_part_type(backend, caller, part_id)
    details = qualification.qualification_details(backend, part_type)
    return render(
        request,
        "part_type",
        part=api.part_type_out(backend, part_type),
        lots=api.list_lots(backend, caller, part_id, window),
        tested=QualificationOut.of(backend.blobs, part_id, details),
        plot=qualification.score_plot(details.qualification) if details.qualification else "",
        set_limit=policy_of(part_type.subject.policy).parts.pass_limit,
        most=MAX_GOOD_PARTS,
        quoted=shlex.quote(part_type.subject.name),
    )


@router.get("/parts/{part_id}/zones")
def part_zones_page(request: Request, backend: BackendDep, caller: CallerDep, part_id: PathId) -> Response:
    caller.require(Access.ADMIN)
    return render(request, "part_zones", part=api.get_part_type(backend, caller, part_id))


@router.get("/parts/{part_id}/thresholds")
def part_thresholds_page(request: Request, backend: BackendDep, caller: CallerDep, part_id: PathId) -> Response:
    caller.require(Access.REVIEW)
    part = api.get_part_type(backend, caller, part_id)
    return render(request, "part_thresholds", part=part, now=policy_of(part.policy).parts, usual=policy_of().parts)


@router.get("/lots/{lot_id}")
def lot_page(
    request: Request, backend: BackendDep, caller: CallerDep, lot_id: PathId, window: PagingDep, flagged: bool = True
) -> Response:
    results = api.list_results(backend, caller, lot_id, window, flagged)
    return render(request, "lot", lot=api.get_lot(backend, caller, lot_id), results=results, flagged=flagged)


@router.get("/reviews/{result_id}/part")
def result_page(request: Request, backend: BackendDep, caller: ReviewerDep, result_id: PathId) -> Response:
    result = api.get_result(backend, caller, result_id)
    part = (
        api.get_part_type(backend, caller, result.subject_id) if result.recalled and caller.has(Access.REVIEW) else None
    )
    return render(request, "part_result", result=result, part=part)
