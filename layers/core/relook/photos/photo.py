"""A decoded photo: a small working copy, and the way back to its original."""

import io
import struct
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from relook.photos.clips import frame_at
from relook.photos.formats import Format, format_of
from relook.photos.stills import decode_still, encode_jpeg
from relook.platform.errors import UnreadablePhoto
from relook.vision.arrays import Floats, Image, shrunk, size_of

WORKING_PX = 1024
DETAIL_PX = 4096  # a part is inspected at its own size, up to this long side

_MARK = b"RLW1"
# The mark, the working copy's size, the original's size, its format and the time in its clip.
# The pixels follow it, and then one byte for the bit depth, if the photo has one, or its temperatures.
_HEADER = struct.Struct("<4s4I8pI")
_FORMATS = {b"": None} | {each.encode(): each for each in Format}


@dataclass(frozen=True, eq=False)
class Photo:
    working: Image = field(repr=False)
    size: tuple[int, int]  # upright width and height of the original
    original: Callable[[], bytes | Image] = field(repr=False)
    file_format: Format | None = None  # None for an array
    clip_time_ms: int = 0
    bit_depth: int = 0  # how many bits of a 16-bit file were taken to be in use; 0 for any other file
    # A radiometric file's temperatures, from which `working` is painted. NaN where a pixel has no reading.
    celsius: Floats | None = field(default=None, repr=False)

    @cached_property
    def working_jpeg(self) -> bytes:
        return encode_jpeg(self.working)

    def at_bit_depth(self, bit_depth: int) -> "Photo":
        """The photo read at another one's depth, so that a level means the same in both.

        Its own depth is a guess from its brightest pixel, which a glint or a dim day can change.
        """
        if not (bit_depth and self.bit_depth) or bit_depth == self.bit_depth:
            return self
        original = self.original()
        assert isinstance(original, bytes)
        working = decode_still(original, format_of(original), WORKING_PX, bit_depth).image
        return replace(self, working=working, bit_depth=bit_depth)

    def detail(self, long_side_px: int) -> Image:
        """The original decoded again, no longer than the given side. A JPEG may come up to an eighth shorter."""
        if self.celsius is not None or min(long_side_px, max(self.size)) <= max(size_of(self.working)):
            return shrunk(self.working, long_side_px)
        original = self.original()
        if not isinstance(original, bytes):
            return shrunk(original, long_side_px)
        file_format = format_of(original)
        if file_format is Format.CLIP:
            return shrunk(frame_at(original, self.clip_time_ms), long_side_px)
        return decode_still(original, file_format, long_side_px, self.bit_depth).image

    def to_bytes(self) -> bytes:
        """The working copy, for storing. Compressing it would cost as much as decoding, to save less than half."""
        name = (self.file_format or "").encode()
        header = _HEADER.pack(_MARK, *size_of(self.working), *self.size, name, self.clip_time_ms)
        tail = io.BytesIO(bytes([self.bit_depth]) if self.bit_depth else b"")
        if self.celsius is not None:
            np.save(tail, self.celsius)
        return header + self.working.tobytes() + tail.getvalue()

    @classmethod
    def restore(cls, data: bytes, original: Callable[[], bytes]) -> "Photo":
        """Reads what `to_bytes` wrote. `original` fetches the file, should it be needed."""
        header = data[: _HEADER.size].ljust(_HEADER.size)
        mark, columns, rows, width, height, name, clip_time_ms = _HEADER.unpack(header)
        pixels_end = _HEADER.size + rows * columns * 3
        is_thermal = data.startswith(np.lib.format.MAGIC_PREFIX, pixels_end)
        if mark != _MARK or name not in _FORMATS or not (is_thermal or len(data) - pixels_end in (0, 1)):
            raise UnreadablePhoto("The stored working copy is damaged.")
        working = np.frombuffer(data[_HEADER.size : pixels_end], np.uint8).reshape(rows, columns, 3).copy()
        photo, tail = cls(working, (width, height), original, _FORMATS[name], clip_time_ms), data[pixels_end:]
        if is_thermal:
            return replace(photo, celsius=np.load(io.BytesIO(tail)))
        return replace(photo, bit_depth=int.from_bytes(tail))
