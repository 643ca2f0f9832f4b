"""The answers about people and webhooks."""

from datetime import datetime
from typing import Self

from pydantic import Field

from relook.admin.fan_out import EventBody
from relook.admin.people import Invitation
from relook.admin.records import Delivery, DeliveryStatus
from relook.platform.qr import svg_of
from relook.platform.records.events import Topic
from relook.platform.records.people import Access, Person
from relook.platform.trades import Trade
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape


class PersonOut(Shape):
    """A person or a program that has access."""

    id: str
    name: str
    role: Access
    email: str
    email_unconfirmed: bool = Field(description="Review mail waits until they confirm the address. Only on AWS.")
    site: str
    stand_in: bool
    trades: tuple[Trade, ...] = Field(description="The licensed trades whose job templates they may run.")
    expires_at: datetime | None
    revoked: bool
    active: bool = Field(description="Neither revoked nor expired.")
    company_account: bool = Field(description="They sign in through the identity provider, and have no link.")

    @classmethod
    def of(cls, person: Person, now: datetime, *, email_unconfirmed: bool) -> Self:
        return cls.like(
            person, active=person.active(now), company_account=bool(person.account), email_unconfirmed=email_unconfirmed
        )


class InvitationOut(Shape):
    """A person's new link and key."""

    person: PersonOut
    key: str = Field(description="For a program's bearer token. It is shown only this once.")
    link: str
    link_qr: str = Field(description="The link as a QR code, in SVG.")

    @classmethod
    def of(cls, invitation: Invitation, person: PersonOut) -> Self:
        return cls.like(invitation, person=person, link_qr=svg_of(invitation.link))


class WebhookOut(Shape):
    """An address that is told of events."""

    id: str
    url: str
    topics: tuple[Topic, ...]
    site: str
    allow_private: bool
    created_at: datetime


class NewWebhookOut(WebhookOut):
    """A webhook with its new secret."""

    secret: str = Field(description="For checking signatures. It is shown only this once.")


class TryOut(Shape):
    """One attempt to deliver an event."""

    at: datetime
    status: int = Field(description="Of the reply; 0 if there was none.")
    error: TranslatedStr


class DeliveryOut(Shape):
    """One event on its way to one webhook."""

    id: str = Field(description="Sent as the header `webhook-id`.")
    status: DeliveryStatus
    event: EventBody
    tries: list[TryOut]
    next_try_at: datetime | None

    @classmethod
    def of(cls, delivery: Delivery) -> Self:
        return cls.like(
            delivery,
            event=EventBody.model_validate_json(delivery.body),
            tries=[TryOut.like(each) for each in delivery.tries],
            next_try_at=delivery.wake_at if delivery.status is DeliveryStatus.PENDING else None,
        )
