"""Mailing people the findings that they have been given."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import partial

from relook.assets.records import Finding
from relook.checks.records.checks import Check
from relook.checks.records.subjects import Subject
from relook.checks.review_mail import MOST_IN_ONE_MAIL
from relook.checks.wording import kind_name
from relook.platform.backends import Backend, Mail
from relook.platform.backends.store import Store
from relook.platform.i18n import _, translate, use_language
from relook.platform.records import load, retrying, save
from relook.platform.records.people import Person, language_of

log = logging.getLogger(__name__)

TRY_AGAIN_AFTER = timedelta(hours=1)


def claim_unmailed_finding(backend: Backend, finding_id: str) -> Finding | None:
    """The finding, if its owner is to be mailed now. Its timer moves on, so that only this caller sends the mail."""
    store, now = backend.store, backend.now()
    finding = load(store, Finding, Finding.at(load(store, Check, Check.at(finding_id)).subject_id, finding_id))
    if finding.mail_owner_at is None or now < finding.mail_owner_at:
        return None
    owner = load(store, Person, Person.at(finding.owner_id))
    wanted = not finding.closure and owner.email and owner.active(now) and owner.covers(finding.site)
    save(store, finding := finding.but(mail_owner_at=now + TRY_AGAIN_AFTER if wanted else None))
    return finding if wanted else None


def mail_owners(backend: Backend, findings: Iterable[Finding]) -> None:
    """Sends each owner one mail about their findings, which come from `claim_unmailed_finding`."""
    by_owner: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_owner[finding.owner_id].append(finding)
    for owner_id, own in by_owner.items():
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
    what = f"{kind_name(finding.kind)} ({translate(finding.severity)})"
    return f"{name} · {what}\n{backend.public_url}/findings/{finding.id}\n"


def _note_mailed(store: Store, mailed: Finding) -> None:
    finding = load(store, Finding, mailed.key)
    if finding.mail_owner_at == mailed.mail_owner_at:  # else it has been given to another since
        save(store, finding.but(mail_owner_at=None))
