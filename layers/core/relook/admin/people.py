"""Inviting, changing and revoking people. A function that takes no caller checks no rights: it is for commands."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from relook.checks.sender_rights import end_upload_forms, recheck_awaited_uploads
from relook.platform.access import Caller, everyone
from relook.platform.backends import Backend
from relook.platform.errors import Forbidden, Invalid
from relook.platform.inputs import Days, Email, Name, SiteName
from relook.platform.records import Value, find, load, new_id, retrying, save
from relook.platform.records.people import Access, Person, mint
from relook.platform.sites import find_or_add_site, site_to_save
from relook.platform.trades import Trades

OWNER_ID = "owner"
OWNER_LINK_LIFE = timedelta(days=1)  # it is printed, and what a server prints may be kept
_NO_END = datetime.max.replace(tzinfo=UTC)


class NewPerson(Value):
    name: Name
    role: Access = Access.CAPTURE
    email: Email = ""
    site: SiteName = ""
    stand_in: bool = False
    trades: Trades = ()
    days: Days | None = None


class PersonChanges(Value):
    """What is left out stays as it is. A `days` of null lets their access last."""

    name: Name | None = None
    role: Access | None = None
    email: Email | None = None
    site: SiteName | None = None
    stand_in: bool | None = None
    trades: Trades | None = None
    days: Days | None = None


@dataclass(frozen=True)
class Invitation:
    person: Person
    key: str  # shown this once
    link: str


def admit(backend: Backend, new: NewPerson, latest_end: datetime = _NO_END) -> Invitation:
    """Adds a person, and returns their link. Their access ends by `latest_end`, whatever `new` asks for."""
    given = new.model_dump(exclude={"days"})
    given["site"] = new.site and find_or_add_site(backend.store, new.site).name
    person = Person(id=new_id(), created_at=backend.now(), expires_at=_expiry(backend, new.days, latest_end), **given)
    _set_up_mail(backend, person)
    secret, credential = mint(person, backend.now(), None)
    save(backend.store, person, credential)
    return _invitation(backend, person, secret)


def owner(backend: Backend) -> Person:
    """The first administrator, made when first asked for."""
    if find(backend.store, Person, Person.at(OWNER_ID)) is None:
        save(backend.store, Person(id=OWNER_ID, name="Owner", role=Access.ADMIN, created_at=backend.now()))
    return load(backend.store, Person, Person.at(OWNER_ID))


def owner_link(backend: Backend) -> Invitation | None:
    """A new link that signs the owner in once. None if the owner is revoked."""
    person = owner(backend)
    if person.revoked:
        return None
    secret, credential = mint(person, backend.now(), OWNER_LINK_LIFE)
    save(backend.store, credential.but(single_use=True))
    return _invitation(backend, person, secret)


def is_unconfirmed(backend: Backend, person: Person) -> bool:
    """Whether review mail waits for this person to confirm their address."""
    return person.gets_reviews and person.active(backend.now()) and not backend.notifier.reaches(person.email)


def list_unconfirmed(backend: Backend, caller: Caller) -> list[Person]:
    """Those whom review mail does not reach: for an administrator all of them, and for a reviewer themselves."""
    known = list_people(backend, caller) if caller.has(Access.ADMIN) else [caller.person]
    return [person for person in known if is_unconfirmed(backend, person)]


def end_access(backend: Backend, person_id: str) -> Person:
    """Ends every link, key and cookie that the person holds."""

    def attempt() -> Person:
        person = load(backend.store, Person, Person.at(person_id)).but(revoked=True)
        save(backend.store, person)
        return person

    person = retrying(attempt)
    recheck_awaited_uploads(backend, person_id)
    return person


def invite(backend: Backend, caller: Caller, new: NewPerson) -> Invitation:
    caller.require(Access.ADMIN)
    return admit(
        backend, new.but(site=site_to_save(backend.store, caller, new.site)), latest_end=_end_of(caller.person)
    )


def list_people(backend: Backend, caller: Caller) -> list[Person]:
    caller.require(Access.ADMIN)
    return [person for person in everyone(backend) if caller.person.covers(person.site)]


def revoke(backend: Backend, caller: Caller, person_id: str) -> Person:
    return end_access(backend, _managed_person(backend, caller, person_id).id)


def change_person(backend: Backend, caller: Caller, person_id: str, changes: PersonChanges) -> Person:
    given = changes.model_dump(exclude_none=True, exclude={"days"})
    if changes.site is not None:
        given["site"] = site_to_save(backend.store, caller, changes.site)
    if "days" in changes.model_fields_set:
        given["expires_at"] = _expiry(backend, changes.days)

    def attempt() -> Person:
        before = _managed_person(backend, caller, person_id)
        person = before.but(**given)
        _require_no_provider_field_changed(before, person)
        if person.id == caller.person.id and _rights(person) != _rights(before):
            raise Invalid("You cannot change your own role, site or end date. Ask another administrator.")
        if _end_of(person) > (latest_end := max(_end_of(caller.person), _end_of(before))):
            person = person.but(expires_at=latest_end)
        if _gains_access(before, person):
            _require_not_outlasted(caller, person)
        _set_up_mail(backend, person)
        save(backend.store, person)
        return person

    person = retrying(attempt)
    recheck_awaited_uploads(backend, person_id)
    return person


def renew_link(backend: Backend, caller: Caller, person_id: str) -> Invitation:
    """A new link for the same person, as after a lost phone. Their earlier links, keys, cookies and forms end."""

    def attempt() -> Invitation:
        person = _managed_person(backend, caller, person_id)
        _require_not_outlasted(caller, person)
        if person.account:
            raise Invalid("They sign in with their company account. A link would outlast their groups.")
        person = person.but(revoked=False, key_generation=person.key_generation + 1, keys_since=None)
        secret, credential = mint(person, backend.now(), None)
        if not person.active(backend.now()):
            raise Invalid("Their access has expired. Give them more days first.")
        save(backend.store, person, credential)
        return _invitation(backend, person, secret)

    invitation = retrying(attempt)
    end_upload_forms(backend, person_id)
    return invitation


def reset_account(backend: Backend, caller: Caller, person_id: str) -> Person:
    """Ends the cookies and forms of someone with a company account. If they were revoked, they may sign in again."""

    def attempt() -> Person:
        person = _managed_person(backend, caller, person_id)
        _require_not_outlasted(caller, person)
        if not person.account:
            raise Invalid("They have no company account. Make a new link instead.")
        save(backend.store, person := person.but(revoked=False, key_generation=person.key_generation + 1))
        return person

    person = retrying(attempt)
    end_upload_forms(backend, person_id)
    return person


def _require_no_provider_field_changed(before: Person, after: Person) -> None:
    for field in ("name", "role", "site") if before.account else ():
        if getattr(before, field) != getattr(after, field):
            raise Invalid("Their company account sets this, each time that they sign in.", field=field)


def _managed_person(backend: Backend, caller: Caller, person_id: str) -> Person:
    caller.require(Access.ADMIN)
    person = load(backend.store, Person, Person.at(person_id))
    caller.require_site(person.site, "person")
    return person


def _rights(person: Person) -> tuple[Access, str, datetime | None]:
    return person.role, person.site, person.expires_at


def _end_of(person: Person) -> datetime:
    return person.expires_at or _NO_END


def _expiry(backend: Backend, days: int | None, latest_end: datetime = _NO_END) -> datetime | None:
    end = min(backend.now() + timedelta(days=days) if days else _NO_END, latest_end)
    return None if end == _NO_END else end


def _gains_access(before: Person, after: Person) -> bool:
    """Whether a change gives a higher role or another site, or sends the person's review links elsewhere."""
    return not before.role.includes(after.role) or after.site != before.site or after.email not in ("", before.email)


def _require_not_outlasted(caller: Caller, person: Person) -> None:
    """Raises Forbidden if the person's access ends after the caller's, who could otherwise carry on as them."""
    if _end_of(person) > _end_of(caller.person):
        raise Forbidden(
            "Their access lasts longer than yours, so you cannot widen or renew it. Ask another administrator."
        )


def _set_up_mail(backend: Backend, person: Person) -> None:
    """Checks that a stand-in can be mailed, and asks a reviewer's address to confirm."""
    if person.stand_in and not person.gets_reviews:
        raise Invalid("A stand-in needs the review or admin role, and an email address.", field="stand_in")
    if person.gets_reviews:
        backend.notifier.enrol(person.email)


def _invitation(backend: Backend, person: Person, secret: str) -> Invitation:
    # A browser sends the part after # to no server, so it is in no log and no referrer.
    return Invitation(person, secret, f"{backend.public_url}/enter#{secret}")
