"""Turns the places where a part passes its limits into regions on its photo."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from relook.engine.parts.model import PartModel, strays_of
from relook.engine.parts.stage import Laid
from relook.policy import parts as rules
from relook.policy.change import ChangeLevel
from relook.policy.ledger import Ledger
from relook.results import Kind, Region, Role, Severity
from relook.vision.appearance import length_px
from relook.vision.arrays import Floats, Mask, resized, sample, size_of
from relook.vision.coverage import area_mask
from relook.vision.geometry import as_points, to_fractions, transformed
from relook.vision.parts import flaws
from relook.vision.parts.pose import lay
from relook.vision.parts.variation import Signs, Specimen
from relook.vision.patches import outline_of
from relook.zones import Zone

MOST_REGIONS = 8


@dataclass(frozen=True)
class Findings:
    model: PartModel
    laid: Laid
    specimen: Specimen

    @property
    def photo_to_first(self) -> Floats:
        """Between fractions."""
        stencil = self.model.good.stage.stencil
        to_photo = to_fractions(self.laid.figure.size) @ self.laid.canvas_to_photo
        return np.asarray(to_fractions(stencil.figure.size) @ stencil.canvas_to_first @ np.linalg.inv(to_photo))

    @cached_property
    def _solid(self) -> Mask:
        laid, size = self.laid, size_of(self.specimen.image)
        return self.specimen.bent(lay(laid.figure.solid, laid.canvas_to_photo, size, cv2.INTER_NEAREST))

    @property
    def reshaped_share(self) -> float:
        """Of the part: the lesser of the material added and the material lost. A defect is mostly one or the other."""
        face, play_px = self.model.good.stage.face, self.model.good.variation.play_px
        added, broken, pierced = flaws.material_changes(np.ones_like(face), self._solid, face, play_px)
        return min(added, broken + pierced) / cv2.countNonZero(face)

    def regions(self, ratios: Signs, ledger: Ledger) -> list[Region]:
        policy, size = self.model.policy, size_of(self.specimen.image)
        for sign, each in ratios.items():
            rules.standing_of(f"{sign}_ratio", float(each.max()), policy, ledger)
        floor = min(policy.clear_ratio, policy.defect_ratio)
        places = flaws.places_over(np.max(list(ratios.values()), axis=0), floor, size, MOST_REGIONS)
        found = [*(self._flaw(place, ledger) for place in places), self._stray(ledger)]
        if len(places) == MOST_REGIONS and not any(found):  # what was not looked at is not allowed
            found.append(self._flaw(places[-1], ledger, allowable=False))
        return sorted(filter(None, found), key=lambda each: (each.doubtful, -each.score))

    def _flaw(self, place: flaws.Place, ledger: Ledger, *, allowable: bool = True) -> Region | None:
        policy, zone = self.model.policy, self._zone(place.mask)
        role = zone.role if zone else Role.WATCH
        mask, flaw = self._measured(place.mask)
        kind, severity = rules.name_flaw(flaw, role, policy, ledger)
        if (
            allowable
            and severity is not Severity.CRITICAL
            and rules.is_allowed(flaw, self.model.mm_per_px, policy, ledger)
        ):
            return None
        outline_px = outline_of(place.mask | mask if kind is Kind.MISSING_PART else mask)
        if self.specimen.moves is not None:
            moves = cv2.resize(self.specimen.moves, size_of(mask))
            outline_px = outline_px + sample(moves, outline_px[None])[0]
        outline = transformed(outline_px, to_fractions(self.laid.figure.size) @ self.laid.canvas_to_photo)
        doubtful = rules.standing_of("ratio", place.ratio, policy, Ledger()) is ChangeLevel.DOUBTFUL
        return self._region(outline, place.ratio, kind, severity, doubtful=doubtful, zone=zone)

    def _measured(self, place: Mask) -> tuple[Mask, rules.Flaw]:
        good, image = self.model.good, self.specimen.image
        stage, area = good.stage, cv2.countNonZero(good.stage.face)
        nearest = min((each.image for each in good.variation.good), key=lambda each: cv2.norm(each, image, mask=place))
        mask = flaws.traced(place, image, nearest)
        added, broken, pierced = flaws.material_changes(place, self._solid, stage.face, good.variation.play_px)
        return mask, rules.Flaw(
            added_share=added / area,
            broken_share=broken / area,
            pierced_share=pierced / area,
            edges_kept=flaws.edges_kept(place, image, nearest),
            elongation=flaws.elongation(mask),
            span_share=length_px(mask) / max(stage.size),
            length_px=length_px(mask) * stage.given_px,
        )

    def _stray(self, ledger: Ledger) -> Region | None:
        good, limit = self.model.good, self.model.policy.max_stray_share
        strays = strays_of(good.stage, self.laid)
        if strays.shape == good.clutter.shape:
            strays &= 1 - good.clutter
        piece = flaws.largest_piece(strays & resized(self.model.watched, size_of(strays)) // 128)
        share = cv2.countNonZero(piece) / piece.size
        if ledger.at_most("stray_share", share, limit, "clear", "stray"):
            return None
        outline = transformed(outline_of(piece), to_fractions(size_of(piece)))
        return self._region(outline, 1 + share / max(limit, share / 10), Kind.FOREIGN_OBJECT, Severity.MEDIUM)

    def _zone(self, place: Mask) -> Zone | None:
        stage = self.model.good.stage
        zones = (zone for zone in self.model.settings.zones if zone.role is not Role.IGNORE)
        touched = [zone for zone in zones if (stage.from_first(area_mask([zone.polygon])) & place).any()]
        return min(touched, key=lambda zone: zone.role is not Role.CRITICAL, default=None)

    def _region(
        self,
        outline: Floats,
        ratio: float,
        kind: Kind,
        severity: Severity,
        *,
        doubtful: bool = False,
        zone: Zone | None = None,
    ) -> Region:
        half_px = 0.5 / np.array(self.laid.figure.size)
        (x0, y0), (x1, y1) = as_points(np.array([outline.min(axis=0) - half_px, outline.max(axis=0) + half_px]))
        return Region(
            box=(x0, y0, x1, y1),
            outline=as_points(outline),
            score=score_of(ratio),
            kind=kind,
            severity=severity,
            doubtful=doubtful,
            baseline_outline=as_points(transformed(outline, self.photo_to_first)),
            role=zone.role if zone else Role.WATCH,
            zone=zone.name if zone else "",
        )


def score_of(ratio: float) -> float:
    """A half at the limit."""
    return round(ratio**3 / (1 + ratio**3), 4)
