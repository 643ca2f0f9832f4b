from typing import Annotated

from fastapi import APIRouter, Query

from relook.jobs import templates
from relook.jobs.records.templates import LatestTemplate, Template, TemplateVersion
from relook.platform.records import Value
from relook.web.context import BackendDep, CallerDep, PathId

router = APIRouter(prefix="/job-templates", tags=["jobs"])

Version = Annotated[int | None, Query(ge=1, le=99999, description="The latest by default.")]


class Retirement(Value):
    retired: bool


@router.get("")
def list_templates(backend: BackendDep, caller: CallerDep) -> list[LatestTemplate]:
    return templates.list_templates(backend, caller)


@router.post("", status_code=201)
def save_template(backend: BackendDep, caller: CallerDep, template: Template) -> Template:
    """A new template, or the next version of one."""
    return templates.save_template(backend, caller, template)


@router.get("/{template_id}", response_model_exclude_none=True)
def get_template(backend: BackendDep, caller: CallerDep, template_id: PathId, version: Version = None) -> Template:
    """As a file that can be kept, edited and posted back."""
    return templates.get_template(backend, caller, template_id, version)


@router.patch("/{template_id}")
def retire_template(backend: BackendDep, caller: CallerDep, template_id: PathId, change: Retirement) -> Retirement:
    """A retired template starts no more jobs."""
    templates.retire_template(backend, caller, template_id, retired=change.retired)
    return change


@router.get("/{template_id}/versions")
def list_versions(backend: BackendDep, caller: CallerDep, template_id: PathId) -> list[TemplateVersion]:
    return templates.list_versions(backend, caller, template_id)
