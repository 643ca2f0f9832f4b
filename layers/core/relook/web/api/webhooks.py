from fastapi import APIRouter

from relook.admin import webhooks
from relook.admin.records import Delivery, DeliveryStatus
from relook.admin.webhooks import NewWebhook
from relook.platform.records import load
from relook.web.context import BackendDep, CallerDep, Paging, PathId
from relook.web.shapes import PageOut, paged
from relook.web.shapes.webhooks import DeliveryOut, NewWebhookOut, WebhookOut

router = APIRouter(prefix="/webhooks", tags=["webhooks"])


@router.get("")
def list_webhooks(backend: BackendDep, caller: CallerDep) -> list[WebhookOut]:
    return [WebhookOut.like(webhook) for webhook in webhooks.list_webhooks(backend, caller)]


@router.post("", status_code=201)
def create_webhook(backend: BackendDep, caller: CallerDep, new: NewWebhook) -> NewWebhookOut:
    """It is told of what happens from now on."""
    return NewWebhookOut.like(webhooks.create_webhook(backend, caller, new))


@router.get("/{webhook_id}")
def get_webhook(backend: BackendDep, caller: CallerDep, webhook_id: PathId) -> WebhookOut:
    return WebhookOut.like(webhooks.get_webhook(backend, caller, webhook_id))


@router.delete("/{webhook_id}")
def delete_webhook(backend: BackendDep, caller: CallerDep, webhook_id: PathId) -> WebhookOut:
    """With its deliveries, sent or not."""
    return WebhookOut.like(webhooks.delete_webhook(backend, caller, webhook_id))


@router.post("/{webhook_id}/test", status_code=202)
def send_test(backend: BackendDep, caller: CallerDep, webhook_id: PathId) -> DeliveryOut:
    return DeliveryOut.of(webhooks.send_test(backend, webhooks.get_webhook(backend, caller, webhook_id)))


@router.get("/{webhook_id}/deliveries")
def list_deliveries(
    backend: BackendDep, caller: CallerDep, webhook_id: PathId, window: Paging, status: DeliveryStatus | None = None
) -> PageOut[DeliveryOut]:
    """Newest first. Each is kept for 14 days after its last try."""
    webhook = webhooks.get_webhook(backend, caller, webhook_id)
    return paged(webhooks.list_deliveries(backend, webhook, window, status or ""), DeliveryOut.of)


@router.get("/{webhook_id}/deliveries/{delivery_id}")
def get_delivery(backend: BackendDep, caller: CallerDep, webhook_id: PathId, delivery_id: PathId) -> DeliveryOut:
    webhook = webhooks.get_webhook(backend, caller, webhook_id)
    return DeliveryOut.of(load(backend.store, Delivery, Delivery.at(webhook.id, delivery_id)))


@router.post("/{webhook_id}/deliveries/{delivery_id}/resend", status_code=202)
def send_again(backend: BackendDep, caller: CallerDep, webhook_id: PathId, delivery_id: PathId) -> DeliveryOut:
    """Now, with the same id and body."""
    webhook = webhooks.get_webhook(backend, caller, webhook_id)
    return DeliveryOut.of(webhooks.send_again(backend, webhook, delivery_id))
