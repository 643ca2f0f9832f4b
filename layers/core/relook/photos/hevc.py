"""Decodes one HEVC picture of a HEIC file, with the FFmpeg in OpenCV's wheel."""

from collections.abc import Iterator

import cv2

from relook.photos.clips import video_capture
from relook.photos.formats import Format, unsupported
from relook.photos.heif import CodePoints, Fields, Item
from relook.photos.hevc_header import SequenceHeader, read_sequence_header
from relook.vision.arrays import Image, size_of

# Types of NAL unit. The rest are left out: pictures that need another, and messages that would alter the colours.
_KEY_SLICES = range(16, 22)
_PARAMETER_SETS = range(32, 35)
_SPS = 33
_START_CODE = b"\0\0\1"
_MAX_UNITS = 1024  # the highest level allows 600 slices
_MAX_PARAMETER_SETS = 32
_MAX_PADDING_PX = 128  # an encoder fills a picture up to whole blocks

_MONOCHROME, _FULL_CHROMA = 0, 3
# Matrices of ITU-T H.273, each with the nearest that FFmpeg converts. 2 is unspecified.
_RGB, _BT709, _BT601, _BT2020 = 0, 1, 6, 9
_MATRICES = {1: _BT709, 2: _BT601, 4: 4, 5: _BT601, 6: _BT601, 7: 7, 9: _BT2020, 10: _BT2020, 12: _BT709, 13: _BT709}


def decode_picture(item: Item, code_points: CodePoints | None) -> Image:
    """The item's picture, at its stored size and in its own colour space.

    Without code points, the stream's matrix and range hold.
    """
    width, height = item.stored_size()
    units = list(_units_to_decode(item, code_points))
    types = {unit[0] >> 1 for unit in units}
    if not types > set(_PARAMETER_SETS):  # FFmpeg would take the stream for some other format
        raise ValueError("The picture lacks a parameter set, or has no slice.")
    stream = _START_CODE.join([b"\0", *units])
    with video_capture(stream, [cv2.CAP_PROP_N_THREADS, 1]) as capture:  # its threads share out frames, and this is one
        _check_size((int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))), item)
        decoded, frame = capture.read()
    if not decoded:
        raise ValueError("The picture cannot be decoded.")
    _check_size(size_of(frame), item)
    return frame[:height, :width]


def _units_to_decode(item: Item, code_points: CodePoints | None) -> Iterator[bytes]:
    """The parameter sets and slices of the base layer's first picture."""
    pictures = parameter_sets = 0
    for count, unit in enumerate(_nal_units(item)):
        unit_type, layer = unit[0] >> 1, int.from_bytes(unit[:2]) >> 3 & 63
        if count > _MAX_UNITS or parameter_sets > _MAX_PARAMETER_SETS:
            raise ValueError("The picture has too many NAL units.")
        if layer or not (unit_type in _KEY_SLICES or unit_type in _PARAMETER_SETS):
            continue
        if _START_CODE in unit:  # it would hide a unit from these checks
            raise ValueError("A NAL unit holds a start code.")
        if unit_type in _PARAMETER_SETS:
            parameter_sets += 1
        else:
            pictures += unit[2] >> 7  # set in a picture's first slice
        if pictures > 1:
            return
        if unit_type == _SPS:
            header = read_sequence_header(unit)
            _check_size(header.coded_size, item)
            yield _recoloured(header, code_points)
        else:
            yield unit


def _check_size(size: tuple[int, int], item: Item) -> None:
    """Raises unless the stream has the size that the container gives, to which the limits were applied."""
    if not all(0 <= side - stored <= _MAX_PADDING_PX for side, stored in zip(size, item.stored_size(), strict=True)):
        raise ValueError("The picture is not of the size that the container gives.")


def _nal_units(item: Item) -> Iterator[bytes]:
    """The NAL units of the decoder configuration, then the item's own."""
    config = Fields(item.find(b"hvcC") or b"")
    config.take(21)
    length_bytes = (config.number(1) & 3) + 1
    for _ in range(config.number(1)):
        config.take(1)  # the type, which each unit repeats
        for _ in range(config.number(2)):
            yield bytes(config.take(config.number(2)))
    content = Fields(item.content())
    while content.left_bytes:
        yield bytes(content.take(content.number(length_bytes)))


def _recoloured(header: SequenceHeader, code_points: CodePoints | None) -> bytes:
    """The SPS, rewritten to name a matrix and a range that FFmpeg converts as they are meant."""
    named = code_points or header
    if header.chroma_format == _MONOCHROME:
        return header.with_colour(_BT601, named.full_range)
    if named.matrix == _RGB and header.chroma_format == _FULL_CHROMA and named.full_range:
        return header.with_colour(_RGB, full_range=True)
    if named.matrix not in _MATRICES:
        raise unsupported(Format.HEIC)
    return header.with_colour(_MATRICES[named.matrix], named.full_range)
