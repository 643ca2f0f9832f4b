"""How often the face blur fires on the real photos, which show things and not people, and what it costs.

python -m eval.accuracy.faces
"""

import json
import statistics
import time
from collections import defaultdict
from collections.abc import Iterable

import cv2
from pydantic import BaseModel

from eval.saved import Saved, machine, table
from eval.split import PHOTOS, held_out
from relook.evaluation.cases import find_cases
from relook.photos import open_photo
from relook.photos.faces import FOR_MODELS, FOR_PAGES, detector, without_faces
from relook.results import Box
from relook.vision.arrays import Mask, size_of

HIDDEN_SHARE = 0.25  # of a labelled change's box


class Blurred(BaseModel):
    photos: int
    fired_on: list[str]
    changes: int
    hidden: int
    median_cpu_ms: float


class Faces(Saved):
    machine: str
    fitting: list[Blurred]  # for pages, then for a model
    held_out: list[Blurred]


def faces_table(faces: Faces) -> str:
    rows = [("Median CPU time", *(f"{each.median_cpu_ms:.0f} ms" for each in faces.held_out))]
    for side, both in (("Fitting", faces.fitting), ("Held-out", faces.held_out)):
        rows += [
            (f"{side} photos in which something was blurred", *(f"{len(e.fired_on)} of {e.photos}" for e in both)),
            (f"{side} changes a quarter or more hidden", *(f"{e.hidden} of {e.changes}" for e in both)),
        ]
    return f"{table(('With `yuface`', 'For pages', 'For a model'), rows)}\n\nOn one thread ({faces.machine})."


def main() -> None:
    cv2.setNumThreads(1)
    scenes = {PHOTOS / row["photo"]: row["photo"] for row in json.loads((PHOTOS / "defects.json").read_text())}
    changes: dict[object, set[Box]] = defaultdict(set)
    for case in find_cases(PHOTOS):
        scenes |= dict.fromkeys((*case.references, case.photo), case.scene)
        changes[case.photo] |= set(case.truth)
    print(detector())
    faces = Faces(machine=machine(), fitting=[], held_out=[])
    for search in (FOR_PAGES, FOR_MODELS):
        for held, side in ((False, faces.fitting), (True, faces.held_out)):
            paths = [path for path, scene in scenes.items() if held_out(scene) == held]
            cpu_ms, fired, hidden = [], [], 0
            for path in paths:
                photo = open_photo(path).working
                start = time.process_time()
                blurred = without_faces(photo, search)
                cpu_ms.append(1000 * (time.process_time() - start))
                if blurred is not photo:
                    fired.append(path.relative_to(PHOTOS).as_posix())
                    hidden += _hidden((blurred != photo).any(axis=2), changes[path])
            labelled, median_ms = sum(len(changes[path]) for path in paths), round(statistics.median(cpu_ms))
            side.append(
                Blurred(photos=len(paths), fired_on=fired, changes=labelled, hidden=hidden, median_cpu_ms=median_ms)
            )
    print(faces_table(faces))
    faces.save("faces")


def _hidden(blurred: Mask, boxes: Iterable[Box]) -> int:
    width, height = size_of(blurred)
    crops = (
        blurred[int(y0 * height) : int(y1 * height) + 1, int(x0 * width) : int(x1 * width) + 1]
        for x0, y0, x1, y1 in boxes
    )
    return sum(bool(crop.mean() >= HIDDEN_SHARE) for crop in crops)


if __name__ == "__main__":
    main()
