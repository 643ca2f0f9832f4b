"""Files, bytes, images and arrays in; upright sRGB pictures out. Whatever cannot be read raises `UnreadablePhoto`."""

import io
import os
import stat
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow

from relook.messages import Message
from relook.photos.clips import spread_frames
from relook.photos.colour import from_array
from relook.photos.formats import Format, format_of
from relook.photos.photo import DETAIL_PX, WORKING_PX, Photo
from relook.photos.stills import decode_still, encode_jpeg, from_pillow
from relook.photos.thermal import read_thermogram
from relook.platform.errors import UnreadablePhoto
from relook.platform.limits import MAX_BYTES
from relook.vision.arrays import grey, shrunk, size_of
from relook.vision.focus import frame_sharpness

__all__ = ["DETAIL_PX", "WORKING_PX", "Photo", "Source", "content_of", "encode_jpeg", "open_photo", "open_shots"]

Source = str | os.PathLike[str] | bytes | IO[bytes] | NDArray[Any] | Pillow.Image | Photo


def open_shots(source: Source, *, vet: bool = True) -> list[Photo]:
    """One photo for a still. For a clip, a few frames spread over it, sharpest first.

    `vet` refuses a file that is damaged inside, or has several pages. A file that was accepted earlier needs none.
    """
    if isinstance(source, Photo):
        return [source]
    if isinstance(source, np.ndarray | Pillow.Image):
        image = from_array(source) if isinstance(source, np.ndarray) else from_pillow(source)
        return [Photo(shrunk(image, WORKING_PX), size_of(image), lambda: image)]
    data = content_of(source)
    file_format = format_of(data)
    if thermogram := read_thermogram(data, file_format, WORKING_PX, vet=vet):
        return [Photo(thermogram.picture, thermogram.size, lambda: data, file_format, celsius=thermogram.celsius)]
    if file_format is not Format.CLIP:
        still = decode_still(data, file_format, WORKING_PX, vet=vet)
        return [Photo(still.image, still.size, lambda: data, file_format, bit_depth=still.bit_depth)]
    shots = [
        Photo(shrunk(frame, WORKING_PX), size_of(frame), lambda: data, file_format, time_ms)
        for time_ms, frame in spread_frames(data)
    ]
    return sorted(shots, key=lambda shot: frame_sharpness(grey(shot.working)), reverse=True)


def open_photo(source: Source) -> Photo:
    """The photo of a still, or the sharpest frame of a clip."""
    return open_shots(source)[0]


def content_of(source: object) -> bytes:
    """The bytes of a file that is given as a path, as bytes or open."""
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif isinstance(source, str | os.PathLike):
        data = _read(Path(source))
    elif hasattr(source, "read"):
        data = _read_open_file(source)
    else:
        raise UnreadablePhoto(
            Message(
                "A photo is a path, bytes, an open file, a Pillow image or a NumPy array, not {type}.",
                type=type(source).__name__,
            )
        )
    _check_length(len(data))
    return data


def _read(path: Path) -> bytes:
    try:
        status = path.stat()
        _check_length(status.st_size)
        with path.open("rb") as file:  # a pipe has no length to check first
            return file.read(status.st_size if stat.S_ISREG(status.st_mode) else MAX_BYTES + 1)
    except OSError as error:
        raise UnreadablePhoto(Message("Cannot read {path}: {cause}.", path=path, cause=error.strerror)) from error


def _read_open_file(file: Any) -> bytes:
    """All of an open file, from its start where it has one: it may just have been written, or compared before."""
    try:
        if isinstance(file.read(0), str):
            raise UnreadablePhoto('The file is open as text. Open it with "rb".')
        if isinstance(file, io.IOBase) and file.seekable():
            file.seek(0)
        data = bytearray()
        while len(data) <= MAX_BYTES and (piece := file.read(MAX_BYTES + 1 - len(data))):
            data += piece
    except (OSError, ValueError) as error:
        raise UnreadablePhoto(Message("The open file cannot be read: {cause}", cause=error)) from error
    return bytes(data)


def _check_length(length_bytes: int) -> None:
    if length_bytes > MAX_BYTES:
        raise UnreadablePhoto(Message("The file is too large: the limit is {most} MB.", most=MAX_BYTES // 10**6))
