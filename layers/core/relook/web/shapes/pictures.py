"""A photo and an earlier one, with what it takes to lay one on the other."""

from statistics import fmean
from typing import Self

from pydantic import Field

from relook.assets.next_baseline import onto_photo
from relook.checks.geometry import Homography, Outline, transform_outline
from relook.checks.lookup import baseline_of
from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Check
from relook.platform.backends import Backend
from relook.results import Box, Point, Region
from relook.web.shapes import Shape, picture_url


class SpotOut(Shape):
    box: Box
    outline: Outline
    doubtful: bool
    nudge: Point = Field(description="Moves the earlier picture further, where depth makes the homography miss.")


class PairOut(Shape):
    """Coordinates are fractions of the later picture."""

    before_url: str
    before_baseline: int
    before_is_anchor: bool
    now_url: str
    before_to_now: Homography | None = Field(description="Row by row. Null if they could not be lined up.")
    spots: list[SpotOut] = Field(description="One for each of the check's regions.")

    @classmethod
    def of(cls, backend: Backend, check: Check, *, anchor: bool = False) -> Self | None:
        """The check's photo and what its regions were found against, or with `anchor` its long-term anchor."""
        if not (check.basis and check.basis.baseline and check.evidence) or check.photos_expired:
            return None
        before = baseline_of(backend.store, check, check.basis.anchor if anchor else check.found_against)
        to_now = onto_photo(backend.store, before, check)
        exact = to_now if before.number == check.found_against else None
        return cls(
            before_url=_url(backend, before),
            before_baseline=before.number,
            before_is_anchor=anchor or check.reason == "drift",
            now_url=picture_url(backend, check.evidence) or "",
            before_to_now=to_now,
            spots=[SpotOut.like(region, nudge=_nudge(region, exact)) for region in check.regions],
        )


def _url(backend: Backend, baseline: Baseline) -> str:
    return picture_url(backend, baseline.references[0]) or ""


def _nudge(region: Region, to_now: Homography | None) -> Point:
    """A region's two outlines match corner for corner, so their mean offset is what the homography leaves."""
    landed = transform_outline(region.baseline_outline, to_now) if to_now else ()
    if not landed or len(landed) != len(region.outline):
        return 0.0, 0.0
    x, y = (fmean(p[axis] for p in region.outline) - fmean(p[axis] for p in landed) for axis in (0, 1))
    return round(x, 4), round(y, 4)
