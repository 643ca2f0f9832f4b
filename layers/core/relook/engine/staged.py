"""A photo of a part on a plain backdrop is held against the spread of good parts, and not as a scene seen again."""

import math
from dataclasses import dataclass, replace

import numpy as np

from relook.engine import parts
from relook.engine.baseline_match import usable_references
from relook.engine.parts.stage import staged_figure
from relook.engine.prepared import Prepared
from relook.engine.scene import SceneComparer
from relook.engine.settings import Settings
from relook.engine.verdicts import DOUBTS, SECOND_UNUSABLE
from relook.photos import Photo
from relook.policy import parts as rules
from relook.policy.ledger import Ledger, Refusal
from relook.results import Comparison, Role, Verdict
from relook.vision.arrays import resized
from relook.vision.features import match
from relook.vision.frame import Frame
from relook.vision.geometry import between_fractions, fit_matches, shape_of
from relook.vision.parts.figure import Figure

# The general gate has judged the picture by then, or there was nothing for it to judge.
_UNGATED = {"min_light_ratio": 0, "max_light_ratio": 255, "max_glare_share": 1, "min_focus_ratio": 0}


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
        message = f"The second shot could not be used. {other.message}"
        return replace(first, reason=SECOND_UNUSABLE, message=message, decisions=decisions)


def comparer_for(prepared: Prepared, photo: Photo, settings: Settings) -> SceneComparer | PartComparer:
    ledger, policy = Ledger(), settings.policy.parts
    first = _watched_part(prepared, settings)
    figure = staged_figure(photo, policy.for_known_parts(), ledger) if first else None
    if first is None or figure is None:
        return SceneComparer(prepared, photo, settings)
    model = parts.PartModel(prepared.good_parts, settings)
    result = parts.inspect(model, photo)
    if result.verdict is not Verdict.SAME and _camera_moved(first, figure, prepared, photo, result, settings, ledger):
        return SceneComparer(prepared, photo, settings)
    if result.verdict in (Verdict.RETAKE, Verdict.DIFFERENT):
        scene = SceneComparer(prepared, photo, settings)
        if scene.first().verdict is Verdict.RETAKE:
            return scene
        result = _despite_the_picture(model, photo, result)
        if result.verdict in (Verdict.RETAKE, Verdict.DIFFERENT) and scene.from_one_shot().verdict is Verdict.CHANGED:
            return scene
    if result.verdict is Verdict.SAME and rules.is_seen_again(result.decisions):
        return SceneComparer(prepared, photo, settings)
    return PartComparer(prepared, settings, replace(result, decisions=(*ledger.decisions, *result.decisions)))


def _watched_part(prepared: Prepared, settings: Settings) -> Figure | None:
    """The baseline's part, if it shows one and that is what is watched."""
    if settings.thermal or any(zone.role in (Role.WORK, Role.KEEP) for zone in settings.zones):
        return None
    figure = staged_figure(prepared.photos[0], settings.policy.parts, Ledger())
    if figure is None or isinstance(usable_references(prepared, settings, Ledger()), Refusal):
        return None
    return (
        figure if all((resized(each.mask, figure.size) & figure.silhouette).any() for each in settings.areas) else None
    )


def _camera_moved(
    first: Figure,
    figure: Figure,
    prepared: Prepared,
    photo: Photo,
    result: Comparison,
    settings: Settings,
    ledger: Ledger,
) -> bool:
    """Nearer, farther or aslant, as a hand-held camera is and a station's is not."""
    frame, reference = Frame.of(photo.working), prepared.references[0].frame
    fit = fit_matches(match(frame.orb, reference.orb))
    if fit is None or not (shape := shape_of(fit.photo_to_baseline, frame.size, reference.size)).scale:
        return False
    free = between_fractions(fit.photo_to_baseline, frame.size, reference.size)
    rigid = first.overlap(figure, np.reshape(result.photo_to_baseline, (3, 3))) if result.photo_to_baseline else 0
    move = max(abs(math.log(shape.scale)), math.log(shape.stretch) / 2)
    return rules.camera_moved(move, first.overlap(figure, free), rigid, settings.policy.parts, ledger)


def _despite_the_picture(model: parts.PartModel, photo: Photo, refused: Comparison) -> Comparison:
    """A missing label or filling makes a picture darker or softer too. But a soft picture never passes."""
    policy = model.settings.policy
    lenient = policy.model_copy(update={"parts": policy.parts.model_copy(update=_UNGATED)})
    result = parts.inspect(replace(model, settings=replace(model.settings, policy=lenient)), photo)
    hidden = refused.reason in (rules.BLURRED.reason, rules.GLARE.reason)
    return refused if hidden and result.verdict is not Verdict.CHANGED else result
