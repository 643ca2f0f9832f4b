"""The API for administration: people, webhooks, and erasing a photo."""

from fastapi import APIRouter

from relook.admin import people, photo_erasure, webhooks
from relook.admin.people import Invitation, NewPerson, PersonChanges
from relook.admin.records import Delivery, DeliveryStatus
from relook.admin.webhooks import NewWebhook
from relook.platform.backends import Backend
from relook.platform.records import load
from relook.platform.records.people import Person
from relook.web import roles
from relook.web.admin.shapes import DeliveryOut, InvitationOut, NewWebhookOut, PersonOut, WebhookOut
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId
from relook.web.shapes import PageOut, TaskOut, paged

people_router = APIRouter(tags=["access"])
webhooks_router = APIRouter(tags=["webhooks"])
erasure_router = APIRouter(tags=["checks"])
ROUTERS = [people_router, webhooks_router, erasure_router]


def person_out(backend: Backend, person: Person) -> PersonOut:
    return PersonOut.of(person, backend.now(), email_unconfirmed=people.is_unconfirmed(backend, person))


def invitation_out(backend: Backend, invitation: Invitation) -> InvitationOut:
    return InvitationOut.of(invitation, person_out(backend, invitation.person))


# People


@people_router.get("/people", openapi_extra=roles.ADMIN)
def list_people(backend: BackendDep, caller: CallerDep) -> list[PersonOut]:
    """List everyone who has, or had, access."""
    return [person_out(backend, person) for person in people.list_people(backend, caller)]


@people_router.post("/people", status_code=201, openapi_extra=roles.ADMIN)
def invite(backend: BackendDep, caller: CallerDep, new: NewPerson) -> InvitationOut:
    """Give a person or a program access. The key is shown only in this answer."""
    return invitation_out(backend, people.invite(backend, caller, new))


@people_router.patch("/people/{person_id}", openapi_extra=roles.ADMIN)
def change_person(backend: BackendDep, caller: CallerDep, person_id: PathId, changes: PersonChanges) -> PersonOut:
    """Change a person's name, role, site, email address or end date."""
    return person_out(backend, people.change_person(backend, caller, person_id, changes))


@people_router.post("/people/{person_id}/link", openapi_extra=roles.ADMIN)
def renew_link(backend: BackendDep, caller: CallerDep, person_id: PathId) -> InvitationOut:
    """Make a new link, which also lets a revoked person back in. Their earlier links, keys and cookies stop working."""
    return invitation_out(backend, people.renew_link(backend, caller, person_id))


@people_router.post("/people/{person_id}/reset", openapi_extra=roles.ADMIN)
def reset_account(backend: BackendDep, caller: CallerDep, person_id: PathId) -> PersonOut:
    """Sign someone with a company account out everywhere. If they were revoked, they may sign in again."""
    return person_out(backend, people.reset_account(backend, caller, person_id))


@people_router.post("/people/{person_id}/revoke", openapi_extra=roles.ADMIN)
def revoke(backend: BackendDep, caller: CallerDep, person_id: PathId) -> PersonOut:
    """End every link, key and cookie that a person holds."""
    return person_out(backend, people.revoke(backend, caller, person_id))


# Webhooks


@webhooks_router.get("/webhooks", openapi_extra=roles.ADMIN)
def list_webhooks(backend: BackendDep, caller: CallerDep) -> list[WebhookOut]:
    """List webhooks."""
    return [WebhookOut.like(webhook) for webhook in webhooks.list_webhooks(backend, caller)]


@webhooks_router.post("/webhooks", status_code=201, openapi_extra=roles.ADMIN)
def create_webhook(backend: BackendDep, caller: CallerDep, new: NewWebhook) -> NewWebhookOut:
    """Add a webhook for events from now on. Only an administrator of every site may set `allow_private`."""
    return NewWebhookOut.like(webhooks.create_webhook(backend, caller, new))


@webhooks_router.get("/webhooks/{webhook_id}", openapi_extra=roles.ADMIN)
def get_webhook(backend: BackendDep, caller: CallerDep, webhook_id: PathId) -> WebhookOut:
    """Read a webhook."""
    return WebhookOut.like(webhooks.get_webhook(backend, caller, webhook_id))


@webhooks_router.delete("/webhooks/{webhook_id}", openapi_extra=roles.ADMIN)
def delete_webhook(backend: BackendDep, caller: CallerDep, webhook_id: PathId) -> WebhookOut:
    """Delete a webhook, with its deliveries, sent or not."""
    return WebhookOut.like(webhooks.delete_webhook(backend, caller, webhook_id))


@webhooks_router.post("/webhooks/{webhook_id}/secret", openapi_extra=roles.ADMIN)
def renew_secret(backend: BackendDep, caller: CallerDep, webhook_id: PathId) -> NewWebhookOut:
    """Replace a webhook's secret, as after a leak, or a restore from a backup that had no passphrase."""
    return NewWebhookOut.like(webhooks.renew_secret(backend, caller, webhook_id))


@webhooks_router.post("/webhooks/{webhook_id}/test", status_code=202, openapi_extra=roles.ADMIN)
def send_test(backend: BackendDep, caller: CallerDep, webhook_id: PathId) -> DeliveryOut:
    """Send a test event."""
    return DeliveryOut.of(webhooks.send_test(backend, webhooks.get_webhook(backend, caller, webhook_id)))


@webhooks_router.get("/webhooks/{webhook_id}/deliveries", openapi_extra=roles.ADMIN)
def list_deliveries(
    backend: BackendDep, caller: CallerDep, webhook_id: PathId, window: PagingDep, status: DeliveryStatus | None = None
) -> PageOut[DeliveryOut]:
    """List a webhook's deliveries, newest first. Each is kept for 14 days after its last try."""
    webhook = webhooks.get_webhook(backend, caller, webhook_id)
    return paged(webhooks.list_deliveries(backend, webhook, window, status or ""), DeliveryOut.of)


@webhooks_router.get("/webhooks/{webhook_id}/deliveries/{delivery_id}", openapi_extra=roles.ADMIN)
def get_delivery(backend: BackendDep, caller: CallerDep, webhook_id: PathId, delivery_id: PathId) -> DeliveryOut:
    """Read a delivery, with each try."""
    webhook = webhooks.get_webhook(backend, caller, webhook_id)
    return DeliveryOut.of(load(backend.store, Delivery, Delivery.at(webhook.id, delivery_id)))


@webhooks_router.post(
    "/webhooks/{webhook_id}/deliveries/{delivery_id}/resend", status_code=202, openapi_extra=roles.ADMIN
)
def send_again(backend: BackendDep, caller: CallerDep, webhook_id: PathId, delivery_id: PathId) -> DeliveryOut:
    """Send a delivery again now, with the same id and body."""
    webhook = webhooks.get_webhook(backend, caller, webhook_id)
    return DeliveryOut.of(webhooks.send_again(backend, webhook, delivery_id))


# Erasure


@erasure_router.delete("/checks/{check_id}/photo", status_code=202, openapi_extra=roles.ADMIN)
def erase_photo(backend: BackendDep, caller: CallerDep, check_id: PathId) -> TaskOut:
    """Erase a finished check's photo for good, with its copies and pictures. The record and the trace stay.

    A photo that is part of a view's present baseline or anchor gets 409, until the baseline is replaced.
    """
    return TaskOut.of(backend.blobs, photo_erasure.start_photo_erasure(backend, caller, check_id))
