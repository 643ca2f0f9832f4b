"""The tables that can be exported.

Columns and codes are the API's in every language, so programs can rely on them. A column that ends in `_text` holds
the words of the pages, in the reader's language. A new column goes at the end.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, dataclass
from datetime import UTC, date, datetime, time, tzinfo
from enum import StrEnum
from functools import cache
from typing import Literal

from pydantic import BaseModel, Field

from relook.assets import findings
from relook.assets.reports.scope import Asset, Scope, assets_in, name_of, read_in_threads, require_scope, zone_of_scope
from relook.checks.records.checks import CheckEntry
from relook.checks.records.readings import ReadingsEntry
from relook.checks.records.subjects import Subject, View
from relook.checks.wording import READING_LABELS, state_label
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid
from relook.platform.i18n import translate
from relook.platform.inputs import search_form
from relook.platform.local_time import local, use_time_zone
from relook.platform.records import find, scan
from relook.platform.records.people import Person
from relook.platform.records.tasks import Task
from relook.platform.sites import time_zone_of
from relook.platform.spreadsheets import Cell, as_csv, as_xlsx
from relook.platform.tasks import Needs, Work, start_task, task
from relook.programme.inspection_routes import find_route
from relook.programme.records import DueInspection

Row = tuple[Cell, ...]
Dated = tuple[datetime | None, Row]  # a row, with the time by which a range of days selects it


class TableName(StrEnum):
    ASSETS = "assets"
    CHECKS = "checks"
    FINDINGS = "findings"
    READINGS = "readings"
    INSPECTIONS = "inspections"


@dataclass(frozen=True)
class Table:
    """One kind of export. Each row starts with the asset and the view that it is about."""

    columns: str  # the rest, separated by spaces
    own_rows: Callable[[Backend, Asset, dict[str, View]], Iterator[tuple[str, Dated]]]  # each with its view's id

    @property
    def head(self) -> Row:
        return ("name", "tag", "site", "view", *self.columns.split(), "time_zone")

    def rows(self, backend: Backend, asset: Asset, zone: tzinfo, last_cells: Row) -> list[Dated]:
        """The asset's rows, with all their times in `zone`. Each ends with `last_cells`."""
        views = {view.id: view for view in scan(backend.store, View, View.at(asset.id))}
        rows: list[Dated] = []
        with use_time_zone(zone):
            for view_id, (at, own) in self.own_rows(backend, asset, views):
                cells = (local(cell) if isinstance(cell, datetime) else cell for cell in own)
                view = views[view_id].name if view_id in views else ""
                rows.append(
                    (at and local(at), (asset.name, asset.tag, asset.site, view, *cells, str(zone), *last_cells))
                )
        return rows


def _views(backend: Backend, asset: Asset, views: dict[str, View]) -> Iterator[tuple[str, Dated]]:
    for view in sorted(views.values(), key=lambda view: view.created_at):
        state = (view.interval_days, view.inspected_at, view.due_at, view.baseline, view.provisional, view.retired)
        yield view.id, (None, (*state, f"{backend.public_url}/subjects/{asset.id}", view.thermal))


def _checks(backend: Backend, asset: Asset, views: dict[str, View]) -> Iterator[tuple[str, Dated]]:
    for check in scan(backend.store, CheckEntry, CheckEntry.all(asset.id)):
        result = (check.status, check.outcome, check.verdict, check.reason, check.severity, check.old_photo)
        row: Row = (check.captured_at, check.sender, *result, f"{backend.public_url}/checks/{check.id}")
        row += (translate(state_label(check).text), check.readings_state)
        row += astuple(check.temperatures) if check.temperatures else (None, None)
        row += astuple(check.heat) if check.heat else (None, None, None)
        yield check.view_id, (check.captured_at, row)


def _findings(backend: Backend, asset: Asset, views: dict[str, View]) -> Iterator[tuple[str, Dated]]:
    for finding in reversed(findings.findings_of(backend.store, asset.id)):
        what = (finding.kind, finding.severity, finding.status, finding.owner, finding.note)
        closed: Row = (finding.closure.at, finding.closure.person) if finding.closure else (None, None)
        row = (*what, finding.opened_at, finding.opened_by, *closed, f"{backend.public_url}/checks/{finding.id}")
        history = findings.history_of(finding, findings.notes_of(backend.store, finding))
        latest = (finding.growth, f"{backend.public_url}/checks/{finding.latest_check_id}", _history_text(history))
        facts = (text for _label, text in findings.facts_of(finding))
        yield finding.view_id, (finding.opened_at, (*row, *latest, *facts))


def _readings(backend: Backend, asset: Asset, views: dict[str, View]) -> Iterator[tuple[str, Dated]]:
    for entry in scan(backend.store, ReadingsEntry, ReadingsEntry.all(asset.id)):
        url = f"{backend.public_url}/checks/{entry.check_id}"
        for reading in entry.readings:
            question, state_text = reading.question, translate(READING_LABELS[reading.state].text)
            answer = (question.id, question.text, reading.value, question.unit, question.minimum, question.maximum)
            row = (entry.captured_at, entry.sender, *answer, reading.state, url, state_text)
            yield entry.view_id, (entry.captured_at, row)


def _inspections(backend: Backend, asset: Asset, views: dict[str, View]) -> Iterator[tuple[str, Dated]]:
    """The inspections that the home page counts as on time or missed. A range of days selects by `due_on`."""
    store = backend.store

    @cache
    def names(route_id: str, owner_id: str) -> Row:
        found = (find_route(store, route_id), find(store, Person, Person.at(owner_id))) if route_id else (None, None)
        return tuple(each.name if each else "" for each in found)

    for each in scan(store, DueInspection, DueInspection.all(asset.id)):
        if each.timeliness:
            url = f"{backend.public_url}/checks/{each.check_id}" if each.check_id else ""
            day = datetime.combine(each.day, time(), local(each.due_at).tzinfo)  # the site's date, in any zone
            row = (day, each.overdue_at, each.timeliness, *names(each.route_id, each.owner_id), each.sender, url)
            yield each.view_id, (day, row)


def _history_text(history: list[findings.HistoryEntry]) -> str:
    """A line for each entry, as many as fit one cell."""
    lines = (
        " · ".join(filter(None, (f"{local(entry.at):%Y-%m-%d}", entry.person, entry.title, entry.note)))
        for entry in history
    )
    return "\n".join(lines)[:MAX_CELL_LENGTH]


TABLES = {
    TableName.INSPECTIONS: Table("due_on overdue_at timeliness route owner sender url", _inspections),
    TableName.ASSETS: Table("interval_days inspected_at due_at baseline provisional retired url thermal", _views),
    TableName.CHECKS: Table(
        "captured_at sender status outcome verdict reason severity old_photo url result_text readings_state "
        "min_c max_c peak_c over_surroundings_k over_baseline_k",
        _checks,
    ),
    TableName.FINDINGS: Table(
        "kind severity status owner note opened_at opened_by closed_at closed_by url growth latest_url history_text "
        + " ".join(findings.FACTS),
        _findings,
    ),
    TableName.READINGS: Table(
        "captured_at sender question_id question value unit minimum maximum state url state_text", _readings
    ),
}

MAX_CELL_LENGTH = 32_767  # Excel's limit
MAX_ROWS = 500_000  # within a spreadsheet's million rows, and a worker's memory and time


FIELD_PREFIX = "field: "  # heads a field that an import would otherwise take for one of the export's own columns


class FieldColumns:
    """The columns that follow the assets' own, one for each field that any of them has."""

    def __init__(self, subjects: Iterable[Subject | None]) -> None:
        self._names: dict[str, str] = {}  # by their search forms, as are each subject's values
        self._values: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for subject in filter(None, subjects):
            for name, value in subject.fields.items():
                self._names.setdefault(key := search_form(name), name)
                self._values[subject.id][key] = value

    @property
    def head(self) -> Row:
        own = TABLES[TableName.ASSETS].head
        return tuple(
            FIELD_PREFIX + name if key in own or name.startswith(FIELD_PREFIX) else name
            for key, name in self._names.items()
        )

    def cells_of(self, asset: Asset) -> Row:
        return tuple(self._values[asset.id].get(key, "") for key in self._names)


class Export(Scope):
    table: TableName
    format: Literal["csv", "xlsx"] = "csv"
    since: date = Field(default=date.min, description="The first day of capture, or of a finding's opening.")
    until: date = Field(default=date.max, description="The last such day.")
    local_times: bool = Field(default=False, description="Times and days are those of each site, and not of UTC.")


class Exported(BaseModel):
    rows: int = 0


def start_export(backend: Backend, caller: Caller, order: Export) -> Task:
    require_scope(backend, caller, order)
    if order.until < order.since:
        raise Invalid("The last day is before the first.")
    return start_task(backend, caller, write_export, order)


@task(Needs.PLAIN)
def write_export(work: Work, order: Export) -> Exported:
    backend, table, exported = work.backend, TABLES[order.table], Exported()
    assets = assets_in(backend, work.caller, order)
    with_fields = assets if order.table is TableName.ASSETS else []
    fields = FieldColumns(
        read_in_threads(work, lambda asset: find(backend.store, Subject, Subject.at(asset.id)), with_fields)
    )

    @cache
    def zone_at(site: str) -> tzinfo:
        return time_zone_of(backend.store, site) if order.local_times else UTC

    def rows() -> Iterator[Row]:
        yield (*table.head, *fields.head)
        for dated in read_in_threads(
            work, lambda asset: table.rows(backend, asset, zone_at(asset.site), fields.cells_of(asset)), assets
        ):
            wanted = [row for at, row in dated if not at or order.since <= at.date() <= order.until]
            exported.rows += len(wanted)
            if exported.rows > MAX_ROWS:
                raise Invalid(
                    Message("An export holds at most {most} rows. Choose one site, or fewer days.", most=MAX_ROWS)
                )
            yield from wanted

    data = as_csv(rows()) if order.format == "csv" else as_xlsx(rows(), order.table)
    today = backend.now().astimezone(zone_of_scope(backend, work.caller, order))
    work.attach(f"{name_of(backend, work.caller, order)} {order.table} {today:%Y-%m-%d}.{order.format}", data)
    return exported
