"""Random shapes and lines, as opacity from 0 to 1 on a square."""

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


def blur(image: Floats, sigma_px: float) -> Floats:
    return cv2.GaussianBlur(image, (0, 0), sigma_px)


def blotchy_noise(rng: Generator, side_px: int, grain_px: float) -> Floats:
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
    return _fill_outline(rng, side_px, angles, np.clip(0.8 + waves, 0.2, 1))


def polygon(rng: Generator, side_px: int) -> Floats:
    corners = rng.choice([3, 4, 4, 4, 5, 6, 24])
    return _fill_outline(rng, side_px, (np.arange(corners) + 0.5) * 2 * np.pi / corners, np.ones(corners))


def ragged(rng: Generator, side_px: int) -> Floats:
    """A round patch with a torn edge."""
    reach = np.linalg.norm(pixel_grid((side_px, side_px)) / side_px - 0.5, axis=2)
    height = 0.34 - reach + rng.uniform(0.04, 0.1) * blotchy_noise(rng, side_px, side_px / rng.uniform(3, 10))
    return np.asarray((height > 0) & (reach < 0.48), np.float32)


def cut_along_edges(rng: Generator, picture: Image) -> Floats:
    """The thing in the middle of the picture, cut along its own edges."""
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
    """Small spots inside a blob."""
    spots = blotchy_noise(rng, side_px, rng.uniform(2, 7)) > rng.uniform(0.3, 1.3)
    return np.asarray(spots * blob(rng, side_px), np.float32)


def lettering(rng: Generator, side_px: int) -> Floats:
    canvas = np.zeros((side_px, side_px), np.uint8)
    text = "".join(chr(code) for code in rng.integers(48, 91, rng.integers(1, 5)))
    scale = side_px / 26 / len(text)
    cv2.putText(canvas, text, (1, int(side_px / 2 + 10 * scale)), cv2.FONT_HERSHEY_SIMPLEX, scale, (255,), 2)
    return canvas.astype(np.float32) / 255


def _fill_outline(rng: Generator, side_px: int, angles: Floats, radii: Floats) -> Floats:
    """The shape with these polar corners, turned and narrowed at random."""
    narrowing = 1 if rng.random() < 0.4 else log_uniform(rng, 0.15, 1)
    turn = np.exp(1j * rng.uniform(0, 7))
    rim = (radii * np.cos(angles) + 1j * narrowing * radii * np.sin(angles)) * turn
    points = (np.column_stack([rim.real, rim.imag]) * 0.47 + 0.5) * side_px - 0.5
    canvas = np.zeros((side_px, side_px), np.uint8)
    cv2.fillPoly(canvas, [(points * 2**FIXED_BITS).astype(np.int32)], (255,), cv2.LINE_AA, FIXED_BITS)
    return canvas.astype(np.float32) / 255


Line = tuple[Floats, float]  # points as complex numbers, and a width in pixels


def crack_lines(rng: Generator, side_px: int) -> Floats:
    """A jagged line with thinner branches."""
    jag, steps = rng.uniform(0.25, 0.85), int(log_uniform(rng, 6, max(8, side_px / 3)))
    heading, width_px = rng.uniform(0, 7), log_uniform(rng, 0.9, 3 + side_px / 40)
    main = _jagged_path(rng, 0, heading, 1, steps, jag)
    if rng.random() < 0.5:
        lines = [(main, width_px)]
    else:  # it opens and closes
        lines = [(main[at : at + 3], width_px * rng.uniform(0.5, 1.4)) for at in range(0, steps, 2)]
    for _ in range(rng.choice([0, 0, 1, 1, 2, 4])):
        turn = rng.choice([-1, 1]) * rng.uniform(0.4, 1.3)
        branch = _jagged_path(rng, rng.choice(main), heading + turn, rng.uniform(0.15, 0.5), max(3, steps // 3), jag)
        lines.append((branch, width_px * rng.uniform(0.5, 1)))
    return _draw_lines(lines, side_px)


def star_lines(rng: Generator, side_px: int) -> Floats:
    """Struck glass: rays from one point, and often rings round it."""
    count, jag, width_px = int(rng.integers(4, 14)), rng.uniform(0.05, 0.4), log_uniform(rng, 0.8, 2.2)
    headings = (np.arange(count) + rng.normal(0, 0.3, count)) * 2 * np.pi / count
    rays = np.array([_jagged_path(rng, 0, heading, rng.uniform(0.4, 1), 7, jag) for heading in headings])
    rings = [rays[rng.integers(count // 2) :, step] for step in rng.integers(1, 5, rng.integers(0, 4))]
    return _draw_lines([(points, width_px) for points in (*rays, *rings)], side_px)


def scratch_lines(rng: Generator, side_px: int) -> Floats:
    """One straight or gently bent line, or several side by side."""
    along, bend = np.linspace(-0.5, 0.5, 14), rng.choice([0, 0, 0.2, 0.5]) * rng.normal()
    heading, width_px = rng.uniform(0, 7), log_uniform(rng, 0.9, 2.5 + side_px / 50)
    gap, fan = rng.uniform(3, 8) / side_px, rng.choice([0, 0.03, 0.15])
    lines = []
    for number in range(rng.choice([1, 1, 1, 1, 2, 3, 5])):
        points = along * rng.uniform(0.6, 1) + rng.normal(0, 0.08) + 1j * (bend * along**2 + number * gap)
        lines.append((points * np.exp(1j * (heading + rng.normal(0, fan))), width_px * rng.uniform(0.8, 1.2)))
    return _draw_lines(lines, side_px)


def _jagged_path(rng: Generator, start: complex, heading: float, length: float, steps: int, jag: float) -> Floats:
    """A random walk, as complex points."""
    headings = heading + np.cumsum(rng.normal(0, rng.uniform(0, 0.9) / steps**0.5, steps)) + rng.normal(0, jag, steps)
    strides = np.exp(1j * headings) * rng.uniform(0.5, 1.5, steps) * length / steps
    return np.asarray(start + np.concatenate([[0], np.cumsum(strides)]))


def _draw_lines(lines: list[Line], side_px: int) -> Floats:
    """The lines as opacity, scaled to fill the square."""
    paths = [np.column_stack([points.real, points.imag]) for points, _ in lines]
    low, high = np.concatenate(paths).min(axis=0), np.concatenate(paths).max(axis=0)
    canvas = np.zeros((2 * side_px, 2 * side_px), np.uint8)
    for path, (_, width_px) in zip(paths, lines, strict=True):
        points = ((path - (low + high) / 2) / (high - low).max() * 1.8 + 1) * side_px * 2**FIXED_BITS
        thickness = max(2, round(2 * width_px) - 1)
        cv2.polylines(canvas, [points.astype(np.int32)], False, (255,), thickness, cv2.LINE_8, FIXED_BITS)
    return resized(canvas, (side_px, side_px)).astype(np.float32) / 255
