"""OpenCV's part of a job's gate: is the photo usable, did the work zones change, and did the keep zones not."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from relook import engine
from relook.checks.geometry import IDENTITY, Homography, bounds, inverse, transform_zones
from relook.checks.records.checks import storable
from relook.checks.records.proofs import Proof, Work
from relook.engine import Prepared, Settings
from relook.photos import Photo
from relook.policy import alignment, job_steps, quality
from relook.policy.framing import judge_framing
from relook.policy.ledger import Ledger, Refusal, with_causes_prefixed
from relook.results import Comparison, Region, Role, Verdict
from relook.vision import coverage
from relook.vision.arrays import Image, Mask, size_of
from relook.vision.writing import new_letters
from relook.zones import Zone

_BASELINE_AT_FAULT = "baseline_"
# Inside a work zone these may be the work itself: a plain cover, a dark and empty bay, a new white part.
_MAY_BE_THE_WORK = ("blurred", "dark", "glare", "washed_out")


@dataclass(frozen=True)
class Seen:
    proof: Proof
    comparison: Comparison | None = None
    refusal: Refusal | None = None


def see_first_photo(photo: Photo, proof: Proof, settings: Settings, ledger: Ledger) -> Seen:
    refusal = _unfit(engine.prepare(photo), settings, ledger)
    return Seen(proof, refusal=refusal) if refusal else Seen(proof.but(work=Work.UNALIGNED))


def see_step(before: Prepared, photo: Photo, proof: Proof, settings: Settings, ledger: Ledger) -> Seen:
    """Work and keep zones are compared apart, so that a change in one cannot excuse a poor view of the other."""
    pair = _Pair(before, photo, settings, ledger)
    seen, work = pair.at_work()
    unaligned = seen.reason == alignment.NO_MATCH.reason or seen.reason.startswith(_BASELINE_AT_FAULT)
    if seen.verdict in (Verdict.RETAKE, Verdict.DIFFERENT) and not unaligned:
        return Seen(proof, seen, Refusal(seen.reason, seen.message))
    if refusal := _unfit(pair.after, settings, ledger):  # the next step will start from it
        return Seen(proof, refusal=refusal)
    if (placed := seen.photo_to_baseline) is None:
        return Seen(proof.but(work=Work.UNALIGNED), seen)

    proof, seen = pair.at_keep_zones(proof.but(work=work), seen)
    if work is Work.UNCHANGED and not proof.disturbed:
        return Seen(proof, seen, job_steps.WORK_UNCHANGED)
    old = before.photos[0].working
    unwritten = job_steps.free_of_writing(
        new_letters(old, warp_onto(old, photo.working, placed)), settings.policy.gate, ledger
    )
    return Seen(proof if unwritten else proof.but(new_writing=True), seen)


def warp_onto(before: Image, after: Image, after_to_before: Homography) -> Image:
    in_pixels = np.diag([*size_of(before), 1]) @ np.reshape(after_to_before, (3, 3)) / [*size_of(after), 1]
    return cv2.warpPerspective(after, in_pixels, size_of(before), borderValue=(128, 128, 128))


@dataclass(frozen=True)
class _Pair:
    before: Prepared
    photo: Photo
    settings: Settings
    ledger: Ledger

    @cached_property
    def after(self) -> Prepared:
        return engine.prepare(self.photo)

    def at_work(self) -> tuple[Comparison, Work]:
        """With no work zone drawn the whole frame is compared, and a change may be anything, such as a tool."""
        zones = self._zones(Role.WORK)
        seen = self._both_ways(zones, "")
        if zones and seen.reason.removeprefix(_BASELINE_AT_FAULT) in _MAY_BE_THE_WORK:
            return self._around_work(), Work.UNSURE
        if seen.photo_to_baseline and job_steps.work_changed(len(_sure(seen)), self.ledger) and zones:
            return seen, Work.CHANGED
        return seen, Work.UNCHANGED if seen.verdict is Verdict.SAME else Work.UNSURE

    def at_keep_zones(self, proof: Proof, work: Comparison) -> tuple[Proof, Comparison]:
        """A keep zone counts as kept only under the verdict `same`, which alone vouches for all that it covers."""
        keep = [zone for zone in self._zones(Role.KEEP) if self._comparable(zone, work)]
        if not keep:
            return proof, work
        seen = self._both_ways((*keep, *self._blanked_work()), "keep.")
        changed = [region.zone for region in _sure(seen)]
        disturbed = [z.name for z in keep if not job_steps.undisturbed(z.name, changed.count(z.name), self.ledger)]
        kept = [zone.name for zone in keep] if seen.verdict is Verdict.SAME else []
        shown = seen if disturbed else replace(work, regions=(*seen.regions, *work.regions))
        return proof.but(kept=tuple(kept), disturbed=tuple(disturbed)), shown

    def _around_work(self) -> Comparison:
        """Whether the photo is bad is told by the rest of the frame, where nothing was meant to change."""
        blanked, floor = self._blanked_work(), self.settings.policy.framing.min_strict_share
        seen = replace(self._compared(self.before, self.photo, blanked, "around."), regions=())
        for zone in blanked if seen.photo_to_baseline else ():
            framed = _framing(coverage.area_mask([zone.polygon]), seen)
            if refusal := judge_framing(f"[{zone.name}]", framed, floor, self.ledger):
                return replace(seen, verdict=Verdict.RETAKE, reason=refusal.reason, message=refusal.instruction)
        return seen

    def _comparable(self, keep: Zone, seen: Comparison) -> bool:
        """Enough of it lies outside the work zones, and inside the photo."""
        whole, policy = coverage.area_mask([keep.polygon]), self.settings.policy
        left = cv2.subtract(whole, coverage.area_mask([zone.polygon for zone in self._zones(Role.WORK)]))
        left_share = cv2.countNonZero(left) / max(1, cv2.countNonZero(whole))
        if not job_steps.keep_comparable(keep.name, left_share, policy.gate, self.ledger):
            return False
        return job_steps.keep_in_frame(keep.name, _framing(left, seen).in_frame_share, policy.framing, self.ledger)

    def _both_ways(self, zones: tuple[Zone, ...], prefix: str) -> Comparison:
        """The engine sees what has come more surely than what has gone, and in a job things are taken out."""
        seen = self._compared(self.before, self.photo, zones, prefix)
        if not (zones and seen.photo_to_baseline) or _sure(seen):
            return seen
        carried = transform_zones(zones, inverse(seen.photo_to_baseline))
        back = self._compared(self.after, self.before.photos[0], carried, f"{prefix}back.")
        gone = tuple(_turned_round(region) for region in back.regions if region.role is not Role.WATCH)
        if not gone or (seen.regions and not _sure(back)):
            return seen
        return replace(seen, verdict=back.verdict, reason=back.reason, message=back.message, regions=gone)

    def _compared(self, prepared: Prepared, photo: Photo, zones: tuple[Zone, ...], prefix: str) -> Comparison:
        settings = replace(self.settings, zones=zones)
        return _noted(engine.comparer_for(prepared, photo, settings).from_one_shot(), self.ledger, prefix)

    def _zones(self, role: Role) -> tuple[Zone, ...]:
        return tuple(zone for zone in self.settings.zones if zone.role is role)

    def _blanked_work(self) -> tuple[Zone, ...]:
        return tuple(zone.model_copy(update={"role": Role.IGNORE}) for zone in self._zones(Role.WORK))


def _unfit(photo: Prepared, settings: Settings, ledger: Ledger) -> Refusal | None:
    """Why no step could start from this photo."""
    fitness = _noted(engine.judge_baseline(photo, replace(settings, zones=())), ledger, "next.")
    if fitness.verdict is Verdict.SAME:
        return None
    if fitness.reason == alignment.BASELINE_FEATURELESS.reason:
        return alignment.FEATURELESS
    return quality.AS_FAULT_OF_PHOTO[fitness.reason]


def _sure(seen: Comparison) -> list[Region]:
    return [region for region in seen.regions if not region.doubtful]


def _turned_round(region: Region) -> Region:
    outline = region.baseline_outline
    return replace(region, outline=outline, box=bounds(outline), baseline_outline=region.outline)


def _framing(area: Mask, seen: Comparison) -> coverage.Framing:
    return coverage.framing(area, np.reshape(seen.photo_to_baseline or IDENTITY, (3, 3)))


def _noted(seen: Comparison, ledger: Ledger, prefix: str) -> Comparison:
    """Only the decisions that an earlier look at the same pair has not noted already."""
    seen, known = storable(seen), set(ledger.decisions)
    ledger.decisions += [each.prefixed(prefix) for each in seen.decisions if each not in known]
    return with_causes_prefixed(seen, prefix)
