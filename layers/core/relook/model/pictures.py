"""The only kind of picture that may go to a model. It needs no OpenCV, so the model's own function can read it."""

import base64
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from relook.model.errors import NoAnswer
from relook.platform.backends.blobs import Blobs, MissingBlob

if TYPE_CHECKING:
    from strands.types.content import ContentBlock

_HEADER = b"relook pictures with faces blurred 1\n"  # no photo starts so, so none can be loaded by mistake


class BlurredJpeg(bytes):
    """Marks bytes that `model.crops` encoded. Each request is searched for image bytes without this mark."""


class Picture:
    """A small JPEG without metadata, cut from a photo whose faces were blurred. `model.crops` makes them."""

    def __init__(self, caption: str, jpeg: BlurredJpeg, size: tuple[int, int]) -> None:
        if not isinstance(jpeg, BlurredJpeg):
            raise TypeError("A picture for a model comes from relook.model.crops, which blurs faces first.")
        self.caption, self.jpeg, self.size = caption, jpeg, size

    def blocks(self) -> "list[ContentBlock]":
        """The caption and the picture, for a message or a tool's result."""
        return [{"text": self.caption}, {"image": {"format": "jpeg", "source": {"bytes": self.jpeg}}}]


def save_pictures(blobs: Blobs, key: str, pictures: Sequence[Picture]) -> None:
    rows = [(picture.caption, base64.b64encode(picture.jpeg).decode(), picture.size) for picture in pictures]
    blobs.put(key, _HEADER + json.dumps(rows).encode())


def load_pictures(blobs: Blobs, key: str) -> tuple[Picture, ...]:
    """The pictures that `save_pictures` stored under this key. Raises NoAnswer for anything else."""
    try:
        data = blobs.get(key).data
    except MissingBlob:
        raise NoAnswer("faces", f"no blurred pictures were stored as {key}") from None
    if not data.startswith(_HEADER):
        raise NoAnswer("faces", f"{key} does not hold blurred pictures")
    rows = json.loads(data.removeprefix(_HEADER))
    return tuple(Picture(caption, BlurredJpeg(base64.b64decode(jpeg)), (w, h)) for caption, jpeg, (w, h) in rows)
