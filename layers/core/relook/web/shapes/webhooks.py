from datetime import datetime
from typing import Self

from pydantic import Field

from relook.admin.fan_out import EventBody
from relook.admin.records import Delivery, DeliveryStatus
from relook.platform.records.events import Topic
from relook.web.language import TranslatedStr
from relook.web.shapes import Shape


class WebhookOut(Shape):
    id: str
    url: str
    topics: tuple[Topic, ...]
    site: str
    allow_private: bool
    created_at: datetime


class NewWebhookOut(WebhookOut):
    secret: str = Field(description="For checking signatures. It is shown only this once.")


class TryOut(Shape):
    at: datetime
    status: int = Field(description="Of the reply; 0 if there was none.")
    error: TranslatedStr


class DeliveryOut(Shape):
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
