"""Chooses the method: a scene seen again, a thermal view, or a part held against good ones."""

from dataclasses import dataclass, replace

from relook.engine import parts
from relook.engine.baseline_match import usable_references
from relook.engine.prepared import Prepared
from relook.engine.scene import SceneComparer
from relook.engine.settings import Settings
from relook.engine.thermal import ThermalComparer, is_thermal
from relook.engine.verdicts import DOUBTS, SECOND_UNUSABLE, second_shot_unusable
from relook.photos import Photo
from relook.policy import parts as rules
from relook.policy.ledger import Ledger, Refusal
from relook.results import Comparison, Mode, Role, Verdict
from relook.vision.arrays import resized, shrunk
from relook.vision.features import match
from relook.vision.geometry import fit_matches
from relook.vision.parts.backdrop import Backdrop
from relook.vision.parts.figure import Figure

GLANCE_PX = 256


@dataclass(frozen=True)
class PartComparer:
    """The steps of `SceneComparer`, for a part."""

    prepared: Prepared
    settings: Settings
    result: Comparison

    def first(self) -> Comparison:
        return self.result

    from_one_shot = first

    def closer(self, first: Comparison) -> Comparison:
        return first

    def again(self, first: Comparison, second: Photo) -> Comparison:
        """A second shot that is clear either way settles it."""
        if first.verdict is not Verdict.UNSURE:
            return first
        other = comparer_for(self.prepared, second, self.settings).from_one_shot()
        decisions = first.decisions + tuple(replace(each, metric=f"second_{each.metric}") for each in other.decisions)
        if other.verdict in (Verdict.SAME, Verdict.CHANGED):
            regions = tuple(replace(each, doubtful=False) for each in first.regions if other.regions)
            return parts.concluded(first, regions, decisions)
        if other.verdict is Verdict.UNSURE:
            return replace(first, reason="doubtful_in_both", message=DOUBTS["doubtful_in_both"], decisions=decisions)
        message = second_shot_unusable(other.message)
        return replace(first, reason=SECOND_UNUSABLE, message=message, decisions=decisions)


def comparer_for(
    prepared: Prepared, photo: Photo, settings: Settings
) -> SceneComparer | PartComparer | ThermalComparer:
    """The comparer for the settings' mode. Raises `UnreadablePhoto` if the first good part's photo is blank."""
    if is_thermal(prepared, photo, settings):
        return ThermalComparer(prepared, photo, settings)
    ledger = Ledger()
    mode = guess_mode(prepared, settings, ledger) if settings.mode is Mode.AUTO else settings.mode
    if mode is Mode.SCENE:
        return SceneComparer(prepared, photo, settings)
    result = parts.inspect(parts.PartModel(prepared.good_parts, settings), photo)
    return PartComparer(prepared, settings, replace(result, decisions=(*ledger.decisions, *result.decisions)))


def guess_mode(prepared: Prepared, settings: Settings, ledger: Ledger) -> Mode:
    """`part` for one thing on a plain backdrop, a bare surface, or references that share no detail. Else `scene`.

    Only the baseline counts, so every photo that is compared with it is judged in the same way.
    """
    policy, (first, *others) = settings.policy.parts, prepared.references
    if settings.thermal or any(zone.role in (Role.WORK, Role.KEEP) for zone in settings.zones):
        return Mode.SCENE
    if parts.is_blank(first.photo):
        return Mode.SCENE
    backdrop = Backdrop.of(first.photo.working)  # before shrinking, which smooths a rough wall
    if rules.is_plain(backdrop, policy, ledger):
        figure = Figure.of(shrunk(first.photo.working, GLANCE_PX))
        watched = all((resized(each.mask, figure.size) & figure.silhouette).any() for each in settings.areas)
        shown = rules.shows_a_part(figure.area_share, backdrop, policy, ledger) and (watched or not settings.zoned)
        if shown and not isinstance(usable_references(prepared, settings, Ledger()), Refusal):
            return Mode.PART
    if len(others) < policy.compared_references:
        return Mode.SCENE
    fits = (fit_matches(match(each.frame.orb, first.frame.orb)) for each in others[: policy.compared_references])
    inliers = max(fit.inliers if fit else 0 for fit in fits)
    one_place = ledger.at_least("shared_keypoints", inliers, policy.min_shared_keypoints, Mode.SCENE, Mode.PART)
    return Mode.SCENE if one_place else Mode.PART
