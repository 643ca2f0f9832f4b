"""A lot as a file: its report as a PDF, and its results as CSV."""

from datetime import UTC
from itertools import islice
from typing import TYPE_CHECKING

from relook.checks.records.subjects import Subject
from relook.checks.records.traces import key_id
from relook.messages import Message
from relook.parts.lots import get_lot, pareto
from relook.parts.records.lots import Lot
from relook.parts.records.part_types import picture_key
from relook.parts.records.results import PartOutcome, ResultEntry
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.i18n import _, translate
from relook.platform.local_time import clock_text, use_time_zone
from relook.platform.records import scan
from relook.platform.records.tasks import Task
from relook.platform.sites import time_zone_of
from relook.platform.spreadsheets import Cell, as_csv
from relook.platform.tasks import Needs, Work, start_task, task
from relook.policy.station import DRIFT_WARNINGS
from relook.results import Kind

if TYPE_CHECKING:
    from relook.platform.pdf import Document

MOST_ROWS = 2000
MOST_PICTURES = 40
_BAR_LETTERS = 30

OUTCOME_NAMES = {
    PartOutcome.PASS: Message("Passed"),
    PartOutcome.REJECT: Message("Rejected"),
    PartOutcome.HOLD: Message("Held"),
    PartOutcome.REVIEW: Message("In review"),
    PartOutcome.REFUSED: Message("Not inspected"),
}


def start_report(backend: Backend, caller: Caller, lot_id: str) -> Task:
    get_lot(backend, caller, lot_id)
    return start_task(backend, caller, lot_report, lot_id)


def start_export(backend: Backend, caller: Caller, lot_id: str) -> Task:
    get_lot(backend, caller, lot_id)
    return start_task(backend, caller, lot_export, lot_id)


@task(Needs.PLAIN)
def lot_export(work: Work, lot_id: str) -> None:
    """Attaches a CSV file with a row for each part, oldest first."""
    subject, lot = get_lot(work.backend, work.caller, lot_id)
    of_the_part = [_("Serial"), _("Taken (UTC)"), _("Outcome"), _("Found"), _("Score"), _("Limit"), _("Decided by")]
    rows: list[list[Cell]] = [[*of_the_part, _("Part type"), _("Lot"), _("On hold"), _("Id")]]
    for entry in scan(work.backend.store, ResultEntry, ResultEntry.all(lot.id)):
        work.progress(len(rows), lot.total)
        outcome = translate(OUTCOME_NAMES[entry.fate])
        part: list[Cell] = [
            entry.serial,
            entry.taken_at.astimezone(UTC),
            outcome,
            _found(entry),
            entry.score,
            entry.limit,
            entry.decided_by,
        ]
        rows.append([*part, subject.name, lot.name, lot.held, entry.id])
    work.attach(f"{subject.name} lot {lot.name}.csv", as_csv(rows))


@task(Needs.PLAIN)
def lot_report(work: Work, lot_id: str) -> None:
    subject, lot = get_lot(work.backend, work.caller, lot_id)
    with use_time_zone(time_zone_of(work.backend.store, subject.site)):
        _write_lot_report(work, subject, lot)


def _write_lot_report(work: Work, subject: Subject, lot: Lot) -> None:
    from relook.platform.pdf import Document, Text, Tone

    backend = work.backend
    document = Document(_("Lot {name}", name=lot.name), " · ".join(filter(None, (subject.name, subject.site))))
    if lot.held:
        document.note(Text(_("This lot is on hold."), Tone.BAD, bold=True))
    counts = [(translate(name), str(lot.counts.get(fate, 0))) for fate, name in OUTCOME_NAMES.items()]
    document.figures([(_("Parts"), str(lot.total)), *counts])
    document.facts(
        [
            (_("Yield"), f"{lot.counts.get(PartOutcome.PASS, 0) / lot.total:.1%}"),
            (_("Inspected"), f"{clock_text(lot.opened_at)} - {clock_text(lot.last_at)}"),
            (_("Report made"), f"{clock_text(backend.now())}, {work.caller.person.name}"),
            (_("Last trace"), lot.last_trace_head),
            (_("Signing key"), key_id(backend.signer.public_key())),
        ]
    )
    _add_tallies(document, lot)
    _add_parts_not_passed(work, document, lot)
    work.attach(f"{subject.name} lot {lot.name}.pdf", document.to_bytes())


def _add_tallies(document: "Document", lot: Lot) -> None:
    """Adds the defects by kind, the holds and the drift warnings."""
    from relook.platform.pdf import Text, Tone

    if ranked := pareto(lot):
        document.heading(_("Defects by kind"))
        bars = ["█" * max(1, round(_BAR_LETTERS * row.parts / ranked[0].parts)) for row in ranked]
        document.table(
            [_("Kind"), _("Parts"), "", _("Share"), _("Cumulative")],
            [
                [
                    _kind(row.kind),
                    str(row.parts),
                    Text(bar, Tone.BRAND),
                    f"{row.share:.0%}",
                    f"{row.cumulative_share:.0%}",
                ]
                for row, bar in zip(ranked, bars, strict=True)
            ],
            [2.5, 1, 4.5, 1.3, 1.5],
        )
    if lot.holds:
        document.heading(_("Holds and releases"))
        rows = [
            [clock_text(e.at), _("Put on hold") if e.held else _("Released"), e.person, e.reason] for e in lot.holds
        ]
        document.table([_("When"), _("Decision"), _("By"), _("Reason")], rows, [2, 1.5, 2, 4])
    if lot.warnings:
        document.heading(_("Drift"))
        rows = [
            [
                each.station,
                clock_text(each.since),
                clock_text(each.until) if each.until else "",
                translate(DRIFT_WARNINGS[each.drift]),
            ]
            for each in lot.warnings
        ]
        document.table([_("Station"), _("From"), _("Until"), _("Warning")], rows, [1.5, 2, 2, 4])


def _add_parts_not_passed(work: Work, document: "Document", lot: Lot) -> None:
    """Adds the list as the lot's page has it, and then the marked pictures."""
    from relook.platform.pdf import Picture

    backend = work.backend
    entries = scan(backend.store, ResultEntry, ResultEntry.all(lot.id, flagged=True), reverse=True)
    flagged = list(islice(entries, MOST_ROWS + 1))
    if flagged:
        document.heading(_("Not passed"))
        rows = [
            [clock_text(each.taken_at), each.serial, translate(OUTCOME_NAMES[each.fate]), _found(each), each.decided_by]
            for each in flagged[:MOST_ROWS]
        ]
        document.table([_("When"), _("Serial"), _("Outcome"), _("Found"), _("Decided by")], rows, [2.2, 2, 1.4, 3, 1.6])
        if len(flagged) > MOST_ROWS:
            document.note(_("Only the first {n} are listed. The figures above count all.", n=MOST_ROWS))
    with_picture = sorted(
        (each for each in flagged if each.marked), key=lambda each: each.kind is not Kind.MISSING_PART
    )
    pictures = []
    for done, entry in enumerate(shown := with_picture[:MOST_PICTURES]):
        work.progress(done, len(shown))
        caption = (
            f"{entry.serial or clock_text(entry.taken_at)} · {translate(OUTCOME_NAMES[entry.fate])} · {_found(entry)}"
        )
        pictures.append(Picture.of(backend.blobs.get(picture_key(lot.subject_id, entry.marked)).data, caption, 900))
    if pictures:
        legend = _("The part; its worst place enlarged; and in the green frame, the same place on a good part.")
        with document.together():  # so that the heading is not left alone at the foot of a page
            document.heading(_("Pictures: {shown} of {all}", shown=len(shown), all=len(with_picture)))
            document.text(legend, small=True)
            document.pictures(pictures[:2])
        if pictures[2:]:
            document.pictures(pictures[2:])


def _found(entry: ResultEntry) -> str:
    if entry.recalled:
        return _("Rejected after it had passed. Fetch it from the good parts.")
    return _kind(entry.kind) if entry.kind else translate(entry.message)


def _kind(kind: Kind) -> str:
    return _("Missing feature") if kind is Kind.MISSING_PART else translate(kind).capitalize()
