"""What the station asks of a camera."""

from enum import StrEnum
from typing import Protocol

from relook.results import Box
from relook.vision.arrays import Image


class CameraFault(Exception):
    """There is no picture to be had. The message says why, and holds no password."""


class Control(StrEnum):
    EXPOSURE = "exposure"
    POLARIZER = "polarizer"
    FOCUS = "focus"
    CLOSE_UP = "close_up"


class Camera(Protocol):
    @property
    def controls(self) -> frozenset[Control]: ...

    def capture(self) -> Image: ...

    def close_up(self, box: Box) -> Image:
        """Just that box of the view, in fractions, with more pixels to the millimetre."""

    def adjust(self, control: Control, direction: int) -> None:
        """One step, +1 or -1: a stop of exposure, the polarizer in or out, the focus farther or nearer."""

    def reset(self) -> None:
        """Undo every adjustment."""


def cropped(image: Image, box: Box) -> Image:
    height, width = image.shape[:2]
    return image[round(box[1] * height) : round(box[3] * height), round(box[0] * width) : round(box[2] * width)]
