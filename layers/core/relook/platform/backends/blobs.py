"""The interface to stored files, such as photos. Browsers send and fetch them by signed URL, past the API."""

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
    """A signed form. POST `fields` and then the photo, as `file`, to `url` in one multipart request."""

    url: str
    fields: dict[str, str]


class Blobs(Hashable, Protocol):
    def put(self, key: str, data: bytes) -> None:
        """Stores the data whole or not at all, and durably. A key that ends in .jpg is served as a JPEG."""

    def get(self, key: str, version: str | None = None) -> Blob:
        """The blob, at this version or the newest. Raises MissingBlob."""

    def exists(self, key: str) -> bool: ...

    def every_key(self) -> Iterator[str]:
        """The key of every blob, in no set order."""

    def delete(self, key: str) -> None:
        """Deletes every version of the blob for good. A missing blob is no error."""

    def delete_under(self, prefixes: Collection[str]) -> None:
        """Deletes every version of every blob whose key starts with one of the prefixes. Each must contain a `/`."""

    def sign_download(self, key: str, valid_for: timedelta) -> str: ...

    def sign_upload(self, key: str, max_bytes: int, valid_for: timedelta) -> UploadForm:
        """A form for one upload to this key, up to this size. A photo's arrival starts the check that the key names."""


STAGING = "staging"  # the folder of files that were uploaded for a load, until it takes them
STAGED_FOR = timedelta(days=2)
# Folders whose blobs are deleted at this age. Format 1 stored a working copy of each photo, which nothing reads.
EXPIRING = {STAGING: STAGED_FOR, "working": timedelta(days=1)}
