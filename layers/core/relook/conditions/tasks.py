"""The long work of a condition report: comparing its photos, writing its PDF or CSV, and deleting it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from relook.conditions.records import ConditionReport
from relook.conditions.reports import (
    Details,
    FileFormat,
    ReportStatus,
    StagedFile,
    get_report,
    report_details,
    result_of,
    staged_files,
)
from relook.conditions.results import SIDES, SetComparison
from relook.conditions.wording import condition_csv
from relook.messages import KEEP_TEMPLATES, Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.blobs import MissingBlob
from relook.platform.errors import TooLate, UnreadablePhoto
from relook.platform.i18n import _
from relook.platform.records import Value, find, load, retrying, save
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task

if TYPE_CHECKING:
    from relook.conditions.comparing import Examined, SetComparer

_KEEP_EVERY = 20  # photos


class ReportOrder(Value):
    report_id: str


class FileOrder(Value):
    report_id: str
    format: FileFormat


class _Drawn(Value):
    """The bookmark: how many pairs and unpaired photos have their pictures."""

    count: int = 0


def start_comparison(backend: Backend, caller: Caller, report_id: str) -> Details:
    """Starts comparing the uploaded photos, unless that was done before."""

    def attempt() -> None:
        report = get_report(backend, caller, report_id)
        if not (report.task_id or report.compared):
            started = start_task(backend, caller, compare_uploads, ReportOrder(report_id=report_id), once=report_id)
            save(backend.store, report.but(task_id=started.id))

    retrying(attempt)
    return report_details(backend, caller, report_id)


@task(Needs.VISION)
def compare_uploads(work: Work, order: ReportOrder) -> None:
    """Stores the result and its pictures, and then deletes the uploads."""
    store, report = work.backend.store, get_report(work.backend, work.caller, order.report_id)
    if not report.compared:
        comparer = _comparer(work, report)
        _draw(work, report, comparer, _compare(work, report, comparer))
        retrying(lambda: save(store, load(store, ConditionReport, report.key).but(compared=True)))
    work.backend.blobs.delete_under([report.staging])


def _comparer(work: Work, report: ConditionReport) -> "SetComparer":
    from relook.conditions.comparing import KEPT_DECODED, SetComparer
    from relook.conditions.photo_sets import Entry, PhotoSet
    from relook.engine import Settings

    staged, versions = staged_files(work.backend, report), dict[str, str]()

    def content(each: StagedFile) -> bytes:
        """The upload as it was when it was hashed, should another follow it."""
        try:
            blob = work.backend.blobs.get(each.key, versions.get(each.key))
        except MissingBlob:
            raise UnreadablePhoto(Message("Its upload did not arrive.")) from None
        versions[each.key] = blob.version
        return blob.data

    before, after = (
        {each.file.name: Entry(partial(content, each), each.file.modified_at) for each in staged if each.side == side}
        for side in SIDES
    )
    return SetComparer(PhotoSet("before", before, KEPT_DECODED), PhotoSet("after", after), Settings(), work.progress)


def _compare(work: Work, report: ConditionReport, comparer: "SetComparer") -> SetComparison:
    """The result. What an earlier run of the task found is not worked out again."""
    from relook.conditions.comparing import Examined

    blobs, so_far_key = work.backend.blobs, f"{report.staging}examined"
    so_far = TypeAdapter(list[Examined])
    with suppress(MissingBlob):
        return SetComparison.model_validate_json(blobs.get(report.result_key).data)

    def keep(examined: Sequence["Examined"]) -> None:
        if len(examined) % _KEEP_EVERY == 0:
            blobs.put(so_far_key, so_far.dump_json(list(examined), context=KEEP_TEMPLATES))
            work.keep(_Drawn())

    earlier = so_far.validate_json(blobs.get(so_far_key).data) if blobs.exists(so_far_key) else []
    result = comparer.compare(earlier, keep)
    blobs.put(report.result_key, result.stored_json().encode())
    return result


def _draw(work: Work, report: ConditionReport, comparer: "SetComparer", result: SetComparison) -> None:
    count = (work.bookmark(_Drawn) or _Drawn()).count

    def keep(pictures: dict[str, bytes]) -> None:
        nonlocal count
        for name, jpeg in pictures.items():
            work.backend.blobs.put(report.folder + name, jpeg)
        count += 1
        if count % _KEEP_EVERY == 0:
            work.keep(_Drawn(count=count))

    comparer.draw(result, keep, skipped=count)


def start_file(backend: Backend, caller: Caller, order: FileOrder) -> Task:
    """Starts writing the table, or the PDF once every change is accepted or struck."""
    report = get_report(backend, caller, order.report_id)
    if result_of(backend, report).changes and order.format == "pdf" and not report.decided:
        raise TooLate("Accept or strike each change before the PDF is made.")
    return start_task(backend, caller, write_file, order)


@task(Needs.PLAIN)
def write_file(work: Work, order: FileOrder) -> None:
    from relook.conditions.pdf import condition_pdf

    backend, report = work.backend, get_report(work.backend, work.caller, order.report_id)
    result, decided = result_of(backend, report), report.decided

    def picture(name: str) -> bytes:
        return backend.blobs.get(report.folder + name).data

    if order.format == "pdf":
        data = condition_pdf(result, picture, report.title, backend.now(), decided)
    else:
        data = condition_csv(result, decided.changes if decided else {})
    work.attach(f"{_('Condition report')} {report.title}.{order.format}", data)


def start_deletion(backend: Backend, caller: Caller, report_id: str) -> Task:
    caller.require(Access.ADMIN)
    if report_details(backend, caller, report_id).status is ReportStatus.COMPARING:
        raise TooLate("The photos are still being compared. Delete the report when that has ended.")
    return start_task(backend, caller, delete_report, ReportOrder(report_id=report_id))


@task(Needs.PLAIN)
def delete_report(work: Work, order: ReportOrder) -> None:
    """Deletes the files and then the record, so that a deletion which is cut short can be run again."""
    if report := find(work.backend.store, ConditionReport, ConditionReport.at(order.report_id)):
        work.backend.blobs.delete_under([report.staging, report.folder])
        save(work.backend.store, delete=[report])
