"""The input and the result of a use's `judge`. Judging writes no record, so a stage and a replay run the same code."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from relook.checks.geometry import Homography, transform_zones
from relook.checks.lookup import baseline_of
from relook.checks.photo_library import PhotoLibrary
from relook.checks.records.baselines import Baseline
from relook.checks.records.checks import Basis, Check
from relook.checks.records.photos import StoredPhoto
from relook.checks.records.proofs import Proof
from relook.checks.records.subjects import Snapshot
from relook.checks.records.traces import Facts
from relook.checks.routes import Branch
from relook.engine import Prepared, Settings
from relook.engine.resend import judge_resend
from relook.model.pictures import Picture
from relook.photos import Photo
from relook.platform.backends.store import Store
from relook.platform.records import load
from relook.policy.ledger import Ledger, Refusal
from relook.policy.resend import judge_other_views
from relook.results import Comparison, Decision, Mode


def settings_of(snapshot: Snapshot) -> Settings:
    return Settings(zones=snapshot.zones, policy=snapshot.policy, thermal=snapshot.thermal, mode=Mode.SCENE)


@dataclass(frozen=True)
class CheckInputs:
    """The photos and settings that a check is judged on. All come from records that never change."""

    store: Store
    library: PhotoLibrary
    check: Check
    stored: StoredPhoto
    basis: Basis
    settings: Settings

    @classmethod
    def of(cls, store: Store, library: PhotoLibrary, check: Check, snapshot: Snapshot | None = None) -> Self:
        """The inputs of a check that has its photo and its basis. Passing its `snapshot` spares a read."""
        assert check.photo
        assert check.basis
        snapshot = snapshot or load(store, Snapshot, Snapshot.at(check.basis.snapshot))
        return cls(store, library, check, check.photo, check.basis, settings_of(snapshot))

    @cached_property
    def baseline(self) -> Baseline:
        return baseline_of(self.store, self.check, self.basis.baseline)

    @cached_property
    def anchor(self) -> Baseline:
        return baseline_of(self.store, self.check, self.basis.anchor)

    @cached_property
    def anchor_settings(self) -> Settings:
        """The settings, with the zones moved onto the anchor."""
        return replace(self.settings, zones=transform_zones(self.settings.zones, self.baseline.to_anchor))

    @cached_property
    def prepared(self) -> Prepared:
        return self.library.prepared(self.baseline.references)

    @property
    def photo(self) -> Photo:
        return self.library.photo(self.stored)

    @property
    def evidence(self) -> Photo:
        """The photo that regions lie on. For a second shot, that is the first shot."""
        return self.library.photo(self.basis.first_shot or self.stored)

    @cached_property
    def first_shot_comparison(self) -> Comparison:
        """The first shot's `unsure` comparison, which this second shot is to settle."""
        comparison = load(self.store, Check, Check.at(self.check.second_to)).comparison
        assert comparison
        return comparison

    def refusal_as_resent(self, ledger: Ledger) -> Refusal | None:
        """A refusal if the photo is a copy of an earlier one of its view, or a file that another view has had."""
        others = self.basis.other_views
        if others and (refusal := judge_other_views(others, self.settings.policy.resend, ledger)):
            return replace(refusal, cause=ledger.latest)
        if self.basis.baseline:
            self.library.prepared(self.baseline.references)  # it holds the baseline's photos, which spares a fetch
        for earlier in self.basis.earlier:
            if refusal := judge_resend(self.photo, self.library.photo(earlier), self.settings.policy, ledger):
                return replace(refusal, cause=ledger.latest)
        return None


@dataclass(frozen=True)
class Judgement:
    """What one stage found in a photo, and the branch that follows."""

    branch: Branch
    decisions: tuple[Decision, ...]  # of this stage alone
    comparison: Comparison | None = None
    refusal: Refusal | None = None
    facts: Facts = field(default_factory=dict)  # for the trace
    against_anchor: bool = False  # the regions differ from the anchor, and their baseline outlines lie on it
    second_shot_to_baseline: Homography | None = None  # where a second shot itself lies
    proof: Proof | None = None  # in a job: the check's proof, with what this stage saw
    # Cuts the crops for a model's opinion, or None if that is not wanted. It raises `NoAnswer` if it cannot blur faces.
    model_crops: Callable[[], tuple[Picture, ...]] | None = None
