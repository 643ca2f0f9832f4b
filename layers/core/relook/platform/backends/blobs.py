"""Photos and what is made from them. Browsers send and fetch them by signed URL, past the API."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Protocol


class MissingBlob(LookupError):
    """Nothing is stored under this key."""


@dataclass(frozen=True)
class Blob:
    data: bytes
    version: str  # asking for this version gives these bytes, whatever is uploaded later


@dataclass(frozen=True)
class UploadForm:
    """POST `fields` and then the photo, as `file`, to `url` in one multipart form."""

    url: str
    fields: dict[str, str]


class Blobs(Hashable, Protocol):
    def put(self, key: str, data: bytes) -> None:
        """Whole or not at all, and durable on return. A key that ends in .jpg is served as a JPEG."""

    def get(self, key: str, version: str | None = None) -> Blob:
        """Raises MissingBlob."""

    def exists(self, key: str) -> bool: ...

    def every_key(self) -> Iterator[str]:
        """Of the blobs that exist, in no set order."""

    def delete(self, key: str) -> None:
        """Every version, for good. What is not there is no error."""

    def delete_under(self, prefixes: Collection[str]) -> None:
        """Every version of every blob whose key starts with one of these. Each has a `/` in it."""

    def sign_download(self, key: str, valid_for: timedelta) -> str: ...

    def sign_upload(self, key: str, max_bytes: int, valid_for: timedelta) -> UploadForm:
        """The form fixes key and size. Whoever receives the upload starts the check that the key names."""


STAGING = "staging"  # the folder
STAGED_FOR = timedelta(days=2)
