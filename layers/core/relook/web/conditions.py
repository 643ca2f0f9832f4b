"""The API and the pages of condition reports."""

from datetime import datetime
from typing import Annotated, Any, Self

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from relook.conditions import reports, tasks, wording
from relook.conditions.records import MAX_NOTE_LENGTH, Decided
from relook.conditions.reports import Decisions, Details, FileFormat, NewConditionReport, ReportStatus, SetUpload
from relook.conditions.results import picture_name
from relook.platform.records import Value
from relook.web import roles
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId
from relook.web.language import TranslatedStr
from relook.web.rendering import render
from relook.web.shapes import PageOut, Shape, TaskOut, paged, picture_url

api = APIRouter(prefix="/condition-reports", tags=["condition reports"])
pages = APIRouter()


class ConditionSummaryOut(Shape):
    id: str
    title: str
    created_at: datetime
    decided: bool


class ConditionOut(Shape):
    """Two sets of photos, and what came of comparing them."""

    id: str
    title: str
    created_at: datetime
    status: ReportStatus
    done: int = Field(description="While `comparing`: how far the step that `note` names has come.")
    total: int
    note: TranslatedStr
    error: TranslatedStr
    result: dict[str, Any] | None = Field(description="As `relook compare --json` prints it for two folders.")
    change_ids: list[str] = Field(description="`P2-1` is the first region of the second pair.")
    decided: Decided | None

    @classmethod
    def of(cls, details: Details) -> Self:
        task, result = details.task, details.result
        return cls.like(
            details.report,
            status=details.status,
            done=task.done if task else 0,
            total=task.total if task else 0,
            note=task.note if task else "",
            error=task.error if task else "",
            result=result.to_dict() if result else None,
            change_ids=[change.id for change in result.changes] if result else [],
        )


class ConditionFile(Value):
    format: FileFormat = "pdf"


@api.get("", openapi_extra=roles.REVIEW)
def list_condition_reports(backend: BackendDep, caller: CallerDep, window: PagingDep) -> PageOut[ConditionSummaryOut]:
    """List the condition reports that people of your site have made, newest first."""
    return paged(reports.list_reports(backend, caller, window), ConditionSummaryOut.like)


@api.post("", status_code=201, openapi_extra=roles.REVIEW)
def create_condition_report(backend: BackendDep, caller: CallerDep, new: NewConditionReport) -> ConditionOut:
    """Begin a condition report by listing its files. Then upload them, and start it."""
    return ConditionOut.of(reports.create_report(backend, caller, new))


@api.get("/{report_id}", openapi_extra=roles.REVIEW)
def get_condition_report(backend: BackendDep, caller: CallerDep, report_id: PathId) -> ConditionOut:
    """Read a condition report. Poll it while its status is `comparing`."""
    return ConditionOut.of(reports.report_details(backend, caller, report_id))


@api.get("/{report_id}/uploads", openapi_extra=roles.REVIEW)
def sign_condition_uploads(
    backend: BackendDep, caller: CallerDep, report_id: PathId, start: Annotated[int, Query(ge=0)] = 0
) -> list[SetUpload]:
    """Get upload forms for the next files, counted from `start`. Empty after the last."""
    return reports.upload_forms(backend, caller, report_id, start)


@api.post("/{report_id}/start", status_code=202, openapi_extra=roles.REVIEW)
def start_condition_report(backend: BackendDep, caller: CallerDep, report_id: PathId) -> ConditionOut:
    """Compare the uploaded photos, and then delete the uploads. Sending this again starts nothing."""
    return ConditionOut.of(tasks.start_comparison(backend, caller, report_id))


@api.post("/{report_id}/decisions", openapi_extra=roles.REVIEW)
def decide_changes(backend: BackendDep, caller: CallerDep, report_id: PathId, decisions: Decisions) -> ConditionOut:
    """Accept or strike every change. The first decisions stand."""
    return ConditionOut.of(reports.decide(backend, caller, report_id, decisions))


@api.post("/{report_id}/file", status_code=202, openapi_extra=roles.REVIEW)
def write_condition_file(backend: BackendDep, caller: CallerDep, report_id: PathId, file: ConditionFile) -> TaskOut:
    """Write the report as a PDF, once every change is decided, or its table as CSV."""
    order = tasks.FileOrder(report_id=report_id, format=file.format)
    return TaskOut.of(backend.blobs, tasks.start_file(backend, caller, order))


@api.delete("/{report_id}", status_code=202, openapi_extra=roles.ADMIN)
def delete_condition_report(backend: BackendDep, caller: CallerDep, report_id: PathId) -> TaskOut:
    """Delete a condition report and its pictures for good."""
    return TaskOut.of(backend.blobs, tasks.start_deletion(backend, caller, report_id))


@pages.get("/conditions")
def conditions_page(request: Request, backend: BackendDep, caller: CallerDep, window: PagingDep) -> Response:
    return render(request, "conditions", listing=reports.list_reports(backend, caller, window), most=reports.MAX_FILES)


@pages.get("/conditions/{report_id}")
def condition_page(request: Request, backend: BackendDep, caller: CallerDep, report_id: PathId) -> Response:
    details = reports.report_details(backend, caller, report_id)
    return render(
        request,
        "condition",
        details=details,
        sections=wording.Sections.of(details.result) if details.result else None,
        words=wording,
        picture_name=picture_name,
        picture=lambda name: picture_url(backend.blobs, details.report.folder + name) if name else None,
        max_note_length=MAX_NOTE_LENGTH,
    )
