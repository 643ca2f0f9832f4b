"""Following findings: listing them, giving each an owner and a status, and mailing the owner.

A check with `closes` closes one.
"""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from relook.assets.records import ENDED_FINDINGS, OPEN_FINDINGS, Finding, FindingEntry, FindingStatus
from relook.checks.records.checks import Check
from relook.checks.records.subjects import Subject
from relook.checks.review_mail import MOST_IN_ONE_MAIL
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend, Mail
from relook.platform.backends.store import Store
from relook.platform.errors import Forbidden, Invalid, NotFound, TooLate
from relook.platform.i18n import _, translate, use_language
from relook.platform.inputs import Id
from relook.platform.paging import Window, at_site, list_page
from relook.platform.records import ListPage, Value, find, load, retrying, save, scan, with_field
from relook.platform.records.people import PEOPLE, Access, Person, language_of


@dataclass(frozen=True)
class Choice:
    """Which findings to list."""

    ended: bool = False
    mine: bool = False
    status: FindingStatus | None = None


class FindingChanges(Value):
    """What is left out stays as it is."""

    status: Literal["open", "planned", "accepted", "withdrawn"] | None = None
    owner_id: Id | Literal[""] | None = Field(default=None, description="Empty for nobody.")
    note: Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)] = ""


def findings_of(backend: Backend, subject: Subject) -> list[Finding]:
    """Newest first."""
    findings = scan(backend.store, Finding, Finding.at(subject.id))
    return sorted(findings, key=lambda finding: finding.opened_at, reverse=True)


def list_findings(
    backend: Backend, caller: Caller, window: Window, choice: Choice | None = None
) -> ListPage[tuple[Subject, Finding]]:
    caller.require(Access.CAPTURE)
    store, choice = backend.store, choice or Choice()
    ended = choice.ended or choice.status in (FindingStatus.CLOSED, FindingStatus.WITHDRAWN)
    wanted = {"owner_id": caller.person.id if choice.mine else None, "status": choice.status}
    holding = [*at_site(caller.person.site), *(with_field(name, value) for name, value in wanted.items() if value)]
    under = ENDED_FINDINGS if ended else OPEN_FINDINGS
    page = list_page(backend, FindingEntry, under, window, reverse=ended, holding=holding)
    subjects = {each: load(store, Subject, Subject.at(each)) for each in {entry.subject_id for entry in page.items}}
    pairs = [
        (subjects[each.subject_id], load(store, Finding, Finding.at(each.subject_id, each.id))) for each in page.items
    ]
    return ListPage(pairs, page.cursor)


def get_finding(backend: Backend, caller: Caller, finding_id: str) -> Finding:
    caller.require(Access.CAPTURE)
    check = find(backend.store, Check, Check.at(finding_id))
    if check is None:
        raise NotFound("There is no such finding.")
    finding = load(backend.store, Finding, Finding.at(check.subject_id, finding_id))
    caller.require_site(finding.site, "finding")
    return finding


def possible_owners(backend: Backend, finding: Finding) -> list[Person]:
    now = backend.now()
    people = (each for each in scan(backend.store, Person, PEOPLE) if each.active(now) and each.covers(finding.site))
    return sorted(people, key=lambda person: person.name.casefold())


def change_finding(backend: Backend, caller: Caller, finding_id: str, changes: FindingChanges) -> Finding:
    def attempt() -> Finding:
        finding = get_finding(backend, caller, finding_id)
        status = FindingStatus(changes.status or finding.status)
        owner_id = finding.owner_id if changes.owner_id is None else changes.owner_id
        if (status, owner_id, changes.note) == (finding.status, finding.owner_id, ""):
            return finding
        _ensure_allowed(caller, finding, status, owner_id, changes.note)
        if owner_id != finding.owner_id:
            mail_at = None if owner_id in ("", caller.person.id) else backend.now()
            finding = finding.but(owner_id=owner_id, owner=_name_of(backend, finding, owner_id), mail_owner_at=mail_at)
        finding = finding.updated(status, caller.person.name, backend.now(), changes.note)
        save(backend.store, finding)
        return finding

    return retrying(attempt)


def _ensure_allowed(caller: Caller, finding: Finding, status: FindingStatus, owner_id: str, note: str) -> None:
    if finding.closure:
        raise TooLate(Message("{person} has already ended this finding.", person=finding.closure.person))
    lets_it_stay = status is not finding.status and status in (FindingStatus.ACCEPTED, FindingStatus.WITHDRAWN)
    own_progress = caller.person.id == finding.owner_id == owner_id and not lets_it_stay
    if not (caller.has(Access.REVIEW) or own_progress):
        raise Forbidden(
            "Only a reviewer can do that. A finding's owner can add a note, and say that a repair is planned."
        )
    if lets_it_stay and not note:
        raise Invalid("Say in a note why it needs no repair.", field="note")


def _name_of(backend: Backend, finding: Finding, owner_id: str) -> str:
    names = {"": ""} | {person.id: person.name for person in possible_owners(backend, finding)}
    if owner_id not in names:
        raise Invalid("The owner must be someone with access to this site.", field="owner_id")
    return names[owner_id]


log = logging.getLogger(__name__)

TRY_AGAIN_AFTER = timedelta(hours=1)


def claim_unmailed_finding(backend: Backend, finding_id: str) -> Finding | None:
    """Whoever moves the timer on does the sending, and what is not sent is due again."""
    store, now = backend.store, backend.now()
    finding = load(store, Finding, Finding.at(load(store, Check, Check.at(finding_id)).subject_id, finding_id))
    if finding.mail_owner_at is None or now < finding.mail_owner_at:
        return None
    owner = load(store, Person, Person.at(finding.owner_id))
    wanted = not finding.closure and owner.email and owner.active(now) and owner.covers(finding.site)
    save(store, finding := finding.but(mail_owner_at=now + TRY_AGAIN_AFTER if wanted else None))
    return finding if wanted else None


def mail_owners(backend: Backend, findings: Iterable[Finding]) -> None:
    """They come from `claim_unmailed_finding`."""
    theirs: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        theirs[finding.owner_id].append(finding)
    for owner_id, own in theirs.items():
        try:
            _mail_owner(backend, load(backend.store, Person, Person.at(owner_id)), own[:MOST_IN_ONE_MAIL])
        except Exception:
            log.exception("The mail about their findings to %s failed; it will be tried again", owner_id)


def _mail_owner(backend: Backend, owner: Person, findings: Sequence[Finding]) -> None:
    if backend.notifier.enrol(owner.email):
        with use_language(language_of(backend.store, owner.id)):
            text = "\n".join(_paragraph(backend, finding) for finding in findings)
            backend.notifier.notify(Mail(owner.email, _("Findings given to you: {count}", count=len(findings)), text))
        for finding in findings:
            retrying(partial(_note_mailed, backend.store, finding))


def _paragraph(backend: Backend, finding: Finding) -> str:
    name = load(backend.store, Subject, Subject.at(finding.subject_id)).name
    what = f"{translate(finding.kind)} ({translate(finding.severity)})"
    return f"{name} · {what}\n{backend.public_url}/findings/{finding.id}\n"


def _note_mailed(store: Store, told: Finding) -> None:
    finding = load(store, Finding, told.key)
    if finding.mail_owner_at == told.mail_owner_at:  # else it has been given to another since
        save(store, finding.but(mail_owner_at=None))
