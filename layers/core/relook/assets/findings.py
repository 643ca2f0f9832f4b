"""Findings as people follow them: listing them, and the words in which pages and reports tell them.

`growth` opens them, `finding_changes` edits one, and `repairs` closes one with a photo.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, partial
from typing import NamedTuple

from relook.assets.records import ENDED_FINDINGS, OPEN_FINDINGS, Finding, FindingEntry, FindingStatus, FindingUpdate
from relook.checks.notes import notes_about
from relook.checks.records.checks import Check, Note
from relook.checks.records.subjects import Subject, View
from relook.checks.wording import SEVERITY_LABELS, Label, heat_text, kind_name
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.errors import NotFound
from relook.platform.i18n import _, translate
from relook.platform.paging import Window, at_site, list_page
from relook.platform.records import ListPage, find, load, retrying, save, scan, with_field
from relook.platform.records.people import PEOPLE, Access, Person
from relook.platform.sites import time_zone_of
from relook.results import Severity


@dataclass(frozen=True)
class FindingSearch:
    """Which findings to list."""

    ended: bool = False
    mine: bool = False
    status: FindingStatus | None = None
    overdue: bool = False
    work_order: str = ""


def findings_of(store: Store, subject_id: str) -> list[Finding]:
    """A subject's findings, newest first."""
    findings = (_with_owners_name(store, each) for each in scan(store, Finding, Finding.at(subject_id)))
    return sorted(findings, key=lambda finding: finding.opened_at, reverse=True)


def list_findings(
    backend: Backend, caller: Caller, window: Window, search: FindingSearch
) -> ListPage[tuple[Subject, View, Finding]]:
    """Open findings, most severe first, or ended ones, latest first. Those of retired assets are among them."""
    caller.require(Access.CAPTURE)
    store = backend.store
    ended = search.ended or bool(search.status and search.status.is_ended)
    wanted = {"owner_id": caller.person.id if search.mine else None, "status": search.status}
    wanted["work_order"] = search.work_order
    holding = [*at_site(caller.person.site), *(with_field(name, value) for name, value in wanted.items() if value)]
    under = ENDED_FINDINGS if ended else OPEN_FINDINGS
    is_overdue = overdue_test(backend)
    keep = is_overdue if search.overdue else lambda _entry: True
    page = list_page(backend, FindingEntry, under, window, keep, reverse=ended, holding=holding)
    subjects = {each: load(store, Subject, Subject.at(each)) for each in {entry.subject_id for entry in page.items}}
    findings = [_load_finding(store, entry.subject_id, entry.id) for entry in page.items]
    return ListPage([(subjects[each.subject_id], view_with(store, each), each) for each in findings], page.cursor)


def overdue_test(backend: Backend) -> Callable[[Finding | FindingEntry], bool]:
    """A test of whether a finding is still open after its due day has ended at its site. It reads each site once."""

    @cache
    def today_at(site: str) -> date:
        return backend.now().astimezone(time_zone_of(backend.store, site)).date()

    return lambda finding: bool(finding.due_on and not finding.closure and finding.due_on < today_at(finding.site))


def evidence_key(store: Store, finding: Finding) -> str:
    """The key of the picture that shows a finding at its largest, marked if it can be. Empty if there is none."""
    check = load(store, Check, Check.at(finding.latest_check_id))
    return "" if check.photos_expired else check.marked_key or (check.photo.picture_key if check.photo else "")


def read_picture(backend: Backend, caller: Caller, finding_id: str) -> bytes:
    """A finding's picture as a JPEG, with faces blurred and no metadata."""
    if key := evidence_key(backend.store, get_finding(backend, caller, finding_id)):
        return backend.blobs.get(key).data
    raise NotFound("This finding has no picture.")


def count_open_findings(backend: Backend, caller: Caller) -> int:
    caller.require(Access.CAPTURE)
    return sum(1 for _entry in scan(backend.store, FindingEntry, OPEN_FINDINGS, holding=at_site(caller.person.site)))


def get_finding(backend: Backend, caller: Caller, finding_id: str) -> Finding:
    caller.require(Access.CAPTURE)
    check = find(backend.store, Check, Check.at(finding_id))
    if check is None:
        raise NotFound("There is no such finding.")
    finding = _load_finding(backend.store, check.subject_id, finding_id)
    caller.require_site(finding.site, "finding")
    return finding


def view_with(store: Store, finding: Finding) -> View:
    return load(store, View, View.at(finding.subject_id, finding.view_id))


def notes_of(store: Store, finding: Finding) -> list[Note]:
    """The notes on the photos that found, confirmed and closed a finding, oldest first."""
    check_ids = dict.fromkeys([finding.id, *(update.check_id for update in finding.updates if update.check_id)])
    checks = filter(None, (find(store, Check, Check.at(check_id)) for check_id in check_ids))
    notes = {(note.id, note.at): note for check in checks for note in notes_about(store, check)}
    return sorted(notes.values(), key=lambda note: note.at)


def possible_owners(backend: Backend, finding: Finding) -> list[Person]:
    now = backend.now()
    people = (each for each in scan(backend.store, Person, PEOPLE) if each.active(now) and each.covers(finding.site))
    return sorted(people, key=lambda person: person.name.casefold())


def _load_finding(store: Store, subject_id: str, finding_id: str) -> Finding:
    return _with_owners_name(store, load(store, Finding, Finding.at(subject_id, finding_id)))


def _with_owners_name(store: Store, finding: Finding) -> Finding:
    """The finding with the name that its owner has now."""
    owner = find(store, Person, Person.at(finding.owner_id)) if finding.owner_id else None
    return finding.but(owner=owner.name) if owner else finding


def close_all_findings(backend: Backend, caller: Caller, subject_id: str, note: str) -> None:
    """Closes the open findings of a retired asset as repaired, without a photo."""

    def close(finding_id: str) -> None:
        finding = _load_finding(backend.store, subject_id, finding_id)
        if not finding.closure:
            save(backend.store, finding.updated(FindingStatus.CLOSED, caller.person.name, backend.now(), note))

    for finding in findings_of(backend.store, subject_id):
        retrying(partial(close, finding.id))


# Telling

STATUS_LABELS = {
    FindingStatus.OPEN: Label("warn", Message("To be repaired")),
    FindingStatus.PLANNED: Label("info", Message("Repair planned")),
    FindingStatus.ACCEPTED: Label("plain", Message("Kept under watch")),
    FindingStatus.CLOSED: Label("good", Message("Repaired")),
    FindingStatus.WITHDRAWN: Label("plain", Message("Withdrawn")),
}


def growth_text(factor: float) -> str:
    """Such as "Grown by 24%". Empty if that would be 0%."""
    percent = round(100 * (factor - 1))
    return _("Grown by {share}%", share=percent) if percent > 0 else ""


# What a finding's page, its PDF and its export all show: by the export's column, a label and the text for a finding.
FACTS: dict[str, tuple[Message, Callable[[Finding], str]]] = {
    "kind_text": (Message("Finding"), lambda finding: kind_name(finding.kind)),
    "severity_text": (Message("Severity"), lambda finding: translate(SEVERITY_LABELS[finding.severity].text)),
    "status_text": (Message("Status"), lambda finding: translate(STATUS_LABELS[finding.status].text)),
    "owner_text": (Message("Owner"), lambda finding: finding.owner or _("No owner")),
    "growth_text": (Message("Growth"), lambda finding: growth_text(finding.growth)),
    "due_on": (Message("Repair by"), lambda finding: str(finding.due_on or "")),
    "work_order": (Message("Work order"), lambda finding: finding.work_order),
    "heat_text": (Message("Temperature"), lambda finding: heat_text(finding.heat)),
}
_TERM_LABELS = {
    "kind": Message("Kind"),
    "severity": Message("Severity"),
    "due_on": Message("Repair by"),
    "work_order": Message("Work order"),
}


def term_text(name: str, value: str) -> str:
    """The value of a finding's field, as an update stores it, in the reader's language."""
    if name == "severity":
        return translate(SEVERITY_LABELS[Severity(value)].text)
    return kind_name(value) if name == "kind" else value or "—"


def facts_of(finding: Finding) -> list[tuple[str, str]]:
    """Each of the `FACTS` as a label and a text, in the reader's language."""
    return [(translate(label), text_for(finding)) for label, text_for in FACTS.values()]


class HistoryEntry(NamedTuple):
    """One thing that happened to a finding, in the reader's language."""

    at: datetime
    person: str
    title: str
    note: str
    check_id: str  # of the photo that it is about, if any


def history_of(finding: Finding, notes: Iterable[Note]) -> list[HistoryEntry]:
    """A finding's opening, its updates and the notes on its photos, newest first."""
    entries = [HistoryEntry(note.at, note.person, _("Note on the photo"), note.text, note.check_id) for note in notes]
    opening = _("Damage confirmed")
    if finding.reported_by:
        opening = _("Reported by {person}", person=finding.reported_by)
    entries.append(HistoryEntry(finding.opened_at, finding.opened_by, opening, finding.note, finding.id))
    for update, reopens in finding.updates_and_reopenings():
        title = " · ".join(filter(None, (_("Reopened") if reopens else _title_of(update), *_edits_in(update))))
        entries.append(HistoryEntry(update.at, update.person, title, update.note, update.check_id))
    return sorted(entries, key=lambda entry: entry.at)[::-1]


def _title_of(update: FindingUpdate) -> str:
    """What an update is called. Empty if it only edited the finding's terms."""
    status = translate(STATUS_LABELS[update.status].text)
    if update.status.is_ended:
        return status
    if update.check_id:
        return _("Confirmed again")
    only_terms = update.before and update.before.keys() <= _TERM_LABELS.keys()
    return "" if only_terms else f"{status} · {update.owner or _('No owner')}"


def _edits_in(update: FindingUpdate) -> Iterable[str]:
    """Such as "Severity: Low → High", for each term that the update changed."""
    for name, label in _TERM_LABELS.items():
        if name in update.before:
            old, new = update.before[name], str(getattr(update.terms, name) or "")
            yield f"{translate(label)}: {term_text(name, old)} → {term_text(name, new)}"
