"""People and programs: their roles, keys and preferences."""

import hashlib
import secrets
from collections.abc import Iterator
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from relook.platform.backends import utc_now
from relook.platform.backends.store import Key, Store
from relook.platform.i18n import Language
from relook.platform.records import OMITTED_IF_EMPTY, OwnedKey, Record, Stored, Value, find, sortable_time
from relook.platform.trades import Trades

PEOPLE = Key("people", "")
CREDENTIAL_EXPIRIES = Key("credential#expiries", "")


class Access(StrEnum):
    """A person's role. Each may do all that those before it may."""

    CAPTURE = "capture"
    REVIEW = "review"
    ADMIN = "admin"

    def includes(self, other: "Access") -> bool:
        return list(Access).index(self) >= list(Access).index(other)


class CompanyAccount(Value):
    """Who a person is at the company's identity provider."""

    issuer: str
    subject: str
    trusted_until: datetime  # each sign-in moves it on


class Person(Record):
    id: str
    name: str
    role: Access
    email: str = ""
    site: str = ""  # empty for every site
    stand_in: bool = False  # mailed only about reviews that the others leave unanswered
    trades: Annotated[Trades, OMITTED_IF_EMPTY] = ()  # those that an administrator has marked them qualified for
    expires_at: datetime | None = None
    revoked: bool = False
    account: Annotated[CompanyAccount | None, OMITTED_IF_EMPTY] = None  # None for someone who has a link
    key_generation: int = 0  # each new link counts it up, which ends their credentials of earlier generations
    keys_since: datetime | None = None  # what format 1 has in its place: credentials minted before this have ended
    created_at: datetime

    @staticmethod
    def at(person_id: str) -> Key:
        return Key(PEOPLE.partition, person_id)

    @property
    def key(self) -> Key:
        return self.at(self.id)

    def active(self, now: datetime) -> bool:
        ends = (self.expires_at, self.account.trusted_until if self.account else None)
        return not self.revoked and all(now < end for end in ends if end)

    @property
    def gets_reviews(self) -> bool:
        return self.role.includes(Access.REVIEW) and bool(self.email)

    def covers(self, site: str) -> bool:
        return self.site in ("", site)


class CredentialExpiry(Stored):
    """A credential in the list of those that expire, soonest first."""

    at: datetime
    sha256: str

    @property
    def key(self) -> Key:
        return Key(CREDENTIAL_EXPIRIES.partition, f"{sortable_time(self.at)}#{self.sha256}")


class Credential(Record):
    """A link, an API key, a cookie or the link in a review mail. Only its hash is kept."""

    sha256: str
    person_id: str
    review_id: str = ""  # if set, it opens this review and nothing else
    expires_at: datetime | None = None
    minted_at: datetime = Field(default_factory=utc_now)
    generation: int = 0  # its person's `key_generation` when it was minted
    single_use: bool = False  # it signs one browser in, and is then `used`
    used: bool = False

    @staticmethod
    def at(secret: str) -> Key:
        return Credential.at_hash(_hashed(secret))

    @staticmethod
    def at_hash(sha256: str) -> Key:
        return Key(f"credential#{sha256}", "credential")

    @property
    def key(self) -> Key:
        return self.at_hash(self.sha256)

    @property
    def is_cookie(self) -> bool:
        """Whether it is a signed-in browser's. A personal key has no end of its own."""
        return self.expires_at is not None and not (self.review_id or self.single_use)

    def was_replaced(self, person: Person) -> bool:
        """Whether the person has been given a new link since."""
        return self.generation != person.key_generation or self.minted_at < (person.keys_since or self.minted_at)

    def listings(self) -> Iterator[Stored]:
        if self.expires_at:
            yield CredentialExpiry(at=self.expires_at, sha256=self.sha256)
        if self.review_id:
            yield OwnedKey(owner=f"check#{self.review_id}", partition=self.key.partition)


class MailCount(Record):
    """How many review mails a person was sent straight away since a time. Beyond a limit, they are batched."""

    person_id: str
    since: datetime
    mails: int = 0

    @property
    def key(self) -> Key:
        return Key(f"mailed#{self.person_id}", "count")


def mint(person: Person, now: datetime, life: timedelta | None, review_id: str = "") -> tuple[str, Credential]:
    """A new secret of 256 random bits, and the credential to save for it."""
    secret = secrets.token_urlsafe(32)
    return secret, Credential(
        sha256=_hashed(secret),
        person_id=person.id,
        review_id=review_id,
        minted_at=now,
        expires_at=None if life is None else now + life,
        generation=person.key_generation,
    )


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Preferences(Value):
    language: Language | Literal["auto"] = "auto"  # as the browser asks
    wording: Literal["plain", "technical"] = "plain"
    theme: Literal["system", "light", "dark"] = "system"


class Profile(Record):
    person_id: str
    preferences: Preferences = Preferences()
    mail_language: Language = "en"  # their choice, or what their browser asked for when they last signed in

    @property
    def key(self) -> Key:
        return Key(f"profile#{self.person_id}", "profile")


def profile_of(store: Store, person_id: str) -> Profile:
    blank = Profile(person_id=person_id)
    return find(store, Profile, blank.key) or blank


def language_of(store: Store, person_id: str) -> Language:
    return profile_of(store, person_id).mail_language


class ChangeCount(Record):
    """How many changes one key has made in the current period, for the rate limit."""

    holder: str
    period: int = 0  # counted from 1970
    changes: int = 0

    @staticmethod
    def at(holder: str) -> Key:
        return Key(f"changes#{holder}", "count")

    @property
    def key(self) -> Key:
        return self.at(self.holder)
