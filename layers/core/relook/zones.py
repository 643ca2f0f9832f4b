"""Zones: the parts of a baseline that are watched, worked on, kept or ignored."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, model_validator

from relook.messages import Message
from relook.results import Role

Fraction = Annotated[float, Field(ge=0, le=1)]

MAX_ZONES = 64
MIN_ZONE_SHARE = 1e-4  # about 9 by 9 pixels of a working copy


class Zone(BaseModel):
    """A polygon in fractions of the upright baseline (its first photo, where it has several)."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    role: Role = Role.WATCH
    polygon: tuple[tuple[Fraction, Fraction], ...] = Field(min_length=3, max_length=256)
    name: str = Field(default="", max_length=80)

    @model_validator(mode="after")
    def _encloses_something(self) -> Self:
        edges = zip(self.polygon, self.polygon[1:] + self.polygon[:1], strict=True)
        if abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in edges)) / 2 < MIN_ZONE_SHARE:
            raise ValueError(Message("the polygon encloses almost nothing, or crosses itself"))
        return self


ZONES: TypeAdapter[tuple[Zone, ...]] = TypeAdapter(Annotated[tuple[Zone, ...], Field(max_length=MAX_ZONES)])
