"""What light and the camera do to a picture. None of it is a change."""

import cv2
import numpy as np
from numpy.random import Generator

from eval.training import shapes
from eval.training.shapes import log_uniform, mottle, softened
from relook.vision.arrays import Floats, Image, resized, size_of

FIELD_SHRINK = 4
_GRAIN = np.random.default_rng(0).normal(0, 16, (768, 768, 3)).astype(np.int8)


def relit(rng: Generator, picture: Image) -> Image:
    if rng.random() < 0.3:
        gains = _shade(rng, len(picture) // FIELD_SHRINK)
        picture = cv2.multiply(picture, resized(gains, size_of(picture)), dtype=cv2.CV_8U)
    if rng.random() < 0.08:  # a sheen
        side_px = len(picture) // FIELD_SHRINK
        sheen = softened(placed_silhouette(rng, side_px, rng.uniform(0.2, 1)), rng.uniform(2.5, 8)) * rng.uniform(
            10, 70
        )
        picture = cv2.add(picture, resized(cv2.merge([sheen] * 3), size_of(picture)), dtype=cv2.CV_8U)
    if rng.random() < 0.5:
        levels = (np.arange(256)[:, None] / 255) ** log_uniform(rng, 0.8, 1.25)
        levels = levels * log_uniform(rng, 0.62, 1.45) * np.exp(rng.normal(0, 0.07, 3))
        picture = cv2.LUT(picture, np.clip(255 * levels + rng.normal(0, 3), 0, 255).astype(np.uint8)[None])
    return picture


def captured(rng: Generator, picture: Image) -> Image:
    """Through a lens, a sensor and a JPEG encoder."""
    lot = rng.random()
    if lot < 0.15:
        picture = softened(picture, log_uniform(rng, 0.4, 1.5))
    elif lot < 0.22:
        shake = np.zeros((7, 7), np.float32)
        reach = rng.integers(-2, 3, 2)
        cv2.line(shake, (3 + reach).tolist(), (3 - reach).tolist(), (1,))
        picture = cv2.filter2D(picture, -1, shake / shake.sum())
    elif lot < 0.35:
        sharpening = rng.uniform(0.3, 1.2)
        picture = cv2.addWeighted(picture, 1 + sharpening, softened(picture, 1), -sharpening, 0)
    if rng.random() < 0.6:
        top, left = rng.integers(0, len(_GRAIN) - len(picture), 2)
        grain = _GRAIN[top : top + len(picture), left : left + len(picture)]
        picture = cv2.addWeighted(picture, 1, grain, log_uniform(rng, 0.8, 6) / 16, 0, dtype=cv2.CV_8U)
    if rng.random() < 0.5:
        data = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 96))])[1]
        picture = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
    return picture


def _shade(rng: Generator, side_px: int) -> Floats:
    """Gains for each colour: a cast shadow, a pool of light, or uneven light."""
    if rng.random() < 0.25:
        depth = 0.15 * softened(mottle(rng, side_px, side_px / rng.uniform(1.5, 4)), 3)
    else:
        extent = log_uniform(rng, 0.35, 3)
        # Only a large shadow may have a crisp edge: a small, crisp, dark patch is a stain.
        edge_px = log_uniform(rng, 0.6 if extent > 1.5 else 1.8, 9)
        depth = (
            softened(placed_silhouette(rng, side_px, extent), edge_px)
            * rng.choice([1, 1, 1, -0.5])
            * rng.uniform(0.15, 0.8)
        )
    warmth = rng.normal(0.05, 0.08)
    return np.asarray(np.exp(-depth[..., None] * np.array([1 - warmth, 1, 1 + warmth])), np.float32)


def placed_silhouette(rng: Generator, side_px: int, extent: float) -> Floats:
    """One silhouette, `extent` times as wide as the square, somewhere on it."""
    shape = (shapes.blob, shapes.polygon)[rng.integers(2)](rng, max(4, round(side_px * extent)))
    left, top = rng.uniform(0, side_px, 2) - len(shape) * rng.uniform(0.3, 0.7, 2)
    return cv2.warpAffine(shape, np.array([[1, 0, left], [0, 1, top]]), (side_px, side_px))
