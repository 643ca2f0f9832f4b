"""Scoring the station on the simulated cell. docs/internals/figures.md defines each figure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from relook.checks.records.subjects import Overrides
from relook.parts.records.results import Act, PartOutcome
from relook.parts.station.executor import RULES, Inspection, inspect_part
from relook.parts.station.planning import Planner
from relook.parts.station.recipe import Recipe
from relook.photos import open_photo
from relook.photos.cameras import Camera, Control, StillCamera
from relook.results import Box
from relook.samples.cell import MM_PER_PX, SHAPES, Cell, Condition, Truth
from relook.vision.arrays import Image

REFERENCES = 8
DEMANDED = {
    Condition.GOOD: PartOutcome.PASS,
    Condition.MINOR: PartOutcome.REJECT,
    Condition.CRITICAL: PartOutcome.HOLD,
    Condition.FLIPPED: PartOutcome.REFUSED,
    Condition.WRONG: PartOutcome.REFUSED,
}


@dataclass(frozen=True)
class Trial:
    """One simulated part: what it really was, and what the station made of it."""

    shape: str
    truth: Truth
    outcome: PartOutcome
    reason: str
    captures: int
    remedied: frozenset[str]  # the controls that were moved

    @property
    def right(self) -> bool:
        """Passed if good, and stopped by the station itself if not. A part that goes to review is never right."""
        if self.truth.condition is Condition.GOOD:
            return self.outcome is PartOutcome.PASS
        return self.outcome in (PartOutcome.REJECT, PartOutcome.HOLD, PartOutcome.REFUSED)

    @property
    def matches_policy(self) -> bool:
        """The very outcome that the truth demands, with a remedy for each of the camera's faults and for no other."""
        faults = self.truth.faults
        faulty = {
            Control.EXPOSURE: faults.exposure_stops,
            Control.POLARIZER: faults.glare,
            Control.FOCUS: faults.focus_steps,
        }
        demanded = {control for control, fault in faulty.items() if fault}
        return self.outcome is DEMANDED[self.truth.condition] and self.remedied == demanded


class Scores(BaseModel):
    accuracy: float
    false_accept: float
    false_reject: float
    policy_match: float
    sent_to_review: float
    captures_per_part: float

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> "Scores":
        good = [trial for trial in trials if trial.truth.condition is Condition.GOOD]
        bad = [trial for trial in trials if trial.truth.condition is not Condition.GOOD]
        return cls(
            accuracy=_mean([trial.right for trial in trials]),
            false_accept=_mean([trial.outcome is PartOutcome.PASS for trial in bad]),
            false_reject=_mean([trial.outcome is not PartOutcome.PASS for trial in good]),
            policy_match=_mean([trial.matches_policy for trial in trials]),
            sent_to_review=_mean([trial.outcome is PartOutcome.REVIEW for trial in trials]),
            captures_per_part=_mean([trial.captures for trial in trials]),
        )


class Simulated(Scores):
    parts: int
    seed: int
    conditions: dict[Condition, int]
    one_shot: Scores


def recipe_of(cell: Cell, policy: Overrides | None = None, references: int = REFERENCES) -> Recipe:
    """A recipe from the cell's own good parts."""
    photos = tuple(map(open_photo, cell.references(references)))
    return Recipe(photos, policy=policy or {}, view_width_mm=MM_PER_PX * photos[0].size[0])


def simulate(parts: int, seed: int, policy: Overrides | None = None, planner: Planner = RULES) -> Simulated:
    return summed_up(list(trials(parts, seed, policy, planner)), seed)


def summed_up(pairs: Sequence[tuple[Trial, Trial]], seed: int) -> Simulated:
    fixed, one_shot = zip(*pairs, strict=True)
    conditions = Counter(trial.truth.condition for trial in fixed)
    return Simulated(
        **dict(Scores.of(fixed)), parts=len(pairs), seed=seed, conditions=conditions, one_shot=Scores.of(one_shot)
    )


def trials(
    parts: int, seed: int, policy: Overrides | None = None, planner: Planner = RULES, references: int = REFERENCES
) -> Iterator[tuple[Trial, Trial]]:
    """Each part with the camera in the loop, and from its first picture alone. The parts are spread over the shapes."""
    for index, shape in enumerate(SHAPES[:parts]):
        cell = Cell(seed, shape)
        recipe = recipe_of(cell, policy, references)
        budgets = recipe.settings.policy.station
        for _ in range(index, parts, len(SHAPES)):
            truth, camera = cell.next_part(), _Remembering(cell.camera)
            fixed = once = inspect_part(recipe.model, camera, budgets, planner)
            if fixed.captures > 1:
                once = inspect_part(recipe.model, StillCamera(open_photo(camera.first)), budgets)
            yield _trial(shape.name, truth, fixed), _trial(shape.name, truth, once)


class _Remembering:
    """A camera that keeps its first picture."""

    def __init__(self, camera: Camera) -> None:
        self._camera, self.controls, self.adjust, self.reset = camera, camera.controls, camera.adjust, camera.reset
        self.first = camera.capture()
        self._unseen = [self.first]

    def capture(self) -> Image:
        return self._unseen.pop() if self._unseen else self._camera.capture()

    def close_up(self, box: Box) -> Image:
        return self._camera.close_up(box)


def _trial(shape: str, truth: Truth, inspection: Inspection) -> Trial:
    moved = (step.detail.split()[0] for step in inspection.steps if step.act is Act.ADJUST and not step.denied)
    return Trial(shape, truth, inspection.outcome, inspection.reason, inspection.captures, frozenset(moved))


def _mean(values: Sequence[float]) -> float:
    return round(sum(values) / len(values), 4) if values else 0.0
