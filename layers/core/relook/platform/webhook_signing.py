"""Signing and sending one webhook, as the Standard Webhooks specification has it."""

import base64
import hmac
import secrets
import time
from dataclasses import dataclass

from relook.platform.outbound import FetchFailed, fetch

TIMEOUT_S = 10
_PREFIX = "whsec_"


@dataclass(frozen=True)
class Attempt:
    status: int = 0  # 0 if there was no reply
    error: str = ""

    @property
    def delivered(self) -> bool:
        return 200 <= self.status < 300


def new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def signed_headers(secret: str, event_id: str, body: bytes, sent_at_s: int) -> dict[str, str]:
    """The headers that sign this body. Raises ValueError for a secret that is not `whsec_` and then base64."""
    key = base64.b64decode(secret.removeprefix(_PREFIX), validate=True)
    digest = hmac.digest(key, f"{event_id}.{sent_at_s}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "webhook-id": event_id,
        "webhook-timestamp": str(sent_at_s),
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }


def send_signed(
    url: str, secret: str, event_id: str, body: bytes, *, allow_private: bool = False, timeout_s: float = TIMEOUT_S
) -> Attempt:
    """Posts the event once. Give the same id on every try, so that the receiver can drop repeats."""
    headers = signed_headers(secret, event_id, body, int(time.time()))
    try:
        reply = fetch(
            url,
            method="POST",
            headers=headers,
            body=body,
            max_bytes=0,
            timeout_s=timeout_s,
            allow_private=allow_private,
        )
    except FetchFailed as failure:
        return Attempt(error=str(failure))
    return Attempt(reply.status)
