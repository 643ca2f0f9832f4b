"""The simulated parts' drawings, in millimetres from the middle. None is its own mirror image."""

from dataclasses import dataclass

import numpy as np

from relook.results import Point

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
