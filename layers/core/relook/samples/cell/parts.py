"""The simulated parts: their drawings, and making one within tolerances, with damage if asked."""

from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from relook.results import Point
from relook.vision.arrays import Floats, Mask

Outline = tuple[Point, ...]
Hole = tuple[float, float, float]  # x, y and radius


@dataclass(frozen=True)
class Finish:
    colour_bgr: tuple[float, float, float]
    grain_share: float  # of its brightness
    brushed: bool


@dataclass(frozen=True)
class Shape:
    name: str
    outline: Outline
    holes: tuple[Hole, ...]
    cutouts: tuple[Outline, ...]
    stamp: tuple[str, Point]  # on the top side only
    finish: Finish


def _box(left: float, top: float, right: float, bottom: float) -> Outline:
    return (left, top), (right, top), (right, bottom), (left, bottom)


def _ring(count: int, radius: float, teeth: int = 0, start: float = 0, turn: float = 360) -> Outline:
    angles = np.radians(start + turn * np.arange(count) / count)
    radii = radius + 1.6 * np.clip(2 * np.sin(teeth * angles), -1, 1)
    return tuple(zip(radii * np.cos(angles), radii * np.sin(angles), strict=True))


def _arc(x: float, radius: float, start: float) -> Outline:
    return tuple((x + dx, dy) for dx, dy in _ring(40, radius, start=start, turn=184))


SHAPES = (
    Shape(
        "plate",
        ((-32, -20), (22, -20), (32, -10), (32, 20), (-32, 20)),
        ((-25, -13, 2.6), (-25, 13, 2.6), (25, 13, 2.6), (17, -12, 2), (-6, 0, 6)),
        (_box(8, 1, 24, 5),),
        ("PL-204", (-15, 15)),
        Finish((172, 168, 164), 0.035, brushed=True),
    ),
    Shape(
        "bracket",
        ((-28, -24), (-8, -24), (-8, 0), (-2, 6), (32, 6), (32, 24), (-28, 24)),
        ((-18, -16, 3), (-18, 15, 3), (25, 15, 2.4), (15, 15, 2.4)),
        (_box(-20, -8, -16, 6),),
        ("B7", (-6, 18)),
        Finish((138, 134, 130), 0.05, brushed=False),
    ),
    Shape(
        "flange",
        _ring(120, 32),
        (*((x, y, 2.8) for x, y in _ring(6, 24)), (0, 0, 10), (13, 11, 2)),
        (_box(-3, -14, 3, -8),),
        ("DN20", (-15, 16)),
        Finish((84, 150, 182), 0.03, brushed=True),
    ),
    Shape(
        "gear",
        _ring(480, 30, teeth=24),
        ((0, 0, 7), (17, 0, 4.5), (-8.5, 14.7, 4.5), (-8.5, -14.7, 4.5), (9, 19, 1.8)),
        (_box(-10, -2, -5, 2),),
        ("Z24", (3, -14)),
        Finish((120, 122, 126), 0.045, brushed=False),
    ),
    Shape(
        "lever",
        (*_arc(-20, 15, 90), (-4, -13), (0, -24), (9, -24), (10, -11), *_arc(26, 9, -90)),
        ((-20, 0, 7), (26, 0, 3.5), (4.5, -18, 2)),
        (),
        ("L-12", (-3, 6)),
        Finish((176, 118, 62), 0.03, brushed=False),
    ),
)


SIDE_PX = 832
PX_PER_MM = 10  # twice the camera's, so that a close-up shows more
_SUBPIXEL_BITS = 4
_TOLERANCE_MM = 0.05


class Defect(StrEnum):
    SCRATCH = "scratch"
    STAIN = "stain"
    SPOT = "spot"
    FAINT_SPOT = "faint spot"
    MISSING_HOLE = "missing hole"
    BROKEN_EDGE = "broken edge"

    @property
    def critical(self) -> bool:
        return self in (Defect.MISSING_HOLE, Defect.BROKEN_EDGE)


@dataclass(frozen=True)
class Part:
    colours: Floats  # as levels under the right exposure
    cover: Mask  # 255 where there is material


def make_part(shape: Shape, rng: np.random.Generator, defect: Defect | None = None, *, flipped: bool = False) -> Part:
    cover = _cut(shape, rng, defect)
    shade = _surface(shape.finish, rng)
    shade *= 0.72 + 0.28 * cv2.blur(cover, (7, 7)).astype(np.float32) / 255  # deburred edges catch less light
    if not flipped:
        shade *= 1 - rng.uniform(0.36, 0.44) * _stamp(shape, rng)
    colour = np.multiply(shape.finish.colour_bgr, rng.normal(1, 0.025) * rng.normal(1, 0.008, 3))
    colours = cv2.merge([shade * np.float32(each) for each in colour])
    if defect and not defect.critical:
        _blemish(colours, cover, defect, rng)
    return Part(cv2.flip(colours, 1), cv2.flip(cover, 1)) if flipped else Part(colours, cover)


def _cut(shape: Shape, rng: np.random.Generator, defect: Defect | None) -> Mask:
    cover = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
    outline = np.multiply(shape.outline, rng.normal(1, 0.0015, 2))
    cv2.fillPoly(cover, [_fixed(outline)], (255,), cv2.LINE_AA, _SUBPIXEL_BITS)
    for cutout in shape.cutouts:
        moved = np.add(cutout, rng.normal(0, _TOLERANCE_MM, 2))
        cv2.fillPoly(cover, [_fixed(moved)], (0,), cv2.LINE_AA, _SUBPIXEL_BITS)
    holes = [np.add(hole, rng.normal(0, _TOLERANCE_MM, 3) * (1, 1, 0.4)) for hole in shape.holes]
    if defect is Defect.MISSING_HOLE:
        holes.pop(rng.integers(len(holes)))
    if defect is Defect.BROKEN_EDGE:
        holes.append(np.append(outline[rng.integers(len(outline))], rng.uniform(3, 5)))
    for x, y, radius in holes:
        radius_px = round(radius * PX_PER_MM * 2**_SUBPIXEL_BITS)
        cv2.circle(cover, _fixed(np.array([x, y])).tolist(), radius_px, (0,), cv2.FILLED, cv2.LINE_AA, _SUBPIXEL_BITS)
    return cover


def _surface(finish: Finish, rng: np.random.Generator) -> Floats:
    """A face with this finish. No two parts share their grain or their mottling."""
    grain = noise(rng, (SIDE_PX // 2, SIDE_PX // 2))
    if finish.brushed:
        grain = 0.5 * grain + noise(rng, (SIDE_PX // 2, 14))
    return np.asarray(1 + finish.grain_share * grain + 0.012 * noise(rng, (9, 9)))


def noise(rng: np.random.Generator, cells: tuple[int, int], size: tuple[int, int] = (SIDE_PX, SIDE_PX)) -> Floats:
    """Smooth noise, with a spread of about 1. `cells` is rows by columns."""
    return cv2.resize(rng.standard_normal(cells, np.float32), size, interpolation=cv2.INTER_CUBIC)


def _stamp(shape: Shape, rng: np.random.Generator) -> Floats:
    text, place = shape.stamp
    origin = np.round(np.add(place, rng.normal(0, _TOLERANCE_MM, 2)) * PX_PER_MM + SIDE_PX / 2).astype(int)
    ink = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
    cv2.putText(ink, text, origin.tolist(), cv2.FONT_HERSHEY_SIMPLEX, 1.5, (255,), 3, cv2.LINE_AA)
    return ink.astype(np.float32) / 255


def _blemish(colours: Floats, cover: Mask, defect: Defect, rng: np.random.Generator) -> None:
    """Paints a defect anywhere on the face that is 2 mm from an edge, the stamp included."""
    face = np.argwhere(cv2.erode(cover, np.ones((4 * PX_PER_MM,) * 2, np.uint8))[::4, ::4] == 255)
    middle_xy = 4 * face[rng.integers(len(face))][::-1]
    mark = np.zeros(cover.shape, np.uint8)
    if defect is Defect.SCRATCH:
        along, turn = np.linspace(-1, 1, 12)[:, None], rng.uniform(0, np.pi)
        ahead, aside = np.array([np.cos(turn), np.sin(turn)]), np.array([-np.sin(turn), np.cos(turn)])
        line = middle_xy + PX_PER_MM * (along * ahead * rng.uniform(3, 9) + along**2 * aside * rng.uniform(-1, 1))
        cv2.polylines(mark, [line.round().astype(np.int32)], False, (255,), 2, cv2.LINE_AA)
        gain, softness_px = np.full(3, 1 + rng.choice([-1, 1]) * rng.uniform(0.2, 0.4)), 0.5
    elif defect is Defect.STAIN:
        for _ in range(4):
            lobe_xy = middle_xy + rng.normal(0, PX_PER_MM, 2).round().astype(int)
            cv2.circle(mark, lobe_xy.tolist(), round(rng.uniform(1.5, 3) * PX_PER_MM), (255,), cv2.FILLED)
        gain, softness_px = 1 - rng.uniform(0.14, 0.3) * np.array([1.3, 1, 0.7]), 4
    else:
        faint = defect is Defect.FAINT_SPOT
        cv2.circle(mark, middle_xy.tolist(), round(rng.uniform(0.6, 1.1) * PX_PER_MM), (255,), cv2.FILLED, cv2.LINE_AA)
        gain, softness_px = np.full(3, 1 - (rng.uniform(0.12, 0.18) if faint else rng.uniform(0.3, 0.6))), 1
    weight = cv2.GaussianBlur(mark, (0, 0), softness_px)
    colours[weight > 0] *= 1 + weight[weight > 0][:, None] / 255 * (gain - 1)


def _fixed(points_mm: Floats) -> Floats:
    return np.asarray(np.round((points_mm * PX_PER_MM + SIDE_PX / 2) * 2**_SUBPIXEL_BITS).astype(np.int32))
