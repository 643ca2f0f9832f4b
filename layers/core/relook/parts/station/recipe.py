"""All that a part is inspected against, and the pictures in which it travels."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2

from relook.checks.records.baselines import MAX_REFERENCES
from relook.checks.records.subjects import Overrides, policy_of
from relook.engine import Settings, parts
from relook.messages import Message
from relook.parts.records.part_types import MAX_PICTURE_BYTES
from relook.parts.station.marking import fit_to_show
from relook.photos import WORKING_PX, Photo, open_photo
from relook.platform.errors import BadInput, UnreadablePhoto
from relook.platform.limits import STILL_SUFFIXES
from relook.policy import read_policy, read_zones
from relook.vision.arrays import Image, shrunk
from relook.zones import Zone


@dataclass(frozen=True, eq=False)
class Recipe:
    references: tuple[Image, ...] = field(repr=False)  # working copies
    zones: tuple[Zone, ...] = ()
    policy: Overrides = field(default_factory=dict)
    view_width_mm: float | None = None
    setup: int = 0  # its number on the server; 0 for one that is the station's own
    originals: tuple[Photo, ...] = field(default=(), repr=False)  # the references at full size, where they are at hand

    @cached_property
    def settings(self) -> Settings:
        return Settings(self.zones, policy_of(self.policy))

    @cached_property
    def model(self) -> parts.PartModel:
        photos = self.originals or [open_photo(each) for each in self.references]
        mm_per_px = self.view_width_mm / photos[0].size[0] if self.view_width_mm else None
        return parts.learn(photos, self.settings, mm_per_px)

    @cached_property
    def shown(self) -> Image:
        """The first reference, fit for a page."""
        return fit_to_show(self.references[0])


def is_picture(path: Path) -> bool:
    """By its name. Programs that write to a hidden name and then rename are left to finish."""
    return path.suffix.lower() in STILL_SUFFIXES and not path.name.startswith((".", "~"))


def pictures_in(folder: Path) -> list[Path]:
    try:
        paths = sorted(filter(is_picture, folder.iterdir()))
    except OSError as error:
        raise BadInput(
            Message("Cannot read the folder {folder}: {cause}.", folder=folder, cause=error.strerror)
        ) from error
    if not 1 <= len(paths) <= MAX_REFERENCES:
        raise BadInput(f"{folder} must hold 1 to {MAX_REFERENCES} pictures of good parts, and holds {len(paths)}.")
    return paths


def recipe_from(folder: Path, zones: Path | None, policy: Path | None, mm_per_px: float | None) -> Recipe:
    """`mm_per_px` is of the first picture, at its full size."""
    photos = []
    for path in pictures_in(folder):
        try:
            photos.append(open_photo(path))
        except UnreadablePhoto as error:
            raise BadInput(f"{path}: {error}") from error
    view_width_mm = mm_per_px * photos[0].size[0] if mm_per_px else None
    references, drawn = tuple(each.working for each in photos), read_zones(zones) if zones else ()
    return Recipe(references, drawn, overrides_in(policy), view_width_mm, originals=tuple(photos))


def overrides_in(policy: Path | None) -> Overrides:
    return read_policy(policy).model_dump(mode="json", exclude_unset=True) if policy else {}


def packed(image: Image) -> bytes:
    """A JPEG that is close enough to its pixels to be inspected again, and that fits one request."""
    image = shrunk(image, WORKING_PX)
    for quality in (97, 90, 70):  # only a picture of pure noise needs the last
        options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_SAMPLING_FACTOR]
        data = cv2.imencode(".jpg", image, [*options, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444])[1].tobytes()
        if len(data) <= MAX_PICTURE_BYTES:
            return data
    return packed(shrunk(image, max(image.shape[:2]) * 3 // 4))


def unpacked(data: bytes) -> Image:
    return open_photo(data).working


def sha256_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
