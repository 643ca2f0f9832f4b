"""Random silhouettes, as opacity from 0 to 1 on a square."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from relook.vision.arrays import Floats, Image, pixel_grid, resized

FIXED_BITS = 4  # sub-pixel drawing


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def one_of(rng: Generator, pictures: Sequence[Image]) -> Image:
    return pictures[int(rng.integers(len(pictures)))]


def softened(image: Floats, sigma_px: float) -> Floats:
    return cv2.GaussianBlur(image, (0, 0), sigma_px)


def mottle(rng: Generator, side_px: int, grain_px: float) -> Floats:
    """Noise of about unit spread, in blotches of the given size and finer ones."""
    octaves = (max(2, round(side_px / grain)) for grain in (grain_px, max(grain_px / 3, 1)))
    coarse, fine = (
        cv2.resize(rng.standard_normal((count, count), np.float32), (side_px, side_px), interpolation=cv2.INTER_CUBIC)
        for count in octaves
    )
    return np.asarray(coarse + 0.5 * fine)


def silhouette(rng: Generator, side_px: int) -> Floats:
    return (blob, blob, polygon, ragged)[rng.integers(4)](rng, side_px)


def blob(rng: Generator, side_px: int) -> Floats:
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    waves = sum(rng.normal(0, 0.2 / order) * np.cos(order * angles + rng.uniform(0, 7)) for order in range(2, 9))
    return _outlined(rng, side_px, angles, np.clip(0.8 + waves, 0.2, 1))


def polygon(rng: Generator, side_px: int) -> Floats:
    corners = rng.choice([3, 4, 4, 4, 5, 6, 24])
    return _outlined(rng, side_px, (np.arange(corners) + 0.5) * 2 * np.pi / corners, np.ones(corners))


def ragged(rng: Generator, side_px: int) -> Floats:
    reach = np.linalg.norm(pixel_grid((side_px, side_px)) / side_px - 0.5, axis=2)
    height = 0.34 - reach + rng.uniform(0.04, 0.1) * mottle(rng, side_px, side_px / rng.uniform(3, 10))
    return np.asarray((height > 0) & (reach < 0.48), np.float32)


def segment(rng: Generator, picture: Image) -> Floats:
    """Something in the picture, cut along its own edges."""
    side_px = len(picture)
    small = cv2.medianBlur(resized(picture, (min(side_px, 64),) * 2), 3)
    flooded = np.zeros((len(small) + 2,) * 2, np.uint8)
    spread = (rng.uniform(15, 55),) * 3
    flags = 4 | 1 << 8 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
    cv2.floodFill(small, flooded, (len(small) // 2,) * 2, (0,), spread, spread, flags)
    outlines = cv2.findContours(flooded[1:-1, 1:-1].copy(), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    whole = cv2.drawContours(np.zeros(small.shape[:2], np.float32), outlines, -1, (1,), cv2.FILLED)
    return np.asarray((resized(whole, (side_px, side_px)) > 0.5) * blob(rng, side_px), np.float32)


def stroke(rng: Generator, side_px: int, width_px: float) -> Floats:
    """A crack, a scratch or a cable: jagged, straight or curved, sometimes branched or repeated."""
    canvas = np.zeros((2 * side_px, 2 * side_px), np.uint8)
    jag, curl = rng.choice([0, 0.3, 0.6, 0.8]), rng.choice([0.02, 0.1, 0.3])
    heading, steps = rng.uniform(0, 7), int(rng.integers(8, 24))
    for branch in range(rng.choice([1, 1, 1, 2, 3])):
        headings = heading + np.cumsum(rng.normal(0, curl, steps)) + rng.normal(0, jag, steps)
        path = np.cumsum(np.column_stack([np.cos(headings), np.sin(headings)]), axis=0) * 1.9 * side_px / steps
        path += side_px - (path.max(axis=0) + path.min(axis=0)) / 2
        path = path[rng.integers(steps // 2) if branch else 0 :]
        points = (path * 2**FIXED_BITS).astype(np.int32)
        cv2.polylines(canvas, [points], False, (255,), max(1, round(2 * width_px)), cv2.LINE_8, FIXED_BITS)
        heading += rng.normal(0, 0.8)
    return resized(canvas, (side_px, side_px)).astype(np.float32) / 255


def specks(rng: Generator, side_px: int) -> Floats:
    spots = mottle(rng, side_px, rng.uniform(2, 7)) > rng.uniform(0.3, 1.3)
    return np.asarray(spots * blob(rng, side_px), np.float32)


def lettering(rng: Generator, side_px: int) -> Floats:
    canvas = np.zeros((side_px, side_px), np.uint8)
    text = "".join(chr(code) for code in rng.integers(48, 91, rng.integers(1, 5)))
    scale = side_px / 26 / len(text)
    cv2.putText(canvas, text, (1, int(side_px / 2 + 10 * scale)), cv2.FONT_HERSHEY_SIMPLEX, scale, (255,), 2)
    return canvas.astype(np.float32) / 255


def _outlined(rng: Generator, side_px: int, angles: Floats, radii: Floats) -> Floats:
    narrowing = 1 if rng.random() < 0.4 else log_uniform(rng, 0.15, 1)
    turn = np.exp(1j * rng.uniform(0, 7))
    rim = (radii * np.cos(angles) + 1j * narrowing * radii * np.sin(angles)) * turn
    points = (np.column_stack([rim.real, rim.imag]) * 0.47 + 0.5) * side_px - 0.5
    canvas = np.zeros((side_px, side_px), np.uint8)
    cv2.fillPoly(canvas, [(points * 2**FIXED_BITS).astype(np.int32)], (255,), cv2.LINE_AA, FIXED_BITS)
    return canvas.astype(np.float32) / 255
