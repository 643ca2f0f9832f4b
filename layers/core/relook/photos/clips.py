"""Frames of a short MP4 or MOV clip. FFmpeg turns them upright and tone-maps HDR."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import cv2

from relook.messages import Message
from relook.photos.formats import Format, check_size, damaged
from relook.platform.errors import UnreadablePhoto
from relook.platform.limits import MAX_CLIP_SECONDS, MAX_FRAME_PIXELS
from relook.vision.arrays import Image

MAX_FRAMES = 8
_OVERRUN_SECONDS = 1  # a phone that is told to stop at the limit runs a few frames over
_SEEK_BEYOND_MS = 2000  # a seek decodes on from the key frame before, so a shorter gap is read frame by frame
_SEEK_EARLY_MS = 300  # OpenCV seeks by the mean frame rate, and a phone's rate varies

# FFmpeg's complaints come back as our own error. OpenCV reads this once, at the process's first use of FFmpeg.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


def spread_frames(data: bytes) -> Iterator[tuple[int, Image]]:
    """Frames from the middles of equal parts of the clip, each with the time at which `frame_at` finds it again."""
    with _open_clip(data) as capture:
        frame_count, frame_ms = capture.get(cv2.CAP_PROP_FRAME_COUNT), 1000 / capture.get(cv2.CAP_PROP_FPS)
        parts = int(min(MAX_FRAMES, max(1, frame_count)))
        found = 0
        for part in range(parts):
            wanted_ms = (int((part + 0.5) * frame_count / parts) - 0.5) * frame_ms
            frame = _next_frame(capture, wanted_ms)
            if frame is None:
                break
            found += 1
            yield int(capture.get(cv2.CAP_PROP_POS_MSEC)), frame
        if not found:
            raise damaged(Format.CLIP)


def frame_at(data: bytes, time_ms: int) -> Image:
    with _open_clip(data) as capture:
        frame = _next_frame(capture, time_ms)
    if frame is None:
        raise damaged(Format.CLIP)
    return frame


@contextmanager
def video_capture(data: bytes, settings: Sequence[int] = ()) -> Iterator[cv2.VideoCapture]:
    """Opens a video in memory with FFmpeg, its logs silenced. The caller must check that it did open."""
    if "OPENCV_LOG_LEVEL" not in os.environ:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_FATAL)
    stream = io.BytesIO(data)  # never a name, which FFmpeg could take for an address
    capture = cv2.VideoCapture(stream, cv2.CAP_FFMPEG, settings)  # type: ignore[call-overload]  # no stub for streams
    try:
        yield capture
    finally:
        capture.release()


@contextmanager
def _open_clip(data: bytes) -> Iterator[cv2.VideoCapture]:
    """Opens a clip, and refuses one that cannot be decoded, or is too large or too long."""
    with video_capture(data) as capture:
        if not capture.isOpened() or not capture.get(cv2.CAP_PROP_FPS) > 0:
            raise UnreadablePhoto(
                "The file holds no video that can be decoded. Send an H.264 or HEVC clip, or a photo."
            )
        size = (int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        check_size(size, MAX_FRAME_PIXELS)
        seconds = capture.get(cv2.CAP_PROP_FRAME_COUNT) / capture.get(cv2.CAP_PROP_FPS)
        if seconds > MAX_CLIP_SECONDS + _OVERRUN_SECONDS:
            raise UnreadablePhoto(
                Message(
                    "The clip is too long: {seconds} s, and the limit is {most} s.",
                    seconds=f"{seconds:.0f}",
                    most=MAX_CLIP_SECONDS,
                )
            )
        yield capture


def _next_frame(capture: cv2.VideoCapture, time_ms: float) -> Image | None:
    """The next frame that is not earlier than the given time."""
    if time_ms - capture.get(cv2.CAP_PROP_POS_MSEC) > _SEEK_BEYOND_MS:
        capture.set(cv2.CAP_PROP_POS_MSEC, time_ms - _SEEK_EARLY_MS)
        if capture.get(cv2.CAP_PROP_POS_MSEC) >= time_ms:
            capture.set(cv2.CAP_PROP_POS_FRAMES, 0)
    while capture.grab():
        if capture.get(cv2.CAP_PROP_POS_MSEC) >= time_ms:
            return capture.retrieve()[1]
    return None
