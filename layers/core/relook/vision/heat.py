"""Where a thermal picture is warmer or cooler than its baseline, beyond what the weather or a new scale explains.

Heat is in degrees for a radiometric pair, and in levels of the photo's palette for any other. NaN is unknown.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from relook.vision.arrays import CELL_PX, Floats, Image, Mask, pixel_grid, resized, sample, size_of, square
from relook.vision.geometry import transformed
from relook.vision.overlay import Overlay, within
from relook.vision.palettes import spread_levels

SLIP_SHARE = 0.009  # of the long side: how far alignment may be out, if that is more than one of the sensor's pixels
MAX_PARALLAX_SHARE = 0.025  # of the long side: more is not excused, or a warm neighbour would hide any spot
RING_SHARE = 0.04  # of the long side: the width of a spot's surroundings
_UNCOVERING_REACH = 3  # times the parallax
_FITTED_EVERY_PX = 4
_MATCHED_TRUST, _FEWEST_MATCHED_CELLS = 0.3, 20
_MOST_SPOTS = 50  # of each sign
_BULK = (0.05, 0.95)  # the quantiles between which the weather may change the contrast
_SCALE_KNOTS = 7
_BEND_PRICE, _TILT_PRICE = 0.05, 0.02
_MAX_TILT_LEVELS = 64
_CLIPPED_LEVELS = (3, 250)


def structure(heat: Floats, size: tuple[int, int]) -> Image:
    """A grey picture to align by, which the scale and the weather leave alike. What is unknown is painted over."""
    levels = spread_levels(heat, size)
    unknown = cv2.resize(np.isnan(heat).view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    if unknown.any():
        unknown = cv2.dilate(unknown, square(5))
        levels = np.where(unknown, _filled(levels.astype(np.float32), unknown == 0), levels).astype(np.uint8)
    return cv2.cvtColor(levels, cv2.COLOR_GRAY2BGR)


def _filled(values: Floats, known: Mask) -> Floats:
    """The values, with each unknown one replaced by a smooth mean of the known ones nearest to it."""
    pyramid = [cv2.merge([values * known, known.astype(np.float32)])]
    while min(pyramid[-1].shape[:2]) > 2:
        pyramid.append(cv2.pyrDown(pyramid[-1]))
    total = np.full_like(pyramid[-1], 1e-6)
    for level in reversed(pyramid):
        total = level + 0.1 * cv2.resize(total, size_of(level))
    return np.asarray(total[..., 0] / total[..., 1])


@dataclass(frozen=True)
class HeatPair:
    """The heat of a photo and of its baseline, both on the photo's grid."""

    now: Floats
    unblended: Floats  # the same, in the sensor's own pixels, which keeps a peak
    before: Floats
    known: Mask  # true where both have a value
    slip_px: int
    parallax_px: int  # how much further near things may have moved over far ones

    @classmethod
    def of(cls, now: Floats, before: Floats, overlay: Overlay, baseline_size: tuple[int, int]) -> "HeatPair":
        """Lays the baseline's heat on the photo's as the overlay lays their pictures. Either may have any size."""
        size = size_of(overlay.photo)
        positions_xy = sample(overlay.positions_xy, pixel_grid(size) + cv2.resize(overlay.flow.stiff, size))
        sensor_px = max(size) / min(max(now.shape), max(before.shape))
        slip_px = round(max(sensor_px, SLIP_SHARE * max(size)))
        unblended = cv2.resize(now, size, interpolation=cv2.INTER_NEAREST_EXACT)
        now, before = resized(now, size), sample(resized(before, baseline_size), positions_xy)
        before[within(positions_xy, baseline_size) == 0] = np.nan
        known = np.isfinite(now) & np.isfinite(before)
        return cls(
            now,
            unblended,
            before,
            cv2.erode(known.view(np.uint8), square(2 * slip_px + 1), borderValue=(0,)) > 0,
            slip_px,
            _parallax_px(overlay),
        )

    def samples(self, *planes: Floats) -> list[Floats]:
        """Each plane's values at an even spread of the known pixels."""
        thinned = np.s_[::_FITTED_EVERY_PX, ::_FITTED_EVERY_PX]
        return [each[thinned][self.known[thinned]] for each in planes]

    @property
    def usual_rise(self) -> float:
        """How much warmer the median pixel has become."""
        return float(np.median(self.samples(self.now - self.before)[0]))


def _parallax_px(overlay: Overlay) -> int:
    """How far near and far things have moved apart. Each may lie off the best plane, on opposite sides of it."""
    flow = overlay.flow
    is_matched = flow.textured & (flow.trust > _MATCHED_TRUST)
    photo_xy = (CELL_PX * (pixel_grid(size_of(flow.trust)) + 0.5) - 0.5)[is_matched]
    baseline_xy = overlay.cell_positions(flow.free)[is_matched]
    plane = cv2.findHomography(baseline_xy, photo_xy)[0] if len(photo_xy) >= _FEWEST_MATCHED_CELLS else None
    if plane is None:
        return 0
    off_plane_px = np.quantile(np.hypot(*(transformed(baseline_xy, plane) - photo_xy).T), 0.9)
    return int(min(2 * off_plane_px, MAX_PARALLAX_SHARE * max(overlay.photo.shape)))


def in_todays_weather(pair: HeatPair, max_gain: float, max_tilt: float) -> Floats:
    """The baseline's temperatures, moved as most of the scene's have moved.

    Weather shifts them all, changes their contrast by up to `max_gain` times, and warms one side by up to `max_tilt`.
    The hottest and coldest things move no further than the rest, so that a rise in a hot connection is not excused.
    """
    low, high = np.quantile(pair.samples(pair.before)[0], _BULK)
    terms = (pair.before.clip(low, high) - np.float32((low + high) / 2), *_places(pair))
    limits = np.array([(-np.inf, 1 / max_gain - 1, -max_tilt, -max_tilt), (np.inf, max_gain - 1, max_tilt, max_tilt)])
    rise, *columns = pair.samples(pair.now - pair.before, *terms)
    design, weights = np.column_stack([np.ones_like(rise), *columns]), np.array([np.median(rise), 0, 0, 0])
    for _ in range(6):  # each time to the pixels that fit best, so that a large hot area does not pull the fit
        misfit = np.abs(rise - design @ weights)
        fitting = misfit <= np.quantile(misfit, 0.6)
        weights = np.linalg.lstsq(design[fitting], rise[fitting], rcond=None)[0].clip(*limits)
        weights[0] = np.median(rise[fitting] - design[fitting, 1:] @ weights[1:])
    moved = sum(np.float32(weight) * term for weight, term in zip(weights[1:], terms, strict=True))
    return np.asarray(pair.before + np.float32(weights[0]) + moved, np.float32)


def in_todays_scale(pair: HeatPair) -> Floats:
    """The baseline's levels as the photo's scale would show them: on a rising curve, and tilted as by the sun.

    Where the baseline's scale ran out, its heat may have been anything beyond, and the photo is believed.
    """
    before, now, *places = pair.samples(pair.before, pair.now, *_places(pair))
    is_in_scale = [(each > _CLIPPED_LEVELS[0]) & (each < _CLIPPED_LEVELS[1]) for each in (before, now)]
    low, high = np.quantile(before, (0.02, 0.98))
    knots = np.linspace(low, max(high, low + 1), _SCALE_KNOTS)
    design = np.column_stack([*(np.interp(before, knots, each) for each in np.eye(_SCALE_KNOTS)), *places])
    # Most cameras' scales are straight, so a bend has a price. So has a tilt, which a curve can mimic.
    prices = np.zeros((_SCALE_KNOTS, _SCALE_KNOTS + 2))
    prices[:-2, :-2], prices[-2:, -2:] = _BEND_PRICE * np.diff(np.eye(_SCALE_KNOTS), 2, axis=0), _TILT_PRICE * np.eye(2)
    usable = np.logical_and.reduce([*is_in_scale, before >= low, before <= high])
    usable |= usable.sum() < _SCALE_KNOTS
    fitting = usable
    for _ in range(5):  # each time to the pixels that fit best, so that a hot spot does not bend the curve
        rows = np.vstack([design[fitting], prices * np.sqrt(fitting.sum())])
        weights = np.linalg.lstsq(rows, np.pad(now[fitting], (0, len(prices))), rcond=None)[0]
        misfit = np.abs(now - design @ weights)
        fitting = usable & (misfit <= 2 * np.quantile(misfit[usable], 0.6) + 1)
    curve, tilts = np.maximum.accumulate(weights[:-2]), weights[-2:].clip(-_MAX_TILT_LEVELS, _MAX_TILT_LEVELS)
    beyond = (pair.before - pair.before.clip(knots[0], knots[-1])) * np.ptp(curve) / np.ptp(knots)
    expected = np.interp(pair.before, knots, curve) + beyond + np.tensordot(tilts, _places(pair), 1)
    expected = np.where(pair.before <= _CLIPPED_LEVELS[0], np.minimum(expected, pair.now), expected)
    expected = np.where(pair.before >= _CLIPPED_LEVELS[1], np.maximum(expected, pair.now), expected)
    return np.asarray(expected.clip(0, 255), np.float32)


def in_baselines_palette(pair: HeatPair) -> HeatPair:
    """The pair with the photo's temperatures as the levels that the baseline's camera would have shown."""
    degrees, levels = np.quantile(pair.samples(pair.now, pair.before), np.linspace(0, 1, 101), axis=1).T
    now, unblended = (np.interp(each, degrees, levels).astype(np.float32) for each in (pair.now, pair.unblended))
    return replace(pair, now=now, unblended=unblended)


def _places(pair: HeatPair) -> Sequence[Floats]:
    """Each pixel's x and y, from -1 to 1."""
    size = size_of(pair.now)
    return cv2.split(2 * pixel_grid(size) / np.array(size, np.float32) - 1)


def detail_kept(pair: HeatPair, expected: Floats) -> float:
    """The share of the baseline's strongest fine detail that the photo has, in the direction where that is least."""
    step, kept = max(1, pair.slip_px // 2), []
    smooth = np.stack([cv2.GaussianBlur(each, (0, 0), step / 2) for each in (pair.now, expected)])
    for way in np.multiply([(0, 1), (1, 0), (1, 1), (1, -1)], step):
        ahead, behind = (np.roll(smooth, tuple(each), (1, 2)) for each in (way, -way))
        bends = np.abs(pair.samples(*(2 * smooth - ahead - behind)))
        new, old = np.quantile(np.where(np.isfinite(bends).all(axis=0), bends, 0), 0.9, axis=1)
        kept.append((new + 1e-3) / (old + 1e-3))
    return float(min(kept))


@dataclass(frozen=True)
class Spot:
    """A connected area that is warmer or cooler than expected."""

    mask: Mask
    least_change: float  # at its peak, with every slip of alignment and focus taken off; never negative
    change: float  # at its peak, as it was measured; negative where it is cooler
    peak: float  # its hottest value, or its coldest where it is cooler
    over_surroundings: float
    over_baseline: float


def find_spots(
    pair: HeatPair, expected: Floats, watched: Mask, floor: float, edge_share: float, least_px: int
) -> tuple[list[Spot], float]:
    """The spots whose least change passes the floor, largest change first, and the largest least change anywhere.

    `edge_share` is the part of the contrast around a pixel that focus and the sensor's grid may move into or out of it.
    A spot that is narrower than `least_px` is none.
    """
    slip, wide = square(2 * pair.slip_px + 1), square(4 * pair.slip_px + 1)
    contrasts = [high - low for low, high in (_extremes(each, wide) for each in (pair.now, expected))]
    searched, allowance = pair.known & (watched > 0), edge_share * np.minimum(*contrasts)

    def excesses(reach_px: int) -> list[Floats]:
        """How much warmer, and how much cooler, each pixel is than anything within reach on the other picture."""
        now, reach = pair.now, square(2 * reach_px + 1)
        (now_least, now_most), (least, most) = _extremes(now, reach), _extremes(expected, reach)
        beyond = np.fmax(now - most, now_least - expected), np.fmax(least - now, expected - now_most)
        kept = (np.where(searched, each - allowance, 0).astype(np.float32) for each in beyond)
        return [cv2.morphologyEx(each, cv2.MORPH_OPEN, square(least_px)) for each in kept]

    near, far = (excesses(pair.slip_px + times * pair.parallax_px) for times in (1, _UNCOVERING_REACH))
    spots = []
    for sign, excess, far_excess in zip((1, -1), near, far, strict=True):
        pieces = np.asarray(cv2.connectedComponents(cv2.dilate((excess > floor / 2).view(np.uint8), slip))[1], np.int32)
        numbers, peaks = np.unique(pieces[excess > floor]), np.zeros(pieces.max() + 1)
        np.maximum.at(peaks, pieces[excess > floor], excess[excess > floor])
        for number in sorted(numbers, key=lambda each: -peaks[each])[:_MOST_SPOTS]:
            piece = (pieces == number) & searched
            # A near thing that moved may have uncovered more of what lies around. Such a spot only just passes.
            least_change = max(float(far_excess[piece].max()), 1.01 * floor)
            spots.append(_measured(pair, expected, excess, piece, sign, least_change))
    spots.sort(key=lambda each: (-each.least_change, -abs(each.change)))
    return spots, float(max(each.max() for each in near))


def _extremes(values: Floats, window: Mask) -> tuple[Floats, Floats]:
    """The least and the greatest known value around each pixel."""
    return cv2.erode(np.nan_to_num(values, nan=1e6), window), cv2.dilate(np.nan_to_num(values, nan=-1e6), window)


def _measured(pair: HeatPair, expected: Floats, excess: Floats, piece: Mask, sign: int, least_change: float) -> Spot:
    """The spot in a piece of the excess: where it differs by half as much as at its peak."""
    x, y = cv2.minMaxLoc(excess, piece.view(np.uint8))[3]
    change = sign * (pair.now - expected)
    mask = piece & (change >= change[y, x] / 2) & cv2.dilate((excess > 0).view(np.uint8), square(5)).view(bool)
    mask[y, x] = True
    inner, outer = (
        cv2.dilate(mask.view(np.uint8), square(2 * reach + 1))
        for reach in (2 * pair.slip_px, 2 * pair.slip_px + round(RING_SHARE * max(mask.shape)))
    )
    ring = (outer > inner) & pair.known
    around = np.median(pair.now[ring if ring.any() else pair.known])
    peak = sign * float(np.nanmax(sign * pair.unblended[mask]))
    return Spot(
        mask=mask.view(np.uint8),
        least_change=least_change,
        change=sign * float(change[y, x]),
        peak=peak,
        over_surroundings=peak - float(around),
        over_baseline=float(pair.now[y, x] - pair.before[y, x]),
    )
