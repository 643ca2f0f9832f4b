"""Compares a photo with a baseline of one or more references, and holds the rules for weighing them together."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from relook.engine.prepared import Prepared, Reference
from relook.engine.reference_match import ReferenceMatch, match_reference, outdoor_mask
from relook.engine.settings import Settings
from relook.engine.verifier import RegionVerifier
from relook.photos import Photo
from relook.policy import alignment as alignment_rules
from relook.policy import change as change_rules
from relook.policy import quality as quality_rules
from relook.policy.change import ChangePolicy
from relook.policy.ledger import Ledger, Refusal
from relook.vision.arrays import pixel_grid, size_of
from relook.vision.frame import Frame
from relook.vision.patches import Patch
from relook.vision.quality import Quality, measure
from relook.vision.scorer import CERTAIN, logit_of, score_of

NOTHING_WATCHED = Refusal("baseline_all_ignored", "Ignore zones cover all that is watched. Draw them smaller.")


@dataclass
class BaselineMatch:
    """A photo matched with the likest reference that it fits, and with the others when they are first needed."""

    lead: ReferenceMatch
    other_references: list[Reference]  # those that are less like the photo than the lead's, likest first
    frame: Frame
    quality: Quality
    settings: Settings
    policy: ChangePolicy  # the settings' own, with lower thresholds if the camera is fixed
    verifier: RegionVerifier
    _other_outcomes: list[tuple[ReferenceMatch | Refusal, Ledger]] = field(default_factory=list)

    def all(self) -> Iterator[ReferenceMatch]:
        yield self.lead
        yield from (match for match, _ in self.others())

    def others(self) -> Iterator[tuple[ReferenceMatch, Ledger]]:
        """The match with each other reference that the photo fits, and the decisions that led to it."""
        for number, reference in enumerate(self.other_references):
            if number == len(self._other_outcomes):
                ledger = Ledger()
                outcome = match_reference(reference, self.frame, self.quality, self.settings, ledger)
                self._other_outcomes.append((outcome, ledger))
            outcome, ledger = self._other_outcomes[number]
            if isinstance(outcome, ReferenceMatch):
                yield outcome, ledger

    def least_logit(self, match: ReferenceMatch, patch: Patch) -> float:
        """The verified logit of a match's patch against the reference that explains it best.

        The search stops at the first reference that clears the patch.
        """
        scores = [score_of(self.verifier.logit(match, patch))]
        others = (each for each in self.all() if each is not match and self.can_judge(each, patch))
        while (score := change_rules.combine_reference_scores(scores, self.policy)) > self.policy.cleared_score:
            if (other := next(others, None)) is None:
                break
            scores.append(score_of(self.verifier.logit(other, Patch.within(other.logits, patch.mask))))
        return logit_of(score)

    def can_judge(self, match: ReferenceMatch, patch: Patch) -> bool:
        """Whether the match's reference shows where the patch lies, in conditions like the photo's."""
        searched_share = (match.logits[patch.mask > 0] > -CERTAIN).mean()
        return bool(searched_share >= self.policy.min_shown_share) and match.alike_where_seen(self.settings, Ledger())

    def is_change_against_lead(self, patch: Patch) -> bool:
        """Whether the likest reference, taken alone, makes the patch a sure change."""
        return score_of(self.verifier.logit(self.lead, patch)) >= self.policy.changed_score

    def covers_photo(self, match: ReferenceMatch, ledger: Ledger) -> bool:
        """Whether the match's reference shows so much of the photo that the others need not be searched."""
        return change_rules.covers_photo(float((match.seen > 0).mean()), self.policy, ledger)


def match_baseline(prepared: Prepared, photo: Photo, settings: Settings, ledger: Ledger) -> BaselineMatch | Refusal:
    """Matches the photo with the references, likest first, until it fits one. If it fits none, says why."""
    references = usable_references(prepared, settings, ledger)
    if isinstance(references, Refusal):
        return references
    frame, quality = Frame.of(photo.working), measure(photo.working)
    if len(references) > 1:  # ties go by the pixels, so that the order in which they were given plays no part
        references.sort(key=lambda each: (-len(frame.orb_matches(each.frame)), each.frame.image.tobytes()))
    refusals = []
    for number, reference in enumerate(references, 1):
        lead = match_reference(reference, frame, quality, settings, ledger)
        if isinstance(lead, Refusal):
            refusals.append(lead)
            continue
        policy = settings.policy.change
        if lead.easy:
            policy = change_rules.adapt_to_camera(lead.alignment.overlay.resting_share, policy, ledger)
        verifier = RegionVerifier(photo, settings)
        return BaselineMatch(lead, references[number:], frame, quality, settings, policy, verifier)
    return most_telling(refusals)


def most_telling(refusals: list[Refusal]) -> Refusal:
    """The first refusal that says more than "no match", if there is one."""
    return next((each for each in refusals if each is not alignment_rules.NO_MATCH), alignment_rules.NO_MATCH)


def usable_references(prepared: Prepared, settings: Settings, ledger: Ledger) -> list[Reference] | Refusal:
    """The references that are good enough to compare with. If none is, says why the first is not."""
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
    picture, is_radiometric = reference.photo.working, reference.photo.celsius is not None
    policy = settings.policy.quality.for_thermal() if is_radiometric else settings.quality_policy
    quality = measure(picture, settings.watched) if settings.zones and first else reference.quality
    refusal = quality_rules.judge_baseline(quality, policy, ledger)
    if refusal and refusal.reason == "baseline_washed_out" and not settings.zoned:  # a bright sky is no fault
        size = size_of(settings.watched)
        sky = outdoor_mask(reference, (pixel_grid(size) + 0.5) / size, settings)
        if (rest := settings.watched * ~sky).any():
            refusal = quality_rules.judge_baseline(measure(picture, rest), policy, ledger)
    if refusal:
        return refusal
    textured = alignment_rules.has_texture(
        "baseline", reference.frame.textured_cells, settings.policy.alignment, ledger
    )
    return None if textured else alignment_rules.BASELINE_FEATURELESS
