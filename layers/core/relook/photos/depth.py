"""Reads pictures with more than 8 bits a channel.

An industrial camera saves its 10, 12 or 14 bits in a 16-bit file, and the file does not say how many are in use.
"""

import re

import cv2
import numpy as np
from PIL import ExifTags
from PIL import Image as Pillow

from relook.photos.formats import Format, damaged

_DEPTHS = (8, 10, 12, 14, 16)
_PNG_DEPTH_AT = 24
_PNM_HEADER = re.compile(rb"P[56](?:(?:\s|#.*\n)+(\d+)){3}")  # its last number is the level of white
_FULL_16_BITS = 65535


def load_in_8_bits(picture: Pillow.Image, data: bytes, file_format: Format, bit_depth: int) -> tuple[Pillow.Image, int]:
    """The picture with 8 bits a channel, and the depth at which it was read. That is 0 if the file leaves no doubt.

    Unless `bit_depth` gives it, the depth is the least one that holds the brightest pixel.
    """
    if file_format is Format.PNM and (white := _pnm_white(data)) > 255:
        levels = _read_levels(data, file_format)
        if white < _FULL_16_BITS:
            return _top_bits(levels, white.bit_length()), 0
    else:
        is_deep_colour = picture.mode in ("RGB", "RGBA") and _stored_bits(picture, data, file_format) > 8
        picture.load()
        if picture.mode.startswith("I;16"):
            levels = np.asarray(picture, np.uint16)
        elif not is_deep_colour:
            return picture, 0
        elif (bit_depth or _depth_that_holds(int(np.asarray(picture)[..., :3].max()) << 8)) == 16:
            return picture, 16  # Pillow keeps the upper byte of a colour
        else:
            levels = _read_levels(data, file_format)
    bit_depth = bit_depth or _depth_that_holds(int(levels.max()))
    return _top_bits(levels, bit_depth), bit_depth


def _depth_that_holds(level: int) -> int:
    return next(depth for depth in _DEPTHS if level < 2**depth)


def _top_bits(levels: np.ndarray, bit_depth: int) -> Pillow.Image:
    """The upper 8 of that many bits. What is brighter than they hold becomes white."""
    return Pillow.fromarray((levels >> (bit_depth - 8)).clip(max=255).astype(np.uint8))


def _pnm_white(data: bytes) -> int:
    if not (header := _PNM_HEADER.match(data[:4096])):
        raise damaged(Format.PNM)
    return int(header[1])


def _stored_bits(picture: Pillow.Image, data: bytes, file_format: Format) -> int:
    if file_format is Format.TIFF:
        return int(np.max(picture.getexif().get(ExifTags.Base.BitsPerSample, 1)))
    return data[_PNG_DEPTH_AT] if file_format is Format.PNG else 8


def _read_levels(data: bytes, file_format: Format) -> np.ndarray:
    """All 16 bits of each pixel, as grey or RGB."""
    levels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if levels is None:
        raise damaged(file_format)
    return levels if levels.ndim == 2 else cv2.cvtColor(levels, cv2.COLOR_BGR2RGB)
