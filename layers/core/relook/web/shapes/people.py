"""People."""

from datetime import datetime
from typing import Self

from pydantic import Field

from relook.admin.people import Invitation, is_unconfirmed
from relook.platform.backends import Backend
from relook.platform.qr import svg_of
from relook.platform.records.people import Access, Person
from relook.web.shapes import Shape


class PersonOut(Shape):
    id: str
    name: str
    role: Access
    email: str
    email_unconfirmed: bool = Field(description="Review mail waits until they confirm the address. Only on AWS.")
    site: str
    stand_in: bool
    expires_at: datetime | None
    revoked: bool
    active: bool = Field(description="Neither revoked nor expired.")

    @classmethod
    def of(cls, backend: Backend, person: Person) -> Self:
        return cls.like(person, active=person.active(backend.now()), email_unconfirmed=is_unconfirmed(backend, person))


class InvitationOut(Shape):
    person: PersonOut
    key: str = Field(description="For a program's bearer token. It is shown only this once.")
    link: str
    link_qr: str = Field(description="The link as a QR code, in SVG.")

    @classmethod
    def of(cls, backend: Backend, invitation: Invitation) -> Self:
        return cls.like(invitation, person=PersonOut.of(backend, invitation.person), link_qr=svg_of(invitation.link))
