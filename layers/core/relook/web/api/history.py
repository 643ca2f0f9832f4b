from fastapi import APIRouter

from relook.assets import next_baseline
from relook.assets.next_baseline import Rollback
from relook.checks import lookup
from relook.web.api.subjects import VIEW
from relook.web.context import BackendDep, CallerDep, PathId
from relook.web.shapes.history import WearOut
from relook.web.shapes.replay import ReplayOut
from relook.web.shapes.subjects import ViewOut

router = APIRouter(tags=["history"])


@router.get(VIEW + "/wear")
def get_wear(backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId) -> WearOut:
    """Slow decay: how far each inspection stood from the long-term anchor."""
    return WearOut.of(backend, lookup.get_view(backend, caller, subject_id, view_id))


@router.post(VIEW + "/baselines/{number}/restore")
def restore_baseline(
    backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, number: int, rollback: Rollback
) -> ViewOut:
    """Go back to an earlier baseline. It is copied under the next number."""
    return ViewOut.of(backend, next_baseline.restore_baseline(backend, caller, subject_id, view_id, number, rollback))


@router.get("/checks/{check_id}/replay")
def get_replay(backend: BackendDep, caller: CallerDep, check_id: PathId) -> ReplayOut:
    """The trace step by step, with the evidence, and whether its signature holds."""
    return ReplayOut.of(backend, lookup.get_check(backend, caller, check_id))
