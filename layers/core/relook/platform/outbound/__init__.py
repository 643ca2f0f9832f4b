"""The one way to another server whose address a user or a model gave. See docs/api.md."""

from relook.platform.outbound.addresses import FetchFailed, RefusedAddress, ReplyTooLarge, TimedOut
from relook.platform.outbound.client import Reply, fetch

__all__ = ["FetchFailed", "RefusedAddress", "Reply", "ReplyTooLarge", "TimedOut", "fetch"]
