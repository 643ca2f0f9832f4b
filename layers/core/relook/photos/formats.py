"""Telling a file's format from its content, and the ways in which a file fails to be a photo."""

import re
import struct
from enum import StrEnum

from relook.messages import Message
from relook.platform.errors import UnreadablePhoto
from relook.platform.limits import FORMATS


def cut_off(format_name: str) -> UnreadablePhoto:
    return UnreadablePhoto(Message("The {format} file is cut off. Send it again.", format=format_name))


def damaged(format_name: str) -> UnreadablePhoto:
    return UnreadablePhoto(Message("The {format} file is damaged or cut off. Send it again.", format=format_name))


def unsupported(format_name: str) -> UnreadablePhoto:
    return UnreadablePhoto(
        Message(
            "The {format} file is damaged, or of a kind that relook does not read. Send a JPEG.",
            format=format_name,
        )
    )


def several_pictures(format_name: str) -> UnreadablePhoto:
    return UnreadablePhoto(
        Message(
            "The {format} file holds several pages or frames. Save each picture as a file of its own.",
            format=format_name,
        )
    )


def check_size(size: tuple[int, int], max_pixels: int) -> None:
    width, height = size
    if width * height == 0:
        raise UnreadablePhoto(Message("The picture is empty: {width} by {height} pixels.", width=width, height=height))
    if width * height > max_pixels:
        raise UnreadablePhoto(
            Message(
                "The picture is too large: {width} by {height} pixels, and the limit is {most} megapixels.",
                width=width,
                height=height,
                most=max_pixels // 10**6,
            )
        )


class Format(StrEnum):
    JPEG = "JPEG"
    PNG = "PNG"
    WEBP = "WebP"
    TIFF = "TIFF"
    HEIC = "HEIC"
    AVIF = "AVIF"
    BMP = "BMP"
    PNM = "PGM/PPM"
    CLIP = "video"


_HEIC_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}
_AVIF_BRANDS = {b"avif", b"avis"}
_BMP_HEADER_BYTES = (12, 40, 52, 56, 64, 108, 124)  # of its versions; its mark alone could begin a text
_MAX_BOXES = 20_000  # a 60 s clip with a fragment for each frame has half as many


def format_of(data: bytes) -> Format:
    """A file's format, by its first bytes. Raises `UnreadablePhoto` for any other file."""
    if not data:
        raise UnreadablePhoto("The file is empty. Send it again.")
    if data.startswith(b"\xff\xd8"):
        return Format.JPEG
    if data.startswith(b"\x89PNG"):
        return Format.PNG
    if data.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        return Format.TIFF
    if data.startswith(b"BM") and int.from_bytes(data[14:18], "little") in _BMP_HEADER_BYTES:
        return Format.BMP
    if re.match(rb"P[56]\s+[#\d]", data):
        return Format.PNM
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        if len(data) < 8 + int.from_bytes(data[4:8], "little"):
            raise cut_off(Format.WEBP)
        return Format.WEBP
    # A short first box: its leading zeros also keep FFmpeg from taking the file for a playlist.
    if data.startswith(b"\0\0") and data[4:8] == b"ftyp":
        return _boxed_format(data)
    raise UnreadablePhoto(
        Message("The file is not a picture that relook reads. Send a {formats} file.", formats=FORMATS)
    )


def _boxed_format(data: bytes) -> Format:
    """The format of an ISO media file: AVIF, HEIC or a clip. One that lacks its index or its data is cut off."""
    brands = {data[start : start + 4] for start in range(8, int.from_bytes(data[:4]), 4)}
    if brands & _AVIF_BRANDS:
        found, index = Format.AVIF, b"meta"
    elif brands & _HEIC_BRANDS:
        found, index = Format.HEIC, b"meta"
    else:
        found, index = Format.CLIP, b"moov"
    whole = _whole_boxes(data)
    data_is_in_index = found is not Format.CLIP and whole[-1:] == [index]
    if not ({index, b"mdat"} <= set(whole) or data_is_in_index):
        raise cut_off(found)
    return found


def _whole_boxes(data: bytes) -> list[bytes]:
    """The types of the top-level boxes, up to the first that runs past the end. Phones append trailers of their own."""
    types: list[bytes] = []
    start = 0
    while start + 8 <= len(data) and len(types) < _MAX_BOXES:
        length, box_type = struct.unpack_from(">I4s", data, start)
        if length == 1:
            length = int.from_bytes(data[start + 8 : start + 16])
        elif length == 0:
            length = len(data) - start
        if length < 8 or start + length > len(data):
            return [] if box_type in (b"mdat", b"moof") else types
        types.append(box_type)
        start += length
    return types
