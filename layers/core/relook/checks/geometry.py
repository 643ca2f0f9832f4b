"""Outlines in fractions of a picture: moving and measuring them. Plain Python, since the API has no numpy."""

import math
from collections.abc import Iterable, Iterator, Sequence

from pydantic import ValidationError

from relook.results import Box, Point
from relook.zones import Zone

Homography = tuple[float, ...]  # row by row, between fractions of two pictures
Outline = tuple[Point, ...]
Cell = tuple[int, int]  # a grid's column and row

IDENTITY: Homography = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
WHOLE: Box = (0.0, 0.0, 1.0, 1.0)


def inverse(matrix: Homography) -> Homography:
    a, b, c, d, e, f, g, h, i = matrix
    top = (e * i - f * h, c * h - b * i, b * f - c * e)
    middle = (f * g - d * i, a * i - c * g, c * d - a * f)
    bottom = (d * h - e * g, b * g - a * h, a * e - b * d)
    return _normalised(top + middle + bottom)


def compose(first: Homography, then: Homography) -> Homography:
    """The homography that applies `first` and then `then`."""
    product = (sum(then[3 * r + k] * first[3 * k + c] for k in range(3)) for r in range(3) for c in range(3))
    return _normalised(tuple(product))


def transform_outline(outline: Sequence[Point], matrix: Homography) -> Outline:
    """The part of the outline that lies inside the other picture; empty if there is none."""
    a, b, c, d, e, f, g, h, i = _normalised(matrix)
    points = [(a * x + b * y + c, d * x + e * y + f, g * x + h * y + i) for x, y in outline]
    # Clipping before the division also drops whatever lies beyond the horizon.
    for edge in ((1, 0, 0), (0, 1, 0), (-1, 0, 1), (0, -1, 1)):
        points = _clip_to_edge(points, edge)
    return tuple((_fraction(x / w), _fraction(y / w)) for x, y, w in points if w > 0)


def transform_zones(zones: Iterable[Zone], matrix: Homography) -> tuple[Zone, ...]:
    """The zones on the other picture, without those that fall outside it."""
    kept = []
    for zone in zones:
        try:
            kept.append(Zone(role=zone.role, name=zone.name, polygon=transform_outline(zone.polygon, matrix)))
        except ValidationError:
            continue
    return tuple(kept)


def covered_share(box: Box, outlines: Iterable[Outline], margin: float) -> float:
    """How much of the box lies within `margin` of the outlines' bounding boxes."""
    steps = [(step + 0.5) / 12 for step in range(12)]
    spots = [(box[0] + u * (box[2] - box[0]), box[1] + v * (box[3] - box[1])) for u in steps for v in steps]
    boxes = [bounds(outline, margin) for outline in outlines if outline]
    return sum(any(x0 <= x <= x1 and y0 <= y <= y1 for x0, y0, x1, y1 in boxes) for x, y in spots) / len(spots)


def corners(box: Box) -> Outline:
    x0, y0, x1, y1 = box
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def clipped_to(outline: Outline, box: Box) -> Outline:
    points = [(x, y, 1.0) for x, y in outline]
    for edge in ((1, 0, -box[0]), (0, 1, -box[1]), (-1, 0, box[2]), (0, -1, box[3])):
        points = _clip_to_edge(points, edge)
    return tuple((x, y) for x, y, _ in points)


def bounds(outline: Outline, margin: float = 0) -> Box:
    xs, ys = zip(*outline, strict=True)
    return min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin


def _normalised(matrix: Homography) -> Homography:
    """The same homography, scaled so that the picture's centre has weight one."""
    weight = (matrix[6] + matrix[7]) / 2 + matrix[8]
    return tuple(value / weight for value in matrix)


def _fraction(value: float) -> float:
    return round(min(1.0, max(0.0, value)), 4)


_Homogeneous = tuple[float, float, float]


def _clip_to_edge(points: list[_Homogeneous], edge: _Homogeneous) -> list[_Homogeneous]:
    """The part of a polygon on the positive side of a line: one step of Sutherland and Hodgman's clipping."""
    kept: list[_Homogeneous] = []
    for start, end in zip(points, points[1:] + points[:1], strict=True):
        before, after = (sum(e * p for e, p in zip(edge, point, strict=True)) for point in (start, end))
        if before >= 0:
            kept.append(start)
        if before * after < 0:
            x, y, w = (s + (e - s) * before / (before - after) for s, e in zip(start, end, strict=True))
            kept.append((x, y, w))
    return kept


_ROWS = 200  # lines that an area is summed over. They span only the outlines, so a small one is measured as finely


def area(outline: Outline) -> float:
    return abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in _edges(outline))) / 2


def area_within(outline: Outline, box: Box) -> float:
    return area(clipped_to(outline, box))


def joint_area(outlines: Iterable[Outline]) -> float:
    """The area of the union of the outlines, summed over horizontal lines."""
    shapes = [(outline, bounds(outline)) for outline in outlines if outline]
    if not shapes:
        return 0.0
    top = min(box[1] for _, box in shapes)
    step = (max(box[3] for _, box in shapes) - top) / _ROWS
    total = 0.0
    for y in (top + (row + 0.5) * step for row in range(_ROWS)):
        spans = (span for outline, box in shapes if box[1] <= y <= box[3] for span in _spans(outline, y))
        reached = -math.inf
        for start, end in sorted(spans):
            total += max(0.0, end - max(start, reached))
            reached = max(reached, end)
    return total * step


def cells_inside(outline: Outline, box: Box, cells_across: int) -> Iterator[Cell]:
    """The cells of a grid over `box` whose centres lie inside the outline."""
    left, top, right, bottom = box
    width, height = (right - left) / cells_across, (bottom - top) / cells_across
    for row in range(cells_across):
        for start, end in _spans(outline, top + (row + 0.5) * height):
            first, past_last = (round((x - left) / width) for x in (start, end))
            yield from ((column, row) for column in range(max(0, first), min(cells_across, past_last)))


def near(one: Outline, other: Outline, margin: float) -> bool:
    """Whether they overlap, or come within `margin` of each other."""
    if not (one and other and clipped_to(one, bounds(other, margin))):
        return False
    if _reaches(one, other, margin) or _reaches(other, one, margin):
        return True
    # Two thin outlines can cross far from all their corners.
    return any(
        _separates(edge, across) and _separates(across, edge) for edge in _edges(one) for across in _edges(other)
    )


def lies_within(outline: Outline, others: Iterable[Outline], margin: float) -> bool:
    """Whether each corner of the outline, and the middle of each side, is at most `margin` outside the others."""
    nearby = [other for other in others if other and clipped_to(outline, bounds(other, margin))]
    middles = [((x0 + x1) / 2, (y0 + y1) / 2) for (x0, y0), (x1, y1) in _edges(outline)]
    return all(any(_reaches((point,), other, margin) for other in nearby) for point in (*outline, *middles))


def _separates(edge: tuple[Point, Point], ends: tuple[Point, Point]) -> bool:
    """Whether the two ends lie on different sides of the edge's line."""
    (x0, y0), (x1, y1) = edge
    first, second = ((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) for x, y in ends)
    return first * second < 0


def _reaches(corners: Outline, outline: Outline, margin: float) -> bool:
    """Whether one of the corners lies inside the outline, or within `margin` of it."""
    inside = any(start <= x <= end for x, y in corners for start, end in _spans(outline, y))
    return inside or any(_distance(corner, *edge) <= margin for corner in corners for edge in _edges(outline))


def _edges(outline: Outline) -> Iterator[tuple[Point, Point]]:
    return zip(outline, outline[1:] + outline[:1], strict=True)


def _spans(outline: Outline, y: float) -> Iterator[tuple[float, float]]:
    """The stretches of the horizontal line at `y` that lie inside the outline."""
    xs = sorted(x0 + (x1 - x0) * (y - y0) / (y1 - y0) for (x0, y0), (x1, y1) in _edges(outline) if (y0 > y) != (y1 > y))
    return zip(xs[::2], xs[1::2], strict=True)


def _distance(point: Point, start: Point, end: Point) -> float:
    """The distance from a point to a line segment."""
    offset, edge = complex(*point) - complex(*start), complex(*end) - complex(*start)
    along = min(1.0, max(0.0, (offset / edge).real)) if edge else 0.0
    return abs(offset - along * edge)
