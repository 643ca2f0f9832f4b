"""Findings as people follow them: listing them, changing them, and the words in which pages and reports tell them.

`growth` opens them, and `repairs` closes one with a photo.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, StringConstraints

from relook.assets import next_baseline
from relook.assets.records import ENDED_FINDINGS, OPEN_FINDINGS, Finding, FindingEntry, FindingStatus, FindingUpdate
from relook.checks.lookup import baseline_of
from relook.checks.notes import notes_about
from relook.checks.records.baselines import Restoration
from relook.checks.records.checks import Check, Note
from relook.checks.records.subjects import Subject, View
from relook.checks.wording import SEVERITY_LABELS, Label, kind_name
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.backends.store import Store
from relook.platform.errors import Forbidden, Invalid, NotFound, TooLate
from relook.platform.i18n import _, translate
from relook.platform.inputs import Id
from relook.platform.paging import Window, at_site, list_page
from relook.platform.records import ListPage, Record, Value, find, load, retrying, save, scan, with_field
from relook.platform.records.people import PEOPLE, Access, Person

# Reading


@dataclass(frozen=True)
class FindingSearch:
    """Which findings to list."""

    ended: bool = False
    mine: bool = False
    status: FindingStatus | None = None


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
    holding = [*at_site(caller.person.site), *(with_field(name, value) for name, value in wanted.items() if value)]
    under = ENDED_FINDINGS if ended else OPEN_FINDINGS
    page = list_page(backend, FindingEntry, under, window, reverse=ended, holding=holding)
    subjects = {each: load(store, Subject, Subject.at(each)) for each in {entry.subject_id for entry in page.items}}
    findings = [_load_finding(store, entry.subject_id, entry.id) for entry in page.items]
    return ListPage([(subjects[each.subject_id], view_with(store, each), each) for each in findings], page.cursor)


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


# Changing


class FindingChanges(Value):
    """What is left out stays as it is."""

    status: Literal["open", "planned", "accepted", "withdrawn", "closed"] | None = Field(
        default=None,
        description="`open`, with a note, reopens an ended finding. `closed` is for a view that takes no more photos.",
    )
    owner_id: Id | Literal[""] | None = Field(default=None, description="Empty for nobody.")
    note: Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)] = ""
    on_status: FindingStatus | None = Field(default=None, description="Refuse a new status unless it still has this.")


def change_finding(backend: Backend, caller: Caller, finding_id: str, changes: FindingChanges) -> Finding:
    def attempt() -> Finding:
        before = get_finding(backend, caller, finding_id)
        finding = before.but(**changes.model_dump(exclude={"note", "on_status"}, exclude_none=True))
        if finding == before and not changes.note:
            return before
        _ensure_allowed(backend.store, caller, before, finding, changes)
        if finding.owner_id != before.owner_id:
            mail_at = None if finding.owner_id in ("", caller.person.id) else backend.now()
            finding = finding.but(owner=_owners_name(backend, finding), mail_owner_at=mail_at)
        finding = finding.updated(finding.status, caller.person.name, backend.now(), changes.note)
        save(backend.store, finding, *_undo_repair(backend, before, caller.person.name, changes.note))
        return finding

    return retrying(attempt)


def close_all_findings(backend: Backend, caller: Caller, subject_id: str, note: str) -> None:
    """Closes the open findings of a retired asset as repaired, without a photo."""

    def close(finding_id: str) -> None:
        finding = _load_finding(backend.store, subject_id, finding_id)
        if not finding.closure:
            save(backend.store, finding.updated(FindingStatus.CLOSED, caller.person.name, backend.now(), note))

    for finding in findings_of(backend.store, subject_id):
        retrying(partial(close, finding.id))


def _ensure_allowed(store: Store, caller: Caller, before: Finding, after: Finding, changes: FindingChanges) -> None:
    new_status = after.status if after.status is not before.status else None
    if new_status and changes.on_status not in (None, before.status):
        now = STATUS_LABELS[before.status].text
        raise TooLate(Message("Someone has set this finding to “{status}” meanwhile. Look at it again.", status=now))
    if before.closure and not (new_status is FindingStatus.OPEN and changes.note):
        message = Message(
            "{person} has already ended this finding. To reopen it, say why in a note.", person=before.closure.person
        )
        raise TooLate(message)
    needs_no_repair = new_status in (FindingStatus.ACCEPTED, FindingStatus.WITHDRAWN, FindingStatus.CLOSED)
    is_owner = caller.person.id == before.owner_id == after.owner_id
    if not caller.has(Access.REVIEW) and (needs_no_repair or before.closure or not is_owner):
        raise Forbidden(
            "Only a reviewer can do that. A finding's owner can add a note, and say that a repair is planned."
        )
    if new_status is FindingStatus.CLOSED and not view_with(store, before).retired:
        raise Invalid("Close the finding with a photo of the repair.", field="status")
    if needs_no_repair and not changes.note:
        raise Invalid("Say in a note why it needs no repair.", field="note")


def _owners_name(backend: Backend, finding: Finding) -> str:
    names = {"": ""} | {person.id: person.name for person in possible_owners(backend, finding)}
    if finding.owner_id not in names:
        raise Invalid("The owner must be someone with access to this site.", field="owner_id")
    return names[finding.owner_id]


def _undo_repair(backend: Backend, ended: Finding, person: str, reason: str) -> tuple[Record, ...]:
    """The records that take a reopened finding's closing photo out of use, so that damage in it alerts again.

    Empty if it had no such photo, or if a person has made another photo the baseline since.
    """
    if not (ended.closure and ended.closure.check_id):
        return ()
    store, view = backend.store, view_with(backend.store, ended)
    closing = find(store, Check, Check.at(ended.closure.check_id))
    in_use = baseline_of(store, view, view.baseline).references[0]
    if not (closing and closing.evidence == in_use and closing.new_baseline > 1):
        return ()
    why = Restoration(number=closing.new_baseline - 1, person=person, reason=reason)
    successor = next_baseline.as_restored(backend, view, why)
    return (successor.view, *successor.records)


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
}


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
    entries.append(HistoryEntry(finding.opened_at, finding.opened_by, _("Damage confirmed"), finding.note, finding.id))
    was_ended = False
    for update in finding.updates:
        title = _("Reopened") if was_ended else _title_of(update)
        entries.append(HistoryEntry(update.at, update.person, title, update.note, update.check_id))
        was_ended = update.status.is_ended
    return sorted(entries, key=lambda entry: entry.at)[::-1]


def _title_of(update: FindingUpdate) -> str:
    status = translate(STATUS_LABELS[update.status].text)
    if update.status.is_ended:
        return status
    return _("Confirmed again") if update.check_id else f"{status} · {update.owner or _('No owner')}"
