"""What a view asks of a comparison, beside its photos."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2

from relook.policy import Policy
from relook.policy.quality import QualityPolicy
from relook.results import Mode, Role
from relook.vision.arrays import Mask
from relook.vision.coverage import area_mask
from relook.zones import Zone

WHOLE_FRAME = Zone(polygon=((0, 0), (1, 0), (1, 1), (0, 1)))


@dataclass(frozen=True)
class Area:
    """What one zone watches: its polygon, less what is ignored."""

    zone: Zone
    label: str  # what sets its decisions apart from those of other zones
    mask: Mask


@dataclass(frozen=True)
class Settings:
    """A view's zones and thresholds, and what kind of picture it shows."""

    zones: tuple[Zone, ...] = ()
    policy: Policy = field(default_factory=Policy)
    thermal: bool = False
    mode: Mode = Mode.AUTO

    @property
    def quality_policy(self) -> QualityPolicy:
        return self.policy.quality.for_thermal() if self.thermal else self.policy.quality

    @property
    def zoned(self) -> bool:
        """Whether zones say what is watched. Ignore zones alone leave the rest of the frame watched."""
        return any(zone.role is not Role.IGNORE for zone in self.zones)

    @cached_property
    def areas(self) -> tuple[Area, ...]:
        """The watched areas: one for each zone, or the whole frame.

        An ignore zone blanks out any but a critical one.
        """
        ignored = area_mask([zone.polygon for zone in self.zones if zone.role is Role.IGNORE])
        labelled = [(zone, f"[{zone.name or number}]") for number, zone in enumerate(self.zones, 1)]
        areas = []
        for zone, label in labelled if self.zoned else [(WHOLE_FRAME, "")]:
            drawn = area_mask([zone.polygon])
            mask = drawn if zone.role is Role.CRITICAL else cv2.subtract(drawn, ignored)
            if mask.any():
                areas.append(Area(zone, label, mask))
        return tuple(areas)

    @cached_property
    def watched(self) -> Mask:
        """The mask of all the watched areas together."""
        watched = area_mask([])
        for area in self.areas:
            watched |= area.mask
        return watched
