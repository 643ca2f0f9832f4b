from functools import partial

from fastapi import APIRouter

from relook.assets import register, search
from relook.assets.register import NewSubject, NewView, SubjectChanges, ViewChanges
from relook.checks import lookup
from relook.checks.records.subjects import Overrides, policy_of
from relook.platform.records.people import Access
from relook.web.context import BackendDep, CallerDep, Paging, PathId
from relook.web.searching import DueSearched, Searched
from relook.web.shapes import PageOut, paged
from relook.web.shapes.findings import BaselineOut
from relook.web.shapes.subjects import NamedViewOut, SiteOut, SubjectOut, ViewOut

router = APIRouter(tags=["subjects"])

VIEW = "/subjects/{subject_id}/views/{view_id}"


@router.get("/subjects")
def list_subjects(backend: BackendDep, caller: CallerDep, window: Paging, wanted: Searched) -> PageOut[SubjectOut]:
    """By name. The assets in use, unless `shelf` says otherwise."""
    return paged(register.list_subjects(backend, caller, window, wanted), partial(SubjectOut.of, backend))


@router.post("/subjects", status_code=201)
def create_subject(backend: BackendDep, caller: CallerDep, new: NewSubject) -> SubjectOut:
    return SubjectOut.of(backend, register.create_subject(backend, caller, new))


@router.get("/subjects/{subject_id}")
def get_subject(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> SubjectOut:
    return SubjectOut.of(backend, lookup.get_subject(backend, caller, subject_id))


@router.patch("/subjects/{subject_id}")
def change_subject(backend: BackendDep, caller: CallerDep, subject_id: PathId, changes: SubjectChanges) -> SubjectOut:
    return SubjectOut.of(backend, register.change_subject(backend, caller, subject_id, changes))


@router.post("/subjects/{subject_id}/views", status_code=201)
def add_view(backend: BackendDep, caller: CallerDep, subject_id: PathId, new: NewView) -> ViewOut:
    return ViewOut.of(backend, register.add_view(backend, caller, subject_id, new))


@router.get(VIEW)
def get_view(backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId) -> ViewOut:
    return ViewOut.of(backend, lookup.get_view(backend, caller, subject_id, view_id))


@router.patch(VIEW)
def change_view(
    backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, changes: ViewChanges
) -> ViewOut:
    return ViewOut.of(backend, register.change_view(backend, caller, subject_id, view_id, changes))


@router.get(VIEW + "/baselines")
def list_baselines(
    backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, window: Paging
) -> PageOut[BaselineOut]:
    """Newest first."""
    view = lookup.get_view(backend, caller, subject_id, view_id)
    return paged(register.list_baselines(backend, view, window), partial(BaselineOut.of, backend))


@router.post(VIEW + "/baselines/{number}/accept")
def accept_baseline(
    backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, number: int
) -> ViewOut:
    return ViewOut.of(backend, register.accept_baseline(backend, caller, subject_id, view_id, number))


@router.get("/provisional")
def list_provisional(backend: BackendDep, caller: CallerDep, window: Paging) -> PageOut[NamedViewOut]:
    """Views whose baseline no reviewer has accepted yet."""
    return paged(register.list_provisional(backend, caller, window), partial(NamedViewOut.of, backend))


@router.get("/due")
def list_due(backend: BackendDep, caller: CallerDep, window: Paging, which: DueSearched) -> PageOut[NamedViewOut]:
    """Views whose interval has run out, the longest due first."""
    return paged(register.list_due(backend, caller, window, which), partial(NamedViewOut.of, backend))


@router.get("/sites")
def list_sites(backend: BackendDep, caller: CallerDep) -> list[SiteOut]:
    """A site is there for as long as an asset in use names it."""
    return [SiteOut.like(site) for site in search.list_sites(backend, caller)]


@router.get("/thresholds")
def default_thresholds(caller: CallerDep) -> Overrides:
    """By group and name. The `policy` of a subject or a view overrides any of them."""
    caller.require(Access.CAPTURE)
    return policy_of().model_dump(mode="json")
