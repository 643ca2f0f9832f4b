"""Finds the before-photo that an after-photo shows, and compares the two. See docs/internals/comparing.md."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import lru_cache

from relook import engine
from relook.engine import Prepared, Settings
from relook.engine.identify import Candidate, Index, describe, vote_for, vote_on
from relook.photos import Photo
from relook.policy import pairing as rules
from relook.policy.identity import ViewKey, Vote, contenders, is_promising, judge_contenders
from relook.policy.ledger import Ledger
from relook.results import Comparison, Mode, Verdict
from relook.vision.features import Features, match
from relook.vision.frame import Frame
from relook.vision.geometry import between_fractions, fit_matches

_PREPARED_AT_ONCE = 16  # each takes about 5 MB


@dataclass(frozen=True)
class Pairing:
    """What became of one after-photo. With no comparison it was not paired."""

    comparison: Comparison | None = None
    before: str = ""  # the before-photo that it shows
    framed_alike: bool = False  # as that one
    also_before: tuple[str, ...] = ()  # others of that place, which the comparison used too
    covered: tuple[str, ...] = ()  # the other matching before-photos of which it shows enough to count as a new shot
    look_alikes: tuple[str, ...] = ()  # the before-photos between which it could not be decided


class BeforeSet:
    """The before-photos, searched by likeness. Threads may share it.

    It holds only each photo's descriptor and keypoints, about 45 kB, and gets the pixels from `load` when needed.
    """

    def __init__(self, load: Callable[[str], Photo], settings: Settings) -> None:
        self._settings, self._policy = settings, settings.policy
        self._index, self._keypoints = Index(), dict[str, Features]()
        self._prepared = lru_cache(_PREPARED_AT_ONCE)(lambda name: engine.prepare(load(name)))
        self._between: dict[tuple[str, str], Comparison] = {}

    def add(self, name: str, photo: Photo) -> None:
        self._keypoints[name] = Frame.of(photo.working).orb
        self._index.put(ViewKey(name, ""), describe(photo))

    def pair(self, photo: Photo) -> Pairing:
        """Compares the photo with the before-photo that fits it best, and with others that fit if that leaves doubt."""
        votes, policy = self._matches(photo), self._policy
        if not votes:
            return Pairing()
        lead, *others = votes
        tried = {lead: self.compare(lead, photo)}
        if tried[lead].verdict is not Verdict.SAME:
            if len(votes) > policy.pairing.most_matches:
                return Pairing(look_alikes=tuple(votes))
            rivals = (name for name in others if rules.is_framed_alike(votes[name], policy.pairing))
            tried |= {name: self.compare(name, photo) for name in rivals}
            if (chosen := self._choose(tried)) is None:
                return Pairing(look_alikes=tuple(tried))
            lead = chosen
        comparison, also = tried[lead], tuple[str, ...]()
        if comparison.verdict is not Verdict.SAME:
            also = tuple(name for name in votes if name != lead and self._is_one_place(lead, name))
        elif votes[lead].photo_share < policy.change.min_vouched_share:  # its neighbours may show the rest of the photo
            also = tuple(name for name in others if name not in tried and self._is_one_place(lead, name))
        if also:
            photos = [self._prepared(name).photos[0] for name in (lead, *also)]
            comparison = self._compare(engine.prepare(photos), photo)
        return self._paired(votes, lead, comparison, also)

    def compare(self, name: str, photo: Photo) -> Comparison:
        """The photo against one before-photo."""
        return self._compare(self._prepared(name), photo)

    def differ(self, one: Photo, other: Photo) -> bool:
        """Whether two photos of one set show a sure difference. They are then taken to show two things."""
        return self._compare(engine.prepare(one), other).verdict is Verdict.CHANGED

    def _compare(self, baseline: Prepared, photo: Photo) -> Comparison:
        """The comparison alone. A `Result` would keep both photos in memory."""
        result = engine.compare(baseline, photo, policy=self._policy, thermal=self._settings.thermal, mode=Mode.SCENE)
        return Comparison(**{field.name: getattr(result, field.name) for field in fields(Comparison)})

    def _matches(self, photo: Photo) -> dict[str, Vote]:
        """The before-photos that the photo can be aligned with and resembles, best first."""
        frame, identity = Frame.of(photo.working), self._policy.identity
        votes: dict[ViewKey, Vote | None] = {}
        # The longer list is for when the short one may be full of look-alikes.
        for count in (identity.shortlisted, identity.shortlisted + self._policy.pairing.most_matches):
            for candidate in self._index.shortlist(photo, count):
                if candidate.view not in votes:
                    votes[candidate.view] = self._vote(photo, frame, candidate)
            ranked = contenders([vote for vote in votes.values() if vote], identity, Ledger())
            if len(ranked) < identity.shortlisted - 1:
                break
        return {vote.view.subject_id: vote for vote in ranked}

    def _vote(self, photo: Photo, frame: Frame, candidate: Candidate) -> Vote | None:
        """How well the photo fits a candidate. It is aligned in full only if its keypoints alone do not convince."""
        view, identity = candidate.view, self._policy.identity
        fit = fit_matches(match(frame.orb, self._keypoints[view.subject_id]))
        if not is_promising(fit.inliers if fit else 0, candidate.layout_likeness, identity, Ledger()):
            return None
        prepared = self._prepared(view.subject_id)
        if fit and fit.inliers >= identity.ample_inliers:
            baseline = prepared.references[0].frame
            in_fractions = between_fractions(fit.photo_to_baseline, frame.size, baseline.size)
            vote = vote_on(frame.image, baseline.image, view, in_fractions, fit.inliers)
            if judge_contenders([vote], identity, Ledger()) is None:
                return vote
        return vote_for(photo, frame, view, prepared, self._policy)

    def _between_befores(self, name: str, other: str) -> Comparison:
        """The comparison of two before-photos, made once. It is tried the other way round if it is refused."""
        first, second = key = min(name, other), max(name, other)
        if key not in self._between:
            between = self.compare(first, self._prepared(second).photos[0])
            self._between[key] = (
                between if _was_made(between) else self.compare(second, self._prepared(first).photos[0])
            )
        return self._between[key]

    def _is_one_place(self, name: str, other: str) -> bool:
        """Whether two before-photos overlap and show no difference there."""
        between = self._between_befores(name, other)
        return _was_made(between) and not between.regions

    def _choose(self, tried: dict[str, Comparison]) -> str | None:
        """The before-photo that the photo shows, going by the spots in which they differ. None if those do not say."""
        made = {name: each for name, each in tried.items() if _was_made(each)}
        if not made:
            return next(iter(tried))
        best = rules.best_explained(made)
        if not best:  # each shows a change of its own, which is harmless only if all are shots of one place
            first, *rest = made
            return first if all(self._is_one_place(first, name) for name in rest) else None
        if made[best[0]].verdict is Verdict.SAME:
            return best[0]
        not_ruled_out = [*best[1:], *(name for name in tried if name not in made)]
        differs = any(self._between_befores(best[0], name).verdict is Verdict.CHANGED for name in not_ruled_out)
        return None if differs else best[0]

    def _paired(self, votes: dict[str, Vote], lead: str, comparison: Comparison, also: tuple[str, ...] = ()) -> Pairing:
        policy = self._policy
        if comparison.verdict is Verdict.DIFFERENT or not rules.is_pair(
            votes[lead], comparison, policy.identity, policy.pairing
        ):
            return Pairing()
        enough = policy.framing.min_watched_share
        covered = tuple(name for name, vote in votes.items() if name != lead and vote.overlap_share >= enough)
        return Pairing(comparison, lead, rules.is_framed_alike(votes[lead], policy.pairing), also, covered)


def _was_made(comparison: Comparison) -> bool:
    """Whether the two were aligned and searched, and not refused before that."""
    return comparison.photo_to_baseline is not None
