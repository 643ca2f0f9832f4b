"""What is learnt from the photos of good parts alone, whatever the zones and the thresholds."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np

from relook.engine.parts.canvas import Canvas, Placement
from relook.photos import Photo
from relook.platform.errors import UnreadablePhoto
from relook.policy.ledger import Ledger, Refusal
from relook.policy.parts import PartsPolicy
from relook.vision.arrays import Floats, Image, Mask, grey, resized, square
from relook.vision.parts.flaws import largest_piece
from relook.vision.parts.memory import SLOTS, Memory
from relook.vision.parts.specimen import Specimen

COPY = Refusal("copy", "It is the same picture as an earlier one. Photograph another good part.")
MOST_THREADS = 4


@dataclass(frozen=True)
class ReferenceFault:
    """Why one photo of a good part looks wrong."""

    index: int
    reason: str
    message: str
    used: bool


@dataclass(frozen=True)
class _Measured:
    specimen: Specimen
    image: Image  # on the canvas, in the light of the good parts
    strays: Mask  # at the size of the first figure


@dataclass(frozen=True, eq=False)
class GoodParts:
    """The canvas, the memory, and how each good part differs from the others."""

    canvas: Canvas
    memory: Memory
    indexes: tuple[int, ...]  # of the photos that were used
    left_out: tuple[ReferenceFault, ...]
    own_maps: Floats  # each used part's differences from the others, as if it were new; empty for a lone one
    median_distance: float | None  # of those
    images: tuple[Image, ...]  # a few of them on the canvas, to outline a flaw against
    clutter: Mask  # on the photo: what stays on the backdrop from part to part
    stray_share: float  # of the photo: the largest thing that came and went on the backdrop
    bit_depth: int  # as in `Photo`; every part is read on this one scale

    @classmethod
    def of(cls, photos: Sequence[Photo]) -> "GoodParts":
        bit_depth = max(photo.bit_depth for photo in photos)
        photos = [photo.at_bit_depth(bit_depth) for photo in photos]
        if is_blank(photos[0]):
            raise UnreadablePhoto("The first photo of a good part is blank or too dark. Take it again.")
        distinct = _distinct(photos)
        canvas = Canvas.of(list(distinct.values()), PartsPolicy())
        with ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1)) as pool:
            tried = dict(zip(distinct, pool.map(lambda at: _measured(canvas, photos[at], at), distinct), strict=True))
            used = {index: each for index, each in tried.items() if isinstance(each, _Measured)}
            specimens = [each.specimen for each in used.values()]
            memory = Memory.of(specimens)
            own = list(pool.map(memory.differences, specimens, range(len(used)))) if len(used) > 1 else []
        outcomes = [tried.get(index, COPY) for index in range(len(photos))]
        refused = {index: each for index, each in enumerate(outcomes) if isinstance(each, Refusal)}
        clutter, stray_share = _backdrop_things([each.strays for each in used.values()])
        return cls(
            canvas=canvas,
            memory=memory,
            indexes=tuple(used),
            left_out=tuple(ReferenceFault(at, why.reason, why.instruction, used=False) for at, why in refused.items()),
            own_maps=np.array([each.maps for each in own]),
            median_distance=float(np.median([each.median_distance for each in own])) if own else None,
            images=tuple(each.image for each in used.values())[:SLOTS],
            clutter=clutter,
            stray_share=stray_share,
            bit_depth=bit_depth,
        )


def is_blank(photo: Photo) -> bool:
    return float(np.ptp(resized(grey(photo.working), (128, 128)))) <= PartsPolicy().blank_levels


def in_good_light(canvas: Canvas, placement: Placement) -> Image:
    return cv2.convertScaleAbs(placement.image, alpha=canvas.gain(placement))


def _distinct(photos: Sequence[Photo]) -> dict[int, Photo]:
    """The photos by their index, without later copies of a picture."""
    firsts: dict[bytes, int] = {}
    for index, photo in enumerate(photos):
        firsts.setdefault(hashlib.sha256(photo.working.tobytes()).digest(), index)
    return {index: photos[index] for index in firsts.values()}


def _measured(canvas: Canvas, photo: Photo, index: int) -> _Measured | Refusal:
    placement = canvas.lay(canvas.figure_of(photo), PartsPolicy(), Ledger()) if index else canvas.first
    if isinstance(placement, Refusal):
        return placement
    strays = resized(canvas.strays(placement), canvas.first.figure.size)
    return _Measured(canvas.specimen(photo, placement, PartsPolicy()), in_good_light(canvas, placement), strays)


def _backdrop_things(strays: Sequence[Mask]) -> tuple[Mask, float]:
    """What lies on the backdrop in half of the pictures or more, and the share of the largest other thing."""
    counts = sum(each.astype(np.int32) for each in strays)
    clutter = cv2.dilate(np.asarray(2 * counts >= len(strays), np.uint8), square(15))
    return clutter, max(cv2.countNonZero(largest_piece(cv2.subtract(each, clutter))) for each in strays) / clutter.size
