"""The pages for jobs: the list, a job, its questions, the templates and a manual's text."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from relook.jobs import answers
from relook.jobs import templates as job_templates
from relook.jobs.details import question_details
from relook.jobs.manuals import get_manual
from relook.jobs.manuals.pages import pages_of
from relook.jobs.opening import asset_and_defect
from relook.jobs.plans import Plan
from relook.model.settings import has_model
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import NotFound
from relook.platform.i18n import Language, current_language
from relook.platform.inputs import ID_PATTERN
from relook.platform.records import new_id
from relook.platform.records.people import Access
from relook.platform.trades import Trade
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId, ReviewerDep
from relook.web.jobs import api
from relook.web.jobs.api import Version
from relook.web.jobs.shapes import QuestionOut
from relook.web.rendering import render
from relook.web.shapes import picture_url

router = APIRouter()

QueryId = Annotated[str | None, Query(pattern=ID_PATTERN)]


@router.get("/jobs")
def jobs_page(request: Request, backend: BackendDep, caller: CallerDep, window: PagingDep) -> Response:
    return render(request, "jobs", jobs=api.list_jobs(backend, caller, window))


@router.get("/jobs/new")
def new_job_page(
    request: Request, backend: BackendDep, caller: CallerDep, asset_id: QueryId = None, finding_id: QueryId = None
) -> Response:
    choices = _template_choices(backend, caller)
    asset, _ = asset_and_defect(backend, caller, asset_id, finding_id)
    return render(
        request,
        "job_new",
        asset=asset,
        finding_id=finding_id,
        choices=choices,
        has_model=has_model(backend),
        request_id=new_id(),
    )


@router.get("/jobs/templates")
def templates_page(request: Request, backend: BackendDep, caller: CallerDep) -> Response:
    templates = job_templates.list_templates(backend, caller)
    return render(request, "job_templates", templates=templates, may_edit=job_templates.may_edit(caller))


@router.get("/jobs/templates/new")
def new_template_page(request: Request, caller: CallerDep) -> Response:
    caller.require(Access.CAPTURE)
    draft = {"id": new_id(), "version": 0, "plans": {}, "outdated": None}
    may_edit = job_templates.may_edit(caller)
    return render(
        request,
        "job_template",
        draft=draft,
        written=current_language(),
        shown=0,
        reference=None,
        reference_url=None,
        to_follow=None,
        versions=[],
        may_edit=may_edit,
    )


@router.get("/jobs/templates/{template_id}")
def template_page(
    request: Request,
    backend: BackendDep,
    caller: CallerDep,
    template_id: PathId,
    written: Language | None = None,
    version: Version = None,
) -> Response:
    """The editor of a template. An older version opens as the draft of the next."""
    latest = job_templates.get_template(backend, caller, template_id, None)
    shown = job_templates.get_template(backend, caller, template_id, version)
    if written is None:
        written = current_language() if current_language() in shown.plans else next(iter(shown.plans))
    reference = shown.reference_for(shown.plans.get(written) or next(iter(shown.plans.values())))
    return render(
        request,
        "job_template",
        reference=reference and reference.model_dump(mode="json"),
        reference_url=picture_url(backend.blobs, reference.picture_key if reference else None),
        draft=shown.model_dump(mode="json") | {"version": latest.version},
        written=written,
        shown=shown.version,
        to_follow=shown.plan_in(written) if written in (shown.outdated or ()) else None,
        versions=job_templates.list_versions(backend, caller, template_id),
        may_edit=job_templates.may_edit(caller),
    )


@router.get("/jobs/{job_id}")
def job_page(request: Request, backend: BackendDep, caller: CallerDep, job_id: PathId) -> Response:
    job = api.get_job(backend, caller, job_id)
    return render(request, "job", job=job, choices=_template_choices(backend, caller), has_model=has_model(backend))


@router.get("/reviews/{check_id}/job")
def question_page(request: Request, backend: BackendDep, caller: ReviewerDep, check_id: PathId) -> Response:
    review, check, job = answers.get_question(backend, caller, check_id)
    question = QuestionOut.of(backend.blobs, question_details(backend, caller, review, check))
    shown = api.job_out(backend, caller, job) if job.asset_id and caller.has(Access.CAPTURE) else None
    return render(request, "job_review", job=shown, question=question, title=job.title, job_id=job.id)


@router.get("/manuals/{manual_id}")
def manual_page(
    request: Request, backend: BackendDep, caller: CallerDep, manual_id: PathId, page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    manual = get_manual(backend, caller, manual_id)
    if page > manual.pages:
        raise NotFound("The manual has no such page.")
    return render(request, "manual", manual=manual, number=page, text=pages_of(backend, manual)[page - 1])


def _template_choices(backend: Backend, caller: Caller) -> list[tuple[str, Plan, tuple[Trade, ...]]]:
    """The id of each template in use, with its plan in the reader's language and its trades, by title."""
    in_use = (latest.template for latest in job_templates.list_templates(backend, caller) if not latest.retired)
    choices = ((each.id, each.plan_in(current_language()), each.trades) for each in in_use)
    return sorted(choices, key=lambda choice: choice[1].title)
