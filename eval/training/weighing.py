"""Fits how much each measurement of a region counts, on the benchmark's scenes that are not held out."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, fields

import numpy as np
from sklearn.linear_model import LogisticRegression

from eval.split import load_cases
from relook.engine import Settings, prepare
from relook.engine.baseline_match import BaselineMatch, match_baseline
from relook.engine.verifier import RegionFeatures, RegionVerifier
from relook.evaluation.cases import Case
from relook.photos import open_photo
from relook.policy.ledger import Ledger
from relook.vision.arrays import Floats
from relook.vision.patches import Patch

# How much a photo of each suite counts. Real changes are scarce, and matter most.
SUITE_WEIGHTS = {"light": 1, "close": 1, "wide": 1, "rooms": 1, "pcb": 1} | dict.fromkeys(
    ("revisit", "wear", "repair", "real", "fine"), 3
)
ROUNDS = 3


@dataclass(frozen=True)
class PhotoRegions:
    """The features of one photo's regions: all of them if it is unchanged, and otherwise those on a change."""

    case: Case
    rows: Floats

    def strongest(self, weights: Floats) -> Floats:
        """The rows that decide the verdict. A true box may hold false regions, so a changed photo gives only one."""
        return self.rows[np.argsort(-self.rows @ weights)[: 1 if self.case.label == "changed" else 2]]


def weigh() -> None:
    """Prints the weights for `relook.policy.change`."""
    cases = load_cases(SUITE_WEIGHTS, "fitting")
    weights, bias = fit(
        [PhotoRegions(case, np.array(rows)) for case in cases if (rows := list(_region_features(case)))]
    )
    print(f"bias {bias:.2f}")
    for measure, weight in zip(fields(RegionFeatures), weights, strict=True):
        print(f"{measure.name} {weight:.2f}")


def fit(photos: Sequence[PhotoRegions]) -> tuple[Floats, float]:
    """The weight of each feature, and the bias. Each round refits to the regions that the last found strongest."""
    spread = np.concatenate([each.rows for each in photos]).std(axis=0) + 1e-6
    weights = 1 / spread
    for _ in range(ROUNDS):
        rows = [each.strongest(weights) for each in photos]
        counts = [len(each) for each in rows]
        truths = np.repeat([each.case.label == "changed" for each in photos], counts)
        shares = np.repeat([SUITE_WEIGHTS[each.case.suite] for each in photos], counts) * np.where(truths, 1, 0.5)
        model = LogisticRegression(max_iter=1000).fit(np.concatenate(rows) / spread, truths, shares)
        weights = model.coef_[0] / spread
    return weights, float(model.intercept_[0])


def _region_features(case: Case) -> Iterator[tuple[float, ...]]:
    settings, photo = Settings(), open_photo(case.photo)
    matched = match_baseline(prepare(case.references), photo, settings, Ledger())
    if isinstance(matched, BaselineMatch):
        for patch in matched.lead.patches(settings.policy.change):
            if not case.truth or _on_change(patch, case):
                yield astuple(RegionVerifier(photo, settings).features(matched.lead, patch))


def _on_change(patch: Patch, case: Case) -> bool:
    x, y = np.add(patch.peak_xy, 0.5) / patch.mask.shape[::-1]
    return any(x0 <= x <= x1 and y0 <= y <= y1 for x0, y0, x1, y1 in case.truth)
