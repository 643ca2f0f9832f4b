"""The API for assets: subjects and their views, their history, work on many at once, and reports."""

from datetime import date
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel

from relook.admin import erasure, sites
from relook.admin.sites import MergeTarget, NewSite, SiteChanges
from relook.assets import details, importing, labels, next_baseline, register, retiring, sample_walks, search
from relook.assets.importing import ImportOptions
from relook.assets.labels import LabelOrder
from relook.assets.loading import LoadPurpose, staged
from relook.assets.loading.staged import Listing, LoadOrder, Staged, Upload
from relook.assets.next_baseline import Rollback
from relook.assets.register import NewSubject, NewView, SubjectChanges, ViewChanges
from relook.assets.reports import digest, start_report
from relook.assets.reports.digest import Digest
from relook.assets.reports.export import Export, start_export
from relook.assets.reports.scope import Scope
from relook.assets.retiring import Replacement
from relook.assets.round import due_state, look_alike_of_baseline, next_step_of_view
from relook.assets.search import MAX_SEARCH_LENGTH, DueSearch, Search
from relook.checks import lookup, starting
from relook.checks.records.subjects import Overrides, Subject, SubjectList, View, policy_of
from relook.checks.tags import MAX_CODES, assets_tagged
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.inputs import MAX_NAME_LENGTH, Tag
from relook.platform.records import Value
from relook.platform.records.people import Access
from relook.web import roles
from relook.web.assets.shapes import (
    BaselineOut,
    CheckSummaryOut,
    NamedViewOut,
    NextStepOut,
    SiteOut,
    SubjectOut,
    TaggedOut,
    ViewOut,
    WalkOut,
    WearOut,
)
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId
from relook.web.shapes import PageOut, TaskOut, paged

router = APIRouter(tags=["subjects"])
history_router = APIRouter(tags=["history"])
checks_router = APIRouter(tags=["checks"])
reports_router = APIRouter(tags=["reports"])
samples_router = APIRouter(tags=["samples"])
ROUTERS = [router, history_router, checks_router, reports_router, samples_router]


VIEW = "/subjects/{subject_id}/views/{view_id}"

_Site = Annotated[str | None, Query(max_length=MAX_NAME_LENGTH, description="Empty for what has no site.")]


async def _search(
    q: Annotated[str, Query(max_length=MAX_SEARCH_LENGTH, description="Words of the name, tag, site or fields.")] = "",
    site: _Site = None,
    shelf: SubjectList = SubjectList.ASSET,
) -> Search:
    return Search(q, site, shelf)


async def _due_search(
    site: _Site = None,
    overdue: Annotated[bool, Query(description="Only what is overdue.")] = False,
    within_days: Annotated[int, Query(ge=0, le=3650, description="Also what falls due this soon.")] = 0,
) -> DueSearch:
    return DueSearch(site, overdue, within_days)


SearchDep = Annotated[Search, Depends(_search)]
DueSearchDep = Annotated[DueSearch, Depends(_due_search)]


def subject_out(backend: Backend, subject: Subject) -> SubjectOut:
    return SubjectOut.of(backend.blobs, details.subject_details(backend, subject))


def view_out(backend: Backend, view: View) -> ViewOut:
    return ViewOut.of(backend.blobs, view, due_state(backend.store, view, backend.now()))


def named_view_out(backend: Backend, pair: tuple[Subject, View]) -> NamedViewOut:
    subject, view = pair
    return NamedViewOut.of(subject, view_out(backend, view))


def site_out(backend: Backend, caller: Caller, site_id: str) -> SiteOut:
    return next(SiteOut.like(site) for site in search.list_sites(backend, caller) if site.id == site_id)


def _due_view_out(backend: Backend, pair: tuple[Subject, View]) -> NamedViewOut:
    step = NextStepOut.of(next_step_of_view(backend.store, pair[1], backend.now()))
    return named_view_out(backend, pair).model_copy(update={"next_step": step})


def new_baseline_out(backend: Backend, pair: tuple[Subject, View]) -> NamedViewOut:
    other = look_alike_of_baseline(backend, pair[1])
    return named_view_out(backend, pair).model_copy(update={"looks_like": other.name if other else ""})


# Subjects and views


@router.get("/subjects", openapi_extra=roles.CAPTURE)
def list_subjects(backend: BackendDep, caller: CallerDep, window: PagingDep, search: SearchDep) -> PageOut[SubjectOut]:
    """List subjects by name: the assets in use, unless `shelf` says otherwise."""
    return paged(register.list_subjects(backend, caller, window, search), partial(subject_out, backend))


@router.post("/subjects", status_code=201, openapi_extra=roles.ADMIN)
def create_subject(backend: BackendDep, caller: CallerDep, new: NewSubject) -> SubjectOut:
    """Add an asset."""
    return subject_out(backend, register.create_subject(backend, caller, new))


@router.get("/tagged", openapi_extra=roles.CAPTURE)
def list_tagged(
    backend: BackendDep, caller: CallerDep, tag: Annotated[list[Tag], Query(max_length=MAX_CODES)]
) -> list[TaggedOut]:
    """List the assets in use that have one of these tags, as after scanning a barcode. Case does not matter."""
    caller.require(Access.CAPTURE)
    claims = assets_tagged(backend.store, tag, caller.person.site)
    return [TaggedOut.like(claim, name=lookup.get_subject(backend, caller, claim.subject_id).name) for claim in claims]


@router.get("/subjects/{subject_id}", openapi_extra=roles.CAPTURE)
def get_subject(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> SubjectOut:
    """Read a subject, with its views and its open findings."""
    return subject_out(backend, lookup.get_subject(backend, caller, subject_id))


@router.patch("/subjects/{subject_id}", openapi_extra=roles.ADMIN)
def change_subject(backend: BackendDep, caller: CallerDep, subject_id: PathId, changes: SubjectChanges) -> SubjectOut:
    """Change an asset's name, tag, site, fields or thresholds."""
    return subject_out(backend, register.change_subject(backend, caller, subject_id, changes))


@router.post("/subjects/{subject_id}/views", status_code=201, openapi_extra=roles.ADMIN)
def add_view(backend: BackendDep, caller: CallerDep, subject_id: PathId, new: NewView) -> ViewOut:
    """Add a view to an asset."""
    return view_out(backend, register.add_view(backend, caller, subject_id, new))


@router.get(VIEW, openapi_extra=roles.CAPTURE)
def get_view(backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId) -> ViewOut:
    """Read a view."""
    return view_out(backend, lookup.get_view(backend, caller, subject_id, view_id))


@router.patch(VIEW, openapi_extra=roles.ADMIN)
def change_view(
    backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, changes: ViewChanges
) -> ViewOut:
    """Change a view's name, interval, zones or thresholds."""
    return view_out(backend, register.change_view(backend, caller, subject_id, view_id, changes))


@router.get(VIEW + "/baselines", openapi_extra=roles.CAPTURE)
def list_baselines(
    backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, window: PagingDep
) -> PageOut[BaselineOut]:
    """List a view's baselines, newest first."""
    view = lookup.get_view(backend, caller, subject_id, view_id)
    page = register.list_baselines(backend, view, window)
    return paged(page, lambda each: BaselineOut.of(backend.blobs, each, lookup.taken_at(backend.store, each)))


@router.post(VIEW + "/baselines/{number}/accept", openapi_extra=roles.REVIEW)
def accept_baseline(
    backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, number: int
) -> ViewOut:
    """Accept a new baseline, once any damage that it shows has been reported."""
    return view_out(backend, register.accept_baseline(backend, caller, subject_id, view_id, number))


@router.get("/provisional", openapi_extra=roles.REVIEW)
def list_provisional(backend: BackendDep, caller: CallerDep, window: PagingDep) -> PageOut[NamedViewOut]:
    """List the views whose baseline no reviewer has accepted yet."""
    return paged(register.list_provisional(backend, caller, window), partial(new_baseline_out, backend))


@router.get("/due", openapi_extra=roles.CAPTURE)
def list_due(backend: BackendDep, caller: CallerDep, window: PagingDep, which: DueSearchDep) -> PageOut[NamedViewOut]:
    """List the views whose interval has run out, the longest due first."""
    return paged(register.list_due(backend, caller, window, which), partial(_due_view_out, backend))


@router.get("/sites", openapi_extra=roles.CAPTURE)
def list_sites(backend: BackendDep, caller: CallerDep) -> list[SiteOut]:
    """List the sites, with their counts."""
    return [SiteOut.like(site) for site in search.list_sites(backend, caller)]


@router.post("/sites", status_code=201, openapi_extra=roles.ADMIN_OF_ALL_SITES)
def add_site(backend: BackendDep, caller: CallerDep, new: NewSite) -> SiteOut:
    """Add a site. If there is one of this name, whatever its case and accents, that one is given."""
    return site_out(backend, caller, sites.add_site(backend, caller, new).id)


@router.patch("/sites/{site_id}", openapi_extra=roles.ADMIN_OF_ALL_SITES)
def change_site(backend: BackendDep, caller: CallerDep, site_id: PathId, changes: SiteChanges) -> SiteOut:
    """Rename a site, or set its time zone. Its old name goes on meaning it."""
    return site_out(backend, caller, sites.change_site(backend, caller, site_id, changes).id)


@router.post("/sites/{site_id}/merge", openapi_extra=roles.ADMIN_OF_ALL_SITES)
def merge_sites(backend: BackendDep, caller: CallerDep, site_id: PathId, target: MergeTarget) -> SiteOut:
    """Merge a site into another. People who were limited to either then see both. It cannot be undone."""
    return site_out(backend, caller, sites.merge_sites(backend, caller, site_id, target).id)


@router.get("/thresholds", openapi_extra=roles.CAPTURE)
def default_thresholds(caller: CallerDep) -> Overrides:
    """Read the default thresholds, by group and name. The `policy` of a subject or a view overrides any of them."""
    caller.require(Access.CAPTURE)
    return policy_of().model_dump(mode="json")


# Retiring and deleting


@router.post("/subjects/{subject_id}/retire", openapi_extra=roles.ADMIN)
def retire_asset(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> SubjectOut:
    """Retire an asset. It leaves the lists and takes no more photos, but its history, reviews and findings stay."""
    return subject_out(backend, retiring.retire_asset(backend, caller, subject_id))


@router.post("/subjects/{subject_id}/restore", openapi_extra=roles.ADMIN)
def restore_asset(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> SubjectOut:
    """Bring a retired asset back."""
    return subject_out(backend, retiring.restore_asset(backend, caller, subject_id))


@router.post("/subjects/{subject_id}/replace", status_code=201, openapi_extra=roles.ADMIN)
def replace_asset(backend: BackendDep, caller: CallerDep, subject_id: PathId, replacement: Replacement) -> SubjectOut:
    """Retire an asset, and add a new one with the same views and no baselines.

    Sending this again gives the same one.
    """
    return subject_out(backend, retiring.replace_asset(backend, caller, subject_id, replacement))


@router.post(VIEW + "/retire", openapi_extra=roles.ADMIN)
def retire_view(backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId) -> ViewOut:
    """Retire a view, so that it takes no more photos."""
    return view_out(backend, retiring.retire_view(backend, caller, subject_id, view_id))


@router.post(VIEW + "/restore", openapi_extra=roles.ADMIN)
def restore_view(backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId) -> ViewOut:
    """Bring a retired view back."""
    return view_out(backend, retiring.restore_view(backend, caller, subject_id, view_id))


@router.delete("/subjects/{subject_id}", status_code=202, openapi_extra=roles.ADMIN)
def delete_subject(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> TaskOut:
    """Delete an asset, a job or a part type, with all its photos, checks, reviews and findings. It cannot be undone."""
    return TaskOut.of(backend.blobs, erasure.start_deletion(backend, caller, subject_id))


# Many assets at once


class LoadStart(BaseModel, extra="forbid"):
    purpose: LoadPurpose


@router.post("/imports", status_code=202, openapi_extra=roles.ADMIN)
def start_import(backend: BackendDep, caller: CallerDep, options: ImportOptions) -> TaskOut:
    """Start importing assets.

    The task waits for a CSV or xlsx file, and its result lists what was done and each row's errors.
    """
    return TaskOut.of(backend.blobs, importing.start_import(backend, caller, options))


@router.post("/labels", status_code=202, openapi_extra=roles.CAPTURE)
def print_labels(backend: BackendDep, caller: CallerDep, order: LabelOrder) -> TaskOut:
    """Make sheets of QR labels. The task's file is a PDF, to be printed at actual size."""
    return TaskOut.of(backend.blobs, labels.start_labels(backend, caller, order))


@router.post("/photo-loads", status_code=201, openapi_extra=roles.ADMIN)
def list_photos(backend: BackendDep, caller: CallerDep, listing: Listing) -> Staged:
    """Begin loading a folder of photos: say which view each file belongs to, by its path. Nothing is loaded yet."""
    return staged.stage(backend, caller, listing)


@router.get("/photo-loads/{load_id}/uploads", openapi_extra=roles.ADMIN)
def sign_uploads(
    backend: BackendDep, caller: CallerDep, load_id: PathId, start: Annotated[int, Query(ge=0)] = 0
) -> list[Upload]:
    """Get upload forms for the next photos that belong to a view, counted from `start`. Empty after the last."""
    return staged.uploads(backend, caller, load_id, start)


@router.post("/photo-loads/{load_id}/start", status_code=202, openapi_extra=roles.ADMIN)
def start_load(backend: BackendDep, caller: CallerDep, load_id: PathId, start: LoadStart) -> TaskOut:
    """Load the uploaded photos. Sending this again gives the same task."""
    return TaskOut.of(
        backend.blobs, staged.start_load(backend, caller, LoadOrder(load_id=load_id, purpose=start.purpose))
    )


# A view's past


@checks_router.get(VIEW + "/checks", openapi_extra=roles.CAPTURE)
def list_history(
    backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, window: PagingDep
) -> PageOut[CheckSummaryOut]:
    """List a view's checks, newest photo first."""
    history = starting.list_history(backend, caller, subject_id, view_id, window)
    return paged(history, partial(CheckSummaryOut.of_entry, backend.blobs))


@history_router.get(VIEW + "/wear", openapi_extra=roles.CAPTURE)
def get_wear(backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId) -> WearOut:
    """Read a view's slow decay: how far each inspection was from the long-term anchor."""
    view = lookup.get_view(backend, caller, subject_id, view_id)
    return WearOut.of(backend.blobs, details.wear_details(backend, view))


@history_router.post(VIEW + "/baselines/{number}/restore", openapi_extra=roles.REVIEW)
def restore_baseline(
    backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, number: int, rollback: Rollback
) -> ViewOut:
    """Go back to an earlier baseline. It is copied under the next number."""
    return view_out(backend, next_baseline.restore_baseline(backend, caller, subject_id, view_id, number, rollback))


# Reports


class DigestMail(Value):
    wanted: bool


@reports_router.post("/reports", status_code=202, openapi_extra=roles.REVIEW)
def make_report(backend: BackendDep, caller: CallerDep, scope: Scope) -> TaskOut:
    """Make a report with pictures, in the language of the request. The task's file is a PDF."""
    return TaskOut.of(backend.blobs, start_report(backend, caller, scope))


@reports_router.post("/exports", status_code=202, openapi_extra=roles.REVIEW)
def make_export(backend: BackendDep, caller: CallerDep, order: Export) -> TaskOut:
    """Export a table. The task's file is CSV or xlsx."""
    return TaskOut.of(backend.blobs, start_export(backend, caller, order))


@reports_router.get("/digest", openapi_extra=roles.REVIEW)
def get_digest(backend: BackendDep, caller: CallerDep, day: date | None = None) -> Digest:
    """Read one day's checks (by each site's clock; today by default), with what is waiting and overdue now."""
    return digest.get_digest(backend, caller, day)


@reports_router.get("/digest/mail", openapi_extra=roles.REVIEW)
def get_digest_mail(backend: BackendDep, caller: CallerDep) -> DigestMail:
    """Read whether you are mailed the digest each day."""
    return DigestMail(wanted=digest.wants_digest(backend, caller))


@reports_router.put("/digest/mail", openapi_extra=roles.REVIEW)
def choose_digest_mail(backend: BackendDep, caller: CallerDep, choice: DigestMail) -> DigestMail:
    """Choose whether you are mailed the digest each day."""
    digest.choose_digest(backend, caller, choice.wanted)
    return choice


# The drawn samples


@samples_router.get("/subjects/{subject_id}/walk", openapi_extra=roles.CAPTURE)
def get_walk(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> WalkOut:
    """List a drawn sample's shots in walking order, each with its check once it is sent."""
    subject = lookup.get_subject(backend, caller, subject_id)
    return WalkOut.of(backend.blobs, details.walk_details(backend, subject))


@samples_router.post("/subjects/{subject_id}/walk", status_code=201, openapi_extra=roles.CAPTURE)
def start_again(backend: BackendDep, caller: CallerDep, subject_id: PathId) -> WalkOut:
    """Begin a new walk through a drawn sample, in a new view."""
    sample_walks.start_again(backend, caller, subject_id)
    return get_walk(backend, caller, subject_id)
