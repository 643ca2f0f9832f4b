"""What is stored about webhooks, their deliveries, company sign-in, and how far retention has come."""

from collections.abc import Iterator
from datetime import date, datetime
from enum import StrEnum
from typing import Literal, get_args

from pydantic import Field

from relook.checks.records.subjects import Subject
from relook.messages import MessageStr
from relook.platform.backends.store import Key, Store
from relook.platform.records import OwnedKey, Record, Stored, Value, derived_id, find, sortable_time
from relook.platform.records.events import Topic
from relook.platform.records.people import Access

WEBHOOKS = Key("webhooks", "")
TRIAL_SUBJECT_ID = derived_id("doctor", "trial")  # the asset that `relook doctor` adds for a moment
IDENTITY_PROVIDER = Key("identity", "provider")


def in_webhook(webhook_id: str, sort: str) -> Key:
    return Key(f"webhook#{webhook_id}", sort)


class Webhook(Record):
    id: str
    url: str
    secret: str  # not hashed, since every delivery is signed with it; empty after a restore without one
    topics: tuple[Topic, ...]
    site: str  # empty for every site
    allow_private: bool
    created_at: datetime
    deleted: bool = False  # the record itself is deleted after its deliveries

    @staticmethod
    def at(webhook_id: str) -> Key:
        return Key(WEBHOOKS.partition, webhook_id)

    @property
    def key(self) -> Key:
        return self.at(self.id)


class DeliveryStatus(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"  # it was given up


class Try(Value):
    """One attempt to send a delivery."""

    at: datetime
    status: int  # of the reply; 0 if there was none
    error: MessageStr


class DeliveryTimer(Stored):
    at: datetime
    webhook_id: str
    delivery_id: str

    @staticmethod
    def all(webhook_id: str) -> Key:
        return in_webhook(webhook_id, "timer#")

    @property
    def key(self) -> Key:
        return in_webhook(self.webhook_id, f"timer#{sortable_time(self.at)}#{self.delivery_id}")


class Delivery(Record):
    """One event on its way to one webhook."""

    webhook_id: str
    id: str  # the event's id, so it sorts by time
    subject_id: str = ""  # the subject that the body names; the delivery is erased with it
    body: str  # the same bytes on every try
    status: DeliveryStatus = DeliveryStatus.PENDING
    tries: tuple[Try, ...] = ()
    wake_at: datetime  # of the next try or, once there is to be none, of its deletion

    @staticmethod
    def at(webhook_id: str, delivery_id: str = "") -> Key:
        return in_webhook(webhook_id, f"delivery#{delivery_id}")

    @property
    def key(self) -> Key:
        return self.at(self.webhook_id, self.id)

    def listings(self) -> Iterator[Stored]:
        yield DeliveryTimer(at=self.wake_at, webhook_id=self.webhook_id, delivery_id=self.id)
        if self.subject_id:
            yield OwnedKey(
                owner=Subject.at(self.subject_id).partition, partition=self.key.partition, sort=self.key.sort
            )


class ProviderEndpoints(Value):
    """What relook needs of an identity provider's discovery document, under its names there."""

    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str = ""
    token_endpoint_auth_methods_supported: tuple[str, ...] = ("client_secret_basic",)


class GroupRule(Value):
    """The role and the site that the members of one of the provider's groups get."""

    group: str
    role: Access
    site: str  # empty for every site; it may be a site's former name

    @property
    def id(self) -> str:
        return derived_id(self.group)


class IdentityProvider(Record):
    """The company's OpenID Connect provider."""

    label: str
    endpoints: ProviderEndpoints
    client_id: str
    secret: str = Field(repr=False)  # not hashed, since the provider asks for it; empty after a restore without one
    scopes: str
    groups_claim: str
    session_hours: int
    allow_private: bool
    groups: tuple[GroupRule, ...]

    @property
    def key(self) -> Key:
        return IDENTITY_PROVIDER


def identity_provider(store: Store) -> IdentityProvider | None:
    return find(store, IdentityProvider, IDENTITY_PROVIDER)


RetentionPass = Literal["retention", "unmatched"]  # over routine photos, and over those that matched no view
BOOKMARKS = tuple(Key("service", name) for name in get_args(RetentionPass))


class Bookmark(Record):
    """How far a pass of retention has come through the log of finished checks."""

    name: RetentionPass = "retention"
    day: date
    after: str | None = None  # the sort key of the last log entry that was dealt with

    @property
    def key(self) -> Key:
        return Key("service", self.name)


class ClockReading(Record):
    """What the local server's clock said when it was last read. It shows when the clock has been set back."""

    at: datetime

    @property
    def key(self) -> Key:
        return Key("service", "clock")


class ClockGap(Value):
    """A stretch of the calendar that relook did not see pass: it was off, or the clock jumped."""

    start: datetime
    end: datetime


class ObservedTime(Record):
    """How far relook has seen time pass, and what it missed on the way. Ages for deleting are counted in it."""

    until: datetime
    gaps: tuple[ClockGap, ...] = ()  # oldest first

    @property
    def key(self) -> Key:
        return Key("service", "observed")
