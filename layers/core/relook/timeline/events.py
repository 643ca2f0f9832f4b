"""What a sequence reports."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from relook.photos import Photo, encode_jpeg
from relook.photos.faces import blur_faces
from relook.photos.marks import draw_panels, region_text
from relook.results import Comparison, Region
from relook.vision.arrays import shrunk
from relook.zones import Zone

PICTURE_PX = 1400
PICTURE_QUALITY = 82


class EventKind(StrEnum):
    START = "start"
    CHANGE = "change"  # it shows for the first time
    CHANGED_AGAIN = "changed_again"  # it has grown, or something else is in its place
    GONE = "gone"
    BACK = "back"
    DOUBT = "doubt"  # something may have changed, in several photos in a row
    NEW_VIEW = "new_view"  # the photo matches no earlier one, and later photos are compared with it too
    NOT_COMPARED = "not_compared"


@dataclass(frozen=True)
class Capture:
    """One file of the sequence."""

    name: str
    taken: datetime | None = None  # in UTC, or as the camera's clock showed it where the file names no zone

    @property
    def time_text(self) -> str:
        return f"{self.taken:%Y-%m-%d %H:%M}" if self.taken else ""


@dataclass(frozen=True)
class Event:
    kind: EventKind
    capture: Capture  # in which it first shows
    number: int | None = None  # of the change, which keeps it through all its events
    region: Region | None = None
    message: str = ""  # where there is no region
    picture: bytes = field(default=b"", repr=False)  # a JPEG

    @property
    def text(self) -> str:
        what = self.message
        if self.region:
            x0, y0, x1, y1 = self.region.box
            what = f"{region_text(self.region)}, {(x0 + x1) / 2:.0%} across and {(y0 + y1) / 2:.0%} down"
        return _SENTENCES[self.kind].format(number=self.number, what=what)

    def to_dict(self) -> dict[str, Any]:
        region = self.region
        return {
            "event": self.kind.value,
            "photo": self.capture.name,
            "taken": self.capture.taken and f"{self.capture.taken:%Y-%m-%dT%H:%M:%S}",
            "change": self.number,
            "message": self.text,
            "kind": region and region.kind.value,
            "severity": region and region.severity.value,
            "box": region and list(region.box),
        }


_SENTENCES = {
    EventKind.START: "first photo",
    EventKind.CHANGE: "#{number} new: {what}",
    EventKind.CHANGED_AGAIN: "#{number} has grown, or been replaced: {what}",
    EventKind.GONE: "#{number} is gone",
    EventKind.BACK: "#{number} is back: {what}",
    EventKind.DOUBT: "unsure: {what}",
    EventKind.NEW_VIEW: "another view, which cannot be compared with the photos before it",
    EventKind.NOT_COMPARED: "not compared: {what}",
}


def picture_of(photo: Photo) -> bytes:
    return encode_jpeg(shrunk(blur_faces(photo.working), PICTURE_PX // 2), PICTURE_QUALITY)


def marked_picture(before: Photo, after: Photo, comparison: Comparison, zones: Sequence[Zone]) -> bytes:
    panels = draw_panels(blur_faces(before.working), blur_faces(after.working), comparison, zones, captioned=True)
    return encode_jpeg(shrunk(panels, PICTURE_PX), PICTURE_QUALITY)
