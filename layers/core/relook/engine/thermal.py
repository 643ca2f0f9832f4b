"""Compares thermal pictures: by their temperatures if both hold them, and otherwise by their pattern."""

from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from relook.engine import verdicts
from relook.engine.baseline_match import most_telling, usable_references
from relook.engine.heat_match import HeatMatch, HeatPicture, match_heat
from relook.engine.prepared import Prepared
from relook.engine.settings import Settings
from relook.messages import Message
from relook.photos import Photo
from relook.policy.change import changes_found
from relook.policy.framing import compared_enough
from relook.policy.ledger import Ledger, Refusal
from relook.results import Comparison, Mode, Region, Temperatures, Verdict
from relook.vision import coverage
from relook.vision.arrays import Mask, square

SAME_PATTERN = "same_pattern"
_OF_THE_FIRST_SHOT = ("decisions", "photo_size", "photo_to_baseline", "temperatures")
_MILDEST_FIRST = (Verdict.SAME, Verdict.UNSURE, Verdict.CHANGED, Verdict.RETAKE)


def is_thermal(prepared: Prepared, photo: Photo, settings: Settings) -> bool:
    """Whether the pictures are compared as heat: if any holds temperatures, or the settings say so of a scene."""
    is_radiometric = any(each.celsius is not None for each in (photo, *prepared.photos))
    return is_radiometric or (settings.thermal and settings.mode is not Mode.PART)


def match_thermal(prepared: Prepared, photo: Photo, settings: Settings, ledger: Ledger) -> list[HeatMatch] | Refusal:
    """The photo's match with each reference that it fits. Those that are of its own kind exclude the others."""
    settings = replace(settings, thermal=True)
    references = usable_references(prepared, settings, ledger)
    if isinstance(references, Refusal):
        return references
    has_temperatures = photo.celsius is not None
    references = [each for each in references if (each.photo.celsius is not None) == has_temperatures] or references
    picture, matches, refusals = HeatPicture(photo), [], []
    usable = list(ledger.decisions)
    for reference in references:
        own_ledger = Ledger(list(usable))
        outcome = match_heat(reference, picture, settings, own_ledger)
        if isinstance(outcome, Refusal):
            refusals.append(outcome)
            ledger.decisions += own_ledger.decisions[len(usable) :]
        else:
            matches.append(outcome)
    return matches or most_telling(refusals)


@dataclass
class ThermalComparer:
    """The steps of `SceneComparer`, for a thermal view. Heat is measured directly, so there is no closer look.

    The answer is that of the reference which explains the photo best, unless another shows a change beyond its reach.
    """

    prepared: Prepared
    photo: Photo
    settings: Settings

    def __post_init__(self) -> None:
        self.photo, ledger = self.photo.at_bit_depth(self.prepared.bit_depth), Ledger()
        matches = match_thermal(self.prepared, self.photo, self.settings, ledger)
        self._match: HeatMatch | None = None
        if isinstance(matches, Refusal):
            result = verdicts.refuse(matches, self.photo, ledger)
        else:
            self._match, result = self._choose(matches)
        self._result = replace(result, temperatures=temperatures_of(self.photo))

    def first(self) -> Comparison:
        return self._result

    from_one_shot = first

    def closer(self, first: Comparison) -> Comparison:
        return first

    def again(self, first: Comparison, second: Photo) -> Comparison:
        """Settles `unsure` with a second shot, which clears a doubt only by showing that spot to be as before."""
        if first.verdict is not Verdict.UNSURE:
            return first
        other = ThermalComparer(self.prepared, second, self.settings)
        seen = other.first()
        first = replace(first, decisions=(*first.decisions, *(each.prefixed("second_") for each in seen.decisions)))
        if other._match is None or seen.verdict is Verdict.RETAKE:
            message = verdicts.second_shot_unusable(seen.message)
            return replace(first, reason=verdicts.SECOND_UNUSABLE, message=message)
        if seen.verdict is Verdict.SAME and all(self._shows(other._match, each) for each in first.regions):
            return replace(seen, **{name: getattr(first, name) for name in _OF_THE_FIRST_SHOT})
        sure = coverage.area_mask([each.baseline_outline for each in seen.regions if not each.doubtful])
        regions = tuple(replace(each, doubtful=not (_area_of(each) & sure).any()) for each in first.regions)
        if count := sum(not each.doubtful for each in regions):
            regions = tuple(sorted(regions, key=lambda each: each.doubtful))
            message = changes_found(count)
            return replace(first, verdict=Verdict.CHANGED, reason="change_found", message=message, regions=regions)
        reason = verdicts.SEEN_ONCE if sure.any() else "doubtful_in_both" if regions else first.reason
        return replace(first, reason=reason, message=verdicts.DOUBTS[reason])

    def _choose(self, matches: list[HeatMatch]) -> tuple[HeatMatch, Comparison]:
        def mildness(answer: tuple[HeatMatch, Comparison]) -> tuple[int, float]:
            match, result = answer
            unseen = result.verdict is Verdict.UNSURE and not result.regions  # which must not hide another's change
            return _MILDEST_FIRST.index(Verdict.RETAKE if unseen else result.verdict), match.largest_change

        answers = sorted(((each, self._conclude(each)) for each in matches), key=mildness)
        mildest, result = answers[0]
        if result.verdict is not Verdict.CHANGED:
            for match, other in answers[1:]:
                if any(not each.doubtful and not self._shows(mildest, each) for each in other.regions):
                    return match, other
        return mildest, result

    def _shows(self, match: HeatMatch, region: Region) -> bool:
        """Whether a match compared the place of a region that another one found."""
        compared = coverage.area_under(match.compared, match.overlap.on_first.squares_xy)
        return bool(compared[_area_of(region) > 0].mean() >= self.settings.policy.change.min_shown_share)

    def _conclude(self, match: HeatMatch) -> Comparison:
        settings, overlap, regions = self.settings, match.overlap, match.regions
        ledger = Ledger(list(match.decisions))
        share = verdicts.compared_share(overlap, match.compared, settings.watched)
        refusal = verdicts.out_of_frame(overlap, settings, ledger)
        if count := sum(not each.doubtful for each in regions):
            verdict, reason, message = Verdict.CHANGED, "change_found", changes_found(count)
            if match.overall_rise_k is not None:
                reason, message = _all_over(match.overall_rise_k)
        elif refusal:
            verdict, reason, message, regions = Verdict.RETAKE, refusal.reason, refusal.instruction, ()
        elif regions or not self._compared_enough(match, ledger):
            verdict, reason = Verdict.UNSURE, "doubtful_region" if regions else verdicts.PARTLY_HIDDEN
            message = verdicts.DOUBTS[reason]
        else:
            verdict, (reason, message) = Verdict.SAME, self._unchanged(match, f"{share:.0%}")
        cause = None if regions else ledger.latest_to(reason)
        decisions, size = tuple(ledger.decisions), self.photo.size
        return Comparison(
            verdict, reason, message, regions, decisions, share, size, overlap.photo_to_baseline, cause=cause
        )

    def _compared_enough(self, match: HeatMatch, ledger: Ledger) -> bool:
        """Whether enough was compared for `same`. A frame without zones may lose more, to the camera's overlays."""
        settings, overlap = self.settings, match.overlap
        share_of = partial(verdicts.compared_share, overlap, match.compared)
        if settings.zoned:
            return verdicts.areas_compared(share_of, settings, ledger)
        in_frame_share = coverage.framing(settings.watched, overlap.on_areas.homography).in_frame_share
        return verdicts.areas_compared(lambda _: in_frame_share, settings, ledger) and compared_enough(
            "", share_of(settings.watched), settings.policy.thermal.min_uncovered_share, ledger
        )

    def _unchanged(self, match: HeatMatch, share: str) -> tuple[str, str]:
        """The reason and the message of `same`. Only temperatures can vouch for temperatures."""
        if match.usual_rise_k is not None:
            return "unchanged", Message(
                "No new hot spot in the {share} that was compared. The view as a whole changed by {rise} K.",
                share=share,
                rise=f"{round(match.usual_rise_k, 1) + 0:+.1f}",
            )
        if self.photo.celsius is not None:
            why = Message("The baseline holds no temperatures, so all of it may be hotter or colder.")
        else:
            why = Message("The pictures hold no temperatures, so all of it may be hotter or colder.")
        pattern = Message("The pattern of heat is the same in the {share} that was compared.", share=share)
        return SAME_PATTERN, Message.joined([pattern, why])


def _all_over(rise_k: float) -> tuple[str, str]:
    if rise_k > 0:
        return "warmer_all_over", Message("The whole view is {rise} K warmer than the baseline.", rise=f"{rise_k:.1f}")
    return "cooler_all_over", Message("The whole view is {fall} K cooler than the baseline.", fall=f"{-rise_k:.1f}")


def _area_of(region: Region) -> Mask:
    """The region as an area of the baseline."""
    return cv2.dilate(coverage.area_mask([region.baseline_outline]), square(3))


def temperatures_of(photo: Photo) -> Temperatures | None:
    if photo.celsius is None:
        return None
    return Temperatures(round(float(np.nanmin(photo.celsius)), 2), round(float(np.nanmax(photo.celsius)), 2))
