"""Managing webhooks, which only an administrator may."""

from pydantic import Field

from relook.admin.delivery import deliver
from relook.admin.fan_out import EventBody
from relook.admin.records import WEBHOOKS, Delivery, DeliveryStatus, Webhook
from relook.messages import Message
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Forbidden, Invalid, NotFound
from relook.platform.inputs import SiteName
from relook.platform.paging import Window, list_page
from relook.platform.records import ListPage, Value, load, new_id, retrying, save, scan, with_field
from relook.platform.records.events import Topic, event_id
from relook.platform.records.people import Access
from relook.platform.sites import site_to_save

MAX_WEBHOOKS = 20  # their deliveries of one event fit one transaction
TEST_TOPIC = "webhook.test"
_LOOKUP_S = 5


class NewWebhook(Value):
    url: str = Field(max_length=2000)
    topics: tuple[Topic, ...] = Field(default=tuple(Topic), min_length=1)
    site: SiteName = Field(default="", description="Only what happens at this site. Empty for all.")
    allow_private: bool = Field(default=False, description="The address may be on a private network, and plain HTTP.")


def create_webhook(backend: Backend, caller: Caller, new: NewWebhook) -> Webhook:
    from relook.platform.webhook_signing import new_secret  # httpx is slow to load, and few requests need it

    caller.require(Access.ADMIN)
    if backend.isolated:
        raise Forbidden("The demo sends no webhooks.")
    if new.allow_private and caller.person.site:
        raise Forbidden("Only an administrator of every site may allow a private address.")
    if sum(not each.deleted for each in scan(backend.store, Webhook, WEBHOOKS)) >= MAX_WEBHOOKS:
        raise Invalid(Message("There can be at most {most} webhooks.", most=MAX_WEBHOOKS))
    webhook = Webhook(
        id=new_id(),
        site=site_to_save(backend.store, caller, new.site),
        url=_checked_url(new),
        secret=new_secret(),
        topics=tuple(topic for topic in Topic if topic in new.topics),
        allow_private=new.allow_private,
        created_at=backend.now(),
    )
    save(backend.store, webhook)
    return webhook


def _checked_url(new: NewWebhook) -> str:
    """The webhook's address, if it may be called. Every delivery checks it again, since DNS can change."""
    from relook.platform import outbound
    from relook.platform.outbound import FetchFailed

    try:
        url = outbound.parse(new.url.strip())
        outbound.permitted_addresses(url, allow_private=new.allow_private, timeout_s=_LOOKUP_S)
    except FetchFailed as failure:
        raise Invalid(str(failure), field="url") from None
    except TimeoutError:
        raise Invalid("No server of that name was found.", field="url") from None
    if url.scheme != "https" and not new.allow_private:
        raise Invalid(
            "A public address must start with https://, so that nobody on the way can read the events.", field="url"
        )
    return str(url)


def list_webhooks(backend: Backend, caller: Caller) -> list[Webhook]:
    caller.require(Access.ADMIN)
    webhooks = (each for each in scan(backend.store, Webhook, WEBHOOKS) if _is_visible(caller, each))
    return sorted(webhooks, key=lambda webhook: webhook.created_at)


def get_webhook(backend: Backend, caller: Caller, webhook_id: str) -> Webhook:
    caller.require(Access.ADMIN)
    webhook = load(backend.store, Webhook, Webhook.at(webhook_id))
    if not _is_visible(caller, webhook):
        raise NotFound("There is no such webhook.")
    return webhook


def _is_visible(caller: Caller, webhook: Webhook) -> bool:
    return not webhook.deleted and caller.person.covers(webhook.site)


def delete_webhook(backend: Backend, caller: Caller, webhook_id: str) -> Webhook:
    webhook = get_webhook(backend, caller, webhook_id)
    save(backend.store, webhook.but(deleted=True, secret=""))
    return webhook


def renew_secret(backend: Backend, caller: Caller, webhook_id: str) -> Webhook:
    """The webhook with a new secret, which signs every delivery from now on."""
    from relook.platform.webhook_signing import new_secret

    webhook = get_webhook(backend, caller, webhook_id).but(secret=new_secret())
    save(backend.store, webhook)
    return webhook


def list_deliveries(backend: Backend, webhook: Webhook, window: Window, status: str = "") -> ListPage[Delivery]:
    """A page of the webhook's deliveries, newest first."""
    holding = [with_field("status", status)] if status else []
    return list_page(backend, Delivery, Delivery.at(webhook.id), window, reverse=True, holding=holding)


def send_test(backend: Backend, webhook: Webhook) -> Delivery:
    now = backend.now()
    body = EventBody(type=TEST_TOPIC, timestamp=now, data={"id": webhook.id}).model_dump_json()
    delivery = Delivery(webhook_id=webhook.id, id=event_id(now, new_id()), body=body, wake_at=now)
    save(backend.store, delivery)
    backend.workers.start(deliver, webhook.id)
    return delivery


def send_again(backend: Backend, webhook: Webhook, delivery_id: str) -> Delivery:
    def attempt() -> Delivery:
        delivery = load(backend.store, Delivery, Delivery.at(webhook.id, delivery_id))
        delivery = delivery.but(status=DeliveryStatus.PENDING, wake_at=backend.now())
        save(backend.store, delivery)
        return delivery

    delivery = retrying(attempt)
    backend.workers.start(deliver, webhook.id)
    return delivery
