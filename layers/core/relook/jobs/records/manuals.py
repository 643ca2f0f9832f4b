"""Manuals whose text was read, and what a search for each brand and model last found."""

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
    """Only its text is kept, and it never changes, so a citation that was checked stays true."""

    id: str
    title: str
    url: str = ""
    provenance: Provenance
    pages: int
    site: str = ""  # that of whoever gave it, if they are limited to one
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


class Found(Record):
    """Written only when a search finds a manual, so that no failure and no empty result can take one away."""

    product: str
    manual_id: str
    found_at: datetime

    @staticmethod
    def at(product: str) -> Key:
        return Key(f"manual-of#{hashlib.sha256(product.encode()).hexdigest()[:32]}", "found")

    @property
    def key(self) -> Key:
        return self.at(self.product)
