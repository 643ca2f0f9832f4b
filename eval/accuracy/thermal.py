"""Measures thermal comparisons, on re-shots that are simulated from the temperatures in real FLIR files."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from numpy.random import Generator
from PIL import Image as Pillow

import relook
from eval.harness import ListWrongOption, Saved, SaveOption, run, table
from eval.split import PHOTOS
from relook.photos import encode_jpeg, open_photo
from relook.results import Comparison, Kind, Point, Verdict
from relook.vision.arrays import Floats, pixel_grid, size_of

DESIGN_FILES = ("flir-e60-floor.jpg", "flir-c2-breakers.jpg", "flir-i7-ducks.jpg", "flir-b60-tower.jpg")
REAL_PAIR = ("flir-infracam-wires-a.jpg", "flir-infracam-wires-b.jpg")
PALETTES = (cv2.COLORMAP_INFERNO, cv2.COLORMAP_JET, None)  # None is white-hot
ANSWERS = ("hot spot", "other change", "unsure", "refused", "same")


@dataclass(frozen=True)
class Visit:
    """What differs in a re-shot, beside the camera's place and its noise."""

    name: str
    weather: bool = True
    all_over_k: float = 0
    spot_k: float = 0


VISITS = (
    Visit("Unchanged", weather=False),
    Visit("Other weather"),
    Visit("25 K hotter all over", weather=False, all_over_k=25),
    *(Visit(f"Spot of {kelvin} K", spot_k=kelvin) for kelvin in (3, 6, 12, 30)),
)


class Thermal(Saved):
    """What each kind of visit was called, with temperatures and with only a palette."""

    NAME = "thermal"

    files: list[str]
    worst_reading_error_k: float  # of each file's coldest and hottest pixel
    answers: dict[str, dict[str, dict[str, int]]]  # by what the pictures hold, then by visit
    rise_error_k: tuple[float, float]  # the median and the largest, for a spot's rise over the baseline
    real_pair: dict[str, list[str]]  # the verdict each way round

    def markdown(self) -> str:
        rows = [
            (holding, visit, *(counts.get(each, 0) for each in ANSWERS))
            for holding, visits in self.answers.items()
            for visit, counts in visits.items()
        ]
        pair = "; ".join(f"{holding.lower()}, `{'` and `'.join(each)}`" for holding, each in self.real_pair.items())
        return (
            f"{table(['Pictures', 'Re-shot', *map(str.capitalize, ANSWERS)], rows)}\n\n"
            f"The coldest and hottest pixel of each file were read to within {self.worst_reading_error_k} K. A found "
            f"spot's rise over the baseline was off by {self.rise_error_k[0]} K at the median, and by "
            f"{self.rise_error_k[1]} K at most. The real pair, each way round: {pair}."
        )


def shot(scene: Floats, rng: Generator) -> Floats:
    """The scene's middle from a hand-held camera: moved, turned, nearer or further, a little soft, and noisy."""
    width, height = size = size_of(scene)
    matrix: Floats = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-2, 2), rng.uniform(1.1, 1.16))
    matrix[:, 2] += rng.uniform(-0.03, 0.03, 2) * size
    moved = cv2.warpAffine(scene, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    soft = cv2.GaussianBlur(moved, (3, 3), rng.uniform(0.1, 0.5))
    return np.asarray(soft + rng.normal(0, 0.05, scene.shape), np.float32)


def revisited(scene: Floats, visit: Visit, rng: Generator) -> tuple[Floats, Point, float]:
    """A re-shot, where its spot lies, and how far that place has risen in all."""
    before, size = shot(scene, rng), size_of(scene)
    celsius, places = before + visit.all_over_k, (pixel_grid(size) + 0.5) / size
    if visit.weather:
        contrast = rng.uniform(-0.2, 0.2) * (before.clip(*np.quantile(before, (0.05, 0.95))) - np.median(before))
        celsius = celsius + rng.uniform(-12, 12) + contrast + (places - 0.5) @ rng.uniform(-2, 2, 2)
    x, y = rng.uniform(0.2, 0.8, 2)
    distance = np.linalg.norm((places - (x, y)) * size, axis=2) / (rng.uniform(0.02, 0.05) * max(size))
    celsius = celsius + visit.spot_k * np.exp(-(distance**4))
    return celsius.astype(np.float32), (x, y), float((celsius - before).ravel()[distance.argmin()])


def as_tiff(celsius: Floats) -> bytes:
    """The temperatures in hundredths of a kelvin, with no tag that says so."""
    file = io.BytesIO()
    Pillow.fromarray(((celsius + 273.15) * 100).round().astype(np.uint16)).save(file, "TIFF")
    return file.getvalue()


def as_screen(celsius: Floats, palette: int | None, rng: Generator) -> bytes:
    """What a camera's screen shows: a palette that is fitted to this shot, under a scale, readings and a cross-hair."""
    low, high = np.percentile(celsius, (rng.uniform(0, 2), rng.uniform(99, 100)))
    scale = 480 / max(celsius.shape)
    levels = cv2.resize((celsius - low) / (high - low) * 255, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    width, height = size_of(levels)
    levels[50:-50, -26:-12] = np.linspace(255, 0, height - 100)[:, None]
    grey = levels.clip(0, 255).astype(np.uint8)
    picture = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR) if palette is None else cv2.applyColorMap(grey, palette)
    middle = celsius[celsius.shape[0] // 2, celsius.shape[1] // 2]
    texts = {f"{middle:.1f} C": (10, 30), f"{high:.1f}": (width - 70, 34), f"{low:.1f}": (width - 70, height - 18)}
    for text, (x, y) in texts.items():
        cv2.rectangle(picture, (x - 4, y - 22), (x + 13 * len(text) + 4, y + 6), (0, 0, 0), -1)
        cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255, 255, 255), 1, cv2.LINE_AA)
    for level, thickness in ((0, 3), (255, 1)):
        cv2.drawMarker(picture, (width // 2, height // 2), (level,) * 3, cv2.MARKER_CROSS, 44, thickness)
    return encode_jpeg(picture, 85)


def answer_of(result: Comparison, spot_xy: Point | None) -> str:
    """One of `ANSWERS`. A planted spot counts as found only if a sure hot spot lies on it."""
    if result.verdict is not Verdict.CHANGED:
        return {Verdict.SAME: "same", Verdict.UNSURE: "unsure"}.get(result.verdict, "refused")
    boxes = [each.box for each in result.regions if each.kind is Kind.HOT_SPOT and not each.doubtful]
    if spot_xy:
        x, y = spot_xy
        boxes = [box for box in boxes if box[0] - 0.02 <= x <= box[2] + 0.02 and box[1] - 0.02 <= y <= box[3] + 0.02]
    return "hot spot" if boxes else "other change"


def trials(scene: Floats, repeats: int, rng: Generator) -> Iterator[tuple[str, Visit, Comparison, str, float]]:
    """Each visit in both forms: what the pictures hold, the visit, the result, its answer, and the true rise."""
    for number in range(repeats):
        baseline, palette = shot(scene, rng), PALETTES[number % len(PALETTES)]
        as_numbers, as_colours = relook.prepare(as_tiff(baseline)), relook.prepare(as_screen(baseline, palette, rng))
        for visit in VISITS:
            celsius, spot_xy, rise_k = revisited(scene, visit, rng)
            for holding, result in (
                ("Temperatures", relook.compare(as_numbers, as_tiff(celsius))),
                ("Palette only", relook.compare(as_colours, as_screen(celsius, palette, rng), thermal=True)),
            ):
                yield holding, visit, result, answer_of(result, spot_xy if visit.spot_k else None), rise_k


def real_pair(folder: Path) -> dict[str, list[str]]:
    files = [(folder / name).read_bytes() for name in REAL_PAIR]
    screens = [cv2.imdecode(np.frombuffer(each, np.uint8), cv2.IMREAD_COLOR) for each in files]
    return {
        holding: [relook.compare(*order, thermal=True).verdict.value for order in (pair, pair[::-1])]
        for holding, pair in (("Temperatures", files), ("Palette only", screens))
    }


def main(
    design: Annotated[bool, typer.Option(help="Use the files that the method was designed on.")] = False,
    repeats: int = 6,
    list_wrong: ListWrongOption = False,
    save: SaveOption = False,
) -> None:
    """Scores the held-out files."""
    folder = PHOTOS / "thermal"
    truth = json.loads((folder / "truth.json").read_text())
    scenes = {name: celsius for name in truth if (celsius := open_photo(folder / name).celsius) is not None}
    errors = [
        abs(float(pick(scenes[name])) - truth[name][key])
        for name in truth
        for pick, key in ((np.min, "min_c"), (np.max, "max_c"))
    ]
    files = sorted(name for name in truth if (name in DESIGN_FILES) == design)
    answers: dict[str, dict[str, Counter[str]]] = {"Temperatures": {}, "Palette only": {}}
    rise_errors = []
    for seed, name in enumerate(files):
        for holding, visit, result, answer, rise_k in trials(scenes[name], repeats, np.random.default_rng(seed)):
            answers[holding].setdefault(visit.name, Counter())[answer] += 1
            if visit.spot_k and answer == "hot spot" and (heat := result.regions[0].heat):
                rise_errors.append(abs(heat.over_baseline_k - rise_k))
            changes = visit.all_over_k and holding == "Temperatures"
            if list_wrong and answer != ("hot spot" if visit.spot_k else "other change" if changes else "same"):
                print(
                    name,
                    holding,
                    visit.name,
                    answer,
                    result.reason,
                    *(each.box for each in result.regions[:1]),
                    sep=", ",
                )
    Thermal(
        files=files,
        worst_reading_error_k=round(max(errors), 3),
        answers={holding: {name: dict(each) for name, each in visits.items()} for holding, visits in answers.items()},
        rise_error_k=(round(float(np.median(rise_errors)), 1), round(max(rise_errors), 1)),
        real_pair={} if design else real_pair(folder),
    ).publish(save=save and not design)


if __name__ == "__main__":
    run(main)
