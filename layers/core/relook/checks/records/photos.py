"""A photo that a check took in, and where it and its derivatives lie among the blobs."""

import hashlib

from pydantic import ConfigDict

from relook.platform.backends.blobs import Blobs
from relook.platform.records import Value

_UPLOADS = "uploads/"


def upload_key(check_id: str) -> str:
    return _UPLOADS + check_id


def is_upload(key: str) -> bool:
    """Other files come by the same kind of form, and start no check."""
    return key.startswith(_UPLOADS)


def check_of_upload(key: str) -> str:
    return key.removeprefix(_UPLOADS)


class Binary(Value):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class StoredPhoto(Binary):
    check_id: str
    upload_version: str  # the upload that was checked, should another follow it
    sha256: str
    shot: int = 0  # which of a clip's shots
    fingerprint: bytes

    @property
    def name(self) -> str:
        """Differs whenever the pixels do, so that two runs of one stage cannot overwrite each other."""
        return f"{self.check_id}-{self.sha256[:12]}-{self.shot}"

    @property
    def original_key(self) -> str:
        return upload_key(self.check_id)

    @property
    def picture_key(self) -> str:
        """A JPEG without metadata and with faces blurred, for pages."""
        return f"pictures/{self.name}.jpg"


class AlteredPhoto(Exception):
    """The stored bytes are not those that the check took in."""


def read_original(blobs: Blobs, photo: StoredPhoto) -> bytes:
    data = blobs.get(photo.original_key, photo.upload_version).data
    if hashlib.sha256(data).hexdigest() != photo.sha256:
        raise AlteredPhoto(f"the photo of check {photo.check_id} is not the one that was checked")
    return data
