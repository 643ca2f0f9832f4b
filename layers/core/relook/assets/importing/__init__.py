"""Importing assets from a spreadsheet. Importing the same file again changes nothing."""

from collections.abc import Iterator

from pydantic import Field

from relook.assets.importing.changes import Change, change_for
from relook.assets.importing.matching import Elsewhere, Matcher, Wanted
from relook.assets.importing.options import MAX_FILE_BYTES, Reading, Unclear
from relook.assets.importing.report import (
    SHOWN_ASSETS,
    SHOWN_REMARKS,
    ImportReport,
    RowRemark,
    ShownAsset,
    ShownView,
    Tally,
)
from relook.assets.importing.tables import Remark, read_table
from relook.assets.moving import move_all_records
from relook.checks.records.subjects import SubjectEntry, SubjectList
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import MAX_WRITES, Conflict, Write
from relook.platform.errors import TooLate
from relook.platform.i18n import _, translate
from relook.platform.records import retrying, scan, writes_for
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.sites import site_to_save
from relook.platform.tasks import Needs, Work, start_task, task
from relook.platform.tasks.work import ProgressReporter

_ASSETS_A_STEP = 250  # between bookmarks


class ImportOptions(Reading):
    dry_run: bool = Field(default=False, description="Report what would happen, and change nothing.")
    skip_errors: bool = Field(default=False, description="Import the good rows although others have errors.")
    elsewhere: Elsewhere = Field(default=Elsewhere.ASK, description="For a tag that is in use at another site.")


def start_import(backend: Backend, caller: Caller, options: ImportOptions) -> Task:
    caller.require(Access.ADMIN)
    if caller.person.site:
        site_to_save(backend.store, caller, options.site)  # refuses another site
    return start_task(backend, caller, import_file, options, upload=MAX_FILE_BYTES)


@task(Needs.PLAIN)
def import_file(work: Work, options: ImportOptions) -> ImportReport:
    report, remarks = import_assets(work.backend, work.caller, work.input(), options, work)
    if max(report.error_count, report.skipped_count) > SHOWN_REMARKS:
        work.attach("rows.txt", "".join(f"{line_about(remark)}\n" for remark in remarks).encode("utf-8-sig"))
    return report


def line_about(remark: Remark) -> str:
    if remark.is_error:
        return _("Row {row}: {message}", row=remark.row, message=translate(remark.message))
    return _("Row {row} is passed over. {message}", row=remark.row, message=translate(remark.message))


def import_assets(
    backend: Backend, caller: Caller, data: bytes, options: ImportOptions, pace: ProgressReporter
) -> tuple[ImportReport, list[Remark]]:
    """The report, and every remark, of which the report has only the first."""
    caller.require(Access.ADMIN)
    try:
        table = read_table(data, options, lambda row: pace.progress(row, 0, Message("Reading the file")))
    except Unclear as fault:
        among = {"sheets" if fault.choice == "sheet" else "headings": fault.among}
        return ImportReport(fault=translate(str(fault)), choice=fault.choice).but(**among), []
    shelves = map(SubjectEntry.all, (SubjectList.ASSET, SubjectList.RETIRED))
    stored = [entry for shelf in shelves for entry in scan(backend.store, SubjectEntry, shelf)]
    visible = (entry for entry in stored if caller.person.covers(entry.site))
    matcher = Matcher(visible, table.rows, caller.person.site, options.elsewhere)
    matcher.match()
    remarks = sorted(table.remarks + matcher.remarks, key=lambda remark: remark.row)
    errors, skipped = ([remark for remark in remarks if remark.is_error is kind] for kind in (True, False))
    write = not options.dry_run and (options.skip_errors or not errors)
    tally = _go_through(backend, list(matcher.wanted.values()), {entry.id for entry in stored}, pace, write=write)
    report = ImportReport(
        **dict(tally),
        written=write,
        choice="elsewhere" if matcher.found_elsewhere else "",
        headings=table.header.headings,
        columns={column: table.header.heading(column) for column in table.header.columns},
        interval_unit=table.unit,
        error_count=len(errors),
        errors=tuple(_shown_remarks(errors)),
        skipped_count=len(skipped),
        skipped=tuple(_shown_remarks(skipped)),
    )
    return report, remarks


def _go_through(
    backend: Backend, assets: list[Wanted], used_ids: set[str], pace: ProgressReporter, *, write: bool
) -> Tally:
    tally = pace.bookmark(Tally) or Tally()
    while tally.count < len(assets):
        pace.progress(
            tally.count,
            len(assets),
            Message("Saving the assets") if write else Message("Comparing with what is stored"),
        )
        step = assets[tally.count : tally.count + _ASSETS_A_STEP]
        changes = [change_for(backend, wanted, used_ids) for wanted in step]
        if write:
            _save(backend, list(zip(step, changes, strict=True)), used_ids)
        tally = _counted(tally, step, changes)
        pace.keep(tally)
    return tally


def _save(backend: Backend, pairs: list[tuple[Wanted, Change]], used_ids: set[str]) -> None:
    for batch, writes in _batches(pairs):
        try:
            backend.store.transact(writes)
        except Conflict:  # most likely a check has just updated one of the views
            for wanted, _change in batch:
                _save_alone(backend, wanted, used_ids)
    for _wanted, change in pairs:
        if change.moved:
            move_all_records(backend.store, change.subject)


def _batches(pairs: list[tuple[Wanted, Change]]) -> Iterator[tuple[list[tuple[Wanted, Change]], list[Write]]]:
    """As many whole assets as fit one transaction. A new one always fits, and a changed one may take several."""
    batch: list[tuple[Wanted, Change]] = []
    writes: list[Write] = []
    for wanted, change in pairs:
        for own in _whole_writes(wanted, change):
            if len(writes) + len(own) > MAX_WRITES:
                yield batch, writes
                batch, writes = [], []
            batch.append((wanted, change))
            writes += own
    if writes:
        yield batch, writes


def _whole_writes(wanted: Wanted, change: Change) -> list[list[Write]]:
    return [writes_for(record) for record in change.records] if wanted.stored else [writes_for(*change.records)]


def _save_alone(backend: Backend, wanted: Wanted, used_ids: set[str]) -> None:
    def attempt() -> None:
        for writes in _whole_writes(wanted, change_for(backend, wanted, used_ids)):
            backend.store.transact(writes)

    try:
        retrying(attempt)
    except Conflict:
        raise TooLate(
            Message(
                "Someone else added the asset of row {row} meanwhile. Import the file again to finish.", row=wanted.row
            )
        ) from None


def _counted(tally: Tally, step: list[Wanted], changes: list[Change]) -> Tally:
    touched = [(wanted, change) for wanted, change in zip(step, changes, strict=True) if change.records or change.moved]
    added = sum(wanted.stored is None for wanted in step)
    return Tally(
        added=tally.added + added,
        updated=tally.updated + len(touched) - added,
        unchanged=tally.unchanged + len(step) - len(touched),
        assets=(*tally.assets, *(_shown(*pair) for pair in touched[: SHOWN_ASSETS - len(tally.assets)])),
    )


def _shown(wanted: Wanted, change: Change) -> ShownAsset:
    return ShownAsset(
        row=wanted.row,
        action="update" if wanted.stored else "add",
        tag=change.subject.tag,
        name=change.subject.name,
        site=change.subject.site,
        views=tuple(ShownView.model_validate(view, from_attributes=True) for view in change.views),
    )


def _shown_remarks(remarks: list[Remark]) -> Iterator[RowRemark]:
    return (RowRemark(row=remark.row, message=translate(remark.message)) for remark in remarks[:SHOWN_REMARKS])
