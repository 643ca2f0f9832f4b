"""What light, weather and the camera do to a picture. None of it is a change.

The training photos hold almost no real change of light, so `on_another_day` errs on the side of too much.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from eval.training import shapes
from eval.training.shapes import blotchy_noise, blur, log_uniform
from relook.vision.arrays import Floats, Image, grey, pixel_grid, resized, size_of, square

Effect = Callable[[Generator, Image], Floats]  # the logarithm of the gain at each pixel

FIELD_SHRINK = 4  # smooth light is drawn so many times smaller than the picture
_GRAIN = np.random.default_rng(0).normal(0, 16, (768, 768, 3)).astype(np.int8)


def vary_light(rng: Generator, picture: Image) -> Image:
    """The picture with a mild shadow, a sheen, or another exposure and colour cast."""
    if rng.random() < 0.3:
        gains = _shade(rng, len(picture) // FIELD_SHRINK)
        picture = cv2.multiply(picture, resized(gains, size_of(picture)), dtype=cv2.CV_8U)
    if rng.random() < 0.08:  # a sheen
        side_px = len(picture) // FIELD_SHRINK
        shape = placed_silhouette(rng, side_px, rng.uniform(0.2, 1))
        sheen = blur(shape, rng.uniform(2.5, 8)) * rng.uniform(10, 70)
        picture = cv2.add(picture, resized(cv2.merge([sheen] * 3), size_of(picture)), dtype=cv2.CV_8U)
    if rng.random() < 0.5:
        levels = (np.arange(256)[:, None] / 255) ** log_uniform(rng, 0.8, 1.25)
        levels = levels * log_uniform(rng, 0.62, 1.45) * np.exp(rng.normal(0, 0.07, 3))
        picture = cv2.LUT(picture, np.clip(255 * levels + rng.normal(0, 3), 0, 255).astype(np.uint8)[None])
    return picture


def vary_camera(rng: Generator, picture: Image) -> Image:
    """The picture with a camera's blur, sharpening, noise and JPEG loss."""
    chance = rng.random()
    if chance < 0.15:
        picture = blur(picture, log_uniform(rng, 0.4, 1.5))
    elif chance < 0.22:
        shake = np.zeros((7, 7), np.float32)
        reach = rng.integers(-2, 3, 2)
        cv2.line(shake, (3 + reach).tolist(), (3 - reach).tolist(), (1,))
        picture = cv2.filter2D(picture, -1, shake / shake.sum())
    elif chance < 0.35:
        sharpening = rng.uniform(0.3, 1.2)
        picture = cv2.addWeighted(picture, 1 + sharpening, blur(picture, 1), -sharpening, 0)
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
        depth = 0.15 * blur(blotchy_noise(rng, side_px, side_px / rng.uniform(1.5, 4)), 3)
    else:
        extent = log_uniform(rng, 0.35, 3)
        # Only a large shadow may have a crisp edge: a small, crisp, dark patch is a stain.
        edge_px = log_uniform(rng, 0.6 if extent > 1.5 else 1.8, 9)
        depth = (
            blur(placed_silhouette(rng, side_px, extent), edge_px)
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


def on_another_day(rng: Generator, picture: Image) -> Image:
    """The picture in very different light: surfaces lit otherwise, cast shadows, clouds and haze."""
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
        lit = _add_clouds(rng, picture, lit)
    if rng.random() < 0.3:
        lit = _add_haze(rng, lit)
    saturation = log_uniform(rng, 0.6, 1.4)
    return np.asarray(cv2.transform(lit, saturation * np.eye(3) + (1 - saturation) / 3).clip(0, 255), np.uint8)


def _surfaces_lit_apart(rng: Generator, picture: Image) -> Floats:
    """One gain for each surface. Neighbouring pixels of one colour count as one surface."""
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


def _raking_light(rng: Generator, picture: Image) -> Floats:
    """Light from one side, with brightness standing for height."""
    sigma_px = log_uniform(rng, 0.7, 3)
    height = blur(np.log(grey(picture) + np.float32(20)), sigma_px)
    across, down = rng.normal(0, 0.12 * (1 + sigma_px), 2).astype(np.float32)
    slopes = across * cv2.Sobel(height, -1, 1, 0) + down * cv2.Sobel(height, -1, 0, 1)
    return np.asarray(0.6 * np.tanh(slopes), np.float32)


def _own_shadows(rng: Generator, picture: Image) -> Floats:
    """Shadows that the shapes in the picture cast beside themselves."""
    colours = cv2.medianBlur(picture, 5).astype(np.float32)
    shade = cv2.transform(colours, rng.normal(0, 0.5, (1, 3)) + rng.normal())
    things = (shade > np.quantile(shade[::6, ::6], rng.uniform(0.55, 0.9))).astype(np.float32)
    reach = rng.normal(0, log_uniform(rng, 2, 12), 2)
    shadow = np.zeros_like(things)
    for share in (0.33, 0.66, 1):
        placing = np.column_stack([np.eye(2), share * reach])
        shadow = np.maximum(shadow, cv2.warpAffine(things, placing, size_of(picture)))
    return np.asarray(-rng.uniform(0.3, 0.9) * blur(shadow, rng.uniform(0.6, 2)) * (1 - things), np.float32)


def _cast_shadow(rng: Generator, picture: Image) -> Floats:
    """The shadow of something outside the picture, such as a wall or a tree."""
    side_px = len(picture)
    shadow = placed_silhouette(rng, side_px, log_uniform(rng, 0.9, 3))
    if rng.random() < 0.35:
        leaves = blotchy_noise(rng, side_px, log_uniform(rng, 8, 40)) + 2.5 * blur(shadow, 12) > 1.8
        stretch = np.array([[rng.uniform(1, 3), rng.normal(0, 0.6), 0], [0, 1, 0]])
        shadow = cv2.warpAffine(leaves.astype(np.float32), stretch, size_of(picture), borderMode=cv2.BORDER_REFLECT)
    return np.asarray(-rng.uniform(0.35, 1.2) * blur(shadow, log_uniform(rng, 0.6, 3)), np.float32)


def _glints(rng: Generator, picture: Image) -> Floats:
    """Gains that make small bright things flare or go dull."""
    bright = cv2.morphologyEx(grey(picture), cv2.MORPH_TOPHAT, square(int(rng.choice([5, 9, 15]))))
    where = blotchy_noise(rng, len(picture), rng.uniform(20, 70))
    return np.asarray(np.minimum(bright, 80) * where * np.float32(0.005))


EFFECTS: tuple[tuple[Effect, float], ...] = (
    (_surfaces_lit_apart, 0.6),
    (_overcast, 0.5),
    (_raking_light, 0.45),
    (_own_shadows, 0.4),
    (_cast_shadow, 0.35),
    (_glints, 0.3),
)


def _add_clouds(rng: Generator, picture: Image, lit: Floats) -> Floats:
    """Paints new clouds into the sky, which is any wide area that is plain and bright."""
    level = grey(picture)
    plain = (cv2.morphologyEx(level, cv2.MORPH_GRADIENT, square(3)) < 9) & (level > 110)
    sky = cv2.dilate(cv2.morphologyEx(plain.view(np.uint8), cv2.MORPH_OPEN, square(21)), square(3))
    if sky.mean() < 0.15:
        return lit
    clouds = resized(
        blotchy_noise(rng, len(picture), rng.uniform(25, 90))[: len(picture), : len(picture) // 2], size_of(lit)
    )
    cover = (0.5 + 0.5 * np.tanh(clouds * rng.uniform(0.3, 2)))[..., None]
    blue = rng.uniform(170, 255) * np.array([1, 0.85, 0.7]) ** rng.uniform(0, 1.6)
    weather = (cover * rng.uniform(150, 270) + (1 - cover) * blue).astype(np.float32)
    weight = blur(sky.astype(np.float32), 1)
    return cv2.blendLinear(weather, lit, weight, 1 - weight)


def _add_haze(rng: Generator, lit: Floats) -> Floats:
    slope = np.array([[*rng.normal(0, 0.001, 2), rng.uniform(0.05, 0.4)]])
    weight = cv2.transform(pixel_grid(size_of(lit)), slope).clip(0, 0.6)
    air = np.full_like(lit, rng.uniform(120, 235))
    return cv2.blendLinear(air, lit, weight, 1 - weight)
