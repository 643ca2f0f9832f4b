"""Drawn defects, in several styles for each kind: from flat and crude to mottled and shaded."""

import colorsys

import cv2
import numpy as np
from numpy.random import Generator

from eval.training import changes, shapes
from eval.training.changes import Paint, Painter
from eval.training.shapes import blotchy_noise, blur, log_uniform
from relook.results import Kind
from relook.vision.arrays import Floats, Image, grey, lengths, pixel_grid, resized

Span = tuple[float, float]


def dark_crack(rng: Generator, under: Image, _other: Image) -> Paint:
    opacity = (shapes.crack_lines if rng.random() < 0.92 else shapes.star_lines)(rng, len(under))
    paint = under * rng.uniform(0, 0.3) + _colour(rng, (0, 60), (0, 0.4), (0, 45))
    return paint, opacity * _uneven_opacity(rng, len(under), (0.55, 1.3))


def glass_crack(rng: Generator, under: Image, _other: Image) -> Paint:
    opacity = (shapes.crack_lines if rng.random() < 0.4 else shapes.star_lines)(rng, len(under))
    return _colour(rng, (0, 360), (0, 0.12), (190, 255)), opacity * _uneven_opacity(rng, len(under), (0.5, 1.2))


def scratch(rng: Generator, under: Image, _other: Image) -> Paint:
    value = (175, 255) if rng.random() < 0.8 else (20, 90)
    opacity = shapes.scratch_lines(rng, len(under)) * _uneven_opacity(rng, len(under), (0.5, 1.2))
    return _colour(rng, (0, 360), (0, 0.12), value), opacity


def rust(rng: Generator, under: Image, _other: Image) -> Paint:
    side_px = len(under)
    bright, dark = _colour(rng, (14, 33), (0.55, 0.92), (105, 205)), _colour(rng, (8, 27), (0.55, 0.88), (50, 150))
    mix = np.clip(rng.uniform(0.2, 0.8) + rng.uniform(0, 0.5) * blotchy_noise(rng, side_px, rng.uniform(2, 16)), 0, 1)
    paint = (bright + mix[..., None] * (dark - bright)) * _grain(rng, side_px, 0.2) * _shading(rng, under)
    opacity = _random_patch(rng, side_px) if rng.random() < 0.8 else shapes.specks(rng, side_px)
    if rng.random() < 0.15:
        opacity = np.maximum(opacity, 0.7 * _drips(rng, opacity))
    return paint, _feather(rng, opacity, 0.05) * _uneven_opacity(rng, side_px, (0.65, 1.2))


def stain(rng: Generator, under: Image, _other: Image) -> Paint:
    side_px = len(under)
    hue, saturation = ((20, 55), (0, 0.55)) if rng.random() < 0.75 else ((0, 360), (0, 0.7))
    shape = _random_patch(rng, side_px)
    if rng.random() < 0.15:
        shape = np.maximum(shape, _drips(rng, shape))
    opacity = _feather(rng, shape, 0.08)
    if rng.random() < 0.25:  # it dried with a darker rim
        opacity = opacity * (1 - rng.uniform(0.2, 0.6) * blur(shape, 2) ** 4)
    if rng.random() < 0.6:
        return under * _colour(rng, hue, saturation, (0.3, 0.85)) * _grain(rng, side_px, 0.08), opacity
    return _colour(rng, hue, saturation, (15, 95)), opacity * _uneven_opacity(rng, side_px, (0.3, 0.85))


def spill(rng: Generator, under: Image, _other: Image) -> Paint:
    """A stain thick enough to hide the surface, in any dull colour but rust's."""
    side_px = len(under)
    hue = (36, 95) if rng.random() < 0.7 else (95, 355)
    paint = _colour(rng, hue, (0.2, 0.7), (40, 150)) * _grain(rng, side_px, 0.3) * _shading(rng, under)
    return paint, _feather(rng, _random_patch(rng, side_px), 0.05, least_px=0.7) * _uneven_opacity(
        rng, side_px, (0.7, 1)
    )


def dust(rng: Generator, under: Image, _other: Image) -> Paint:
    side_px = len(under)
    paint = _colour(rng, (25, 52), (0.08, 0.45), (115, 215)) * _grain(rng, side_px, 0.14)
    opacity = _feather(rng, _random_patch(rng, side_px), 0.1, least_px=1.2)
    return paint, opacity * _uneven_opacity(rng, side_px, (0.3, 0.8))


def droppings(rng: Generator, under: Image, _other: Image) -> Paint:
    side_px = len(under)
    opacity = _discs(rng, side_px, int(rng.integers(4, 14)), (0.02, 0.16))
    if rng.random() < 0.3:
        opacity = np.maximum(opacity, _drips(rng, opacity))
    paint = _colour(rng, (30, 65), (0.02, 0.25), (195, 255)) * _grain(rng, side_px, 0.15)
    return paint, opacity * _uneven_opacity(rng, side_px, (0.7, 1.2))


def algae(rng: Generator, under: Image, _other: Image) -> Paint:
    side_px = len(under)
    paint = _colour(rng, (70, 125), (0.35, 0.85), (40, 130)) * _grain(rng, side_px, 0.35, least=0.12)
    opacity = (shapes.ragged if rng.random() < 0.5 else shapes.specks)(rng, side_px)
    return paint, _feather(rng, opacity, 0.03) * _uneven_opacity(rng, side_px, (0.6, 1.1))


def glow(rng: Generator, under: Image, _other: Image) -> Paint:
    opacity = _falloff(rng, len(under))
    rim, middle = _colour(rng, (0, 45), (0.5, 1), (215, 255)), _colour(rng, (25, 60), (0, 0.7), (240, 255))
    paint = rim + (middle - rim) * (opacity**2 if rng.random() < 0.6 else rng.random() + 0 * opacity)[..., None]
    return (paint if rng.random() < 0.6 else under + paint * 0.8), opacity * rng.uniform(0.6, 1)


def burn(rng: Generator, under: Image, _other: Image) -> Paint:
    opacity = _falloff(rng, len(under))
    rim, middle = _colour(rng, (15, 38), (0.55, 0.95), (90, 190)), _colour(rng, (5, 30), (0.2, 0.8), (10, 55))
    return rim + (middle - rim) * opacity[..., None] ** rng.uniform(1, 4), np.minimum(opacity * rng.uniform(1, 1.6), 1)


def flake(rng: Generator, under: Image, _other: Image) -> Paint:
    """Bare material where a coat has gone, with a thin shadow at its broken edge."""
    side_px = len(under)
    opacity = (shapes.ragged if rng.random() < 0.7 else _shard)(rng, side_px)
    hue, saturation = ((20, 50), (0, 0.35)) if rng.random() < 0.7 else ((190, 230), (0, 0.2))
    paint = _colour(rng, hue, saturation, (90, 235)) * _grain(rng, side_px, 0.12) * _shading(rng, under)
    rim = np.clip(opacity - np.roll(opacity, rng.integers(-2, 3, 2), (0, 1)), 0, 1)
    return paint * (1 - rng.uniform(0, 0.8) * rim[..., None]), opacity


def blister(rng: Generator, under: Image, _other: Image) -> Paint:
    """A layer that has lifted and turned milky."""
    side_px = len(under)
    shape = _random_patch(rng, side_px)
    body = rng.uniform(0.35, 0.85) + rng.choice([0, 0.5]) * (1 - blur(shape, 1.5))
    hue, saturation = ((170, 240), (0, 0.2)) if rng.random() < 0.6 else ((40, 65), (0, 0.2))
    paint = _colour(rng, hue, saturation, (190, 255)) * _grain(rng, side_px, 0.05)
    return paint, _feather(rng, shape * np.minimum(body, 1), 0.03)


def spot(rng: Generator, under: Image, _other: Image) -> Paint:
    opacity = _ellipse(rng, len(under)) if rng.random() < 0.7 else shapes.blob(rng, len(under))
    dark, light, coloured = ((0, 70), (0, 0.6)), ((190, 255), (0, 0.2)), ((40, 230), (0, 0.9))
    value, saturation = (dark, dark, dark, light, coloured)[rng.integers(5)]
    return _colour(rng, (0, 360), saturation, value), opacity * rng.uniform(0.6, 1)


def pasted_object(rng: Generator, under: Image, other: Image) -> Paint:
    shape = (_ellipse, _slab, _slab, shapes.polygon, shapes.blob)[rng.integers(5)]
    return _with_shadow(rng, other * _shading(rng, under), shape(rng, len(under)))


def plain_object(rng: Generator, under: Image, other: Image) -> Paint:
    """A box, a can, a rag or a stick: one colour, often lit from a side, with a band or a face of another."""
    side_px = len(under)
    opacity = (_ellipse, _slab, _slab, shapes.polygon, _shard, _stick)[rng.integers(6)](rng, side_px)
    across = (pixel_grid((side_px, side_px)) / side_px - 0.5) @ rng.normal(0, 1, 2).astype(np.float32)
    colours = [_colour(rng, (0, 360), (0, 1) if rng.random() < 0.4 else (0.5, 1), (25, 250)) for _ in range(2)]
    if rng.random() < 0.5:
        colours[1] = colours[0] * rng.uniform(0.5, 1.4)
    band = np.abs(across - rng.normal(0, 0.15)) < rng.choice([0, 0.04, 0.15])
    paint = np.where(band[..., None], colours[1], colours[0]) * (1 + rng.uniform(0, 0.7) * across[..., None])
    paint = paint * ((grey(other)[..., None] + 30.0) / (other.mean() + 30)) ** rng.choice([0, 0, 0.5])
    if rng.random() < 0.25:
        paint = paint * (0.3 + 0.7 * cv2.erode(opacity, np.ones((3, 3)), borderValue=(0,)))[..., None]
    return _with_shadow(rng, paint, opacity)


def wiped_out(rng: Generator, under: Image, _other: Image) -> Paint:
    """A shape filled in from its surroundings."""
    opacity = (_ellipse, _slab, shapes.blob)[rng.integers(3)](rng, len(under))
    size = (min(len(under), 32),) * 2
    hole = (resized(opacity, size) > 0.1).view(np.uint8)
    filling = cv2.inpaint(resized(under, size), hole, 3, cv2.INPAINT_TELEA)
    return resized(filling, under.shape[:2]) * _grain(rng, len(under), 0.03), opacity


def rearranged(rng: Generator, under: Image, other: Image) -> Paint:
    if rng.random() < 0.3:
        return _colour(rng, (0, 360), (0, 1), (0, 255)), shapes.lettering(rng, len(under))
    return changes.turned_part(rng, under, other)


OBJECTS: tuple[Painter, ...] = (pasted_object, pasted_object, plain_object, plain_object, changes.foreign_object)
# A painter that is listed twice is used twice as often. A missing thing is painted into the baseline.
PAINTERS: dict[Kind, tuple[Painter, ...]] = {
    Kind.CRACK: (dark_crack, dark_crack, dark_crack, glass_crack),
    Kind.SCRATCH: (scratch,),
    Kind.RUST: (rust,),
    Kind.STAIN: (stain, stain, stain, spill),
    Kind.SOILING: (dust, dust, dust, droppings, droppings, algae),
    Kind.HOT_SPOT: (glow, glow, burn),
    Kind.DELAMINATION: (flake, blister),
    Kind.SPOT: (spot,),
    Kind.FOREIGN_OBJECT: OBJECTS,
    Kind.MISSING_PART: (*OBJECTS, wiped_out, wiped_out, wiped_out, wiped_out),
    Kind.OTHER: (rearranged,),
}


def _colour(rng: Generator, hue_degrees: Span, saturation: Span, value: Span) -> Floats:
    rgb = colorsys.hsv_to_rgb(rng.uniform(*hue_degrees) / 360, rng.uniform(*saturation), rng.uniform(*value))
    return np.array(rgb[::-1], np.float32)


def _grain(rng: Generator, side_px: int, most: float, least: float = 0) -> Floats:
    return 1 + rng.uniform(least, most) * blotchy_noise(rng, side_px, log_uniform(rng, 1.5, 10))[..., None]


def _uneven_opacity(rng: Generator, side_px: int, opacity: Span) -> Floats:
    return np.clip(rng.uniform(*opacity) * _grain(rng, side_px, 0.25)[..., 0], 0, 1)


def _shading(rng: Generator, under: Image) -> float:
    """A factor that darkens paint in a dark place."""
    return float(((under.mean() + 20) / 140) ** rng.uniform(0, 0.7))


def _feather(rng: Generator, opacity: Floats, most_share: float, least_px: float = 0.4) -> Floats:
    """The opacity with a soft edge. It is shrunk first, so that the edge stays inside the square."""
    sigma_px = log_uniform(rng, least_px, least_px + most_share * len(opacity))
    margin = round(1.5 * sigma_px)
    inner = resized(opacity.astype(np.float32), (len(opacity) - 2 * margin,) * 2)
    return blur(cv2.copyMakeBorder(inner, margin, margin, margin, margin, cv2.BORDER_CONSTANT), sigma_px)


def _with_shadow(rng: Generator, paint: Floats, opacity: Floats) -> Paint:
    if rng.random() < 0.6:
        return paint, opacity
    both = np.maximum(opacity, rng.uniform(0.2, 0.39) * blur(np.roll(opacity, rng.integers(-3, 4, 2), (0, 1)), 1.5))
    return paint * (opacity / np.maximum(both, 1e-3))[..., None], both


def _random_patch(rng: Generator, side_px: int) -> Floats:
    if rng.random() < 0.15:
        return _discs(rng, side_px, int(rng.integers(4, 12)), (0.1, 0.24))
    return (shapes.blob, shapes.ragged, shapes.ragged, _ellipse, _shard)[rng.integers(5)](rng, side_px)


def _turned_grid(rng: Generator, side_px: int, least_narrowing: float) -> Floats:
    """Each pixel's place in a turned and narrowed frame, in which the square's half side is 1."""
    turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360) if rng.random() < 0.7 else 0, 1)[:, :2]
    turn[0] /= rng.uniform(least_narrowing, 1)
    return cv2.transform((pixel_grid((side_px, side_px)) + 0.5) * (2 / side_px) - 1, turn)


def _ellipse(rng: Generator, side_px: int) -> Floats:
    return np.clip((0.85 - lengths(_turned_grid(rng, side_px, 0.55))) * side_px / 2 + 0.5, 0, 1)


def _slab(rng: Generator, side_px: int) -> Floats:
    across, along = cv2.split(np.abs(_turned_grid(rng, side_px, 0.4)))
    return np.asarray(np.clip((0.7 - np.maximum(across, along)) * side_px / 2 + 0.5, 0, 1))


def _falloff(rng: Generator, side_px: int) -> Floats:
    """A round patch that fades towards its rim."""
    reach = lengths(_turned_grid(rng, side_px, 0.6)) * (
        1 + rng.choice([0, 0.1]) * blotchy_noise(rng, side_px, side_px / 4)
    )
    return np.asarray(np.exp(-4 * np.abs(reach) ** rng.uniform(1.8, 4)), np.float32)


def _shard(rng: Generator, side_px: int) -> Floats:
    count = int(rng.integers(6, 20))
    rim = rng.uniform(rng.uniform(0.4, 0.8), 1, count) * np.exp(2j * np.pi * (np.arange(count) + rng.random()) / count)
    points = (np.column_stack([rim.real, rim.imag]) * 0.47 + 0.5) * side_px
    return cv2.fillPoly(np.zeros((side_px, side_px), np.float32), [points.astype(np.int32)], (1,))


def _stick(rng: Generator, side_px: int) -> Floats:
    return shapes.stroke(rng, side_px, rng.uniform(3, 5) + side_px * rng.uniform(0.03, 0.1))


def _discs(rng: Generator, side_px: int, count: int, radius_shares: Span) -> Floats:
    canvas = np.zeros((side_px, side_px), np.float32)
    for _ in range(count):
        middle = (rng.normal(0.5, 0.13, 2).clip(0.25, 0.75) * side_px).astype(int)
        cv2.circle(canvas, middle.tolist(), max(1, round(rng.uniform(*radius_shares) * side_px)), (1,), cv2.FILLED)
    return canvas


def _drips(rng: Generator, shape: Floats) -> Floats:
    """Streaks where liquid ran down from the shape."""
    side_px = len(shape)
    streaks = blotchy_noise(rng, side_px, rng.uniform(3, 8))[0] > 0.5
    fading = np.clip(4 - 4 * np.arange(side_px, dtype=np.float32) / side_px, 0, 1)[:, None]
    return np.asarray(np.maximum.accumulate(shape) * streaks * fading, np.float32)
