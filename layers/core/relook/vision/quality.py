"""How well a picture shows its subject, alone or against its baseline: exposure, glare, colour and focus."""

import math
from dataclasses import asdict, dataclass

import cv2
import numpy as np

from relook.vision.arrays import Grey, Image, Mask, grey, resized, shrunk, size_of, square
from relook.vision.focus import detail_kept, edge_widths, grain_coherence, softness

_CLIPPED = 250  # JPEG ripples a little below 255
_PALE = 200
_SUNK = 45  # below this a photo holds little but noise
_LIGHT_ALLOWANCE = 1.35  # so much more exposure is an ordinary difference between two visits

MEASURED_PX = 640  # edge widths are in pixels of a picture no longer than this


@dataclass(frozen=True)
class Exposure:
    """How a picture is exposed. It asks what became of the detail, since black and white surfaces are usable."""

    peak_level: float  # of the brightest spot
    detail_level: float  # three quarters of the detail is darker; the median level where there is no detail
    clipped_share: float
    faded_share: float  # of the detail: what is left only as pale on white; all, where there is none
    white_rim_share: float  # of the frame's outermost pixels, those that are clipped


@dataclass(frozen=True)
class PairExposure:
    """How a photo is exposed against its baseline.

    Shares are of the watched area, or of the baseline's detail in it.
    """

    likeness: float  # correlation of the two coarse patterns: still the same thing, in whatever light
    sunk_share: float  # detail that was lit, and is now nearly black
    gain: float  # photo over baseline, in the part that brightened least
    burnt_share: float  # clipped, where no ordinary difference in light would clip
    glare_share: float  # clipped by a light that fades outwards, where a white object would end at an edge


def measure_exposure(picture: Grey, watched: Mask | None = None) -> Exposure:
    """Measures a grey picture that is about 320 px long."""
    inside = np.ones(picture.shape, bool) if watched is None else resized(watched, size_of(picture)) > 0
    small = _halved(picture)  # which also takes the noise out of the shadows
    small_inside = _halved(inside.view(np.uint8)) > 0
    brightest, darkest = cv2.dilate(small, square(5)), cv2.erode(small, square(5))
    outlined = small_inside & (brightest - darkest >= np.maximum(5, brightest // 5))
    detail_level = _level(brightest, outlined, 0.75) if outlined.any() else _level(small, small_inside, 0.5)

    clipped = picture >= _CLIPPED
    darkest = cv2.erode(picture, square(3))
    detail = inside & (cv2.dilate(picture, square(3)) - darkest >= 10)
    faded = (darkest >= _PALE) & (cv2.erode(picture, square(9)) >= 150)  # the ripple beside a dark edge is not
    rim = np.concatenate([clipped[0], clipped[-1], clipped[:, 0], clipped[:, -1]])
    faded_share = _share(faded, detail) if detail.any() else 1.0
    return Exposure(float(small.max()), detail_level, _share(clipped, inside), faded_share, float(rim.mean()))


def measure_pair_exposure(baseline: Grey, photo: Grey, watched: Mask) -> PairExposure:
    """Measures two aligned grey pictures that are about 320 px long."""
    inside = watched > 0
    before, after, small_inside = _halved(baseline), _halved(photo), _halved(watched) > 0
    peak_before, peak_after = cv2.dilate(before, square(5)), cv2.dilate(after, square(5))
    lit_detail = small_inside & (peak_before - cv2.erode(before, square(5)) >= 10)
    sunk = (peak_after < _SUNK) & (peak_after < peak_before // 2)

    mid_tones = (small_inside & (before >= 20) & (before < _PALE))[::2, ::2]
    ratios = np.sort(after[::2, ::2][mid_tones] / before[::2, ::2][mid_tones])
    gain, usual_gain = (float(ratios[len(ratios) // part]) if len(ratios) else 1.0 for part in (4, 2))
    even_gain = max(1.0, min(usual_gain, max(gain, _LIGHT_ALLOWANCE), 2.0))  # a wide glare lifts the median itself

    clipped = inside & (photo >= _CLIPPED)
    brightest_near = cv2.dilate(baseline, square(5))  # the two are not aligned to the pixel
    return PairExposure(
        likeness=_likeness(before, after, small_inside),
        sunk_share=_share(sunk, lit_detail if lit_detail.any() else small_inside),
        gain=gain,
        burnt_share=_share(clipped & (brightest_near < _CLIPPED / _LIGHT_ALLOWANCE), inside),
        glare_share=_share(_glare(baseline, brightest_near, photo, clipped, even_gain), inside),
    )


def _glare(baseline: Grey, brightest_near: Grey, photo: Grey, clipped: Mask, gain: float) -> Mask:
    """The newly clipped pixels that lie in a brightened patch with a soft rim."""
    newly_clipped: Mask = clipped & (brightest_near < 235 / gain)
    if not newly_clipped.any():
        return newly_clipped
    expected = np.minimum(cv2.blur(baseline, (3, 3)) * np.float32(gain), 240)
    lift = (cv2.blur(photo, (3, 3)) - expected) / (255 - expected)  # 0 as it was, 1 white
    patches = cv2.morphologyEx(((lift > 0.5) | clipped).view(np.uint8), cv2.MORPH_OPEN, square(3))
    near = cv2.dilate(patches, square(7))
    # Where the baseline is black it does not reach, and where it is pale no light can be seen to fade.
    rim = (near > cv2.dilate(patches, square(3))) & (baseline > 0) & (expected < 225)
    count, labels = cv2.connectedComponents(near)
    rim_px, lifted_px = (np.bincount(labels[where], minlength=count) for where in (rim, rim & (lift > 0.15)))
    soft = 2 * lifted_px > rim_px
    soft[0] = False
    return newly_clipped & soft.take(np.asarray(labels, np.int32))


def _likeness(before: Grey, after: Grey, inside: Mask) -> float:
    """The correlation of the two pictures' coarse patterns under the mask."""
    first, second = (
        (cv2.boxFilter(picture, cv2.CV_32F, (3, 3)) - cv2.boxFilter(picture, cv2.CV_32F, (11, 11)))[inside]
        for picture in (before, after)
    )
    return float(first @ second / (np.sqrt(first @ first) * np.sqrt(second @ second) + 1e-3))


def _halved(picture: Grey) -> Grey:
    width, height = size_of(picture)
    return resized(picture, (max(1, width // 2), max(1, height // 2)))


def _level(picture: Grey, where: Mask, share: float) -> float:
    """The grey level that the given share of the masked pixels stay under."""
    running = np.cumsum(np.bincount(picture[where], minlength=256))
    return float(np.searchsorted(running, share * running[-1]))


def _share(part: Mask, whole: Mask) -> float:
    return int(np.count_nonzero(part & whole)) / max(1, int(np.count_nonzero(whole)))


@dataclass(frozen=True)
class Quality(Exposure):
    """All the measures of one picture. `focus` explains those of sharpness."""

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
    """All the measures of a photo against its baseline."""

    detail_kept: float
    edge_width_px: float  # the photo's; infinite where it has no edge left


def measure(working: Image, watched: Mask | None = None) -> Quality:
    """The quality of the whole picture, or of the part under a mask of any size."""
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
    """The quality of a photo against its aligned baseline, which may be a few pixels out.

    All three arrays are on one grid, no longer than `MEASURED_PX`.
    """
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
