"""Keeping a view due while a large piece of its watched area has been out of the picture in every recent photo.

A comparison passes a photo that shows most of the view. The inspection is complete only once the rest was seen too.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import product
from statistics import fmean

from relook.assets.next_baseline import between
from relook.checks.geometry import (
    IDENTITY,
    WHOLE,
    Cell,
    Homography,
    Outline,
    bounds,
    cells_inside,
    compose,
    corners,
    transform_outline,
    transform_zones,
)
from relook.checks.lookup import baseline_of
from relook.checks.records.checks import Check
from relook.checks.records.subjects import PartialInspection, SeenArea, View
from relook.checks.rules import Effect
from relook.messages import Message
from relook.platform.backends.store import Store
from relook.results import Role
from relook.zones import Zone

MAX_MISSING_SHARE = 0.15  # of the watched area, in one piece
_GRID_CELLS = 80  # along each side of the box around the watched area
_RIM_CELLS = 4  # a strip that is narrower is the rim that any hand-held photo loses, and is part of no piece
_MAX_KEPT_AREAS = 8
_OFF_CENTRE = 0.15  # of the grid; a piece whose middle is nearer the centre lies around it


def with_coverage(store: Store, effect: Effect, before: View) -> Effect:
    """The effect, with its inspection withheld if a large piece of the view is still unseen.

    `before` is the view without the effect. An inspection that took several photos dates from the first of them.
    """
    check, view = effect.check, effect.view
    if view is None or view.inspected_at == before.inspected_at:
        return effect
    if not (check.verdict and check.basis and check.usable and check.comparison and check.comparison.photo_to_baseline):
        return replace(effect, view=view.but(partial_inspection=None))

    inspection = _extended(store, before, check, check.basis.baseline)
    to_measured = _between_numbers(store, before, before.baseline, inspection.baseline)
    zones = transform_zones(before.zones, to_measured) if to_measured else ()
    piece: set[Cell] = set()
    for since in sorted({area.captured_at for area in inspection.areas}, reverse=True):
        piece = missing_piece(zones, [area.outline for area in inspection.areas if area.captured_at >= since])
        if not piece:
            inspected_at = max(since, before.inspected_at or since)
            return replace(effect, view=view.but(inspected_at=inspected_at, partial_inspection=None))
    return replace(
        effect,
        check=check.but(out_of_frame=_where(piece)),
        view=view.but(inspected_at=before.inspected_at, partial_inspection=inspection),
        facts={**effect.facts, "stays_due": "out_of_frame"},
    )


def _extended(store: Store, view: View, check: Check, compared_with: int) -> PartialInspection:
    """The view's partial inspection with what this check saw added, or a new one if the two cannot be lined up."""
    inspection = view.partial_inspection
    to_measured = _between_numbers(store, view, compared_with, inspection.baseline) if inspection else None
    if inspection is None or to_measured is None:
        inspection, to_measured = PartialInspection(baseline=compared_with, areas=()), IDENTITY
    assert check.comparison
    seen = [
        SeenArea(outline=transform_outline(corners(WHOLE), compose(placed, to_measured)), captured_at=check.captured_at)
        for placed in (check.comparison.photo_to_baseline, check.second_shot_to_baseline)
        if placed
    ]
    # An inspection that dated from a photo older than the interval would leave the view due all the same.
    max_age = timedelta(days=view.period_days) if view.period_days else timedelta.max
    recent = (area for area in inspection.areas if check.captured_at - area.captured_at < max_age)
    return inspection.but(areas=(*recent, *seen)[-_MAX_KEPT_AREAS:])


def _between_numbers(store: Store, view: View, one: int, other: int) -> Homography | None:
    """The homography from one of the view's baselines to another. It reads nothing if they are the same."""
    return IDENTITY if one == other else between(baseline_of(store, view, one), baseline_of(store, view, other))


def missing_piece(zones: Sequence[Zone], seen: Iterable[Outline]) -> set[Cell]:
    """The largest piece of the watched area outside all of `seen`, as cells of a grid. Empty unless it is too large."""
    outlines = [zone.polygon for zone in zones if zone.role is not Role.IGNORE] or [corners(WHOLE)]
    box = bounds(tuple(point for outline in outlines for point in outline))

    def cells(shapes: Iterable[Outline]) -> set[Cell]:
        return {cell for shape in shapes for cell in cells_inside(shape, box, _GRID_CELLS)}

    ignored = cells(zone.polygon for zone in zones if zone.role is Role.IGNORE)
    critical = cells(zone.polygon for zone in zones if zone.role is Role.CRITICAL)  # no ignore zone hides these
    watched = (cells(outlines) - ignored) | critical
    max_cells = MAX_MISSING_SHARE * len(watched)
    unseen = cells([corners(box)]) - cells(seen)
    if len(watched & unseen) <= max_cells:
        return set()
    largest = max((piece & watched for piece in _pieces(_without_rims(unseen))), key=len, default=set())
    return largest if len(largest) > max_cells else set()


def _without_rims(cells: set[Cell]) -> set[Cell]:
    """The cells that lie in a full square of `_RIM_CELLS` a side: a morphological opening."""
    squares = (set(product(range(x, x + _RIM_CELLS), range(y, y + _RIM_CELLS))) for x, y in cells)
    return {cell for square in squares if square <= cells for cell in square}


def _pieces(cells: set[Cell]) -> Iterable[set[Cell]]:
    """The connected groups of cells."""
    left = set(cells)
    while left:
        piece, edge = set[Cell](), {left.pop()}
        while edge:
            piece |= edge
            edge = left & {(x + dx, y + dy) for x, y in edge for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))}
            left -= edge
        yield piece


def _where(piece: set[Cell]) -> Message:
    """The sentence that says which part of the view is missing, and what to do."""
    right, down = (fmean(cell[axis] + 0.5 for cell in piece) / _GRID_CELLS - 0.5 for axis in (0, 1))
    if max(abs(right), abs(down)) < _OFF_CENTRE:
        return Message("The edges of the view were out of the picture. Step back and take one more photo.")
    if abs(right) > abs(down):
        part = Message("The right side") if right > 0 else Message("The left side")
    else:
        part = Message("The bottom") if down > 0 else Message("The top")
    return Message("{part} of the view was out of the picture. Take one more photo that shows it.", part=part)
