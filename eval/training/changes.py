"""Changes of many sorts, painted into a picture. Each painter gives new colours and their opacity for one square."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from eval.training import shapes
from eval.training.shapes import blotchy_noise, blur, log_uniform
from relook.vision.arrays import Floats, Image, grey, resized, shrunk, size_of

Paint = tuple[Floats, Floats]
Painter = Callable[[Generator, Image, Image], Paint]  # from the square to paint, and a square of another picture

EARTHS_BGR = np.array([[25, 70, 150], [30, 55, 95], [35, 95, 70], [150, 175, 195], [30, 30, 35], [225, 230, 232]])
REAL_THING_SHARE = 0.28


def foreign_object(rng: Generator, under: Image, other: Image) -> Paint:
    """A shape cut from another picture."""
    opacity = shapes.cut_along_edges(rng, other) if rng.random() < 0.4 else shapes.silhouette(rng, len(under))
    paint = other * np.float32(((under.mean() + 20) / (other.mean() + 20)) ** rng.uniform(0, 1))
    if rng.random() < 0.3:  # with its own shadow
        shadow = 0.5 * blur(np.roll(opacity, rng.integers(-3, 4, 2), (0, 1)), 1.5)
        both = np.maximum(opacity, shadow)
        return paint * (opacity / np.maximum(both, 1e-3))[..., None], both
    return paint, opacity


def removal(rng: Generator, under: Image, _other: Image) -> Paint:
    """A shape filled in from its surroundings."""
    side_px = len(under)
    opacity = shapes.silhouette(rng, side_px)
    small_size = (min(side_px, 40),) * 2
    hole = cv2.dilate((resized(opacity, small_size) > 0.1).view(np.uint8), np.ones((2, 2), np.uint8))
    if rng.random() < 0.65:
        filling = cv2.inpaint(resized(under, small_size), hole, 3, cv2.INPAINT_TELEA)
    else:  # the colour of one of its neighbours
        filling = np.full((2, 2, 3), under[rng.choice([0, -1]), rng.integers(side_px)])
    grain = rng.choice([0, 1, 3]) * blotchy_noise(rng, side_px, 3)[..., None]
    return resized(filling, (side_px, side_px)) + grain, opacity


def turned_part(rng: Generator, under: Image, _other: Image) -> Paint:
    """The same stuff, arranged otherwise: a turned knob, a moved part."""
    return np.rot90(under, int(rng.integers(1, 4))).astype(np.float32), shapes.silhouette(rng, len(under))


def stain(rng: Generator, under: Image, _other: Image) -> Paint:
    side_px = len(under)
    colour = _colour(rng) + 25
    filter_bgr = (colour / colour.max()) ** rng.uniform(0.3, 1.3) * rng.uniform(0.35, 0.95)
    blotches = 1 + rng.uniform(0.03, 0.25) * blotchy_noise(rng, side_px, rng.uniform(3, 20))
    opacity = shapes.silhouette(rng, side_px)
    if np.ptp(filter_bgr) > 0.2:  # a grey stain with a soft edge would be a shadow
        opacity = blur(opacity, log_uniform(rng, 0.3, 1 + side_px / 14))
    return under * filter_bgr * blotches[..., None], opacity


def coat(rng: Generator, under: Image, _other: Image) -> Paint:
    """Rust, paint, a sticker, or what flaking lays bare."""
    side_px = len(under)
    light = ((blur(grey(under).astype(np.float32), 2) + 20) / 140) ** rng.uniform(0, 0.8)
    blotches = 1 + rng.uniform(0, 0.3) * blotchy_noise(rng, side_px, rng.uniform(2, 14))
    colour = _colour(rng) if rng.random() < 0.75 else under.mean(axis=(0, 1)) + rng.normal(0, 30) + rng.normal(0, 9, 3)
    shape = shapes.specks if side_px > 20 and rng.random() < 0.15 else shapes.silhouette
    return colour * (light * blotches)[..., None], shape(rng, side_px) * min(1, rng.uniform(0.55, 1.3))


def veil(rng: Generator, under: Image, _other: Image) -> Paint:
    """Dust or fading: the pattern stays, and its colour or contrast goes."""
    opacity = shapes.cut_along_edges(rng, under) if rng.random() < 0.5 else shapes.silhouette(rng, len(under))
    if rng.random() < 0.3:
        return under[..., rng.permutation(3)] * 0.7 + grey(under)[..., None] * 0.3, opacity
    dust = (EARTHS_BGR[3] + rng.normal(0, 14, 3)) * rng.uniform(0.55, 1.15)
    return np.broadcast_to(dust, under.shape), opacity * rng.uniform(0.3, 0.7)


def glow(rng: Generator, under: Image, _other: Image) -> Paint:
    """A burn or a hot spot: strong in the middle, with no edge."""
    colour = rng.choice(np.array([[20, 35, 70], [15, 20, 30], [40, 140, 255], _colour(rng)]))
    core = blur(shapes.blob(rng, len(under)) * 1.6 - 0.6, max(0.6, len(under) / 11)).clip(0, 1)
    return np.broadcast_to(colour, under.shape), core


def line(rng: Generator, under: Image, _other: Image) -> Paint:
    """A crack, a scratch, a cable or lettering."""
    side_px, chance = len(under), rng.random()
    if chance < 0.55:
        paint = under * rng.uniform(0, 0.35) + rng.uniform(0, 30)
    elif chance < 0.85:
        paint = under * 0.3 + rng.uniform(120, 200)
    else:
        paint = np.broadcast_to(_colour(rng), under.shape)
    opacity = shapes.stroke(rng, side_px, log_uniform(rng, 0.7, 4.5))
    if side_px > 20 and rng.random() < 0.08:
        opacity = shapes.lettering(rng, side_px)
    return paint, opacity * np.clip(rng.uniform(0.6, 1.3) + 0.15 * blotchy_noise(rng, side_px, 8), 0, 1)


PAINTERS: Sequence[Painter] = (foreign_object, removal, turned_part, stain, coat, veil, glow, line)
ODDS = np.array([0.14, 0.17, 0.03, 0.14, 0.15, 0.04, 0.03, 0.30])


def real_object(rng: Generator, under: Image, thing: Image) -> Paint:
    """A photographed object with its own outline. `thing` has an alpha channel."""
    side_px = len(under)
    degrees = rng.uniform(0, 360) if rng.random() < 0.5 else 0
    thing = shrunk(thing, side_px)
    middle = np.divide(size_of(thing), 2)
    placing: Floats = cv2.getRotationMatrix2D(middle.tolist(), degrees, side_px / max(thing.shape[:2]) * 0.9)
    placing[:, 2] += side_px / 2 - middle
    placed = cv2.warpAffine(thing, placing, (side_px, side_px))
    paint, opacity = placed[..., :3].astype(np.float32), placed[..., 3] / np.float32(255)
    own_colour = np.add(cv2.mean(paint, placed[..., 3])[:3], 20)
    paint = paint * ((under.mean(axis=(0, 1)) + 20) / own_colour) ** rng.uniform(0, 1)
    if rng.random() < 0.5:
        return paint, opacity
    reach = rng.normal(0, 0.05 * side_px, 2).astype(int)
    both = np.maximum(opacity, rng.uniform(0.2, 0.7) * blur(np.roll(opacity, reach, (0, 1)), 1 + side_px / 50))
    return paint * (opacity / np.maximum(both, 1e-3))[..., None], both  # with its own shadow


def paint_square(
    rng: Generator, under: Image, other: Image, thing: Image, faintest_levels: float
) -> tuple[Image, Floats] | None:
    """The square with one change in it, and where it changed. None if the change came out too faint to see."""
    if len(under) > 14 and rng.random() < REAL_THING_SHARE:
        paint, opacity = real_object(rng, under, thing)
    else:
        paint, opacity = PAINTERS[rng.choice(len(PAINTERS), p=ODDS)](rng, under, other)
    blur_px = rng.uniform(0.3, 0.8)
    step = blur(((np.clip(paint, 0, 255) - under) * opacity[..., None]).astype(np.float32), blur_px)
    strength = cv2.transform(np.abs(step), np.full((1, 3), 0.4, np.float32))
    visible = strength > faintest_levels
    extent = opacity > 0.3 * opacity.max()
    if visible.sum() < 0.2 * extent.sum() or (strength[visible] - faintest_levels).sum() < 200:
        return None
    near_visible = cv2.dilate(visible.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    # 1 is plainly changed; between 0 and 1 is touched, but not so that one could insist on it.
    truth = np.where(extent & near_visible, 1, 0.5 * (opacity > 0.05)).astype(np.float32)
    return np.clip(under + step, 0, 255).astype(np.uint8), truth


def _colour(rng: Generator) -> Floats:
    if rng.random() < 0.65:
        return np.asarray(rng.choice(EARTHS_BGR) * rng.uniform(0.7, 1.2) + rng.normal(0, 10, 3)).clip(0, 255)
    return rng.uniform(0, 255, 3)
