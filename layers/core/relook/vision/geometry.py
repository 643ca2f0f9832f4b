"""A coarse fit of a photo onto its baseline: one homography, bent to follow the matches that stand off its plane."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from relook.results import Point
from relook.vision.arrays import Floats, Grey, fill_gaps, pixel_grid, resized, size_of
from relook.vision.features import Matches

KEYPOINT_ERROR_PX = 3.0
NODE_PX = 16  # the spacing of the grid that carries the bend
MOST_SEEDS = 400
NEIGHBOUR_PX = 70
NO_MATCHES = Matches(np.empty((0, 2), np.float32), np.empty((0, 2), np.float32))


@dataclass(frozen=True)
class Fit:
    """A homography from a photo to its baseline, in pixels, with the matches that it came from."""

    photo_to_baseline: Floats
    seeds: Matches  # those that bend the fit: on the plane, or off it like their neighbours, as parallax is
    off_plane: Matches  # every match that the homography does not explain
    inliers: int  # matches on the plane
    error_px: float = KEYPOINT_ERROR_PX  # how far a true match may lie from its place


@dataclass(frozen=True)
class Shape:
    """What a homography does to the part of the photo that it puts on the baseline."""

    overlap_share: float  # of the baseline; 0 where the fit is mirrored or folded
    scale: float  # baseline pixels to one photo pixel
    stretch: float  # the most that it stretches one direction over another; infinite if mirrored or folded


def fit_matches(matches: Matches, error_px: float = KEYPOINT_ERROR_PX) -> Fit | None:
    """The homography that explains most of the matches. None if they are too few."""
    if len(matches) < 6:
        return None
    homography = cv2.findHomography(matches.photo_xy, matches.baseline_xy, cv2.USAC_MAGSAC, error_px)[0]
    if homography is None:
        return None
    residuals = matches.baseline_xy - transformed(matches.photo_xy, homography)
    on_plane = np.hypot(*residuals.T) < error_px
    thinned = slice(None, None, math.ceil(len(matches) / MOST_SEEDS))
    few = Matches(matches.photo_xy[thinned], matches.baseline_xy[thinned])
    seeds = few.where(on_plane[thinned] | _in_step(few.photo_xy, residuals[thinned], error_px))
    return Fit(homography, seeds, matches.where(~on_plane), int(on_plane.sum()), error_px)


def fit_shift(photo: Grey, baseline: Grey) -> Fit:
    """A fit of frame onto frame with a plain shift. It needs no keypoints, and is all that a fixed camera needs."""
    size = (192, 192)
    window = cv2.createHanningWindow(size, cv2.CV_32F) ** 0.25
    new, old = (cv2.GaussianBlur(resized(each, size).astype(np.float32), (0, 0), 1) for each in (photo, baseline))
    shift = np.nan_to_num(cv2.phaseCorrelate(new - new.mean(), old - old.mean(), window)[0])
    moved = np.array([[1, 0, shift[0] / size[0]], [0, 1, shift[1] / size[1]], [0, 0, 1]])
    return Fit(between_pixels(moved, size_of(photo), size_of(baseline)), NO_MATCHES, NO_MATCHES, 0)


def shape_of(photo_to_baseline: Floats, photo_size: tuple[int, int], baseline_size: tuple[int, int]) -> Shape:
    points = (pixel_grid((24, 24)).reshape(-1, 2) + 0.5) / 24
    unfit = Shape(0.0, 0.0, np.inf)
    if not abs(np.linalg.det(photo_to_baseline)) > 1e-9:
        return unfit
    in_photo = transformed(points * baseline_size, np.linalg.inv(photo_to_baseline))
    shared = in_photo[((in_photo >= 0) & (in_photo < photo_size)).all(axis=1)]
    if len(shared) == 0:
        return unfit
    origin, right, down = (transformed(shared + step, photo_to_baseline) for step in ((0, 0), (1, 0), (0, 1)))
    jacobians = np.stack([right - origin, down - origin], axis=2)
    areas = np.linalg.det(jacobians)
    if not (areas > 0).all():
        return unfit
    stretch = float(np.linalg.cond(jacobians).max())
    return Shape(len(shared) / len(points), float(np.sqrt(np.median(areas))), stretch)


def baseline_positions(fit: Fit, photo_size: tuple[int, int]) -> Floats:
    """For each pixel of the photo, where the fit puts it on the baseline."""
    # One node past each edge, so that enlarging the grid interpolates everywhere.
    nodes = (photo_size[0] // NODE_PX + 3, photo_size[1] // NODE_PX + 3)
    nodes_xy = (pixel_grid(nodes) - 0.5) * NODE_PX - 0.5
    positions = transformed(nodes_xy.reshape(-1, 2), fit.photo_to_baseline).reshape(nodes_xy.shape)
    if len(fit.seeds):
        bends = fit.seeds.baseline_xy - transformed(fit.seeds.photo_xy, fit.photo_to_baseline)
        columns, rows = (fit.seeds.photo_xy // NODE_PX + 1).astype(int).T
        sums = np.zeros((nodes[1], nodes[0], 3), np.float32)
        np.add.at(sums, (rows, columns), np.column_stack([bends, np.ones(len(bends))]))
        # Matches are a little off, so a small bend is noise, and the homography is the better guess.
        bend = fill_gaps(sums[..., :2] / np.maximum(sums[..., 2:], 1), np.minimum(sums[..., 2], 2), fallback_weight=0.3)
        bend = cv2.GaussianBlur(bend, (0, 0), 1.2)
        positions += bend * np.clip(np.linalg.norm(bend, axis=2, keepdims=True) / (0.67 * fit.error_px) - 0.5, 0, 1)
    dense = cv2.resize(np.nan_to_num(positions).clip(-1e4, 1e4).astype(np.float32), None, fx=NODE_PX, fy=NODE_PX)
    return dense[NODE_PX : NODE_PX + photo_size[1], NODE_PX : NODE_PX + photo_size[0]]


def transformed(points_xy: Floats, homography: Floats) -> Floats:
    """The points under a homography."""
    return cv2.perspectiveTransform(np.asarray(points_xy, np.float64)[None], homography).reshape(-1, 2)


def corner_move(homography: Floats) -> float:
    """How far a homography between fractions moves the frame's corners, on average."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    return float(np.hypot(*(transformed(corners, homography) - corners).T).mean())


def to_fractions(size: tuple[int, int]) -> Floats:
    """The homography from pixel centres to fractions of the frame."""
    return np.array([[1 / size[0], 0, 0.5 / size[0]], [0, 1 / size[1], 0.5 / size[1]], [0, 0, 1]])


def as_points(fractions_xy: Floats) -> tuple[Point, ...]:
    """The points as results give them: rounded, and clipped to the picture."""
    return tuple((round(x, 4), round(y, 4)) for x, y in fractions_xy.clip(0, 1).tolist())


def between_fractions(between_px: Floats, from_size: tuple[int, int], to_size: tuple[int, int]) -> Floats:
    """A homography between pixels, as one between fractions of the two pictures."""
    return np.asarray(to_fractions(to_size) @ between_px @ np.linalg.inv(to_fractions(from_size)))


def between_pixels(homography: Floats, from_size: tuple[int, int], to_size: tuple[int, int]) -> Floats:
    """A homography between fractions of two pictures, as one between their pixels."""
    return np.asarray(np.linalg.inv(to_fractions(to_size)) @ homography @ to_fractions(from_size))


def _in_step(points_xy: Floats, residuals: Floats, error_px: float) -> Floats:
    """Which matches move as several of their neighbours do, and as most of them do."""
    places, moves = (np.ascontiguousarray(each, np.float32).view(np.complex64) for each in (points_xy, residuals))
    apart = np.abs(places - places.T)
    neighbours = (apart < NEIGHBOUR_PX) & (apart > 4)
    agreeing = (neighbours & (np.abs(moves - moves.T) < 0.67 * error_px + 0.15 * apart)).sum(axis=1)
    return np.asarray((agreeing >= 3) & (agreeing >= 0.25 * neighbours.sum(axis=1)))
