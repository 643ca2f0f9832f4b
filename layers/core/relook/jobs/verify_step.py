"""OpenCV's part in a job: is the photo usable, did the work zones change, and did the keep zones stay as they were."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from relook import engine
from relook.checks.geometry import IDENTITY, Homography, bounds, corners, inverse, transform_zones
from relook.checks.records.checks import storable
from relook.checks.records.proofs import Proof, Work
from relook.engine import Prepared, Settings
from relook.photos import Photo
from relook.policy import alignment, job_steps, quality
from relook.policy.framing import judge_framing
from relook.policy.ledger import Ledger, Refusal, with_causes_prefixed
from relook.results import Box, Comparison, Region, Role, Verdict
from relook.vision import coverage
from relook.vision.arrays import Image, Mask, size_of
from relook.vision.coverage import area_mask
from relook.vision.outlines import outline_near
from relook.vision.writing import new_letters
from relook.zones import Zone

_BASELINE_AT_FAULT = "baseline_"
# Inside a work zone these may be the work itself: a plain cover, a dark and empty bay, a new white part.
_MAY_BE_THE_WORK = ("blurred", "dark", "glare", "washed_out")


@dataclass(frozen=True)
class PhotoResult:
    """What OpenCV found in a job's photo, and why the photo is refused if it is."""

    proof: Proof
    comparison: Comparison | None = None
    refusal: Refusal | None = None


def check_first_photo(photo: Photo, proof: Proof, settings: Settings, ledger: Ledger) -> PhotoResult:
    """Refuses a job's first photo if no step could start from it.

    A simple job's is kept however poor, since the work may be done by now. Its supervisor sees it.
    """
    refusal = why_unfit(engine.prepare(photo), settings, ledger)
    return (
        PhotoResult(proof, refusal=refusal)
        if refusal and not proof.sign_off
        else PhotoResult(proof.but(work=Work.UNALIGNED))
    )


def check_step_photo(before: Prepared, photo: Photo, proof: Proof, settings: Settings, ledger: Ledger) -> PhotoResult:
    """Compares a step's photo with the photo that the step started from.

    Work zones and keep zones are compared apart, so that a change in one cannot excuse a poor view of the other.
    """
    pair = _Pair(before, photo, settings, ledger)
    comparison, work = pair.compare_work_zones()
    unaligned = comparison.reason == alignment.NO_MATCH.reason or comparison.reason.startswith(_BASELINE_AT_FAULT)
    if comparison.verdict in (Verdict.RETAKE, Verdict.DIFFERENT) and not unaligned:
        return PhotoResult(proof, comparison, Refusal(comparison.reason, comparison.message))
    if refusal := why_unfit(pair.after, settings, ledger):  # the next step will start from it
        return PhotoResult(proof, refusal=refusal)
    if (photo_to_before := comparison.photo_to_baseline) is None:
        return PhotoResult(proof.but(work=Work.UNALIGNED), comparison)

    proof, comparison = pair.compare_keep_zones(proof.but(work=work), comparison)
    if work is Work.UNCHANGED and not (proof.disturbed or proof.sign_off):  # some repairs do not show
        return PhotoResult(proof, comparison, job_steps.WORK_UNCHANGED)
    old = before.photos[0].working
    unwritten = job_steps.free_of_writing(
        new_letters(old, warp_onto(old, photo.working, photo_to_before)), settings.policy.gate, ledger
    )
    return PhotoResult(proof if unwritten else proof.but(new_writing=True), comparison)


def warp_onto(before: Image, after: Image, after_to_before: Homography) -> Image:
    """The `after` picture in the frame of `before`, grey where it shows nothing."""
    in_pixels = np.diag([*size_of(before), 1]) @ np.reshape(after_to_before, (3, 3)) / [*size_of(after), 1]
    return cv2.warpPerspective(after, in_pixels, size_of(before), borderValue=(128, 128, 128))


@dataclass(frozen=True)
class _Pair:
    """The photo that a step started from, and the photo that is to prove it."""

    before: Prepared
    photo: Photo
    settings: Settings
    ledger: Ledger

    @cached_property
    def after(self) -> Prepared:
        return engine.prepare(self.photo)

    def compare_work_zones(self) -> tuple[Comparison, Work]:
        """The comparison of the work zones, and whether they changed.

        With none drawn the whole frame is compared, and the answer is at best unsure: the change may be a tool left
        there.
        """
        zones = self._zones(Role.WORK)
        comparison = self._compare_both_ways(zones, "")
        if zones and comparison.reason.removeprefix(_BASELINE_AT_FAULT) in _MAY_BE_THE_WORK:
            return self._compare_around_work(), Work.UNSURE
        if (
            comparison.photo_to_baseline
            and job_steps.work_changed(len(_sure_regions(comparison)), self.ledger)
            and zones
        ):
            return comparison, Work.CHANGED
        return comparison, Work.UNCHANGED if comparison.verdict is Verdict.SAME else Work.UNSURE

    def compare_keep_zones(self, proof: Proof, work: Comparison) -> tuple[Proof, Comparison]:
        """The proof with the keep zones that were kept and disturbed, and the comparison to show.

        A zone counts as kept only under the verdict `same`, since no other verdict covers the whole zone.
        """
        keep = [zone for zone in self._zones(Role.KEEP) if self._is_comparable(zone, work)]
        if not keep:
            return proof, work
        comparison = self._compare_both_ways((*keep, *self._blanked_work()), "keep.")
        changed = [region.zone for region in _sure_regions(comparison)]
        disturbed = [z.name for z in keep if not job_steps.undisturbed(z.name, changed.count(z.name), self.ledger)]
        kept = [zone.name for zone in keep] if comparison.verdict is Verdict.SAME else []
        shown = comparison if disturbed else replace(work, regions=(*comparison.regions, *work.regions))
        return proof.but(kept=tuple(kept), disturbed=tuple(disturbed)), shown

    def _compare_around_work(self) -> Comparison:
        """The comparison of all but the work zones, which tells a bad photo from work that looks plain or dark."""
        blanked, floor = self._blanked_work(), self.settings.policy.framing.min_strict_share
        comparison = replace(self._compare(self.before, self.photo, blanked, "around."), regions=())
        for zone in blanked if comparison.photo_to_baseline else ():
            framed = _framing(coverage.area_mask([zone.polygon]), comparison)
            if refusal := judge_framing(f"[{zone.name}]", framed, floor, self.ledger):
                return replace(comparison, verdict=Verdict.RETAKE, reason=refusal.reason, message=refusal.instruction)
        return comparison

    def _is_comparable(self, keep: Zone, comparison: Comparison) -> bool:
        """Whether enough of the keep zone lies outside the work zones and inside the photo."""
        whole, policy = coverage.area_mask([keep.polygon]), self.settings.policy
        left = cv2.subtract(whole, coverage.area_mask([zone.polygon for zone in self._zones(Role.WORK)]))
        left_share = cv2.countNonZero(left) / max(1, cv2.countNonZero(whole))
        if not job_steps.keep_comparable(keep.name, left_share, policy.gate, self.ledger):
            return False
        return job_steps.keep_in_frame(
            keep.name, _framing(left, comparison).in_frame_share, policy.framing, self.ledger
        )

    def _compare_both_ways(self, zones: tuple[Zone, ...], prefix: str) -> Comparison:
        """Compares the zones, and again in reverse if no sure change was found.

        The engine finds what was added more surely than what was removed, and a job often removes things.
        """
        comparison = self._compare(self.before, self.photo, zones, prefix)
        if not (zones and comparison.photo_to_baseline) or _sure_regions(comparison):
            return comparison
        carried = transform_zones(zones, inverse(comparison.photo_to_baseline))
        back = self._compare(self.after, self.before.photos[0], carried, f"{prefix}back.")
        gone = tuple(_reversed(region) for region in back.regions if region.role is not Role.WATCH)
        if not gone or (comparison.regions and not _sure_regions(back)):
            return comparison
        return replace(comparison, verdict=back.verdict, reason=back.reason, message=back.message, regions=gone)

    def _compare(self, prepared: Prepared, photo: Photo, zones: tuple[Zone, ...], prefix: str) -> Comparison:
        settings = replace(self.settings, zones=zones)
        return _record_decisions(engine.comparer_for(prepared, photo, settings).from_one_shot(), self.ledger, prefix)

    def _zones(self, role: Role) -> tuple[Zone, ...]:
        return tuple(zone for zone in self.settings.zones if zone.role is role)

    def _blanked_work(self) -> tuple[Zone, ...]:
        return tuple(zone.model_copy(update={"role": Role.IGNORE}) for zone in self._zones(Role.WORK))


def why_unfit(photo: Prepared, settings: Settings, ledger: Ledger) -> Refusal | None:
    """Why no step could start from this photo, or None if one can."""
    fitness = _record_decisions(engine.judge_baseline(photo, replace(settings, zones=())), ledger, "next.")
    if fitness.verdict is Verdict.SAME:
        return None
    if fitness.reason == alignment.BASELINE_FEATURELESS.reason:
        return alignment.FEATURELESS
    return quality.AS_FAULT_OF_PHOTO[fitness.reason]


def _sure_regions(comparison: Comparison) -> list[Region]:
    return [region for region in comparison.regions if not region.doubtful]


def _reversed(region: Region) -> Region:
    """A region of a reversed comparison, with its two outlines swapped back."""
    outline = region.baseline_outline
    return replace(region, outline=outline, box=bounds(outline), baseline_outline=region.outline)


def _framing(area: Mask, comparison: Comparison) -> coverage.Framing:
    return coverage.framing(area, np.reshape(comparison.photo_to_baseline or IDENTITY, (3, 3)))


def _record_decisions(comparison: Comparison, ledger: Ledger, prefix: str) -> Comparison:
    """Adds the comparison's new decisions to the ledger under a prefix, and returns it with its causes prefixed."""
    comparison, known = storable(comparison), set(ledger.decisions)
    ledger.decisions += [each.prefixed(prefix) for each in comparison.decisions if each not in known]
    return with_causes_prefixed(comparison, prefix)


def outline_of_box(image: Image, name: str, box: Box) -> Zone:
    """The outline of the thing at the box, or the box itself where that outline is not believable."""
    if len(outline := outline_near(image, box)) >= 3:
        boxed, cut = area_mask([corners(box)]), area_mask([outline])
        shared, joint = int(np.count_nonzero(boxed & cut)), int(np.count_nonzero(boxed | cut))
        if job_steps.outline_fits(shared / max(1, joint)):
            return Zone(name=name, polygon=outline)
    return Zone(name=name, polygon=corners(box))
