"""Keypoints of a picture, and which of them two pictures share."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from relook.vision.arrays import Floats, Grey
from relook.vision.networks import row_products

ORB_COUNT = 1000  # matching grows with the square of this
SIFT_COUNT = 2500
NEAREST_RATIO = 0.8  # a match counts only if the runner-up is this much farther, which drops repeating patterns


@dataclass(frozen=True)
class Features:
    """A picture's keypoints."""

    points_xy: Floats
    descriptors: NDArray[Any]  # packed bits (uint8) or unit vectors (float32), one row a point


@dataclass(frozen=True)
class Matches:
    """Keypoints that two pictures share, one row for each."""

    photo_xy: Floats
    baseline_xy: Floats

    def __len__(self) -> int:
        return len(self.photo_xy)

    def where(self, keep: NDArray[Any]) -> "Matches":
        return Matches(self.photo_xy[keep], self.baseline_xy[keep])


def orb(picture: Grey) -> Features:
    detector = cv2.ORB.create(ORB_COUNT, 1.3, 5, edgeThreshold=16, fastThreshold=14)
    return detect(detector, _equalize(picture))


def sift(picture: Grey) -> Features:
    found = detect(cv2.SIFT.create(SIFT_COUNT, contrastThreshold=0.02), _equalize(picture))
    # Square roots of the normalised histograms are unit vectors, and match better than the histograms do.
    totals = found.descriptors.sum(axis=1, keepdims=True, dtype=np.float32)
    return Features(found.points_xy, np.sqrt(found.descriptors / np.maximum(totals, 1)))


def detect(detector: cv2.Feature2D, picture: NDArray[Any]) -> Features:
    points, descriptors = detector.detectAndCompute(picture, None)
    if not points:
        return Features(np.empty((0, 2), np.float32), np.empty((0, detector.descriptorSize()), np.uint8))
    return Features(np.asarray(cv2.KeyPoint.convert(points)), descriptors)


def match(photo: Features, baseline: Features) -> Matches:
    """Unambiguous nearest neighbours, best first, each baseline point used once."""
    if min(len(photo.points_xy), len(baseline.points_xy)) < 2:
        return Matches(photo.points_xy[:0], baseline.points_xy[:0])
    distances, nearest = _two_nearest(photo.descriptors, baseline.descriptors)
    ratios = distances[:, 0] / np.maximum(distances[:, 1], 1e-6)
    ranked = np.argsort(ratios, kind="stable")
    ranked = ranked[(ratios[ranked] < NEAREST_RATIO) & (distances[ranked, 1] > 0)]
    kept = ranked[np.sort(np.unique(nearest[ranked], return_index=True)[1])]
    return Matches(photo.points_xy[kept], baseline.points_xy[nearest[kept]])


def _two_nearest(queries: NDArray[Any], known: NDArray[Any]) -> tuple[Floats, NDArray[Any]]:
    """For each query, the distances to its two nearest, and the index of the nearest."""
    if queries.dtype == np.uint8:
        distances, indexes = cv2.batchDistance(queries, known, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=2)
        return distances, indexes[:, 0]
    cosines, rows = row_products(queries, known), np.arange(len(queries))
    nearest = cosines.argmax(axis=1)
    best = cosines[rows, nearest]
    cosines[rows, nearest] = -1
    return np.sqrt(np.maximum(2 - 2 * np.stack([best, cosines.max(axis=1)], axis=1), 0)), nearest


def _equalize(picture: Grey) -> Grey:
    """The picture with its local contrast raised, so that keypoints do not all gather in the brightest corner."""
    return cv2.createCLAHE(2.0, (4, 4)).apply(picture)
