"""The pages for assets: lists, an asset and its settings, a view's history, imports and reports."""

from collections import Counter
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from relook.assets import details, findings, questions, register
from relook.assets.importing.options import MAX_FILE_BYTES
from relook.assets.label_stock import STOCKS
from relook.assets.loading.staged import MAX_FILES
from relook.assets.search import EVERY_ASSET, list_sites
from relook.checks.lookup import get_subject
from relook.checks.records.subjects import Use, policy_of
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.inputs import ID_PATTERN, search_form
from relook.platform.local_time import time_zone_names
from relook.platform.paging import Window
from relook.platform.records.people import Access
from relook.results import Verdict
from relook.web.assets import api, plots
from relook.web.assets.api import VIEW, DueSearchDep, SearchDep
from relook.web.assets.reading_series import series_of
from relook.web.assets.shapes import SubjectOut, WalkOut
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId
from relook.web.programme.api import get_overview
from relook.web.reading_shapes import ReadingsOut
from relook.web.rendering import render
from relook.web.repairs import list_asset_jobs

router = APIRouter()

FIRST_FEW = Window(limit=20)  # of a list that is only a section of its page
PLOTTED_VISITS = Window(limit=100)


_PAGES_OF_USE = {Use.JOB: "/jobs", Use.PART: "/parts"}


def walk_of(backend: Backend, caller: Caller, subject: SubjectOut | None) -> WalkOut | None:
    """The walk through a subject's shots, if it is a drawn sample."""
    return api.get_walk(backend, caller, subject.id) if subject and subject.sample else None


@router.get("/")
def subjects_page(
    request: Request, backend: BackendDep, caller: CallerDep, window: PagingDep, wanted: SearchDep
) -> Response:
    page = api.list_subjects(backend, caller, window, wanted)
    home = wanted == EVERY_ASSET and not window.cursor
    return render(
        request,
        "subjects",
        subjects=page,
        wanted=wanted,
        home=home,
        walks={each.id: walk_of(backend, caller, each) for each in page.items if not each.retired_at},
        backlog=details.backlog_of(backend, caller) if home else None,
        overview=get_overview(backend, caller) if home and caller.has(Access.REVIEW) else None,
    )


@router.get("/subjects/new")
def new_subject_page(request: Request, caller: CallerDep) -> Response:
    caller.require(Access.ADMIN)
    return render(request, "new_subject")


@router.get("/subjects/{subject_id}")
def subject_page(request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId) -> Response:
    subject = api.get_subject(backend, caller, subject_id)
    if subject.deleting:
        return render(request, "subject_deleting", subject=subject)
    if pages := _PAGES_OF_USE.get(subject.use):
        return RedirectResponse(f"{pages}/{subject.id}", 303)
    jobs = list_asset_jobs(backend, caller, subject.id)
    return render(request, "subject", subject=subject, jobs=jobs, walk=walk_of(backend, caller, subject))


@router.get("/subjects/{subject_id}/settings")
def subject_settings_page(request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId) -> Response:
    subject = register.changeable_asset(backend, caller, subject_id)
    open_findings = sum(not each.closure for each in findings.findings_of(backend.store, subject.id))
    return render(
        request,
        "subject_settings",
        subject=subject,
        open_findings=open_findings,
        inherited=api.default_thresholds(caller),
    )


@router.get(VIEW + "/settings")
def view_settings_page(
    request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId
) -> Response:
    subject = register.changeable_asset(backend, caller, subject_id)
    view = api.get_view(backend, caller, subject_id, view_id)
    inherited = policy_of(subject.policy).model_dump(mode="json")
    return render(request, "view_settings", subject=subject, view=view, inherited=inherited)


@router.get(VIEW + "/zones")
def zones_page(
    request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId
) -> Response:
    subject = register.changeable_asset(backend, caller, subject_id)
    return render(request, "view_zones", subject=subject, view=api.get_view(backend, caller, subject_id, view_id))


@router.get("/due")
def due_page(
    request: Request, backend: BackendDep, caller: CallerDep, window: PagingDep, which: DueSearchDep
) -> Response:
    return render(request, "due", due=api.list_due(backend, caller, window, which), which=which)


@router.get(VIEW)
def history_page(
    request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, window: PagingDep
) -> Response:
    wear = api.get_wear(backend, caller, subject_id, view_id)
    history = api.list_history(backend, caller, subject_id, view_id, window)
    hottest = [
        (each.captured_at, each.temperatures.max_c, each.verdict is Verdict.CHANGED)
        for each in history.items
        if each.temperatures and each.verdict not in (Verdict.RETAKE, Verdict.DIFFERENT)
    ]
    fading = [(point.captured_at, 100 * point.fading) for point in wear.points if point.fading is not None]
    view = api.get_view(backend, caller, subject_id, view_id)
    readings = questions.list_readings(backend, caller, subject_id, view_id, PLOTTED_VISITS).items
    return render(
        request,
        "history",
        series=series_of(view.questions, [ReadingsOut.of(entry) for entry in readings]),
        subject=api.get_subject(backend, caller, subject_id),
        view=view,
        history=history,
        hottest=plots.plot_between(hottest, ()),
        baselines=api.list_baselines(backend, caller, subject_id, view_id, Window(limit=5)),
        wear=wear,
        changed=plots.plot([(point.captured_at, 100 * point.changed_share) for point in wear.points]),
        fading=plots.plot(fading, limit=100),
    )


@router.get(VIEW + "/baselines")
def baselines_page(
    request: Request, backend: BackendDep, caller: CallerDep, subject_id: PathId, view_id: PathId, window: PagingDep
) -> Response:
    return render(
        request,
        "baselines",
        subject=api.get_subject(backend, caller, subject_id),
        view=api.get_view(backend, caller, subject_id, view_id),
        baselines=api.list_baselines(backend, caller, subject_id, view_id, window),
    )


@router.get("/sites")
def sites_page(request: Request, backend: BackendDep, caller: CallerDep, edit: str = "") -> Response:
    sites = api.list_sites(backend, caller)
    spellings = Counter(search_form(site.name) for site in sites)
    twins = {site.name for site in sites if spellings[search_form(site.name)] > 1}
    return render(request, "sites", sites=sites, twins=twins, editing=edit, time_zones=time_zone_names())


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
    wanted: SearchDep,
    subject_id: Annotated[str | None, Query(pattern=ID_PATTERN)] = None,
) -> Response:
    caller.require(Access.CAPTURE)
    subject = get_subject(backend, caller, subject_id) if subject_id else None
    return render(request, "labels", wanted=wanted, subject=subject, stocks=STOCKS)


@router.get("/reports")
def reports_page(request: Request, backend: BackendDep, caller: CallerDep, day: date | None = None) -> Response:
    return render(
        request,
        "reports",
        digest=api.get_digest(backend, caller, day),
        mailed=api.get_digest_mail(backend, caller).wanted,
        sites=[site.name for site in list_sites(backend, caller) if site.name and site.assets],
    )
