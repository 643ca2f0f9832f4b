"""A view's wear since its long-term anchor."""

from datetime import datetime
from typing import Self

from pydantic import Field

from relook.assets.next_baseline import wear_of
from relook.checks.lookup import baseline_of
from relook.checks.records.checks import Check
from relook.checks.records.subjects import View
from relook.platform.backends import Backend
from relook.platform.records import load
from relook.web.shapes import Shape
from relook.web.shapes.pictures import PairOut


class WearPointOut(Shape):
    check_id: str
    captured_at: datetime
    changed_share: float = Field(description="Of the picture: confirmed since the anchor, or logged by this check.")
    fading: float | None = Field(description="The largest even shift in contrast, colour or heat. 1 raises a doubt.")


class WearOut(Shape):
    anchor: int
    since: datetime | None
    points: list[WearPointOut] = Field(description="The latest inspections, oldest first.")
    pair: PairOut | None = Field(description="The anchor, and the latest photo.")

    @classmethod
    def of(cls, backend: Backend, view: View) -> Self:
        if not view.baseline:
            return cls(anchor=0, since=None, points=[], pair=None)
        points = wear_of(backend, view)
        latest = load(backend.store, Check, Check.at(points[-1].check_id)) if points else None
        return cls(
            anchor=view.anchor,
            since=baseline_of(backend.store, view, view.anchor).created_at,
            points=[WearPointOut.like(point) for point in points],
            pair=PairOut.of(backend, latest, anchor=True) if latest else None,
        )
