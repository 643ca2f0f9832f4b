from functools import partial

from fastapi import APIRouter

from relook.checks.records.traces import Trace
from relook.parts import lots, opinions, report, results, variants
from relook.parts.lots import NewHoldChange
from relook.parts.results import NewPartAnswer
from relook.parts.variants import NewVariant
from relook.web.context import BackendDep, CallerDep, Paging, PathId, Reviewer
from relook.web.shapes import PageOut, paged
from relook.web.shapes.parts import LotOut, ResultEntryOut, ResultOut
from relook.web.shapes.tasks import TaskOut

router = APIRouter(tags=["parts"])


@router.get("/lots/{lot_id}")
def get_lot(backend: BackendDep, caller: CallerDep, lot_id: PathId) -> LotOut:
    return LotOut.of(*lots.get_lot(backend, caller, lot_id))


@router.get("/lots/{lot_id}/results")
def list_results(
    backend: BackendDep, caller: CallerDep, lot_id: PathId, window: Paging, flagged: bool = False
) -> PageOut[ResultEntryOut]:
    """Newest first. With `flagged`, only those that the station did not pass."""
    subject, lot = lots.get_lot(backend, caller, lot_id)
    page = lots.list_results(backend, lot, window, flagged=flagged)
    return paged(page, partial(ResultEntryOut.of, backend, subject.id))


@router.post("/lots/{lot_id}/hold")
def hold_lot(backend: BackendDep, caller: CallerDep, lot_id: PathId, new: NewHoldChange) -> LotOut:
    lots.change_hold(backend, caller, lot_id, new, held=True)
    return get_lot(backend, caller, lot_id)


@router.post("/lots/{lot_id}/release")
def release_lot(backend: BackendDep, caller: CallerDep, lot_id: PathId, new: NewHoldChange) -> LotOut:
    """Refused while a part of it is held for a critical defect that nobody has decided."""
    lots.change_hold(backend, caller, lot_id, new, held=False)
    return get_lot(backend, caller, lot_id)


@router.get("/lots/{lot_id}/trace")
def get_lot_trace(backend: BackendDep, caller: CallerDep, lot_id: PathId) -> Trace:
    """Of its holds and releases. It is signed from the first on."""
    return lots.get_lot(backend, caller, lot_id)[1].trace


@router.post("/lots/{lot_id}/report", status_code=202)
def make_lot_report(backend: BackendDep, caller: CallerDep, lot_id: PathId) -> TaskOut:
    """The task's file is a PDF."""
    return TaskOut.of(backend, report.start_report(backend, caller, lot_id))


# Under /reviews, since the link in a review mail opens only what lies there. Any result has these two.
@router.get("/reviews/{result_id}/part")
def get_result(backend: BackendDep, caller: Reviewer, result_id: PathId) -> ResultOut:
    return ResultOut.of(backend, caller, results.get_part_records(backend, caller, result_id))


@router.post("/reviews/{result_id}/part")
def decide_part(backend: BackendDep, caller: Reviewer, result_id: PathId, new: NewPartAnswer) -> ResultOut:
    """The first decision stands; a second gets 409."""
    results.decide_part(backend, caller, result_id, new)
    return get_result(backend, caller, result_id)


@router.post("/reviews/{result_id}/part/variant", status_code=202)
def accept_variant(backend: BackendDep, caller: CallerDep, result_id: PathId, new: NewVariant | None = None) -> TaskOut:
    """Passes the part and makes it a reference. The task's result has `accepted`, and `would_pass` if it is false."""
    return TaskOut.of(backend, variants.start_accepting(backend, caller, result_id, new or NewVariant()))


@router.post("/reviews/{result_id}/part/opinion", status_code=202)
def ask_model(backend: BackendDep, caller: CallerDep, result_id: PathId) -> TaskOut:
    """A model's second opinion on the part's worst place. It decides nothing."""
    return TaskOut.of(backend, opinions.start_asking(backend, caller, result_id))


@router.get("/reviews/{result_id}/part/trace")
def get_result_trace(backend: BackendDep, caller: Reviewer, result_id: PathId) -> Trace:
    """The file that `relook trace verify` reads."""
    return results.get_part_records(backend, caller, result_id).result.trace
