"""The work that depends on a baseline alone, done once and storable."""

import io
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from relook.engine.align import Aligner, Alignment
from relook.engine.parts import GoodParts
from relook.photos import Photo, Source, open_photo
from relook.platform import pretrained
from relook.platform.errors import UnreadablePhoto
from relook.policy.alignment import AlignmentPolicy
from relook.policy.ledger import Ledger
from relook.vision.arrays import Floats
from relook.vision.features import Features
from relook.vision.frame import Frame
from relook.vision.quality import Quality, measure

PREPARED_VERSION = 3  # raise it with any change to what is stored here, or to how it is measured


@dataclass
class Reference:
    """One photo of a baseline."""

    photo: Photo
    frame: Frame
    quality: Quality
    _placed: Floats | Frame  # the first photo's frame, until this one is aligned with it; good parts never are

    @classmethod
    def of(cls, photo: Photo, first: "Reference | None") -> "Reference":
        """A further photo of the baseline that starts with `first`, or with None its first."""
        frame = Frame.of(photo.working)
        _ = frame.orb  # found now, so that no comparison pays for it
        return cls(photo, frame, measure(photo.working), first.frame if first else np.eye(3))

    @property
    def to_first(self) -> Floats:
        """The homography to the first photo, on which zones are drawn, in fractions. Zeros if the two do not align."""
        if isinstance(placed := self._placed, Frame):
            self._placed = placed = _align_with_first(self.frame, placed)
        return placed


@dataclass(frozen=True, eq=False)
class Prepared:
    """A baseline's photos, with their keypoints and quality."""

    references: tuple[Reference, ...]

    @property
    def photos(self) -> tuple[Photo, ...]:
        return tuple(reference.photo for reference in self.references)

    @property
    def bit_depth(self) -> int:
        """The depth at which its 16-bit files were read, and at which a photo must be. 0 if it has none."""
        return max(photo.bit_depth for photo in self.photos)

    @cached_property
    def good_parts(self) -> GoodParts:
        """The photos as good parts. They are learnt when first needed, since most baselines show scenes."""
        return GoodParts.of(self.photos)

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        for each in self.references:
            working, orb = np.frombuffer(each.photo.to_bytes(), np.uint8), each.frame.orb
            quality = np.array(astuple(each.quality))
            for array in (working, orb.points_xy, orb.descriptors, each.frame.tokens, quality, each.to_first):
                np.save(buffer, array)
        return buffer.getvalue()

    @classmethod
    def restore(cls, data: bytes, originals: Sequence[Callable[[], bytes]]) -> "Prepared":
        """Reads what `to_bytes` wrote. `originals` fetches each photo's file, should it be needed."""
        buffer, references = io.BytesIO(data), []
        for original in originals:
            working, points_xy, descriptors, tokens, quality, to_first = (np.load(buffer) for _ in range(6))
            photo = Photo.restore(working.tobytes(), original)
            frame = Frame.of(photo.working, Features(points_xy, descriptors), tokens)
            references.append(Reference(photo, frame, Quality(*quality.tolist()), to_first))
        return cls(tuple(references))


Baseline = Source | Sequence[Source] | Prepared


def prepare(baseline: Baseline) -> Prepared:
    """One image, or several of the same view, made ready for any number of comparisons."""
    if isinstance(baseline, Prepared):
        return baseline
    sources: Sequence[Any] = baseline if isinstance(baseline, list | tuple) else [baseline]
    if not sources:
        raise UnreadablePhoto("The baseline has no photo.")
    pretrained.ensure()  # now, or easy photos would pass and the first hard one would fail
    references: list[Reference] = []
    photos = [open_photo(source) for source in sources]
    bit_depth = max(photo.bit_depth for photo in photos)
    for photo in (each.at_bit_depth(bit_depth) for each in photos):
        references.append(Reference.of(photo, references[0] if references else None))
    return Prepared(tuple(references))


def _align_with_first(frame: Frame, first: Frame) -> Floats:
    """The homography from a reference to the first one, or zeros if they do not align."""
    alignment = Aligner(frame, first, AlignmentPolicy(), Ledger()).align()
    return alignment.photo_to_baseline if isinstance(alignment, Alignment) else np.zeros((3, 3))
