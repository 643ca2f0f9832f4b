"""Decodes a JPEG so that damage is noticed. Pillow drops libjpeg's complaints, and returns a smeared picture."""

import io
import re

import simplejpeg
from PIL.JpegImagePlugin import JpegImageFile

from relook.photos.formats import Format, cut_off, damaged
from relook.vision.arrays import Image

_END_MARKER = b"\xff\xd9"
# libjpeg's complaints about the pixels' own data. Others, as about an odd header, leave the picture whole.
_LOST_DATA = re.compile(r"premature end of data segment|bad (Huffman|arithmetic) code|instead of RST")
_SPARE_DATA = re.compile(r"(\d+) extraneous bytes before marker 0xd[0-79]")
_MAX_SPARE_BYTES = 8  # webcams leave a few; more mean that the decoder lost its place and finished early


def decode_sound_jpeg(data: bytes, size: tuple[int, int], *, refuse_damage: bool) -> Image | None:
    """The picture at `size`, which is a whole, a half, a quarter or an eighth of its own. It is not turned upright.

    None leaves an unusual file to Pillow.
    """
    has_end = data.endswith(_END_MARKER)
    try:
        closed = data if has_end else data + _END_MARKER  # some cameras leave the marker off
        image: Image = simplejpeg.decode_jpeg(closed, "BGR", min_width=size[0], min_height=size[1], strict=True)
    except ValueError as complaint:
        if refuse_damage and _shows_damage(str(complaint), data):
            raise (damaged if has_end else cut_off)(Format.JPEG) from complaint
        return None
    return image


def with_end_marker(data: bytes) -> bytes:
    """The file with an end marker, for Pillow. It is refused if any pixels would come from past its last byte."""
    if data.endswith(_END_MARKER):
        return data
    data = data.rstrip(b"\xff")  # half a marker
    if _coarse_pixels(data + _END_MARKER) != _coarse_pixels(data + b"\x55" * 64 + _END_MARKER):
        raise cut_off(Format.JPEG)
    return data + _END_MARKER


def _shows_damage(complaint: str, data: bytes) -> bool:
    if spare := _SPARE_DATA.search(complaint):
        count = int(spare[1])
        is_padding = bytes(count) + _END_MARKER in data
        return count > _MAX_SPARE_BYTES and not is_padding
    return bool(_LOST_DATA.search(complaint))


def _coarse_pixels(data: bytes) -> bytes:
    picture = JpegImageFile(io.BytesIO(data))
    picture.draft(None, (1, 1))
    return picture.tobytes()
