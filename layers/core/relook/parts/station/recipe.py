"""All that a station inspects a part against, and the pictures that go with it."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import cv2

from relook.checks.records.subjects import Overrides, policy_of
from relook.engine import Settings, parts
from relook.parts.records.part_types import MAX_GOOD_PARTS, MAX_KNOWN_DEFECTS, with_limit
from relook.photos import DETAIL_PX, Photo, Source, encode_jpeg, open_photo
from relook.photos.faces import FOR_PAGES, blur_faces
from relook.photos.formats import Format
from relook.photos.marks import draw_part
from relook.platform.errors import BadInput, UnreadablePhoto
from relook.platform.folders import entries_of, is_picture
from relook.policy import read_policy, read_zones
from relook.results import Comparison
from relook.vision.arrays import Image
from relook.zones import Zone

log = logging.getLogger(__name__)

_START_OF_SCAN, _END_OF_IMAGE = 0xDA, b"\xff\xd9"
_METADATA_MARKERS = {*range(0xE0, 0xF0), 0xFE}  # a JPEG's application segments, and comments
_COLOUR_SEGMENTS = (b"JFIF", b"ICC_PROFILE", b"Adobe")  # those among them that say how to read its colours

# A station's camera is an arm's length from its part, so a face in view is large. Looking for small ones as well would
# take longer than the inspection.
_CLOSE_FACES = replace(FOR_PAGES, side_px=192)


@dataclass(frozen=True, eq=False)
class Recipe:
    """A part type as a station uses it. The model is learnt when it is first needed."""

    references: tuple[Photo, ...] = field(repr=False)
    zones: tuple[Zone, ...] = ()
    policy: Overrides = field(default_factory=dict)
    view_width_mm: float | None = None
    setup: int = 0  # its number on the server; 0 for one that is the station's own
    known_defects: tuple[Photo, ...] = field(default=(), repr=False)
    file_names: dict[Photo, str] = field(default_factory=dict, repr=False)  # of the pictures that came from a folder

    @cached_property
    def settings(self) -> Settings:
        return Settings(self.zones, policy_of(self.policy))

    @cached_property
    def model(self) -> parts.PartModel:
        mm_per_px = self.view_width_mm / self.references[0].size[0] if self.view_width_mm else None
        return parts.learn(self.references, self.settings, mm_per_px).with_defects(self.known_defects)

    def load(self) -> None:
        """Learns now. From then on, inspecting needs none of the pictures' originals."""
        _ = self.model, self._shown_reference

    def name_of(self, photo: Photo) -> str:
        """The file name of a reference or a known defect, or else its number among them."""
        among = self.references if photo in self.references else self.known_defects
        return self.file_names.get(photo) or str(among.index(photo) + 1)

    def marked_picture(self, frame: Photo, found: Comparison) -> bytes | None:
        """A JPEG of the part with its regions marked, beside a good part, with faces blurred. None if that fails."""
        try:
            return encode_jpeg(draw_part(self._shown_reference, fit_to_show(frame.detail(DETAIL_PX)), found))
        except Exception:  # the result matters more than its illustration
            log.exception("The marked picture could not be drawn")
            return None

    @cached_property
    def _shown_reference(self) -> Image:
        return fit_to_show(self.references[0].detail(DETAIL_PX))


@dataclass(frozen=True)
class RecipeOptions:
    """What the command line adds to the good parts."""

    zones: Path | None = None
    policy: Path | None = None
    mm_per_px: float | None = None  # of the first picture, at its full size
    limit: float | None = None
    defects: Path | None = None  # a folder of known defects

    def overrides(self) -> Overrides:
        given = read_policy(self.policy).model_dump(mode="json", exclude_unset=True) if self.policy else {}
        return given if self.limit is None else with_limit(given, self.limit)


def recipe_from(good: Sequence[Path], options: RecipeOptions) -> Recipe:
    """A recipe from the files of good parts."""
    if len(good) > MAX_GOOD_PARTS:
        raise BadInput(f"{good[0].parent} holds {len(good)} pictures, and a part type has at most {MAX_GOOD_PARTS}.")
    bad = pictures_in(options.defects) if options.defects else []
    if len(bad) > MAX_KNOWN_DEFECTS:
        raise BadInput(f"{options.defects} holds {len(bad)} known defects, and the most is {MAX_KNOWN_DEFECTS}.")
    zones, policy = read_zones(options.zones) if options.zones else (), options.overrides()
    references, defects = tuple(map(open_file, good)), tuple(map(open_file, bad))
    return Recipe(
        references,
        zones,
        policy,
        view_width_mm=options.mm_per_px * references[0].size[0] if options.mm_per_px else None,
        known_defects=defects,
        file_names={photo: path.name for photo, path in zip(references + defects, [*good, *bad], strict=True)},
    )


def pictures_in(folder: Path) -> list[Path]:
    """The pictures in a folder, by name: at least one. Whatever else it holds is logged as skipped."""
    entries = entries_of(folder)
    if skipped := [path.name for path in entries if not is_picture(path)]:
        log.warning("Skipped in %s, as folders or no pictures: %s", folder, ", ".join(skipped))
    if not (pictures := list(filter(is_picture, entries))):
        raise BadInput(f"{folder} must hold pictures of parts, and holds 0.")
    return pictures


def open_file(path: Path) -> Photo:
    """The photo in a file. An error names the file."""
    try:
        return replace(open_photo(path), original=path.read_bytes)
    except UnreadablePhoto as error:
        raise BadInput(f"{path}: {error}") from error


def open_stored(read: Callable[[], bytes]) -> Photo:
    """A photo whose original is read again when it is needed, since 200 large ones would fill the memory."""
    return replace(open_photo(read()), original=read)


def lossless_picture(source: Source) -> bytes:
    """A picture to learn from, without metadata: a JPEG's own data, or else a PNG.

    Encoding it as JPEG again would move scores, so that a linked station would judge some parts differently.
    """
    photo = open_photo(source)
    return _own_jpeg(photo) or cv2.imencode(".png", photo.detail(DETAIL_PX))[1].tobytes()


def full_size_jpeg(source: Source) -> bytes:
    """A JPEG at the size at which a part is inspected, with no metadata, and close enough to be inspected again."""
    photo = open_photo(source)
    options = [cv2.IMWRITE_JPEG_QUALITY, 97, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return _own_jpeg(photo) or cv2.imencode(".jpg", photo.detail(DETAIL_PX), options)[1].tobytes()


def _own_jpeg(photo: Photo) -> bytes | None:
    """The photo's own JPEG data without its metadata. None if it is no JPEG, or would then look different."""
    if photo.file_format is not Format.JPEG or not isinstance(data := photo.original(), bytes):
        return None
    kept, at = [data[:2]], 2
    while at + 4 <= len(data) and (marker := data[at + 1]) != _START_OF_SCAN:
        segment = data[at : at + 2 + int.from_bytes(data[at + 2 : at + 4])]
        if marker not in _METADATA_MARKERS or segment[4:].startswith(_COLOUR_SEGMENTS):
            kept.append(segment)
        at += len(segment)
    scans, _, _ = data[at:].partition(_END_OF_IMAGE)  # a preview or a clip may follow
    stripped = b"".join([*kept, scans, _END_OF_IMAGE])
    with suppress(UnreadablePhoto):
        if fingerprint_of(open_photo(stripped)) == fingerprint_of(photo):  # not so if its metadata turned it upright
            return stripped
    return None


def fit_to_show(frame: Image) -> Image:
    """The frame with faces blurred."""
    return blur_faces(frame, _CLOSE_FACES)


def fingerprint_of(photo: Photo) -> str:
    """A short hash that is equal for two copies of one picture."""
    return sha256_of(photo.working.tobytes())[:16]


def sha256_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
