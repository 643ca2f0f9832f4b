"""Readings in the PDF reports."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from relook.assets.reports.sections import day, label_text
from relook.checks.reading_text import limits_text, value_text
from relook.checks.records.readings import ReadingsEntry
from relook.checks.records.subjects import View
from relook.checks.wording import READING_LABELS
from relook.platform.backends.store import Store
from relook.platform.i18n import _, translate
from relook.platform.pdf import Document, Text
from relook.platform.records import scan

MOST_VISITS = 6  # of a view, in an asset's report; the export has them all


def latest_readings(store: Store, view: View, count: int) -> list[ReadingsEntry]:
    """A view's newest readings. Nothing is read for a view that never had questions."""
    if not (view.questions or view.questions_version):
        return []
    under = ReadingsEntry.all(view.subject_id, view.id)
    return list(islice(scan(store, ReadingsEntry, under, reverse=True, first_read=count), count))


def add_readings(document: Document, store: Store, view: View) -> None:
    """Adds a table of a view's latest readings, if it has any."""
    entries = latest_readings(store, view, MOST_VISITS + 1)
    if entries:
        rows = (row for entry in entries[:MOST_VISITS] for row in _rows(entry, faults_only=False))
        document.heading(_("Readings"), level=2)
        document.table(_head(), rows, [1.1, 2.4, 1.3, 1.8, 1.3])
    if len(entries) > MOST_VISITS:
        document.text(_("These are the latest readings. An export has them all."), small=True)


def add_faults(document: Document, latest: Iterable[tuple[str, Sequence[ReadingsEntry]]]) -> None:
    """Adds a table of what is out of limits or missing in each view's latest readings. Each comes with its name."""
    rows = [[where, *row] for where, entries in latest for entry in entries for row in _rows(entry, faults_only=True)]
    if rows:
        document.heading(_("Latest readings out of limits or missing"))
        document.table([_("Where"), *_head()], rows, [2, 1.2, 2, 1.2, 1.6, 1.4])


def _head() -> list[str]:
    return [_("Day"), _("Question"), _("Answer"), _("Limits"), _("Result")]


def _rows(entry: ReadingsEntry, *, faults_only: bool) -> Iterator[list[str | Text]]:
    for reading in entry.readings:
        if reading.is_fault or not faults_only:
            texts = translate(value_text(reading)), translate(limits_text(reading.question))
            yield [day(entry.captured_at), reading.question.text, *texts, label_text(READING_LABELS[reading.state])]
