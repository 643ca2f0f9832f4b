"""The records of manuals, and of the manual that a search last found for each product."""

import hashlib
from datetime import datetime
from typing import Literal
from urllib.parse import urlsplit

from relook.platform.backends.store import Key
from relook.platform.records import Record

MAX_MANUAL_BYTES = 40_000_000

# `maker` and `elsewhere` were found by a search, on the brand's own site or on another.
Provenance = Literal["upload", "url", "maker", "elsewhere"]


class Manual(Record):
    """A manual whose text was read. The text never changes, so a citation that was checked stays true."""

    id: str
    title: str
    url: str = ""
    provenance: Provenance
    pages: int
    site: str = ""  # the site of whoever added it, if they are limited to one
    read_at: datetime

    @staticmethod
    def at(manual_id: str) -> Key:
        return Key(f"manual#{manual_id}", "manual")

    @property
    def key(self) -> Key:
        return self.at(self.id)

    @property
    def text_key(self) -> str:
        return f"manuals/{self.id}.json"

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


class FoundManual(Record):
    """The manual that a search found for a brand and model. A failed or empty search leaves it as it is."""

    product: str
    manual_id: str
    found_at: datetime

    @staticmethod
    def at(product: str) -> Key:
        return Key(f"manual-of#{hashlib.sha256(product.encode()).hexdigest()[:32]}", "found")

    @property
    def key(self) -> Key:
        return self.at(self.product)
