"""Which subject and view a photo shows. A wrong name is worse than none, so every doubt ends in a refusal."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from relook.policy.ledger import Ledger, Refusal, Thresholds
from relook.results import Decision


class IdentityPolicy(Thresholds):
    # How many views are taken from the top of each of the two rankings, by layout and by texture. Each one more costs a
    # few milliseconds.
    shortlisted: int = Field(default=4, ge=2, le=50)
    # A shortlisted view is aligned with the photo if they share this many keypoint matches, or meet `promising_layout`.
    # Unrelated photos share 4 to 6, and failing to align is slow.
    promising_inliers: int = 8
    # A shortlisted view is also aligned if its layout correlates this well with the photo's, from -1 to 1. The likest
    # of hundreds of unrelated photos reaches 0.45.
    promising_layout: float = 0.55
    # The fewest keypoint matches that can identify a view. Two plain walls may align with none.
    min_inliers: int = 10
    # With fewer keypoint matches than this, `min_agreement_on_few` applies. It is four times what unrelated photos
    # share.
    ample_inliers: int = 25
    # The least share of the view that must be in the picture. With less, what tells it from its neighbours may be out
    # of frame.
    min_overlap_share: float = 0.4
    # The least correlation of the aligned pictures, from -1 to 1. Re-shots reach 0.6 to 1, and places that have only a
    # quarter of the picture in common 0.3 to 0.5.
    min_agreement: float = 0.55
    # The least correlation of the aligned pictures where keypoint matches are few.
    min_agreement_on_few: float = 0.7
    # From this correlation on, another view is a look-alike. It is lower than the winner needs, since a wrong name is
    # worse than none.
    rival_agreement: float = 0.45
    # Another view is also a look-alike with more than this share of the winner's keypoint matches. Parallax can spoil a
    # twin's correlation but leave its matches; a shared sign gives far fewer.
    rival_inlier_share: float = 0.5
    # The least lead of the best view over the next one of the same subject, in correlation times overlap. A wide shot
    # and its close-up differ by more, and two like sides by less.
    min_view_lead: float = 0.15


@dataclass(frozen=True)
class ViewKey:
    subject_id: str
    view_id: str


@dataclass(frozen=True)
class Vote:
    """How well the photo fits one view that it could be aligned with."""

    view: ViewKey
    inliers: int
    overlap_share: float  # of the view
    photo_share: float  # of the photo, that lies on the view
    agreement: float

    @property
    def fit(self) -> float:
        """From 0 to 1: the agreement, lowered by how little the two pictures overlap."""
        return self.agreement * min(self.overlap_share, self.photo_share)


@dataclass(frozen=True)
class Identity:
    """Which subject and view a photo was found to show, or why that is not known.

    With neither a refusal nor a view, the subject is known but its view was not asked for, or it has none.
    """

    subject_id: str | None
    view: ViewKey | None
    by_label: bool
    refusal: Refusal | None
    candidates: tuple[ViewKey, ...]  # the look-alikes
    decisions: tuple[Decision, ...]


WRONG_LABEL = Refusal(
    "wrong_label", "A label in the picture names another subject. Check which one this is, and keep other labels out."
)
SEVERAL_LABELS = Refusal(
    "several_labels", "The picture shows labels of several subjects. Take it with only one in view."
)
UNIDENTIFIED = Refusal(
    "unidentified", "No known view clearly matches this photo. Choose its subject and view, or scan its label."
)
LOOK_ALIKE = Refusal("look_alike", "Several subjects look like this. Scan the label, or choose the subject.")
VIEWS_ALIKE = Refusal("look_alike", "Several views of this subject look like this. Choose the view.")


def judge_labels(named: Sequence[str], subject_id: str | None, ledger: Ledger) -> Refusal | None:
    """A refusal if the labels in the picture name several subjects, or another than the given one."""
    if subject_id is None:
        return None if ledger.at_most("labels", len(named), 1, "labels_agree", "several_labels") else SEVERAL_LABELS
    others = sum(name != subject_id for name in named)
    return None if ledger.at_most("other_labels", others, 0, "labels_agree", "wrong_label") else WRONG_LABEL


def has_choice(views: int, ledger: Ledger) -> bool:
    """Whether a subject has several views. Its only view is taken as it is, and the comparison says if it matches."""
    return not ledger.at_most("subject_views", views, 1, "no_choice", "choose_view")


def is_promising(inliers: int, layout: float, policy: IdentityPolicy, ledger: Ledger) -> bool:
    """Whether a shortlisted view is worth aligning with the photo."""
    return ledger.at_least(
        "shortlist_inliers", inliers, policy.promising_inliers, "verify", "try_layout"
    ) or ledger.at_least("shortlist_layout", layout, policy.promising_layout, "verify", "another_place")


def contenders(votes: Sequence[Vote], policy: IdentityPolicy, ledger: Ledger) -> list[Vote]:
    """The votes that count, best first: those that agree, and those with about as many matched points as the best."""
    ranked: list[Vote] = []
    for vote in sorted(votes, key=lambda vote: (vote.agreement < policy.rival_agreement, -vote.fit)):
        agrees = ledger.at_least("view_agreement", vote.agreement, policy.rival_agreement, "contender", "disagrees")
        if agrees or (ranked and _may_be_twin(vote, ranked[0], policy, ledger)):
            ranked.append(vote)
    return ranked


def _may_be_twin(vote: Vote, best: Vote, policy: IdentityPolicy, ledger: Ledger) -> bool:
    """Whether a view has so many of the best one's keypoint matches that it may be its twin."""
    share = vote.inliers / max(best.inliers, 1)
    return not ledger.at_most("rival_inlier_share", share, policy.rival_inlier_share, "another_place", "contender")


def judge_contenders(ranked: Sequence[Vote], policy: IdentityPolicy, ledger: Ledger) -> Refusal | None:
    """A refusal, or None if the first of the ranked views is the one that the photo shows."""
    subjects = len({vote.view.subject_id for vote in ranked})
    if not ledger.at_least("matching_subjects", subjects, 1, "matched", "unidentified"):
        return UNIDENTIFIED
    if not ledger.at_most("matching_subjects", subjects, 1, "one_subject", "look_alike"):
        return LOOK_ALIKE
    best = ranked[0]
    well_matched = ledger.at_least("view_inliers", best.inliers, policy.ample_inliers, "ample", "few")
    floor = policy.min_agreement if well_matched else policy.min_agreement_on_few
    if not (
        ledger.at_least("view_inliers", best.inliers, policy.min_inliers, "supported", "unidentified")
        and ledger.at_least("view_overlap", best.overlap_share, policy.min_overlap_share, "in_frame", "unidentified")
        and ledger.at_least("view_agreement", best.agreement, floor, "agrees", "unidentified")
    ):
        return UNIDENTIFIED
    lead = best.fit - (ranked[1].fit if len(ranked) > 1 else 0)
    return None if ledger.at_least("view_lead", lead, policy.min_view_lead, "identified", "look_alike") else VIEWS_ALIKE
