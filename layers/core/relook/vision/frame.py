"""One picture at the size at which it is compared, with its keypoints and tokens found when first needed."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from relook.vision import features
from relook.vision.arrays import Grey, Image, grey, resized, size_of
from relook.vision.features import Features, Matches
from relook.vision.overlay import count_textured_cells
from relook.vision.tokens import Tokens, tokens_of

COMPARED_PIXELS = 640 * 480
FEWEST_PIXELS = 448 * 336  # a smaller picture is enlarged, so that its changes have the sizes that the scorer knows
SIDE_STEP_PX = 16  # the scorer halves a picture four times
SIDE_RANGE_PX = (96, 2048)


@dataclass(eq=False)
class Frame:
    image: Image
    # Not `cached_property`: in Python 3.11 its one lock would make every thread wait for any other's keypoints.
    _orb: Features | None = None
    _tokens: Tokens | None = None
    _sift: Features | None = None
    _textured_cells: int | None = None
    _orb_matches: dict["Frame", Matches] = field(default_factory=dict)

    @classmethod
    def of(cls, picture: Image, orb: Features | None = None, tokens: Tokens | None = None) -> "Frame":
        width, height = size_of(picture)
        scale = np.sqrt(np.clip(width * height, FEWEST_PIXELS, COMPARED_PIXELS) / (width * height))
        return cls(resized(picture, (whole_steps(width * scale), whole_steps(height * scale))), orb, tokens)

    @property
    def size(self) -> tuple[int, int]:
        return size_of(self.image)

    @property
    def grey(self) -> Grey:
        return grey(self.image)

    @property
    def orb(self) -> Features:
        self._orb = self._orb or features.orb(self.grey)
        return self._orb

    @property
    def sift(self) -> Features:
        self._sift = self._sift or features.sift(self.grey)
        return self._sift

    @property
    def tokens(self) -> Tokens:
        if self._tokens is None:
            self._tokens = tokens_of(self.image)
        return self._tokens

    @property
    def textured_cells(self) -> int:
        self._textured_cells = self._textured_cells or count_textured_cells(self.grey)
        return self._textured_cells

    def orb_matches(self, baseline: "Frame") -> Matches:
        """The keypoints shared with a baseline. They are kept, since they both rank the baselines and align them."""
        if baseline not in self._orb_matches:
            self._orb_matches[baseline] = features.match(self.orb, baseline.orb)
        return self._orb_matches[baseline]

    def mirrored(self) -> "Frame":
        return Frame(cv2.flip(self.image, 1))


def whole_steps(side_px: float) -> int:
    """The nearest side that the scorer can take."""
    return SIDE_STEP_PX * round(float(np.clip(side_px, *SIDE_RANGE_PX)) / SIDE_STEP_PX)
