"""Reads the HEIF container (ISO/IEC 23008-12) that HEIC and AVIF files share. It decodes no pixels.

Bytes that do not make sense raise `ValueError`, `LookupError` or `struct.error`.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from relook.platform.limits import MAX_BYTES

_MAX_FIELDS = 500_000  # bounds the work on a crafted index; a 200 MP photo's has some 20,000
_ALPHA_NAMES = (b"urn:mpeg:hevc:2015:auxid:1\0", b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha\0")


class Box(NamedTuple):
    kind: bytes
    body: memoryview


class CodePoints(NamedTuple):
    """A colour space, in the numbers of ITU-T H.273."""

    primaries: int
    transfer: int
    matrix: int
    full_range: bool


@dataclass(eq=False, repr=False)
class Item:
    """A picture, a tile of one, or a block of metadata."""

    kind: bytes
    extents: list[memoryview] = field(default_factory=list)
    properties: list[Box] = field(default_factory=list)  # in the order in which they apply
    tiles: list["Item"] = field(default_factory=list)  # of a grid, row by row
    auxiliaries: list["Item"] = field(default_factory=list)
    metadata: list["Item"] = field(default_factory=list)

    @property
    def length_bytes(self) -> int:
        return sum(map(len, self.extents))

    def content(self) -> bytes:
        if self.length_bytes > MAX_BYTES:  # extents may overlap
            raise ValueError("An item is longer than any file.")
        return b"".join(self.extents)

    def find(self, kind: bytes, prefixes: tuple[bytes, ...] = (b"",)) -> memoryview | None:
        """The body of the first property of this kind that starts with one of the prefixes."""
        bodies = (box.body for box in self.properties if box.kind == kind)
        return next((body for body in bodies if any(body[: len(each)] == each for each in prefixes)), None)

    def stored_size(self) -> tuple[int, int]:
        """Width and height, before cropping and turning."""
        return struct.unpack_from(">4xII", self.find(b"ispe") or b"")

    def icc(self) -> bytes | None:
        body = self._colour(b"prof", b"rICC")
        return bytes(body[4:]) if body else None

    def code_points(self) -> CodePoints | None:
        if not (body := self._colour(b"nclx")):
            return None
        primaries, transfer, matrix, flags = struct.unpack_from(">4x3HB", body)
        return CodePoints(primaries, transfer, matrix, bool(flags & 0x80))

    def alpha(self) -> "Item | None":
        prefixes = tuple(bytes(4) + name for name in _ALPHA_NAMES)
        return next((item for item in dict.fromkeys(self.auxiliaries) if item.find(b"auxC", prefixes)), None)

    def exif(self) -> bytes:
        """The EXIF block, from its TIFF header on. Empty if there is none."""
        content = next((item.content() for item in self.metadata if item.kind == b"Exif"), b"")
        return content[4 + int.from_bytes(content[:4]) :]

    def _colour(self, *kinds: bytes) -> memoryview | None:
        """The colour property of one of these kinds. A grid may leave it to its tiles."""
        return self.find(b"colr", kinds) or (self.tiles[0].find(b"colr", kinds) if self.tiles else None)


class Fields:
    """Reads big-endian fields one after the other, and never past the end."""

    def __init__(self, data: bytes | memoryview) -> None:
        self._data, self._start, self._count = memoryview(data), 0, 0

    @property
    def left_bytes(self) -> int:
        return len(self._data) - self._start

    def take(self, length: int) -> memoryview:
        self._count += 1
        if not 0 <= length <= self.left_bytes or self._count > _MAX_FIELDS:
            raise ValueError("A field lies past the end, or there are too many.")
        self._start += length
        return self._data[self._start - length : self._start]

    def number(self, length: int) -> int:
        return int.from_bytes(self.take(length))

    def version_and_flags(self) -> tuple[int, int]:
        return self.number(1), self.number(3)

    def boxes(self) -> Iterator[Box]:
        while self.left_bytes >= 8:
            length, kind = self.number(4), bytes(self.take(4))
            if length == 0:
                yield Box(kind, self.take(self.left_bytes))
            else:
                yield Box(kind, self.take(self.number(8) - 16 if length == 1 else length - 8))


def primary_item(data: bytes) -> Item:
    """The file's main picture, linked to all that belongs to it."""
    meta = next((box.body for box in Fields(data).boxes() if box.kind == b"meta"), memoryview(b""))
    index = dict(Fields(meta[4:]).boxes())
    items = dict(_listed_items(Fields(index[b"iinf"])))
    _add_extents(items, Fields(index[b"iloc"]), memoryview(data), index.get(b"idat", memoryview(b"")))
    _add_properties(items, list(Fields(index[b"iprp"]).boxes()))
    if b"iref" in index:
        _add_references(items, Fields(index[b"iref"]))
    primary = Fields(index[b"pitm"])
    version, _ = primary.version_and_flags()
    return items[primary.number(4 if version else 2)]


def _listed_items(iinf: Fields) -> Iterator[tuple[int, Item]]:
    version, _ = iinf.version_and_flags()
    iinf.take(4 if version else 2)  # their count
    for box in iinf.boxes():
        if box.kind == b"infe":
            item_id, kind = struct.unpack_from(">4xI2x4s" if box.body[0] > 2 else ">4xH2x4s", box.body)
            yield item_id, Item(kind)


def _add_extents(items: dict[int, Item], iloc: Fields, file: memoryview, idat: memoryview) -> None:
    version, _ = iloc.version_and_flags()
    offset_bytes, length_bytes = divmod(iloc.number(1), 16)
    base_bytes, index_bytes = divmod(iloc.number(1), 16)
    id_bytes = 4 if version > 1 else 2
    for _ in range(iloc.number(id_bytes)):
        item = items.get(iloc.number(id_bytes))
        method = iloc.number(2) & 15 if version else 0
        in_another_file, base = iloc.number(2), iloc.number(base_bytes)
        source, extents, whole = idat if method else file, [], True
        for _ in range(iloc.number(2)):
            iloc.take(index_bytes if version else 0)
            start = base + iloc.number(offset_bytes)
            end = start + length if (length := iloc.number(length_bytes)) else len(source)
            extents.append(source[start:end])
            whole = whole and end <= len(source)
        if item and whole and method < 2 and not in_another_file:  # else it is empty, and fails only if it is needed
            item.extents = extents


def _add_properties(items: dict[int, Item], iprp: list[Box]) -> None:
    properties = list(Fields(dict(iprp)[b"ipco"]).boxes())
    tables = [box.body for box in iprp if box.kind == b"ipma"]
    if sum(map(len, tables)) > _MAX_FIELDS:
        raise ValueError("There are too many properties.")
    for ipma in map(Fields, tables):
        version, flags = ipma.version_and_flags()
        place_bytes, place_mask = (2, 0x7FFF) if flags & 1 else (1, 0x7F)
        for _ in range(ipma.number(4)):
            item = items.get(ipma.number(4 if version else 2))
            places = [ipma.number(place_bytes) & place_mask for _ in range(ipma.number(1))]
            if item:
                item.properties = [properties[place - 1] for place in places if place]


def _add_references(items: dict[int, Item], iref: Fields) -> None:
    if iref.left_bytes > _MAX_FIELDS:
        raise ValueError("There are too many references.")
    version, _ = iref.version_and_flags()
    id_bytes = 4 if version else 2
    for kind, body in iref.boxes():
        fields = Fields(body)
        item = items.get(fields.number(id_bytes))
        targets = [items.get(fields.number(id_bytes)) for _ in range(fields.number(2))]
        if item is None:
            continue
        for target in filter(None, targets):
            if kind == b"dimg":
                item.tiles.append(target)
            elif kind == b"auxl":
                target.auxiliaries.append(item)
            elif kind == b"cdsc":
                target.metadata.append(item)
