"""Importing assets from a spreadsheet. Importing the same file again changes nothing."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from pydantic import Field

from relook.assets.importing.changes import Change, change_for
from relook.assets.importing.matching import Elsewhere, ListedAsset, Matcher, NewTag, SiteNames
from relook.assets.importing.options import MAX_FILE_BYTES, ReadOptions, UnreadableTable
from relook.assets.importing.report import (
    SHOWN_ASSETS,
    SHOWN_REMARKS,
    ImportReport,
    NotKept,
    RowRemark,
    ShownAsset,
    ShownView,
    Tally,
)
from relook.assets.importing.tables import Remark, read_table
from relook.assets.moving import carry_out_move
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
from relook.platform.sites import all_sites, find_or_add_site, site_to_save
from relook.platform.tasks import Needs, Work, start_task, task
from relook.platform.tasks.work import ProgressReporter

_ASSETS_A_STEP = 250  # between bookmarks


class ImportOptions(ReadOptions):
    dry_run: bool = Field(default=False, description="Report what would happen, and change nothing.")
    skip_errors: bool = Field(default=False, description="Import the good rows although others have errors.")
    elsewhere: Elsewhere = Field(default=Elsewhere.ASK, description="For a tag that is in use at another site.")
    new_tag: NewTag = Field(default=NewTag.ASK, description="For a known name under a new tag.")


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
    """A remark as a line of text."""
    if remark.is_error:
        return _("Row {row}: {message}", row=remark.row, message=translate(remark.message))
    return _("Row {row} is passed over. {message}", row=remark.row, message=translate(remark.message))


def import_assets(
    backend: Backend, caller: Caller, data: bytes, options: ImportOptions, pace: ProgressReporter
) -> tuple[ImportReport, list[Remark]]:
    """Imports a file. Returns the report and every remark, of which the report holds only the first."""
    caller.require(Access.ADMIN)
    try:
        table = read_table(data, options, lambda row: pace.progress(row, 0, Message("Reading the file")))
    except UnreadableTable as fault:
        among = {"sheets" if fault.choice == "sheet" else "headings": fault.among}
        return ImportReport(fault=translate(str(fault)), choice=fault.choice).but(**among), []
    shelves = map(SubjectEntry.all, (SubjectList.ASSET, SubjectList.RETIRED))
    stored = [entry for shelf in shelves for entry in scan(backend.store, SubjectEntry, shelf)]
    visible = (entry for entry in stored if caller.person.covers(entry.site))
    sites = SiteNames(all_sites(backend.store), caller.person.site)
    matcher = Matcher(sites, options.elsewhere, options.new_tag)
    matcher.match(visible, table.rows)
    remarks = sorted(table.remarks + matcher.remarks, key=lambda remark: remark.row)
    errors = [remark for remark in remarks if remark.is_error]
    skipped = [remark for remark in remarks if not remark.is_error]
    assets = list(matcher.assets.values())
    write = not options.dry_run and (options.skip_errors or not errors)
    tally = _compare_and_save(backend, assets, {entry.id for entry in stored}, pace, write=write)
    report = ImportReport(
        **dict(tally),
        written=write,
        choice=matcher.open_choice,
        new_sites=tuple(sorted(sites.new & {asset.site for asset in assets})[:SHOWN_ASSETS]),
        headings=table.header.headings,
        columns={column: table.header.heading(column) for column in table.header.columns},
        fields=tuple(column.heading for column in table.other_columns if not column.fault),
        interval_unit=table.unit,
        error_count=len(errors),
        errors=tuple(_shown_remarks(errors)),
        skipped_count=len(skipped),
        skipped=tuple(_shown_remarks(skipped)),
    )
    return report, remarks


def _compare_and_save(
    backend: Backend, assets: list[ListedAsset], used_ids: set[str], pace: ProgressReporter, *, write: bool
) -> Tally:
    """Counts what the file changes and, with `write`, saves it. It goes on from its bookmark after an interruption."""
    tally = pace.bookmark(Tally) or Tally()
    while tally.count < len(assets):
        pace.progress(
            tally.count,
            len(assets),
            Message("Saving the assets") if write else Message("Comparing with what is stored"),
        )
        step = assets[tally.count : tally.count + _ASSETS_A_STEP]
        if write:
            _add_sites(backend, step)
        changes = [change_for(backend, asset, used_ids) for asset in step]
        if write:
            _save(backend, list(zip(step, changes, strict=True)), used_ids)
        tally = _add_to_tally(tally, step, changes)
        pace.keep(tally)
    return tally


def _add_sites(backend: Backend, assets: list[ListedAsset]) -> None:
    """Adds the assets' sites that are new. One that was added or merged meanwhile is taken as it is now."""
    typed = {asset.site for asset in assets if asset.site and not (asset.stored and asset.stored.site == asset.site)}
    names = {name: find_or_add_site(backend.store, name).name for name in typed}
    for asset in assets:
        asset.site = names.get(asset.site, asset.site)


def _save(backend: Backend, pairs: list[tuple[ListedAsset, Change]], used_ids: set[str]) -> None:
    for batch, writes in _batches(pairs):
        try:
            backend.store.transact(writes)
        except Conflict:  # most likely a check has just updated one of the views
            for asset, _change in batch:
                _save_alone(backend, asset, used_ids)
    for _asset, change in pairs:
        if change.move:
            carry_out_move(backend, change.subject.id)


def _batches(pairs: list[tuple[ListedAsset, Change]]) -> Iterator[tuple[list[tuple[ListedAsset, Change]], list[Write]]]:
    """The writes in transactions that are as full as they can be, each with the assets that it saves."""
    batch: list[tuple[ListedAsset, Change]] = []
    writes: list[Write] = []
    for asset, change in pairs:
        for own in _transactions(asset, change):
            if len(writes) + len(own) > MAX_WRITES:
                yield batch, writes
                batch, writes = [], []
            batch.append((asset, change))
            writes += own
    if writes:
        yield batch, writes


def _transactions(asset: ListedAsset, change: Change) -> list[list[Write]]:
    """The groups of writes that must not be split. A new asset is one group, so it is never saved without its views."""
    if asset.stored is None:
        return [writes_for(change.subject, *change.views)]
    groups = [writes_for(*change.subject_records), *map(writes_for, change.views)]
    return [writes for writes in groups if writes]


def _save_alone(backend: Backend, asset: ListedAsset, used_ids: set[str]) -> None:
    """Saves one asset from a fresh read, after its batch met a conflict."""

    def attempt() -> None:
        for writes in _transactions(asset, change_for(backend, asset, used_ids)):
            backend.store.transact(writes)

    try:
        retrying(attempt)
    except Conflict:
        raise TooLate(
            Message(
                "Someone else added the asset of row {row} meanwhile. Import the file again to finish.", row=asset.row
            )
        ) from None


def _add_to_tally(tally: Tally, step: list[ListedAsset], changes: list[Change]) -> Tally:
    touched = [
        (asset, change) for asset, change in zip(step, changes, strict=True) if change.subject_records or change.views
    ]
    added = sum(asset.stored is None for asset in step)
    return Tally(
        added=tally.added + added,
        updated=tally.updated + len(touched) - added,
        unchanged=tally.unchanged + len(step) - len(touched),
        assets=(*tally.assets, *(_shown_asset(*pair) for pair in touched[: SHOWN_ASSETS - len(tally.assets)])),
        not_kept=_add_not_kept(tally.not_kept, changes),
    )


def _add_not_kept(earlier: tuple[NotKept, ...], changes: list[Change]) -> tuple[NotKept, ...]:
    """Counts the cells that are not kept, by their column and reason."""
    groups = {(each.column, each.message): each for each in earlier}
    counts = Counter({key: each.cells for key, each in groups.items()})
    for cell in (cell for change in changes for cell in change.not_kept):
        if (key := (cell.name, translate(cell.fault))) not in groups:
            groups[key] = NotKept(column=cell.name, message=key[1], cells=0, first_row=cell.row)
        counts[key] += 1
    return tuple(group.but(cells=counts[key]) for key, group in islice(groups.items(), SHOWN_REMARKS))


def _shown_asset(asset: ListedAsset, change: Change) -> ShownAsset:
    return ShownAsset(
        row=asset.row,
        action="update" if asset.stored else "add",
        tag=change.subject.tag,
        name=change.subject.name,
        site=change.subject.site,
        views=tuple(ShownView.model_validate(view, from_attributes=True) for view in change.views),
    )


def _shown_remarks(remarks: list[Remark]) -> Iterator[RowRemark]:
    return (RowRemark(row=remark.row, message=translate(remark.message)) for remark in remarks[:SHOWN_REMARKS])
