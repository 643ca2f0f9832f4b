"""Marks on a part: what lies outside the range of colours that good parts show at that place, at three sizes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from relook.vision.arrays import Floats, Image, Mask, brightness, pixel_grid, resized, size_of, square
from relook.vision.parts.tolerance import Tolerance

SPOT_REACH_PX = 4  # of the soft picture: a spot stands out from what lies this far off, on every side
RIGID_PLAY_PX = 1
GLINT_DISCOUNT = 0.45  # parts that differ in shape catch the light in other places, so added white counts for less
# How far a feature's unrest reaches, and the span of levels among good parts at which a line or a spot counts for half.
RIGID_BUSY = (3, 22)
FLEXIBLE_BUSY = (7, 50)
# Grain is what hides a mark on a rigid part, so marks are gathered from farther there: blurs in pixels, across a line,
# along it and over a spot. The gains then give grain the levels that it had without.
RIGID_LINE_BLURS_PX, RIGID_LINE_GAIN = (1.1, 3), 1.7
RIGID_SPOT_BLUR_PX, RIGID_SPOT_GAIN = 0.8, 1.3
# Once tolerances are undone: the play that is left, and the span at which a spot counts for half. Lettering has less.
RIGID_SPOT_PLAY_PX, RIGID_SPOT_BUSY_LEVELS = 0.1, 24
MOST_LOG_GAINS = np.array([0.6, 0.2, 0.2])  # overall, and from side to side each way


@dataclass(frozen=True)
class Envelope:
    """Wide only beside an edge or where good parts differ. Grain does not widen it, so a faint mark is not cut off."""

    low: Floats
    high: Floats

    @classmethod
    def of(cls, pictures: Sequence[Floats], face: Mask, play_px: float) -> "Envelope":
        lowest, highest = np.min(pictures, axis=0), np.max(pictures, axis=0)

        def widened(by_px: float) -> tuple[Floats, Floats]:
            near, share = square(2 * math.ceil(by_px) + 1), by_px / math.ceil(by_px)
            return lowest + share * (cv2.erode(lowest, near) - lowest), highest + share * (
                cv2.dilate(highest, near) - highest
            )

        low, high = widened(min(play_px, 1))
        widths = (high - low)[resized(face, size_of(low)) > 0]
        grain = 0.7 * np.quantile(widths[::5], 0.4, axis=0).astype(np.float32) if len(widths) else 0
        middle, (low, high) = np.mean(pictures, axis=0, dtype=np.float32), widened(play_px)
        return cls(np.minimum(middle, low + grain), np.maximum(middle, high - grain))

    def excess(self, levels: Floats) -> Floats:
        return cv2.subtract(levels, cv2.min(cv2.max(levels, self.low), self.high))


@dataclass(frozen=True)
class Skin:
    """A laid part as marks are looked for in it: sharp for lines, and soft, at half the size, for spots and stains."""

    sharp: Floats
    soft: Floats

    @classmethod
    def of(cls, laid: Image) -> "Skin":
        levels = laid.astype(np.float32)
        return cls(brightness(levels), cv2.GaussianBlur(cv2.pyrDown(levels), (0, 0), 0.9))


@dataclass(frozen=True)
class RigidSpots:
    tolerance: Tolerance
    envelope: Envelope
    gain: Floats

    @classmethod
    def of(cls, pictures: Sequence[Floats], face: Mask, busy: Floats) -> "RigidSpots":
        tolerance = Tolerance.of(pictures)
        envelope = Envelope.of([tolerance.undone(each) for each in pictures], face, RIGID_SPOT_PLAY_PX)
        return cls(tolerance, envelope, RIGID_SPOT_GAIN / (1 + (busy / RIGID_SPOT_BUSY_LEVELS) ** 2))

    def strength(self, soft: Floats) -> Floats:
        excess = self.envelope.excess(self.tolerance.undone(soft))
        return self.gain * _spots(cv2.GaussianBlur(excess, (0, 0), RIGID_SPOT_BLUR_PX))


@dataclass(frozen=True)
class Surface:
    sharp: Envelope
    soft: Envelope
    rigid: RigidSpots | None
    face: Mask  # at half the size, like the next
    calm: Floats  # 1 where good parts are plain, and less beside their features, where they differ most

    @classmethod
    def of(cls, skins: Sequence[Skin], face: Mask, play_px: float) -> "Surface":
        """`play_px` is how far an edge may lie from its place."""
        rigid = play_px <= RIGID_PLAY_PX
        sharp = Envelope.of([each.sharp for each in skins], face, play_px)
        # Blurring cancels much of a slight shift, so a rigid part needs less play there.
        soft = Envelope.of([each.soft for each in skins], face, play_px / (4 if rigid else 2))
        reach, busy_levels = RIGID_BUSY if rigid else FLEXIBLE_BUSY
        busy = cv2.GaussianBlur(cv2.dilate(_strongest(soft.high - soft.low), square(reach)), (0, 0), 0.43 * reach)
        spots = RigidSpots.of([each.soft for each in skins], face, busy) if rigid else None
        return cls(sharp, soft, spots, resized(face, size_of(busy)), 1 / (1 + busy / busy_levels))

    def marks(self, skin: Skin) -> tuple[Floats, Floats, Floats]:
        """How strongly lines, spots and stains show, in levels, each at half the canvas's size."""
        whole, half = self.sharp.excess(skin.sharp), self.soft.excess(skin.soft)
        if self.rigid:
            # Discounted twice beside features, since lettering that is stamped deeper is all lines.
            lined = RIGID_LINE_GAIN * self.calm * lines(whole, self.face, *RIGID_LINE_BLURS_PX)
            spotted = self.rigid.strength(skin.soft)
        else:
            whole -= GLINT_DISCOUNT * whole.clip(0)
            half -= GLINT_DISCOUNT * reduce(cv2.min, cv2.split(half)).clip(0)[..., None]
            lined, spotted = lines(whole, self.face), self.calm * _spots(half)
        eighth = cv2.pyrDown(cv2.pyrDown(half))
        stains = _strongest(np.abs(cv2.GaussianBlur(eighth, (0, 0), 0.7) - cv2.GaussianBlur(eighth, (0, 0), 6)))
        return self.calm * lined, spotted, cv2.resize(stains, size_of(half))


def evened(laid: Image, stencil: Image, face: Mask) -> Image:
    """At the stencil's brightness, and with the slope of its light, since the lamp does not turn with the part."""
    size = (32, 32)
    chosen = cv2.resize(255 * face, size, interpolation=cv2.INTER_AREA) > 240
    if chosen.sum() < 12:
        chosen = np.ones(size, bool)
    new, old = (resized(each, size)[chosen].sum(axis=1, dtype=np.float32) + 10 for each in (laid, stencil))
    terms = np.dstack([np.ones(size, np.float32), pixel_grid(size) / 31 - 0.5])
    gains = np.log(old / new)
    fit = np.array([np.median(gains), 0, 0])
    for _ in range(2):
        misfit = np.abs(gains - terms[chosen] @ fit)
        kept = misfit <= 2 * np.median(misfit)
        fit = np.linalg.lstsq(terms[chosen][kept], gains[kept])[0].clip(-MOST_LOG_GAINS, MOST_LOG_GAINS)
    field = cv2.resize(np.exp(terms @ fit).astype(np.float32), size_of(laid))
    return cv2.multiply(laid, cv2.merge([field] * 3), dtype=cv2.CV_8U)


def tint_between(skin: Skin, other: Skin, face: Mask) -> float:
    """How far most of the part has turned to another colour: the log of the most that one channel gains on another."""
    chosen = face[::4, ::4] > 0
    gains = np.log((skin.soft[::4, ::4][chosen] + 20) / (other.soft[::4, ::4][chosen] + 20))
    return float(np.ptp(np.median(gains, axis=0))) if chosen.any() else 0.0


def lines(levels: Floats, face: Mask, across_px: float = 0.9, along_px: float = 2) -> Floats:
    """At the mask's size. A line curves the levels across one direction all along it, while grain cancels.

    Brushing has a direction too, so a line that runs with it counts for as much less as the brushing is stronger.
    """
    smooth = cv2.GaussianBlur(levels, (0, 0), across_px)
    xx, yy, xy = (cv2.Sobel(smooth, -1, dx, dy, scale=0.25) for dx, dy in ((2, 0), (0, 2), (1, 1)))
    # A bearing as the cosine and sine of twice its angle, since a line has no forward.
    bearings = (cv2.resize(each * (xx + yy), size_of(face)) for each in (xx - yy, 2 * xy))
    cos, sin = (cv2.GaussianBlur(each, (0, 0), along_px) for each in bearings)
    sampled = face[::3, ::3] > 0
    if sampled.any():
        grain = math.atan2(*(np.median(each[::3, ::3][sampled]) for each in (sin, cos)))
        cos, sin = math.cos(grain) * cos + math.sin(grain) * sin, math.cos(grain) * sin - math.sin(grain) * cos
        along, aslant = (float(np.quantile(np.abs(each[::3, ::3][sampled]), 0.9)) for each in (cos, sin))
        cos = np.minimum(cos, cos * (aslant / along if along > aslant else 1))
    return np.asarray(4 * np.sqrt(cv2.magnitude(cos, sin)))


def _spots(excess: Floats) -> Floats:
    """The least that a place stands out in any direction, which streaks of grain and edges do not reach."""
    far, slant = SPOT_REACH_PX, round(SPOT_REACH_PX / math.sqrt(2))
    padded, (width, height) = cv2.copyMakeBorder(excess, far, far, far, far, cv2.BORDER_REPLICATE), size_of(excess)

    def beside(right: int, down: int) -> Floats:
        return padded[far + down : far + down + height, far + right : far + right + width]

    steps = ((far, 0), (0, far), (slant, slant), (slant, -slant))
    sides = [cv2.addWeighted(beside(x, y), 0.5, beside(-x, -y), 0.5, 0) for x, y in steps]
    return _strongest(cv2.max(excess - reduce(cv2.max, sides), reduce(cv2.min, sides) - excess)).clip(0)


def _strongest(colours: Floats) -> Floats:
    return reduce(cv2.max, cv2.split(colours))
