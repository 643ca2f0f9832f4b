"""A seeded inspection cell: parts on a belt under a camera with faults. An inspector gets only the camera."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from relook.samples.cell.camera import MM_PER_PX, Faults, SimulatedCamera
from relook.samples.cell.parts import SHAPES, Defect, Shape, make_part
from relook.vision.arrays import Image

__all__ = ["MM_PER_PX", "SHAPES", "Cell", "Condition", "Defect", "Faults", "Truth"]


class Condition(StrEnum):
    GOOD = "good"
    MINOR = "minor"
    CRITICAL = "critical"
    FLIPPED = "flipped"
    WRONG = "wrong"


_ODDS = {Condition.GOOD: 0.5, Condition.MINOR: 0.32, Condition.CRITICAL: 0.12, Condition.FLIPPED: 0.03}
_FAULT_ODDS = 0.22  # for each of the three


@dataclass(frozen=True)
class Truth:
    """What is really under the camera. It is for scoring only."""

    condition: Condition
    defect: Defect | None = None
    faults: Faults = Faults()  # noqa: RUF009 (frozen)


class Cell:
    def __init__(self, seed: int, shape: Shape | None = None) -> None:
        self.shape = shape or SHAPES[seed % len(SHAPES)]
        self._rng, optics = np.random.default_rng([abs(seed), SHAPES.index(self.shape)]).spawn(2)
        self.camera = SimulatedCamera(optics)

    def references(self, count: int) -> list[Image]:
        """Pictures of good parts in good light."""
        pictures = []
        for _ in range(count):
            self.present(Truth(Condition.GOOD))
            pictures.append(self.camera.capture())
        return pictures

    def next_part(self) -> Truth:
        """Puts a random part under the camera, with random camera faults."""
        rng = self._rng
        condition = list(Condition)[rng.choice(len(Condition), p=[*_ODDS.values(), 1 - sum(_ODDS.values())])]
        defects = [each for each in Defect if (Condition.CRITICAL if each.critical else Condition.MINOR) is condition]
        exposure, focus, glare = rng.random(3) < _FAULT_ODDS
        faults = Faults(
            exposure_stops=int(exposure * rng.choice([-2, -1, 1])),
            focus_steps=int(focus * rng.choice([-2, -1, 1, 2])),
            glare=bool(glare),
        )
        return self.present(Truth(condition, defects[rng.integers(len(defects))] if defects else None, faults))

    def present(self, truth: Truth) -> Truth:
        """Puts a new part of that description under the camera."""
        shape = self.shape
        if truth.condition is Condition.WRONG:
            shape = SHAPES[(SHAPES.index(shape) + self._rng.integers(1, len(SHAPES))) % len(SHAPES)]
        part = make_part(shape, self._rng, truth.defect, flipped=truth.condition is Condition.FLIPPED)
        self.camera.place(part, truth.faults)
        return truth
