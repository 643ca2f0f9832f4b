"""Finding and downloading the face detector's file. It is apart from `photos.faces`, since it needs no OpenCV."""

import hashlib
import logging
import os
from importlib.util import find_spec
from pathlib import Path

from relook.platform import pretrained

REPOSITORY = "opencv/face_detection_yunet"
FILE = "face_detection_yunet_2023mar.onnx"
SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"
HOW_TO_GET = f"Run `relook model fetch-faces`, or put {FILE} from {REPOSITORY} in the folder RELOOK_FACES_DIR."


class NotFetched(RuntimeError):
    """The detector could not be downloaded. The message says why."""


def folder() -> Path:
    return Path(os.environ.get("RELOOK_FACES_DIR") or pretrained.folder())


def model_file() -> Path | None:
    return max(folder().glob("face_detection_yunet*.onnx"), default=None)


def has_compiled_detector() -> bool:
    return find_spec("yuface") is not None


def fetch(into: Path | None = None) -> Path:
    """Downloads the detector from the Hugging Face hub or HF_ENDPOINT, checks its SHA-256, and returns its path."""
    import httpx

    from relook.platform.backends.local.files import write_whole

    target = (into or folder()) / FILE
    if target.is_file() and hashlib.sha256(target.read_bytes()).hexdigest() == SHA256:
        return target
    url = pretrained.hub_url(REPOSITORY, "main", FILE)
    try:
        data = httpx.get(url, follow_redirects=True, timeout=15).raise_for_status().content
        if hashlib.sha256(data).hexdigest() != SHA256:
            raise NotFetched(f"{url} is not the expected file: its checksum differs.")
        write_whole(target, data, scratch=target.parent)
    except (httpx.HTTPError, OSError) as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise NotFetched(f"The face detector could not be fetched: {cause}") from error
    return target


def ensure() -> None:
    """Downloads the detector unless there is one of any kind. A failure is logged, since checks run without it."""
    if not (model_file() or has_compiled_detector()):
        try:
            fetch()
        except NotFetched as error:
            logging.getLogger(__name__).warning("%s", error)
