"""Which subject and view a photo shows: by its QR label, else by its picture."""

import threading
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from relook.engine import Prepared, Settings, locate_frame
from relook.photos import Photo
from relook.platform.qr import subject_in
from relook.policy import Policy
from relook.policy.identity import (
    Identity,
    ViewKey,
    Vote,
    contenders,
    has_choice,
    is_promising,
    judge_contenders,
    judge_labels,
)
from relook.policy.ledger import Ledger
from relook.vision import coverage, identity, qr
from relook.vision.arrays import Floats, Image, grey, size_of
from relook.vision.frame import Frame
from relook.vision.geometry import between_pixels, fit_matches, shape_of
from relook.vision.identity import agreement

DESCRIPTOR_VERSION = 1
DESCRIPTOR_BYTES = identity.LAYOUT_BYTES + identity.TEXTURE_BYTES


def describe(photo: Photo) -> bytes:
    """The descriptor by which the index finds a view that has this photo as its baseline."""
    return identity.layout(photo.working).tobytes() + identity.texture(photo.working).tobytes()


@dataclass(frozen=True)
class Candidate:
    """A view on the shortlist."""

    view: ViewKey
    layout_likeness: float


@dataclass(frozen=True)
class _Table:
    keys: tuple[ViewKey, ...]
    layouts: Floats
    textures: identity.Bytes


class Index:
    """The descriptors of all views, searched by likeness to a photo. Threads may share it."""

    def __init__(self, entries: Iterable[tuple[ViewKey, bytes]] = ()) -> None:
        self._lock = threading.Lock()
        self._descriptors: dict[ViewKey, bytes] = {}
        self._table: _Table | None = None
        for key, descriptor in entries:
            self.put(key, descriptor)

    def __len__(self) -> int:
        return len(self._descriptors)

    def __contains__(self, key: ViewKey) -> bool:
        return key in self._descriptors

    def put(self, key: ViewKey, descriptor: bytes) -> None:
        if len(descriptor) != DESCRIPTOR_BYTES:
            raise ValueError(f"A view's descriptor has {DESCRIPTOR_BYTES} bytes, not {len(descriptor)}.")
        with self._lock:
            self._descriptors[key], self._table = descriptor, None

    def remove(self, key: ViewKey) -> None:
        with self._lock:
            self._descriptors.pop(key, None)
            self._table = None

    def views_of(self, subject_id: str) -> list[ViewKey]:
        with self._lock:
            return [key for key in self._descriptors if key.subject_id == subject_id]

    def shortlist(self, photo: Photo, count: int, among: Collection[str] | None = None) -> list[Candidate]:
        """The `count` likest views by layout, and as many by texture.

        Each list gets a second subject, if it lacks one, so that many like views of one subject cannot crowd out its
        twin.
        """
        table = self._current()
        by_layout = identity.layout_likeness(table.layouts, identity.moved_layouts(photo.working))
        by_texture = identity.texture_likeness(table.textures, identity.texture(photo.working))
        subjects = [key.subject_id for key in table.keys]
        rows: list[int] = []
        for likeness in (by_layout, by_texture):
            order = np.argsort(-likeness, kind="stable").tolist()
            ranked = [row for row in order if among is None or subjects[row] in among]
            rivals = (row for row in ranked if subjects[row] != subjects[ranked[0]])
            rows += [*ranked[:count], *islice(rivals, 1)]
        return [Candidate(table.keys[row], float(by_layout[row])) for row in dict.fromkeys(rows)]

    def _current(self) -> _Table:
        """The descriptors as arrays, which are built again after a change."""
        with self._lock:
            if self._table is None:
                # Sorted, so that ties do not depend on the order in which views were added.
                keys = tuple(sorted(self._descriptors, key=lambda key: (key.subject_id, key.view_id)))
                rows = np.frombuffer(b"".join(self._descriptors[key] for key in keys), np.uint8)
                layouts, textures = np.hsplit(rows.reshape(-1, DESCRIPTOR_BYTES), [identity.LAYOUT_BYTES])
                self._table = _Table(keys, identity.unit_rows(layouts.view(np.int8)), textures.copy())
            return self._table


LABEL_DETAIL_PX = 4096  # all of a 12 MP photo


def labels_in(photo: Photo) -> tuple[str, ...]:
    """The subjects that labels in the picture name. The original is decoded only if a speck in it may be a label."""
    picture = grey(photo.working)
    texts = qr.codes(picture) + qr.small_codes(picture)
    if max(photo.size) > max(picture.shape) and qr.code_like_specks(picture):
        texts += qr.codes(grey(photo.detail(LABEL_DETAIL_PX)))
    return tuple(sorted({subject_id for text in texts if (subject_id := subject_in(text))}))


def check_labels(photo: Photo, subject_id: str, policy: Policy) -> Identity:
    """Checks that no label in the photo names another subject than the given one."""
    ledger, named = Ledger(), labels_in(photo)
    refusal = judge_labels(named, subject_id, ledger)
    return Identity(subject_id, None, subject_id in named, refusal, (), tuple(ledger.decisions))


def identify(
    photo: Photo,
    index: Index,
    load: Callable[[ViewKey], Prepared],
    policy: Policy,
    subject_id: str | None = None,
    among: Collection[str] | None = None,
) -> Identity:
    """Finds the view that a photo shows. `among` limits the search by picture to those subjects."""
    ledger, named = Ledger(), labels_in(photo)
    if refusal := judge_labels(named, subject_id, ledger):
        return Identity(subject_id, None, False, refusal, (), tuple(ledger.decisions))
    if subject_id := named[0] if named else subject_id:
        views, among = index.views_of(subject_id), (subject_id,)
        if not has_choice(len(views), ledger):
            return Identity(subject_id, views[0] if views else None, bool(named), None, (), tuple(ledger.decisions))

    count, tester = policy.identity.shortlisted, _CandidateTester(photo, load, policy, ledger)
    tester.test(index.shortlist(photo, count, among))
    if tester.votes:
        # A twin whose baseline was shot from aside can rank low for the photo, yet high for the leader's baseline.
        leader = max(tester.votes, key=lambda vote: vote.fit)
        tester.test(index.shortlist(load(leader.view).photos[0], count, among))
    ranked = contenders(tester.votes, policy.identity, ledger)
    if refusal := judge_contenders(ranked, policy.identity, ledger):
        candidates = tuple(vote.view for vote in ranked) if len(ranked) > 1 else ()
        return Identity(subject_id, None, bool(named), refusal, candidates, tuple(ledger.decisions))
    return Identity(ranked[0].view.subject_id, ranked[0].view, bool(named), None, (), tuple(ledger.decisions))


class _CandidateTester:
    """Tries a photo against candidates, each of them once."""

    def __init__(self, photo: Photo, load: Callable[[ViewKey], Prepared], policy: Policy, ledger: Ledger) -> None:
        self.votes: list[Vote] = []
        self._photo, self._load, self._policy, self._ledger = photo, load, policy, ledger
        self._frame = Frame.of(photo.working)
        self._tested: set[ViewKey] = set()

    def test(self, candidates: list[Candidate]) -> None:
        for candidate in candidates:
            if candidate.view in self._tested:
                continue
            self._tested.add(candidate.view)
            prepared = self._load(candidate.view)
            inliers = _shared_points(self._frame, prepared)
            promising = is_promising(inliers, candidate.layout_likeness, self._policy.identity, self._ledger)
            if promising and (vote := vote_for(self._photo, self._frame, candidate.view, prepared, self._policy)):
                self.votes.append(vote)


def _shared_points(frame: Frame, prepared: Prepared) -> int:
    fits = (fit_matches(frame.orb_matches(reference.frame)) for reference in prepared.references)
    return max(fit.inliers if fit else 0 for fit in fits)


def vote_for(photo: Photo, frame: Frame, view: ViewKey, prepared: Prepared, policy: Policy) -> Vote | None:
    """How well the photo fits a view, or None if it cannot be aligned with it."""
    match = locate_frame(prepared, frame, Settings(policy=policy))
    if match is None:
        return None
    return vote_on(photo.working, prepared.photos[0].working, view, match.photo_to_baseline, match.inliers)


def vote_on(photo: Image, baseline: Image, view: ViewKey, photo_to_baseline: Floats, inliers: int) -> Vote:
    """How well the photo fits a view's baseline under a homography between their fractions."""
    in_pixels = between_pixels(photo_to_baseline, size_of(photo), size_of(baseline))
    overlap_share = coverage.framing(coverage.WHOLE, photo_to_baseline).in_frame_share
    back = shape_of(np.linalg.pinv(in_pixels), size_of(baseline), size_of(photo))
    return Vote(view, inliers, overlap_share, back.overlap_share, agreement(photo, baseline, in_pixels))
