"""`relook watch` on sequences of real photos in changing light, with a stain that appears at once or slowly."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from eval import harness
from eval.accuracy.false_alarms import photos_by_scene, reshoot
from eval.harness import Saved, SaveOption, cpu_ms, table
from eval.split import Side, require_held_out
from eval.training.defects import spill
from relook import engine
from relook.photos import open_photo
from relook.results import Point, Region
from relook.timeline.events import Capture, EventKind
from relook.timeline.sequence import Status, Timeline
from relook.vision.arrays import Image, size_of

PHOTOS = 10
SUDDEN_AT = 6
STRENGTHS = {
    "At once": [float(number >= SUDDEN_AT) for number in range(PHOTOS)],
    "Slowly": np.linspace(0, 1, PHOTOS).tolist(),
}
STAIN_SHARE = 0.1  # of the picture's width
COLUMNS = ("Sequences", "Stain reported", "Reported again", "False changes", "Doubts", "Photos unsure", "Not compared")


class Sequences(Saved):
    NAME = "sequences"
    counts: dict[str, dict[str, int]]
    cpu_s_per_photo: float
    machine: str

    def markdown(self) -> str:
        rows = [(name, *(counts.get(column, 0) for column in COLUMNS)) for name, counts in self.counts.items()]
        speed = f"A photo takes {self.cpu_s_per_photo:.1f} s of CPU time on {self.machine}."
        return f"{table(('The stain comes', *COLUMNS), rows)}\n\n{speed}"


def stained(picture: Image, spot: Point, strength: float, seed: int) -> Image:
    side_px = round(STAIN_SHARE * picture.shape[1])
    left, top = np.clip(np.multiply(spot, size_of(picture)) - side_px / 2, 0, np.subtract(size_of(picture), side_px))
    result = picture.copy()
    under = result[int(top) : int(top) + side_px, int(left) : int(left) + side_px]
    paint, opacity = spill(np.random.default_rng(seed), under.copy(), under)
    under[:] = np.clip(under + (paint - under) * opacity[..., None] * strength, 0, 255)
    return result


def sequence_of(paths: list[Path], spot: Point, strengths: list[float], seed: int) -> Iterator[bytes]:
    """The scene's photos over and over, each shot afresh, with the stain at the same place on the thing."""
    first, shots = engine.prepare(paths[0]), []
    for photo in map(open_photo, paths):
        if match := engine.locate(first, photo, engine.Settings()):
            x, y = cv2.perspectiveTransform(np.array([[spot]]), np.linalg.inv(match.photo_to_baseline))[0, 0]
            shots.append((photo.working, (x, y)))
    rng = np.random.default_rng(seed)
    for number, strength in enumerate(strengths):
        yield reshoot(rng, stained(*shots[number % len(shots)], strength, seed))


def count(timeline: Timeline, spot: Point, strengths: list[float]) -> Counter[str]:
    def is_stain(region: Region | None, capture: Capture) -> bool:
        distance = np.abs(np.mean(region.baseline_outline, axis=0) - spot).max() if region else 1
        return bool(distance < STAIN_SHARE and strengths[int(capture.name)])

    changes = [event for event in timeline.events if event.number and event.kind is not EventKind.GONE]
    on_stain = sum(is_stain(event.region, event.capture) for event in changes)
    statuses = Counter(row.status for row in timeline.rows)
    doubts = sum(event.kind is EventKind.DOUBT for event in timeline.events)
    unseen = statuses[Status.NOT_COMPARED] + statuses[Status.FIRST] - 1
    counts = (
        1,
        min(1, on_stain),
        max(0, on_stain - 1),
        len(changes) - on_stain,
        doubts,
        statuses[Status.UNSURE],
        unseen,
    )
    return Counter(dict(zip(COLUMNS, counts, strict=True)))


def main(side: Side = "held-out", *, verbose: bool = False, save: SaveOption = False) -> None:
    """Counts what `relook watch` reports."""
    require_held_out(side, save)
    counts, times_ms = {name: Counter[str]() for name in STRENGTHS}, []
    for seed, paths in enumerate(photos_by_scene(side)):
        x, y = np.random.default_rng(seed).uniform((0.3, 0.6), (0.7, 0.8))
        for name, strengths in STRENGTHS.items():
            timeline = Timeline(engine.Settings())
            for number, jpeg in enumerate(sequence_of(paths, (x, y), strengths, seed)):
                times_ms.append(cpu_ms(lambda: timeline.add(Capture(str(number)), open_photo(jpeg))))  # noqa: B023
            counts[name] += count(timeline, (x, y), strengths)
            if verbose:
                print(paths[0].parent.name, name, *(f"\n  {each.capture.name} {each.text}" for each in timeline.events))
                print(" ", timeline.summary, flush=True)
    results = Sequences(counts=counts, cpu_s_per_photo=np.mean(times_ms) / 1000, machine=harness.machine())
    results.publish(save=save)


if __name__ == "__main__":
    harness.run(main)
