"""The parts that an asset's report and a site's share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, tzinfo
from functools import lru_cache
from typing import NamedTuple

from babel.dates import format_date

from relook.assets import findings
from relook.assets.records import Finding
from relook.assets.reports.scope import read_in_threads
from relook.assets.round import DueState
from relook.checks.records.checks import Check, CheckEntry, Status
from relook.checks.records.subjects import View
from relook.checks.wording import SEVERITY_LABELS, STATE_LABELS, Label, kind_name, state_label
from relook.platform.backends import Backend
from relook.platform.backends.blobs import MissingBlob
from relook.platform.i18n import Language, _, current_language, translate
from relook.platform.local_time import local, use_time_zone
from relook.platform.pdf import Document, Picture, Text, Tone
from relook.platform.records import find
from relook.platform.tasks import Work
from relook.results import Severity

MOST_PICTURED = 40  # findings; the rest are listed
MARKED_PX = 1000  # before and now, side by side, over the page's width

_TONES = {"good": Tone.GOOD, "warn": Tone.WARN, "bad": Tone.BAD, "alarm": Tone.BAD}


@dataclass(frozen=True)
class LocatedFinding:
    """A finding with the name of its view and, in a site's report, of its asset."""

    finding: Finding
    where: str
    zone: tzinfo  # of its site


def new_document(work: Work, name: str) -> Document:
    now = local(work.backend.now())
    made = _("Made on {day} at {time} for {name}", day=day(now), time=f"{now:%H:%M %Z}", name=work.caller.person.name)
    return Document(_("Inspection report: {name}", name=name), made)


def day(moment: datetime | None) -> str:
    return _format_day(local(moment).date(), current_language()) if moment else ""


@lru_cache(1000)
def _format_day(when: date, language: Language) -> str:
    return format_date(when, "d MMM y", locale=language)


def picture(backend: Backend, key: str, longest_px: int = 640) -> Picture | None:
    """A stored picture, or None if it is missing or damaged, so that one bad file does not cost the whole report."""
    try:
        return Picture.of(backend.blobs.get(key).data, longest_px=longest_px) if key else None
    except (MissingBlob, OSError):
        return None


def captioned(*pairs: tuple[Picture | None, str]) -> list[Picture]:
    """The pictures that exist, each with its caption."""
    return [replace(found, caption=caption) for found, caption in pairs if found]


def label_text(label: Label) -> Text:
    """A label in the reader's language and in its colour, as the pages show it."""
    return Text(translate(label.text), _TONES.get(label.tone, Tone.INK), bold=label.tone == "alarm")


def result(check: CheckEntry | None) -> Text:
    return label_text(state_label(check)) if check else Text(_("No photo yet"), Tone.QUIET)


def due(view: View, state: DueState) -> Text:
    if state is DueState.IN_REVIEW:
        return label_text(STATE_LABELS[Status.IN_REVIEW])
    if state is DueState.OVERDUE:
        return Text(_("Overdue: {day}", day=day(view.due_at).replace(" ", "\xa0")), Tone.BAD, bold=True)
    return Text(day(view.due_at), Tone.WARN if state is DueState.DUE else Tone.INK)


def tally(count: int, tone: Tone) -> Text:
    return Text(str(count), tone if count else Tone.INK, bold=True)


def severity(level: Severity | None) -> Text:
    return label_text(SEVERITY_LABELS[level]) if level else Text("")


def add_findings(work: Work, document: Document, heading: str, located: Sequence[LocatedFinding]) -> None:
    """Adds findings under a heading, most severe first. Past `MOST_PICTURED`, each gets only a row in a table."""
    located = sorted(located, key=lambda each: (-each.finding.severity.rank, each.finding.opened_at))
    pictured, listed = located[:MOST_PICTURED], located[MOST_PICTURED:]
    evidence = read_in_threads(work, lambda each: _read_evidence(work.backend, each.finding), pictured)
    for each, (history, marked, repaired) in zip(pictured, evidence, strict=True):
        with use_time_zone(each.zone), document.together():
            if each is pictured[0]:
                document.heading(heading)
            document.heading(f"{kind_name(each.finding.kind)} · {each.where}", level=2)
            document.facts(findings.facts_of(each.finding))
            rows = ((day(entry.at), entry.person, entry.title, entry.note) for entry in history)
            document.table([_("Day"), _("By"), _("History"), _("Note")], rows, [1.2, 1.8, 2.5, 4])
            document.pictures(marked[:1], per_row=1)
        document.pictures(marked[1:], per_row=1)
        document.pictures(repaired)
    if listed:
        document.heading(_("Further findings, without pictures"), level=2)
        labels = [label for label, _text in findings.facts_of(listed[0].finding)]
        widths = [2.5, *(1.5 for _label in labels), 1.5, 3]
        document.table([_("Where"), *labels, _("Found"), _("Note")], map(_finding_row, listed), widths)


def _finding_row(located: LocatedFinding) -> list[str]:
    finding = located.finding
    notes = filter(None, [finding.note, *(update.note for update in finding.updates)])
    with use_time_zone(located.zone):
        facts = (text for _label, text in findings.facts_of(finding))
        return [located.where, *facts, day(finding.opened_at), "\n".join(notes)]


class _Evidence(NamedTuple):
    history: list[findings.HistoryEntry]
    marked: list[Picture]  # as it was found and, if it has grown, at its largest
    repaired: list[Picture]  # the closing photo, if there is one


def _read_evidence(backend: Backend, finding: Finding) -> _Evidence:
    first_id = finding.sizes[0].check_id if finding.sizes else finding.id
    captions = {finding.latest_check_id: _("The latest photo of it"), first_id: _("As it was found")}
    marked = [(_picture_of(backend, check_id, marked=True), captions[check_id]) for check_id in reversed(captions)]
    closing_id = finding.closure.check_id if finding.closure else ""
    return _Evidence(
        history=findings.history_of(finding, findings.notes_of(backend.store, finding)),
        marked=captioned(*marked),
        repaired=captioned((_picture_of(backend, closing_id, marked=False), _("After the repair"))),
    )


def _picture_of(backend: Backend, check_id: str, *, marked: bool) -> Picture | None:
    """A check's photo or, with `marked`, its marked picture if it has one."""
    check = find(backend.store, Check, Check.at(check_id)) if check_id else None
    if check is None or check.photo is None:
        return None
    if marked:
        return picture(backend, check.marked_key or check.photo.picture_key, MARKED_PX)
    return picture(backend, check.photo.picture_key)
