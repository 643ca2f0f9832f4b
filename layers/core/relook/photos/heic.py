"""Puts the picture of a HEIC file together: its tiles, crop, turns and transparency."""

import math
import os
import struct
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import cv2
import numpy as np

from relook.photos.colour import opaque_bgr
from relook.photos.formats import Format, check_size, unsupported
from relook.photos.heif import CodePoints, Item
from relook.photos.hevc import decode_picture
from relook.platform.limits import MAX_BYTES, MAX_PIXELS
from relook.vision.arrays import Image, grey, resized, shrunk, size_of

Size = tuple[int, int]

_MAX_TILES = 4096  # a 200 MP photo has 768
_THREADS = min(4, os.cpu_count() or 1)
_AS_STORED = CodePoints(primaries=2, transfer=2, matrix=6, full_range=True)  # leaves grey levels as they are
# OpenCV's code for each count of anticlockwise quarter turns.
_ROTATIONS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


def decode_heic(item: Item, long_side_px: int) -> tuple[Image, Size]:
    """The upright picture in its own colour space, no longer than the given side, and its full upright size."""
    size = _upright_size(item)
    check_size(size, MAX_PIXELS)
    alpha = item.alpha()
    if alpha is None:
        return _upright(item, item.code_points(), long_side_px), size
    opacity = resized(grey(_upright(alpha, _AS_STORED, max(size))), size)
    image = opaque_bgr(np.dstack([_upright(item, item.code_points(), max(size)), opacity]))
    return shrunk(image, long_side_px), size


def _upright_size(item: Item) -> Size:
    width, height = item.stored_size()
    for kind, body in item.properties:
        if kind == b"clap":
            rows, columns = _crop(body, (width, height))
            width, height = columns.stop - columns.start, rows.stop - rows.start
        elif kind == b"irot" and body[0] & 1:
            width, height = height, width
    return width, height


def _upright(item: Item, code_points: CodePoints | None, long_side_px: int) -> Image:
    check_size(item.stored_size(), MAX_PIXELS)
    steps = [box for box in item.properties if box.kind in (b"clap", b"irot", b"imir")]
    if len(steps) > len(dict(steps)):
        raise ValueError("A transformation is repeated.")
    if item.kind == b"grid":
        image = _joined_tiles(item, code_points)
    else:
        _check_coding(item)
        image = decode_picture(item, code_points)
    for index, (kind, body) in enumerate(steps):
        if b"clap" not in dict(steps[index:]):  # a small picture turns faster, but a crop counts in full pixels
            image = shrunk(image, long_side_px)
        if kind == b"clap":
            image = image[_crop(body, size_of(image))]
        elif kind == b"imir":
            image = cv2.flip(image, body[0] & 1)
        elif quarters := body[0] & 3:
            image = cv2.rotate(image, _ROTATIONS[quarters])
    return np.ascontiguousarray(shrunk(image, long_side_px))


def _joined_tiles(grid: Item, code_points: CodePoints | None) -> Image:
    content = grid.content()
    last_row, last_column, width, height = struct.unpack_from(">2xBBII" if content[1] & 1 else ">2xBBHH", content)
    rows, columns = last_row + 1, last_column + 1
    check_size((width, height), MAX_PIXELS)
    if len(grid.tiles) != rows * columns or len(grid.tiles) > _MAX_TILES or (width, height) != grid.stored_size():
        raise ValueError("The grid does not match its description.")
    tile_width, tile_height = grid.tiles[0].stored_size()
    for tile in grid.tiles:
        _check_coding(tile)
        if tile.stored_size() != (tile_width, tile_height):
            raise ValueError("The tiles differ in size.")
    if columns * tile_width < width or rows * tile_height < height:
        raise ValueError("The tiles do not cover the picture.")
    check_size((columns * tile_width, rows * tile_height), MAX_PIXELS)
    if sum(tile.length_bytes for tile in grid.tiles) > MAX_BYTES:  # they may share their bytes
        raise ValueError("The tiles are longer than any file.")

    image = np.empty((height, width, 3), np.uint8)

    def paste(index: int) -> None:
        top, left = index // columns * tile_height, index % columns * tile_width
        place = image[top : top + tile_height, left : left + tile_width]
        place[:] = decode_picture(grid.tiles[index], code_points)[: place.shape[0], : place.shape[1]]

    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(paste, range(len(grid.tiles))))  # the first failure cancels the rest
    return image


def _check_coding(item: Item) -> None:
    if item.kind != b"hvc1":
        raise unsupported(Format.HEIC)


def _crop(clap: memoryview, size: Size) -> tuple[slice, slice]:
    """The rows and columns of a clean aperture, which gives a size and an offset from the middle as fractions."""
    terms = struct.unpack_from(">4IiIiI", clap)
    width, height, right, down = (Fraction(*terms[start : start + 2]) for start in range(0, 8, 2))
    return _span(height, down, size[1]), _span(width, right, size[0])


def _span(length: Fraction, offset: Fraction, whole: int) -> slice:
    start = math.floor(offset + (whole - length) / 2)
    start, stop = max(0, start), min(whole, start + round(length))
    if start >= stop:
        raise ValueError("The crop lies outside the picture.")
    return slice(start, stop)
