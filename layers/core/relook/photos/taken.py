"""When a file says that its picture was taken."""

import struct
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from PIL import ExifTags
from PIL import Image as Pillow

from relook.photos.formats import Format, format_of
from relook.photos.heif import primary_item
from relook.photos.stills import open_with_pillow

_FURTHEST_WEST = timedelta(hours=12)
_CLIP_EPOCH = datetime(1904, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Taken:
    """When a picture was taken."""

    at: datetime  # read as UTC where the file names no zone
    latest: datetime  # the latest that this can mean, in any time zone
    is_clock_time: bool = False  # it is what the camera's clock showed, in a zone that the file does not name

    def at_site(self, zone: tzinfo) -> datetime:
        """The time in UTC, if a camera that names no zone is set to this one."""
        return self.at.replace(tzinfo=zone).astimezone(UTC) if self.is_clock_time else self.at


def taken(data: bytes) -> Taken | None:
    """The time in a file's metadata. None if it has none, or if that cannot be read."""
    try:
        file_format = format_of(data)
        return _of_clip(data) if file_format is Format.CLIP else _of_exif(_exif(data, file_format))
    except Exception:  # broken metadata leaves the pixels usable, and each reader fails in its own way
        return None


def _exif(data: bytes, file_format: Format) -> Pillow.Exif:
    if file_format is not Format.HEIC:
        return Pillow.Image.getexif(open_with_pillow(data, file_format))  # the PNG reader's own decodes every pixel
    exif = Pillow.Exif()
    exif.load(primary_item(data).exif())
    return exif


def _of_exif(exif: Pillow.Exif) -> Taken:
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    zone = tags.get(ExifTags.Base.OffsetTimeOriginal, "").strip(" :\0")
    clock = tags[ExifTags.Base.DateTimeOriginal][:19]
    at = datetime.strptime(clock + (zone or "Z"), "%Y:%m:%d %H:%M:%S%z").astimezone(UTC)
    return Taken(at, at) if zone else Taken(at, at + _FURTHEST_WEST, is_clock_time=True)


def _of_clip(data: bytes) -> Taken | None:
    """The creation time in a clip's movie header."""
    start = 0
    for wanted in (b"moov", b"mvhd"):
        while (box := struct.unpack_from(">I4sQ", data, start))[1] != wanted:
            start += max(8, box[2] if box[0] == 1 else box[0] or len(data))
        start += 8
    seconds: int = struct.unpack_from(">Q" if data[start] else ">I", data, start + 4)[0]
    at = _CLIP_EPOCH + timedelta(seconds=seconds)
    return Taken(at, at + _FURTHEST_WEST) if seconds else None  # meant as UTC, but many cameras write their own time
