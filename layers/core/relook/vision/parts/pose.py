"""Finds how a part lies against the first good one: at any angle, and from a little nearer or aside."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from relook.vision import features
from relook.vision.arrays import NOTHING, Floats, Grey, Mask, grey, shrunk, size_of
from relook.vision.parts.figure import Figure

ANGLES = 240
RINGS = 40
MOST_TURNS = 4  # tried in full; a nearly symmetric part has several likely ones
RIVAL_MARGIN = 0.2
COARSE_PX = 72  # the side of a square of the same area
FINE_PX = 180
SHADING_PX = 5  # of the coarse picture: without a backdrop, anything wider is taken for uneven light
SLANTED_SHARE = 0.75
KEYPOINTS = 1000
KEYPOINT_PX = 448
FEWEST_INLIERS = 15
CLOSE_LIKENESS = 0.93  # a turn and a shift that fit this well need no keypoints
LEAST_GAIN = 0.75  # a start replaces an earlier, plainer one only if it leaves at most this share of the misfit


@dataclass(frozen=True)
class Pose:
    canvas_to_photo: Floats  # a homography between pixels
    likeness: float  # the correlation of the coarse pictures
    inliers: int = 0  # keypoints that agree with it, if it came from them


@dataclass(frozen=True)
class Stencil:
    """The first good part, and the canvas round it on which all parts are laid."""

    figure: Figure
    canvas_to_first: Floats
    size: tuple[int, int]
    radius_px: float
    spectrum: Floats
    levels: tuple[tuple[Floats, float], ...]  # the canvas, coarse then fine, each with its scale

    @classmethod
    def of(cls, figure: Figure, margin_share: float) -> "Stencil":
        canvas_to_first, size = _canvas(figure.silhouette, margin_share)
        radius_px = float(np.hypot(*(np.argwhere(figure.silhouette)[:, ::-1] - figure.middle_xy).T).max()) + 4
        levels = []
        for side_px in (COARSE_PX, FINE_PX):
            scale = min(1.0, side_px / np.sqrt(size[0] * size[1]))
            small, to_small = _reduced(figure, scale)
            laid = lay(small, to_small @ canvas_to_first @ zoom(1 / scale), _scaled(size, scale))
            levels.append((laid, scale))
        spectrum = _spectrum(figure, radius_px)
        return cls(figure, canvas_to_first, size, radius_px, spectrum, tuple(levels))

    def frame_to_frame(self, figure: Figure) -> Floats:
        """The mapping from the canvas to a photo that is taken to show what the first one shows, edge to edge."""
        return np.asarray(zoom(*np.divide(figure.size, self.figure.size)) @ self.canvas_to_first)

    def find(self, figure: Figure) -> Pose:
        """The pose that fits best. Of several that fit alike, as a round part's do, the one that turns least."""
        coarse = _reduced(figure, self.levels[0][1])
        centred = _shift(figure.middle_xy - self.figure.middle_xy) @ self.canvas_to_first
        best = self._refined(coarse, centred if figure.on_backdrop else self.frame_to_frame(figure), 0)
        turned = [self._refined(coarse, start, 0) for start in self._turns(figure, mirrored=False)]
        best = _better(best, max(turned, key=lambda each: each.likeness))
        inliers = 0
        if best.likeness < CLOSE_LIKENESS and (matched := self._by_keypoints(figure)):
            refined = self._refined(coarse, matched.canvas_to_photo, 0)
            if refined.likeness > best.likeness:
                best, inliers = refined, matched.inliers
        fine = self._refined(_reduced(figure, self.levels[1][1]), best.canvas_to_photo, 1)
        return Pose(fine.canvas_to_photo, best.likeness, inliers)

    def mirror_likeness(self, figure: Figure) -> float:
        """The best likeness that the part's mirror image reaches."""
        coarse = _reduced(figure, self.levels[0][1])
        return max(self._refined(coarse, start, 0).likeness for start in self._turns(figure, mirrored=True))

    def _turns(self, figure: Figure, *, mirrored: bool) -> Iterator[Floats]:
        """The angles at which rings round the two middles agree best."""
        spectrum = _spectrum(figure, self.radius_px)
        products = (spectrum.conj() if mirrored else spectrum) * self.spectrum.conj()
        agreement = np.fft.irfft(products.sum(axis=1), ANGLES)
        peaks = np.flatnonzero((agreement >= np.roll(agreement, 1)) & (agreement >= np.roll(agreement, -1)))
        peaks = peaks[agreement[peaks] >= agreement.max() - RIVAL_MARGIN * abs(agreement.max())]
        for peak in peaks[np.argsort(-agreement[peaks], kind="stable")[:MOST_TURNS]]:
            turn = np.vstack([cv2.getRotationMatrix2D((0, 0), -360 * float(peak) / ANGLES, 1), (0, 0, 1)])
            flip = np.diag([1, -1 if mirrored else 1, 1])
            yield _shift(figure.middle_xy) @ flip @ turn @ _shift(-self.figure.middle_xy) @ self.canvas_to_first

    @cached_property
    def _own_keypoints(self) -> features.Features:
        return _keypoints(self.figure)

    def _by_keypoints(self, figure: Figure) -> Pose | None:
        """The pose from keypoints, for a part with no middle to turn about or a moved camera. It has no likeness."""
        pairs = features.match(_keypoints(figure), self._own_keypoints)
        if len(pairs) < FEWEST_INLIERS:
            return None
        fit, agreeing = cv2.findHomography(pairs.baseline_xy, pairs.photo_xy, cv2.USAC_MAGSAC, 3)
        if fit is None or agreeing.sum() < FEWEST_INLIERS or not 0.25 < np.linalg.det(fit[:2, :2]) < 4:
            return None
        return Pose(fit @ self.canvas_to_first, 0.0, int(agreeing.sum()))

    def _refined(self, reduced: tuple[Floats, Floats], start: Floats, level: int) -> Pose:
        (stencil, scale), (small, to_small) = self.levels[level], reduced
        laid = lay(small, to_small @ start @ zoom(1 / scale), size_of(stencil))
        rounds = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, (15, 6)[level], (1e-3, 1e-4)[level])
        try:
            likeness, nudge = cv2.findTransformECC(
                stencil, laid, np.eye(2, 3, dtype=np.float32), cv2.MOTION_EUCLIDEAN, rounds, NOTHING, 1
            )
        except cv2.error:  # it did not converge, and the start stands
            return Pose(start, 0.0)
        return Pose(start @ zoom(1 / scale) @ np.vstack([nudge, (0, 0, 1)]) @ zoom(scale), float(likeness))


def lay(picture: Floats, canvas_to_picture: Floats, size: tuple[int, int], flags: int = cv2.INTER_LINEAR) -> Floats:
    """The picture on a canvas of the given size. Past its edge, its last pixels go on."""
    inverse = flags | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(picture, canvas_to_picture, size, flags=inverse, borderMode=cv2.BORDER_REPLICATE)


def zoom(across: float, down: float | None = None) -> Floats:
    """The homography that scales a picture, between pixel centres."""
    down = across if down is None else down
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def _canvas(silhouette: Mask, margin_share: float) -> tuple[Floats, tuple[int, int]]:
    """The mapping from a canvas round the silhouette, and its size. It lies aslant if that saves much backdrop."""
    left, top, width, height = cv2.boundingRect(silhouette)
    middle_xy, degrees = np.array([left + (width - 1) / 2, top + (height - 1) / 2]), 0.0
    slanted_xy, (across, down), slant = cv2.minAreaRect(cv2.findNonZero(silhouette))
    if across * down < SLANTED_SHARE * width * height:
        middle_xy, degrees, width, height = np.array(slanted_xy), slant, round(across) + 1, round(down) + 1
    margin = round(margin_share * max(width, height))
    size = (width + 2 * margin, height + 2 * margin)
    turn = np.vstack([cv2.getRotationMatrix2D((0, 0), -degrees, 1), (0, 0, 1)])
    return _shift(middle_xy) @ turn @ _shift((1 - np.array(size)) / 2), size


def _better(plain: Pose, other: Pose) -> Pose:
    return other if 1 - other.likeness < LEAST_GAIN * (1 - plain.likeness) else plain


def _keypoints(figure: Figure) -> features.Features:
    """SIFT keypoints, found on a smaller picture and given in the figure's pixels."""
    small = shrunk(grey(figure.image), KEYPOINT_PX)
    found = features.detect(cv2.SIFT.create(KEYPOINTS, contrastThreshold=0.02), small)
    lengths = np.linalg.norm(found.descriptors.astype(np.float32), axis=1, keepdims=True)
    points_xy = (found.points_xy + 0.5) * np.divide(figure.size, size_of(small)) - 0.5
    return features.Features(points_xy.astype(np.float32), found.descriptors / np.maximum(lengths, 1))


def _reduced(figure: Figure, scale: float) -> tuple[Floats, Floats]:
    """A smaller picture and the mapping into it. It holds square roots, so a dim outline counts beside a label."""
    small: Grey = cv2.resize(figure.contrast, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    roots = cv2.GaussianBlur(np.sqrt(small, dtype=np.float32), (0, 0), 0.8)
    return roots if figure.on_backdrop else roots - cv2.GaussianBlur(roots, (0, 0), SHADING_PX), zoom(scale)


def _spectrum(figure: Figure, radius_px: float) -> Floats:
    """The Fourier spectrum of each ring round the part's middle, less its mean. Outer rings count more."""
    radius_px = radius_px if figure.on_backdrop else min(figure.size) / 2 - 1
    smooth = cv2.blur(figure.contrast, (max(1, round(radius_px / RINGS)),) * 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    rings = cv2.warpPolar(smooth, (RINGS, ANGLES), figure.middle_xy.tolist(), radius_px, flags)
    rings = np.sqrt(rings * np.arange(RINGS, dtype=np.float32))
    return np.fft.rfft(rings - rings.mean(axis=0), axis=0)


def _shift(by_xy: Floats) -> Floats:
    return np.array([[1, 0, by_xy[0]], [0, 1, by_xy[1]], [0, 0, 1]], float)


def _scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(8, round(size[0] * scale)), max(8, round(size[1] * scale))
