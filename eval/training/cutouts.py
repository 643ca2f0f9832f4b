"""Unchanged pairs of squares: cut from real re-shots, or built from layers that slide as near things do."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from eval.training import shapes
from eval.training.scenes import Pair
from eval.training.shapes import log_uniform, mottle, one_of, softened
from relook.vision.arrays import Floats, Image, Mask, grey, pixel_grid, resized, sample, size_of
from relook.vision.crops import WINDOW_PX, Window

SIDE_PX = WINDOW_PX
SIZE = (SIDE_PX, SIDE_PX)


@dataclass(frozen=True)
class Cutout:
    photo: Image
    baseline: Image  # coarsely warped onto the photo
    covered: Mask
    positions_xy: Floats
    still: bool


def cut(rng: Generator, pair: Pair) -> Cutout:
    positions_xy = pair.positions_xy
    frame_size = size_of(positions_xy)
    cell = np.unravel_index(rng.choice(pair.interest.size, p=pair.interest.ravel()), pair.interest.shape)
    zoom = 1.0 if rng.random() < 0.35 else log_uniform(rng, 0.75, 1.8)
    reach = SIDE_PX / 2 / zoom
    middle = np.array(cell[::-1]) * 8 + rng.uniform(-0.7, 0.7, 2) * reach
    middle = np.clip(middle, 0.85 * reach, np.subtract(frame_size, 0.85 * reach)).round()
    window = Window.at(middle, zoom, rng.uniform(0, 360) if rng.random() < 0.3 else 0)
    return Cutout(*window.cut(pair.photo, pair.baseline, positions_xy, pair.baseline_frame_size), pair.still)


def layered(rng: Generator, stills: Sequence[Image]) -> Cutout:
    """Pasted things that are in both pictures, so that looking pasted is no sign of a change."""
    still = rng.random() < 0.6
    parallax = log_uniform(rng, 0.3, 3) if still else log_uniform(rng, 2, 26)
    direction = np.array(cv2.polarToCart(np.ones(1), rng.uniform(0, 7, 1))).ravel()
    home = one_of(rng, stills)
    photo = patch(rng, home, SIDE_PX, log_uniform(rng, 0.5, 1.3))
    if still and rng.random() < 0.05:  # a scan in black and white
        inked = cv2.threshold(softened(grey(photo), rng.uniform(2, 5)), 0, 255, cv2.THRESH_OTSU)[1]
        photo = cv2.merge([inked] * 3)
    relief = softened(mottle(rng, SIDE_PX // 4, rng.uniform(12, 40)), 2)
    moves = resized(relief, SIZE)[..., None] * direction * parallax * 0.12 + rng.normal(0, 0.4, 2)
    baseline = sample(photo, (pixel_grid(SIZE) + moves).astype(np.float32), cv2.INTER_CUBIC)
    for nearness in np.sort(rng.uniform(0.15, 1, rng.integers(0, 3) if still else rng.integers(2, 7))):
        side_px = round(log_uniform(rng, 14, 260))
        thing = patch(rng, home if rng.random() < 0.5 else one_of(rng, stills), side_px)
        thin = rng.random() < 0.3
        opacity = shapes.stroke(rng, side_px, log_uniform(rng, 1.2, 12)) if thin else shapes.silhouette(rng, side_px)
        corner = rng.uniform(0, SIDE_PX, 2) - side_px / 2
        slant = np.eye(2) + np.outer(direction, rng.normal(0, 0.002 * parallax, 2))
        photo = _pasted(photo, thing, opacity, np.column_stack([np.eye(2), corner]))
        moved = corner + direction * parallax * nearness
        baseline = _pasted(baseline, thing, opacity, np.column_stack([slant, moved]))
    if not still and rng.random() < 0.2:  # a reflection, which slides over what lies under it
        mirrored = softened(patch(rng, one_of(rng, stills), SIDE_PX + 60), log_uniform(rng, 0.7, 5))
        (left, top), strength = (30 + direction * rng.uniform(4, 29)).astype(int), rng.uniform(0.08, 0.3)
        photo = cv2.addWeighted(photo, 1 - strength / 2, mirrored[30:-30, 30:-30], strength, 0)
        slid = mirrored[top : top + SIDE_PX, left : left + SIDE_PX]
        baseline = cv2.addWeighted(baseline, 1 - strength / 2, slid, strength, 0)
    return Cutout(photo, baseline, np.full(SIZE, 255, np.uint8), pixel_grid(SIZE), still)


def patch(rng: Generator, picture: Image, side_px: int, zoom: float | None = None) -> Image:
    span = min(*size_of(picture), max(4, round(side_px / (zoom or log_uniform(rng, 0.3, 1.2)))))
    left, top = rng.integers(0, np.subtract(size_of(picture), span - 1))
    square = resized(picture[top : top + span, left : left + span], (side_px, side_px))
    return np.ascontiguousarray(np.rot90(square, int(rng.integers(4))))


def _pasted(picture: Image, thing: Image, opacity: Floats, placing: Floats) -> Image:
    moved = cv2.warpAffine(thing, placing, SIZE, borderMode=cv2.BORDER_REPLICATE)
    weight = cv2.warpAffine(opacity, placing, SIZE)
    return cv2.blendLinear(moved, picture, weight, 1 - weight)
