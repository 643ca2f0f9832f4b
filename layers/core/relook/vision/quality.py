"""How well a picture shows its subject, alone or against its baseline. `exposure` and `focus` explain each number."""

import math
from dataclasses import asdict, dataclass

import cv2
import numpy as np

from relook.vision.arrays import Image, Mask, grey, resized, shrunk, size_of
from relook.vision.exposure import Exposure, PairExposure, measure_exposure, measure_pair_exposure
from relook.vision.focus import detail_kept, edge_widths, grain_coherence, softness

MEASURED_PX = 640  # edge widths are in pixels of a picture no longer than this


@dataclass(frozen=True)
class Quality(Exposure):
    long_side_px: float
    short_side_px: float
    softness: float
    edge_width_px: float
    sharpest_edge_px: float
    half_size_softness: float  # noise hides less of a blur there
    grain_coherence: float
    colourfulness: float


@dataclass(frozen=True)
class PairQuality(PairExposure):
    detail_kept: float
    edge_width_px: float  # the photo's; infinite where it has no edge left


def measure(working: Image, watched: Mask | None = None) -> Quality:
    """The whole picture, or the part under a mask of any size."""
    picture = grey(working)
    if watched is not None:
        watched = resized(watched, size_of(picture))
    medium = shrunk(picture, MEASURED_PX)
    widths = edge_widths(medium, watched)
    return Quality(
        **asdict(measure_exposure(shrunk(medium, MEASURED_PX // 2), watched)),
        long_side_px=float(max(picture.shape)),
        short_side_px=float(min(picture.shape)),
        softness=softness(picture, watched),
        edge_width_px=widths.sharp_px,
        sharpest_edge_px=widths.sharpest_px,
        half_size_softness=softness(cv2.pyrDown(picture), None if watched is None else cv2.pyrDown(watched)),
        grain_coherence=grain_coherence(picture),
        colourfulness=_colourfulness(working),
    )


def measure_pair(baseline: Image, photo: Image, watched: Mask) -> PairQuality:
    """All three on one grid, no longer than `MEASURED_PX`. The alignment may be a few pixels out."""
    picture = grey(photo)
    before, after = cv2.pyrDown(grey(baseline)), cv2.pyrDown(picture)
    watched_half = resized(watched, size_of(after))
    return PairQuality(
        **asdict(measure_pair_exposure(before, after, watched_half)),
        detail_kept=detail_kept(before, after, watched_half),
        edge_width_px=edge_widths(picture, watched).sharp_px or math.inf,
    )


def _colourfulness(picture: Image) -> float:
    """By how many levels the colour varies over much of the picture. One red thing on grey, or a tint, gives none."""
    level, *chromas = cv2.split(cv2.cvtColor(resized(picture, (64, 48)), cv2.COLOR_BGR2YCrCb).astype(np.float32))
    level -= np.median(level)
    centred = [each - np.median(each) for each in chromas]
    untinted = [each - level * (each * level).sum() / (np.square(level).sum() + 1) for each in centred]
    return min(float(np.quantile(np.hypot(*each), 0.7)) for each in (centred, untinted))
