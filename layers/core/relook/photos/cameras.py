"""The camera interface that a station uses, and its USB, network and video-file cameras."""

import logging
import re
import threading
import time
from enum import StrEnum
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from relook.messages import Message
from relook.photos import DETAIL_PX, Photo
from relook.results import Box
from relook.vision.arrays import Image, shrunk


class CameraFault(Exception):
    """A camera gives no picture. The message says why, and holds no password."""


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
        """A picture of one box of the view, given in fractions, with more pixels to the millimetre."""

    def adjust(self, control: Control, direction: int) -> None:
        """Moves a control one step, +1 or -1: a stop of exposure, the polarizer in or out, or the focus."""

    def reset(self) -> None:
        """Undo every adjustment."""


def cropped(image: Image, box: Box) -> Image:
    height, width = image.shape[:2]
    return image[round(box[1] * height) : round(box[3] * height), round(box[0] * width) : round(box[2] * width)]


log = logging.getLogger(__name__)

FRAME_TIMEOUT_S = 5
SETTLING_FRAMES = 5  # drivers queue up to four, which were exposed before an adjustment
SETTLING_S = 0.3  # a focus motor's travel
FOCUS_STEP = 10  # of 0 to 255; many cameras ignore less than 5
CLOSE_UP_FRAMES = 4  # their mean has half the noise of one
_PROPERTIES = {
    Control.EXPOSURE: (cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTO_EXPOSURE),
    Control.FOCUS: (cv2.CAP_PROP_FOCUS, cv2.CAP_PROP_AUTOFOCUS),
}
_UNSUPPORTED = -1  # what a driver answers for a property that it lacks
_V4L_MANUAL_EXPOSURE = 1


class EndOfVideo(CameraFault):
    pass


def open_camera(source: str, size: tuple[int, int] | None = None) -> "VideoCamera":
    """Opens a camera by a device's number or path, a stream's address, or a video file's path."""
    return VideoCamera(source) if Path(source).is_file() else LiveCamera(source, size)


def _without_password(source: str) -> str:
    return re.sub(r"//[^/]*@", "//", source).partition("?")[0]


class VideoCamera:
    """A video file as a camera. It is read frame by frame, and keeps its own time."""

    def __init__(self, source: str, size: tuple[int, int] | None = None) -> None:
        self._source, self._size = source, size
        self._capture = self._open()
        self.controls = frozenset({Control.CLOSE_UP})
        self.now_s = 0.0
        self.latest: Image | None = None

    def capture(self) -> Image:
        return shrunk(self._next(), DETAIL_PX)

    def close_up(self, box: Box) -> Image:
        """The mean of a few frames' crops, at the sensor's full resolution."""
        crops = [cropped(self._next(), box) for _ in range(CLOSE_UP_FRAMES)]
        return np.asarray(np.mean(crops, axis=0).round(), np.uint8)

    def adjust(self, control: Control, direction: int) -> None:
        raise CameraFault("A video has no controls.")

    def reset(self) -> None:
        pass

    def close(self) -> None:
        self._capture.release()

    def _next(self) -> Image:
        read, frame = self._capture.read()
        if not read:
            raise EndOfVideo("The video has ended.")
        self.latest, self.now_s = frame, self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        return frame

    def _open(self) -> cv2.VideoCapture:
        if "://" in self._source:
            waits = [
                cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
                FRAME_TIMEOUT_S * 1000,
                cv2.CAP_PROP_READ_TIMEOUT_MSEC,
                FRAME_TIMEOUT_S * 1000,
            ]
            capture = cv2.VideoCapture(self._source, cv2.CAP_FFMPEG, waits)
        else:
            capture = (
                cv2.VideoCapture(int(self._source)) if self._source.isdecimal() else cv2.VideoCapture(self._source)
            )
        if not capture.isOpened():
            raise CameraFault(Message("Cannot open the camera {source}.", source=_without_password(self._source)))
        for side, pixels in zip((cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT), self._size or (), strict=False):
            capture.set(side, pixels)  # the driver takes the nearest that it has
        return capture


class LiveCamera(VideoCamera):
    """A USB or network camera. A thread keeps reading, so that no picture comes from a queue, and reconnects."""

    def __init__(self, source: str, size: tuple[int, int] | None) -> None:
        super().__init__(source, size)
        own = () if "://" in source else _PROPERTIES.items()
        self.controls |= {control for control, (value, _) in own if self._capture.get(value) != _UNSUPPORTED}
        self._device = threading.Lock()
        self._arrived = threading.Condition()
        self._originals: dict[int, float] = {}
        self._closing = threading.Event()
        self._reader = threading.Thread(target=self._keep_reading, name="camera", daemon=True)
        self._reader.start()

    def adjust(self, control: Control, direction: int) -> None:
        value, automatic = _PROPERTIES[control]
        with self._device:
            for each in (value, automatic):
                self._originals.setdefault(each, self._capture.get(each))
            manual = control is Control.EXPOSURE and self._capture.getBackendName() == "V4L2"
            self._capture.set(automatic, _V4L_MANUAL_EXPOSURE if manual else 0)
            self._capture.set(value, _stepped(control, self._capture.get(value), direction))
        self._settle()

    def reset(self) -> None:
        with self._device:
            for each, original in self._originals.items():
                self._capture.set(each, original)
            self._originals.clear()
        self._settle()

    def close(self) -> None:
        self._closing.set()
        self._reader.join()
        super().close()

    def _settle(self) -> None:
        time.sleep(SETTLING_S)
        for _ in range(SETTLING_FRAMES):
            self._next()

    def _next(self) -> Image:
        with self._arrived:
            if not self._arrived.wait(FRAME_TIMEOUT_S) or self.latest is None:
                raise CameraFault("The camera gives no picture. Check its cable or its network.")
            self.now_s = time.monotonic()
            return self.latest

    def _keep_reading(self) -> None:
        while not self._closing.wait(0.001):  # the pause lets an adjustment take the lock
            with self._device:
                read, frame = self._capture.read()
            if read:
                with self._arrived:
                    self.latest = frame
                    self._arrived.notify_all()
            elif not self._closing.wait(1):
                self._reconnect()

    def _reconnect(self) -> None:
        with self._device:
            self._capture.release()
            try:
                self._capture = self._open()
            except CameraFault as fault:
                log.debug("%s", fault)


def _stepped(control: Control, value: float, direction: int) -> float:
    """A control's value one step up or down."""
    if control is Control.FOCUS:
        return max(0, value + FOCUS_STEP * direction)
    # Linux counts exposure in tenths of a millisecond, and Windows in stops below one second.
    return value * 2.0**direction if value > 0 else value + direction


class StillCamera:
    """A photo as a camera with no controls. Given a fault in place of the photo, it raises that."""

    def __init__(self, photo: Photo | CameraFault) -> None:
        self._source = photo
        self.controls: frozenset[Control] = frozenset()

    @property
    def photo(self) -> Photo:
        if isinstance(self._source, CameraFault):
            raise self._source
        return self._source

    def capture(self) -> Image:
        return self.photo.detail(DETAIL_PX)

    def close_up(self, box: Box) -> Image:
        return cropped(self.photo.detail(max(self.photo.size)), box)

    def adjust(self, control: Control, direction: int) -> None:
        raise CameraFault("A photo has no controls.")

    def reset(self) -> None:
        pass
