from typing import Annotated

from fastapi import APIRouter, Depends

from relook.assets import findings
from relook.assets.findings import Choice, FindingChanges
from relook.web.context import BackendDep, CallerDep, Paging, PathId
from relook.web.shapes import PageOut, paged
from relook.web.shapes.findings import FindingOut, FullFindingOut

router = APIRouter(prefix="/findings", tags=["findings"])

Chosen = Annotated[Choice, Depends()]


@router.get("")
def list_findings(backend: BackendDep, caller: CallerDep, window: Paging, choice: Chosen) -> PageOut[FindingOut]:
    """Open findings, most severe first. With `ended`, the closed and withdrawn ones, latest first."""
    return paged(findings.list_findings(backend, caller, window, choice), lambda pair: FindingOut.of(*pair))


@router.get("/{finding_id}")
def get_finding(backend: BackendDep, caller: CallerDep, finding_id: PathId) -> FullFindingOut:
    return FullFindingOut.of_finding(backend, caller, findings.get_finding(backend, caller, finding_id))


@router.patch("/{finding_id}")
def change_finding(
    backend: BackendDep, caller: CallerDep, finding_id: PathId, changes: FindingChanges
) -> FullFindingOut:
    """To close it, begin a check with `closes`."""
    return FullFindingOut.of_finding(backend, caller, findings.change_finding(backend, caller, finding_id, changes))
