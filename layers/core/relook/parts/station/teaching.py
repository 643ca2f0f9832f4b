"""Taking the references with the station's own camera, so that they have its light and its view."""

from pathlib import Path

import cv2

from relook.checks.records.baselines import MAX_REFERENCES
from relook.messages import Message
from relook.parts.station.desk import Desk
from relook.parts.station.recipe import is_picture
from relook.photos.cameras import Camera
from relook.platform.errors import BadInput


def teach(camera: Camera, folder: Path, parts: int, desk: Desk) -> None:
    """Pictures that the folder has are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    if (had := sum(map(is_picture, folder.iterdir()))) + parts > MAX_REFERENCES:
        raise BadInput(f"{folder} holds {had} pictures, and a part type has at most {MAX_REFERENCES} references.")
    free = (path for number in range(1, 2 * MAX_REFERENCES) if not (path := folder / f"good-{number:02}.png").exists())
    for number in range(1, parts + 1):
        if not desk.ask(
            Message("Put good part {number} of {parts} in view.", number=number, parts=parts), None, or_order=True
        ):
            raise BadInput(f"Stopped before all the good parts were taken. Those so far are in {folder}.")
        next(free).write_bytes(cv2.imencode(".png", camera.capture())[1].tobytes())
