"""Another day's light on a square: faces lit otherwise, cast shadows, clouds and haze. None of it is a change.

The training photos hold almost no real change of light, so this errs on the side of too much.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from eval.training import lighting
from eval.training.shapes import log_uniform, mottle, softened
from relook.vision.arrays import Floats, Image, grey, pixel_grid, resized, size_of, square

Effect = Callable[[Generator, Image], Floats]  # the logarithm of the gain at each pixel


def on_another_day(rng: Generator, picture: Image) -> Image:
    strength = rng.uniform(0.35, 1.1)
    gains = np.zeros(picture.shape[:2], np.float32)
    for effect, odds in EFFECTS:
        if rng.random() < odds:
            gains += strength * effect(rng, picture)
    gains -= rng.uniform(0.5, 1) * gains.mean()
    warmth = rng.normal(0.12, 0.14)  # the sun is yellow, and shade is blue
    cast = rng.normal(0, 0.1 * strength, 3)
    to_colours = np.column_stack([[1 - warmth, 1, 1 + warmth], cast])
    lit = cv2.multiply(picture, cv2.exp(cv2.transform(gains[..., None], to_colours)), dtype=cv2.CV_32F)
    if rng.random() < 0.25:
        lit = _clouded(rng, picture, lit)
    if rng.random() < 0.3:
        lit = _hazed(rng, lit)
    saturation = log_uniform(rng, 0.6, 1.4)
    return np.asarray(cv2.transform(lit, saturation * np.eye(3) + (1 - saturation) / 3).clip(0, 255), np.uint8)


def _faces(rng: Generator, picture: Image) -> Floats:
    """Neighbouring pixels of one colour are taken for one face, and get one gain."""
    colours = cv2.medianBlur(picture, int(rng.choice([3, 5]))).astype(np.float32)
    waves = np.zeros(picture.shape[:2], np.float32)
    for _ in range(2):
        by_colour = rng.normal(0, 0.007, 3) + rng.normal(0, 0.008)
        phase: Floats = cv2.transform(colours, by_colour[None])
        phase += cv2.transform(pixel_grid(size_of(picture)), np.array([[*rng.normal(0, 0.015, 2), rng.uniform(0, 7)]]))
        waves += np.sin(phase)
    return np.asarray(0.38 * np.tanh(rng.uniform(0.7, 2.5) * waves), np.float32)


def _overcast(rng: Generator, picture: Image) -> Floats:
    """Evens out, or deepens, the light and shade that the photo already has."""
    shading = np.log(cv2.medianBlur(grey(picture), int(rng.choice([3, 5, 9]))) + np.float32(12))
    return np.asarray(rng.uniform(-0.8, 0.4) * (shading - cv2.blur(shading, (61, 61))), np.float32)


def _raking(rng: Generator, picture: Image) -> Floats:
    """Takes brightness for height, and lights it from one side."""
    sigma_px = log_uniform(rng, 0.7, 3)
    height = softened(np.log(grey(picture) + np.float32(20)), sigma_px)
    across, down = rng.normal(0, 0.12 * (1 + sigma_px), 2).astype(np.float32)
    slopes = across * cv2.Sobel(height, -1, 1, 0) + down * cv2.Sobel(height, -1, 0, 1)
    return np.asarray(0.6 * np.tanh(slopes), np.float32)


def _own_shadows(rng: Generator, picture: Image) -> Floats:
    """The shapes in the picture cast shadows beside themselves."""
    colours = cv2.medianBlur(picture, 5).astype(np.float32)
    shade = cv2.transform(colours, rng.normal(0, 0.5, (1, 3)) + rng.normal())
    things = (shade > np.quantile(shade[::6, ::6], rng.uniform(0.55, 0.9))).astype(np.float32)
    reach = rng.normal(0, log_uniform(rng, 2, 12), 2)
    shadow = np.zeros_like(things)
    for share in (0.33, 0.66, 1):
        placing = np.column_stack([np.eye(2), share * reach])
        shadow = np.maximum(shadow, cv2.warpAffine(things, placing, size_of(picture)))
    return np.asarray(-rng.uniform(0.3, 0.9) * softened(shadow, rng.uniform(0.6, 2)) * (1 - things), np.float32)


def _cast_shadow(rng: Generator, picture: Image) -> Floats:
    """Of something outside the picture: a wall, or a tree."""
    side_px = len(picture)
    shadow = lighting.placed_silhouette(rng, side_px, log_uniform(rng, 0.9, 3))
    if rng.random() < 0.35:
        leaves = mottle(rng, side_px, log_uniform(rng, 8, 40)) + 2.5 * softened(shadow, 12) > 1.8
        stretch = np.array([[rng.uniform(1, 3), rng.normal(0, 0.6), 0], [0, 1, 0]])
        shadow = cv2.warpAffine(leaves.astype(np.float32), stretch, size_of(picture), borderMode=cv2.BORDER_REFLECT)
    return np.asarray(-rng.uniform(0.35, 1.2) * softened(shadow, log_uniform(rng, 0.6, 3)), np.float32)


def _glints(rng: Generator, picture: Image) -> Floats:
    """Small bright things flare or go dull."""
    bright = cv2.morphologyEx(grey(picture), cv2.MORPH_TOPHAT, square(int(rng.choice([5, 9, 15]))))
    where = mottle(rng, len(picture), rng.uniform(20, 70))
    return np.asarray(np.minimum(bright, 80) * where * np.float32(0.005))


EFFECTS: tuple[tuple[Effect, float], ...] = (
    (_faces, 0.6),
    (_overcast, 0.5),
    (_raking, 0.45),
    (_own_shadows, 0.4),
    (_cast_shadow, 0.35),
    (_glints, 0.3),
)


def _clouded(rng: Generator, picture: Image, lit: Floats) -> Floats:
    """Wide areas that are plain and bright are taken for sky."""
    level = grey(picture)
    plain = (cv2.morphologyEx(level, cv2.MORPH_GRADIENT, square(3)) < 9) & (level > 110)
    sky = cv2.dilate(cv2.morphologyEx(plain.view(np.uint8), cv2.MORPH_OPEN, square(21)), square(3))
    if sky.mean() < 0.15:
        return lit
    clouds = resized(mottle(rng, len(picture), rng.uniform(25, 90))[: len(picture), : len(picture) // 2], size_of(lit))
    cover = (0.5 + 0.5 * np.tanh(clouds * rng.uniform(0.3, 2)))[..., None]
    blue = rng.uniform(170, 255) * np.array([1, 0.85, 0.7]) ** rng.uniform(0, 1.6)
    weather = (cover * rng.uniform(150, 270) + (1 - cover) * blue).astype(np.float32)
    weight = softened(sky.astype(np.float32), 1)
    return cv2.blendLinear(weather, lit, weight, 1 - weight)


def _hazed(rng: Generator, lit: Floats) -> Floats:
    slope = np.array([[*rng.normal(0, 0.001, 2), rng.uniform(0.05, 0.4)]])
    weight = cv2.transform(pixel_grid(size_of(lit)), slope).clip(0, 0.6)
    air = np.full_like(lit, rng.uniform(120, 235))
    return cv2.blendLinear(air, lit, weight, 1 - weight)
