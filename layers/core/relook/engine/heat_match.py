"""Compares a thermal picture with one reference: aligns them by their structure, and judges each spot that differs."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from relook.engine.describe import Description, with_severity
from relook.engine.prepared import Reference
from relook.engine.reference_match import Overlap, overlap_reference
from relook.engine.settings import Settings
from relook.engine.verdicts import region_of, zone_under
from relook.photos import Photo
from relook.policy import kinds
from relook.policy import quality as quality_rules
from relook.policy import thermal as rules
from relook.policy.change import ChangeLevel, judge_shift
from relook.policy.ledger import Ledger, Refusal
from relook.results import Decision, Heat, Kind, Region, Role
from relook.vision import heat
from relook.vision.arrays import Floats, Mask, resized, shrunk, size_of
from relook.vision.frame import Frame
from relook.vision.heat import HeatPair, Spot
from relook.vision.palettes import read_levels
from relook.vision.quality import Quality, measure

NO_TEMPERATURES = Refusal(
    "no_temperatures",
    "The baseline holds temperatures, and this photo holds none. Send the camera's own file, not a screenshot.",
)
READ_PX = 640  # the long side at which a palette is read
LEAST_PATTERN_PX = 5  # what is narrower in a palette is the fringe of an overlay, or of JPEG's colours


@dataclass(frozen=True)
class HeatPicture:
    """What is measured in one thermal photo."""

    photo: Photo

    @cached_property
    def values(self) -> Floats:
        """Its temperatures, or else the levels of its palette."""
        celsius = self.photo.celsius
        return read_levels(shrunk(self.photo.working, READ_PX)) if celsius is None else celsius

    @cached_property
    def frame(self) -> Frame:
        """Its structure, without the palette's colours and the camera's overlays."""
        return Frame(heat.structure(self.values, Frame.of(self.photo.working).size))

    @cached_property
    def quality(self) -> Quality:
        sides = self.photo.working.shape[:2]
        return replace(measure(self.frame.image), long_side_px=max(sides), short_side_px=min(sides))


@dataclass(frozen=True)
class HeatMatch:
    """A thermal photo against one reference."""

    overlap: Overlap
    compared: Mask  # on the scorer's squares
    regions: tuple[Region, ...]
    decisions: tuple[Decision, ...]
    largest_change: float
    usual_rise_k: float | None  # of the median pixel; None unless both hold temperatures
    overall_rise_k: float | None  # the same, if the weather does not explain it


def match_heat(reference: Reference, picture: HeatPicture, settings: Settings, ledger: Ledger) -> HeatMatch | Refusal:
    """The photo's spots against the reference, or why it cannot be compared with it."""
    earlier = HeatPicture(reference.photo)
    as_structure = Reference(reference.photo, earlier.frame, earlier.quality, reference.to_first)
    overlap = overlap_reference(as_structure, picture.frame, picture.quality, settings, ledger)
    if isinstance(overlap, Refusal):
        return overlap
    in_degrees = reference.photo.celsius is not None
    if in_degrees and picture.photo.celsius is None:
        return NO_TEMPERATURES
    pair = HeatPair.of(picture.values, earlier.values, overlap.alignment.overlay, earlier.frame.size)
    watched = cv2.resize(overlap.watched, size_of(pair.now), interpolation=cv2.INTER_NEAREST)
    compared = (resized(pair.known * np.uint8(255), size_of(overlap.watched)) > 127).view(np.uint8)
    if not pair.samples(watched)[0].any():
        return HeatMatch(overlap, compared * 0, (), tuple(ledger.decisions), np.inf, None, None)
    if not in_degrees and picture.photo.celsius is not None:
        pair = heat.in_baselines_palette(pair)
    judge = (_DegreesJudge if in_degrees else _PatternJudge)(overlap, settings, ledger)
    expected = judge.expected(pair)
    least_px = 1 if in_degrees else LEAST_PATTERN_PX
    spots, largest = heat.find_spots(pair, expected, watched, judge.floor, settings.policy.thermal.edge_share, least_px)
    # Blur flattens what is there, so it can explain any spot but a new and plainly warmer one.
    if not any(
        each.change > 0 and each.over_surroundings > 0 and each.least_change >= 2 * judge.limit for each in spots
    ):
        kept = heat.detail_kept(pair, expected)
        if refusal := quality_rules.judge_heat_detail(kept, settings.policy.quality, ledger):
            return refusal
    if not spots:
        judge.level(largest)
    regions = [judge.region(each) for each in spots[: settings.policy.change.most_regions]]
    usual_rise_k, overall_rise_k = pair.usual_rise if in_degrees else None, None
    if usual_rise_k is not None and not rules.is_weather(usual_rise_k, settings.policy.thermal, ledger):
        overall_rise_k, largest = usual_rise_k, max(largest, abs(usual_rise_k))
        regions.insert(
            sum(not each.doubtful for each in regions), _whole_view(overlap, pair, watched, settings, ledger)
        )
    return HeatMatch(overlap, compared, tuple(regions), tuple(ledger.decisions), largest, usual_rise_k, overall_rise_k)


@dataclass(frozen=True)
class _PatternJudge:
    """Judges spots in levels of the photo's palette."""

    overlap: Overlap
    settings: Settings
    ledger: Ledger

    @property
    def limit(self) -> float:
        return self.settings.policy.change.changed_heat_levels

    @property
    def floor(self) -> float:
        return self.limit * self.settings.policy.change.doubtful_shift_share

    def expected(self, pair: HeatPair) -> Floats:
        return heat.in_todays_scale(pair)

    def level(self, change: float) -> ChangeLevel:
        return judge_shift("heat_levels", change, self.limit, self.floor / self.limit, self.ledger)

    def region(self, spot: Spot) -> Region:
        doubtful, cause = self.level(spot.least_change) is not ChangeLevel.CHANGED, self.ledger.latest
        zone = zone_under(self.overlap, _on_squares(spot.mask, self.overlap), self.settings)
        is_hot = spot.change > 0 and spot.over_surroundings > 0
        is_hot = is_hot and rules.is_a_spot(float(spot.mask.mean()), self.settings.policy.thermal, self.ledger)
        description = self.describe(spot, Kind.HOT_SPOT if is_hot else Kind.OTHER, zone.role)
        score = spot.least_change / (spot.least_change + self.limit / 4)  # 0.8 at the limit, as a change's score is
        return region_of(self.overlap, description, zone, score, cause, doubtful=doubtful)

    def describe(self, spot: Spot, kind: Kind, role: Role) -> Description:
        return with_severity(spot.mask, kinds.Naming(kind, 0), role, self.settings, self.ledger)


class _DegreesJudge(_PatternJudge):
    """Judges spots in kelvin."""

    @property
    def limit(self) -> float:
        return self.settings.policy.thermal.changed_rise_k

    @property
    def floor(self) -> float:
        return min(self.limit, self.settings.policy.thermal.doubtful_rise_k)

    def expected(self, pair: HeatPair) -> Floats:
        policy = self.settings.policy.thermal
        return heat.in_todays_weather(pair, policy.max_weather_gain, policy.max_weather_tilt_k)

    def level(self, change: float) -> ChangeLevel:
        return rules.judge_change(change, self.settings.policy.thermal, self.ledger)

    def region(self, spot: Spot) -> Region:
        return replace(super().region(spot), heat=_heat(spot.peak, spot.over_surroundings, spot.over_baseline))

    def describe(self, spot: Spot, kind: Kind, role: Role) -> Description:
        policy, severity = self.settings.policy, self.settings.policy.thermal.changed_severity
        if spot.change > 0:
            severity = rules.grade_rise(spot.change, spot.over_surroundings, policy.thermal, self.ledger)
        return Description(spot.mask, kind, kinds.in_zone(severity, role, policy.severity))


def _whole_view(overlap: Overlap, pair: HeatPair, watched: Mask, settings: Settings, ledger: Ledger) -> Region:
    """All that was compared as one region, for a view that has warmed or cooled as a whole. That is no hot spot."""
    mask = (pair.known & (watched > 0)).view(np.uint8)
    zone = zone_under(overlap, _on_squares(mask, overlap), settings)
    severity = kinds.in_zone(settings.policy.thermal.changed_severity, zone.role, settings.policy.severity)
    region = region_of(overlap, Description(mask, Kind.OTHER, severity), zone, 1, ledger.latest, doubtful=False)
    return replace(region, heat=_heat(float(np.nanmax(pair.unblended[mask > 0])), 0, pair.usual_rise))


def _on_squares(mask: Mask, overlap: Overlap) -> Mask:
    """The scorer's squares that a mask touches."""
    size = size_of(overlap.watched)
    return (cv2.resize(mask.astype(np.float32), size, interpolation=cv2.INTER_AREA) > 0).view(np.uint8)


def _heat(*degrees: float) -> Heat:
    return Heat(*(round(each, 1) + 0.0 for each in degrees))
