"""Condition reports on the server: list the files, upload them, compare, decide on each change, and make the PDF."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from functools import cache
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, StringConstraints, field_validator

from relook.conditions.records import CONDITION_REPORTS, ChangeDecision, ConditionEntry, ConditionReport, Decided
from relook.conditions.results import SIDES, SetComparison, Side
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.blobs import MissingBlob, UploadForm
from relook.platform.errors import Invalid, NotFound, TooLate
from relook.platform.folders import may_be_photo
from relook.platform.inputs import SiteName
from relook.platform.limits import MAX_BYTES
from relook.platform.paging import Window, list_page
from relook.platform.records import ListPage, Value, find, load, new_id, retrying, save
from relook.platform.records.people import Access, Person
from relook.platform.records.tasks import Task

MAX_FILES = 200  # in each set; the result is then read and shown as one page
FORMS_AT_ONCE = 50
_FORM_LIFE = timedelta(hours=1)
_NO_SUCH_REPORT = Message("There is no such condition report.")


class SetFile(Value):
    name: Annotated[str, StringConstraints(min_length=1, max_length=400)]
    modified_at: AwareDatetime | None = Field(default=None, description="Shown where the photo holds no time.")


class NewConditionReport(Value):
    """The files of both sets. Hidden files and documents among them are left out."""

    title: SiteName = Field(default="", description="What was photographed.")
    before: tuple[SetFile, ...]
    after: tuple[SetFile, ...]

    @field_validator("before", "after")
    @classmethod
    def _photos(cls, files: tuple[SetFile, ...]) -> tuple[SetFile, ...]:
        photos = tuple(file for file in files if may_be_photo(file.name))
        if not photos:
            raise ValueError(Message("must hold at least one photo"))
        if len(photos) > MAX_FILES:
            raise ValueError(Message("must hold at most {n} photos; relook compare takes any number", n=MAX_FILES))
        if len({file.name for file in photos}) < len(photos):
            raise ValueError(Message("must not hold two files of one name"))
        return photos


@dataclass(frozen=True)
class StagedFile:
    side: Side
    file: SetFile
    key: str


class SetUpload(Value):
    side: Side
    name: str
    form: UploadForm


class Decisions(Value):
    changes: dict[str, ChangeDecision] = Field(description="One for every change, by its id.")


class ReportStatus(StrEnum):
    UPLOADING = "uploading"
    COMPARING = "comparing"
    FAILED = "failed"
    COMPARED = "compared"
    DECIDED = "decided"


@dataclass(frozen=True)
class Details:
    """A report with all that its page shows."""

    report: ConditionReport
    task: Task | None  # until it is compared
    result: SetComparison | None

    @property
    def status(self) -> ReportStatus:
        if self.report.compared:
            return ReportStatus.DECIDED if self.report.decided else ReportStatus.COMPARED
        if not self.report.task_id:
            return ReportStatus.UPLOADING
        return ReportStatus.COMPARING if self.task and not self.task.ended else ReportStatus.FAILED


FileFormat = Literal["pdf", "csv"]


def create_report(backend: Backend, caller: Caller, new: NewConditionReport) -> Details:
    caller.require(Access.REVIEW)
    report = ConditionReport(id=new_id(), title=new.title, person_id=caller.person.id, created_at=backend.now())
    backend.blobs.put(_listing_key(report), new.model_dump_json().encode())
    save(backend.store, report)
    return Details(report, None, None)


def get_report(backend: Backend, caller: Caller, report_id: str) -> ConditionReport:
    caller.require(Access.REVIEW)
    report = find(backend.store, ConditionReport, ConditionReport.at(report_id))
    if report is None or not _sees_work_of(backend, caller, report.person_id):
        raise NotFound(_NO_SUCH_REPORT)
    return report


def list_reports(backend: Backend, caller: Caller, window: Window) -> ListPage[ConditionEntry]:
    """The reports that the caller may see, newest first."""
    caller.require(Access.REVIEW)
    sees = cache(lambda person_id: _sees_work_of(backend, caller, person_id))
    return list_page(
        backend, ConditionEntry, CONDITION_REPORTS, window, lambda each: sees(each.person_id), reverse=True
    )


def _sees_work_of(backend: Backend, caller: Caller, person_id: str) -> bool:
    return caller.person.covers(load(backend.store, Person, Person.at(person_id)).site)


def report_details(backend: Backend, caller: Caller, report_id: str) -> Details:
    report = get_report(backend, caller, report_id)
    if not report.compared:
        task = find(backend.store, Task, Task.at(report.task_id)) if report.task_id else None
        report = get_report(backend, caller, report_id)  # the task may have ended since the report was read
        if not report.compared:
            return Details(report, task, None)
    return Details(report, None, result_of(backend, report))


def result_of(backend: Backend, report: ConditionReport) -> SetComparison:
    if not report.compared:
        raise TooLate("The photos have not been compared yet.")
    try:
        return SetComparison.model_validate_json(backend.blobs.get(report.result_key).data)
    except MissingBlob:  # it is being deleted
        raise NotFound(_NO_SUCH_REPORT) from None


def staged_files(backend: Backend, report: ConditionReport) -> list[StagedFile]:
    """The files of both sets, each with the key that it is uploaded to."""
    try:
        listing = NewConditionReport.model_validate_json(backend.blobs.get(_listing_key(report)).data)
    except MissingBlob:
        raise TooLate("This report's photos are no longer here. Start a new report.") from None
    return [
        StagedFile(side, file, f"{report.staging}{side}-{at}")
        for side, files in zip(SIDES, (listing.before, listing.after), strict=True)
        for at, file in enumerate(files)
    ]


def _listing_key(report: ConditionReport) -> str:
    return f"{report.staging}listing"


def upload_forms(backend: Backend, caller: Caller, report_id: str, start: int) -> list[SetUpload]:
    """Forms for the next few files. They are signed a few at a time, so that each is fresh when it is used."""
    report = get_report(backend, caller, report_id)
    if report.task_id or report.compared:
        return []
    return [
        SetUpload(side=each.side, name=each.file.name, form=backend.blobs.sign_upload(each.key, MAX_BYTES, _FORM_LIFE))
        for each in staged_files(backend, report)[start : start + FORMS_AT_ONCE]
    ]


def decide(backend: Backend, caller: Caller, report_id: str, decisions: Decisions) -> Details:
    """Accepts or strikes every change, once. The same decisions again change nothing."""

    def attempt() -> Details:
        report = get_report(backend, caller, report_id)
        result = result_of(backend, report)
        if report.decided and report.decided.changes != decisions.changes:
            raise TooLate(Message("{name} has decided already. Reload the page to see how.", name=report.decided.by))
        if odd := sorted({change.id for change in result.changes} ^ decisions.changes.keys()):
            message = Message("Accept or strike every change, and no other. See {ids}.", ids=", ".join(odd[:10]))
            raise Invalid(message, field="changes")
        if not report.decided:
            report = report.but(decided=Decided(by=caller.person.name, at=backend.now(), changes=decisions.changes))
            save(backend.store, report)
        return Details(report, None, result)

    return retrying(attempt)
