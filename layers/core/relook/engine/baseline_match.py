"""One photo held against a whole baseline. The order in which its references were given plays no part."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np

from relook.engine.prepared import Prepared, Reference
from relook.engine.reference_match import ReferenceMatch, match_reference
from relook.engine.settings import Settings
from relook.photos import Photo
from relook.policy import alignment as alignment_rules
from relook.policy import quality as quality_rules
from relook.policy.ledger import Ledger, Refusal
from relook.vision.arrays import resized, size_of
from relook.vision.features import match
from relook.vision.frame import Frame
from relook.vision.quality import Quality, measure
from relook.vision.tokens import outdoor_odds

NOTHING_WATCHED = Refusal("baseline_all_ignored", "Ignore zones cover all that is watched. Draw them smaller.")


@dataclass
class BaselineMatch:
    """The photo against the likest reference that it fits, and against the others as they are needed."""

    lead: ReferenceMatch
    frame: Frame
    quality: Quality
    settings: Settings
    untried: list[Reference]
    _tried: list[tuple[ReferenceMatch | Refusal, Ledger]] = field(default_factory=list)

    def all(self) -> Iterator[ReferenceMatch]:
        yield self.lead
        yield from (match for match, _ in self.others())

    def others(self) -> Iterator[tuple[ReferenceMatch, Ledger]]:
        """Each with the decisions that led to it."""
        for number, reference in enumerate(self.untried):
            if number == len(self._tried):
                ledger = Ledger()
                self._tried.append(
                    (match_reference(reference, self.frame, self.quality, self.settings, ledger), ledger)
                )
            outcome, ledger = self._tried[number]
            if isinstance(outcome, ReferenceMatch):
                yield outcome, ledger


def match_baseline(prepared: Prepared, photo: Photo, settings: Settings, ledger: Ledger) -> BaselineMatch | Refusal:
    references = usable_references(prepared, settings, ledger)
    if isinstance(references, Refusal):
        return references
    frame, quality, refusals = Frame.of(photo.working), measure(photo.working), []
    if len(references) > 1:
        references.sort(key=lambda each: (-len(match(frame.orb, each.frame.orb)), each.frame.image.tobytes()))
    for number, reference in enumerate(references, 1):
        outcome = match_reference(reference, frame, quality, settings, ledger)
        if isinstance(outcome, ReferenceMatch):
            return BaselineMatch(outcome, frame, quality, settings, references[number:])
        refusals.append(outcome)
    return min(refusals, key=lambda each: each is alignment_rules.NO_MATCH)


def usable_references(prepared: Prepared, settings: Settings, ledger: Ledger) -> list[Reference] | Refusal:
    if not settings.areas:
        return NOTHING_WATCHED
    usable, refusals = [], []
    for reference in prepared.references:
        if settings.zones and not reference.to_first.any():
            continue  # the zones cannot be placed on it
        if refusal := _judge_reference(reference, reference is prepared.references[0], settings, ledger):
            refusals.append(refusal)
        else:
            usable.append(reference)
    return usable or refusals[0]


def _judge_reference(reference: Reference, first: bool, settings: Settings, ledger: Ledger) -> Refusal | None:
    picture, policy = reference.photo.working, settings.quality_policy
    quality = measure(picture, settings.watched) if settings.zones and first else reference.quality
    refusal = quality_rules.judge_baseline(quality, policy, ledger)
    if refusal and refusal.reason == "baseline_washed_out" and not settings.zoned:  # a bright sky is no fault
        odds = resized(outdoor_odds(reference.frame.tokens), size_of(settings.watched))
        sky = (odds >= settings.policy.framing.min_outdoor_odds) * np.uint8(255)
        if (rest := cv2.subtract(settings.watched, sky)).any():
            refusal = quality_rules.judge_baseline(measure(picture, rest), policy, ledger)
    if refusal:
        return refusal
    textured = alignment_rules.has_texture(
        "baseline", reference.frame.textured_cells, settings.policy.alignment, ledger
    )
    return None if textured else alignment_rules.BASELINE_FEATURELESS
