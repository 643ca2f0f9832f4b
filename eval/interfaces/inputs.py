"""The files that are timed. They are made from the benchmark's photos, in a scratch folder."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import pillow_heif

from eval.speed.seeding import THINGS, site_of
from eval.split import held_out
from relook.engine import Settings, judge_baseline, prepare
from relook.evaluation.cases import Case
from relook.photos import encode_jpeg, open_photo
from relook.samples.cell import Cell, Condition, Truth
from relook.vision.arrays import Image, size_of

CLIP_SIZE, CLIP_FRAMES_PER_S = (1440, 1080), 30


@dataclass(frozen=True)
class Pair:
    references: list[Path]
    photo: Path
    due: str = "changed"


@dataclass(frozen=True)
class Inputs:
    folder: Path
    cases: list[Case]

    @cached_property
    def warped(self) -> list[Pair]:
        return [Pair([*case.references], case.photo, case.label) for case in self.cases if case.suite == "speed"]

    @cached_property
    def changed(self) -> Pair:
        return next(pair for pair in self.warped if pair.due == "changed")

    def hand_held(self, *, held: bool) -> list[Pair]:
        """An unchanged and a changed re-shot of each scene, at 12 MP. Not those whose enlarged baseline is too soft."""
        close = [case for case in self.cases if case.suite == "close" and held_out(case.scene) == held]
        chosen = {(case.scene, case.label): case for case in close}.values()
        pairs = (Pair([self.sized(case.references[0], 12)], self.sized(case.photo, 12), "") for case in chosen)
        return [pair for pair in pairs if judge_baseline(prepare(pair.references), Settings()).verdict == "same"]

    def still(self, megapixels: int, suffix: str = "jpg") -> Pair:
        return Pair(self.changed.references, self.sized(self.changed.photo, megapixels, suffix))

    def sized(self, source: Path, megapixels: int, suffix: str = "jpg") -> Path:
        def write(path: Path) -> None:
            scale = math.sqrt(megapixels * 1e6 / math.prod(size_of(image := _whole(source))))
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
            if suffix == "jpg":
                path.write_bytes(encode_jpeg(image))
            else:
                heif = pillow_heif.from_bytes("BGR", size_of(image), image.tobytes())
                heif.save(path, quality=50, tile_size=512, enc_params={"preset": "ultrafast"})  # as phones tile them

        return self._made(f"{'-'.join(source.parts[-3:])}-{megapixels}.{suffix}", write)

    def clip(self, seconds: int) -> Pair:
        def write(path: Path) -> None:
            scene = cv2.resize(_whole(self.changed.photo), np.add(CLIP_SIZE, 20).tolist(), interpolation=cv2.INTER_AREA)
            writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), CLIP_FRAMES_PER_S, CLIP_SIZE)
            for frame in range(seconds * CLIP_FRAMES_PER_S):
                sway_px = abs(frame // 3 % 20 - 10) * 2
                writer.write(scene[10 : 10 + CLIP_SIZE[1], sway_px : sway_px + CLIP_SIZE[0]])
            writer.release()

        return Pair(self.changed.references, self._made(f"{seconds}.mp4", write))

    def scene(self, references: int) -> Pair:
        """Each reference is framed a little otherwise. The photo has changed, so it is held against all of them."""

        def shifted(number: int) -> Path:
            def write(path: Path) -> None:
                path.write_bytes(encode_jpeg(_whole(self.changed.references[0])[9 * number :, 12 * number :]))

            return self._made(f"scene-{number}.jpg", write)

        return Pair([shifted(number) for number in range(references)], self.changed.photo)

    def parts(self, count: int, seed: int) -> Path:
        """A folder of good parts."""

        def write(folder: Path) -> None:
            folder.mkdir()
            for number, image in enumerate(Cell(seed, Cell(0).shape).references(count)):
                (folder / f"{number}.jpg").write_bytes(encode_jpeg(image))

        return self._made(f"parts-{count}-{seed}", write)

    def part(self, references: int) -> Pair:
        cell = Cell(1, Cell(0).shape)
        cell.present(Truth(Condition.GOOD))
        photo = self._made("part.jpg", lambda path: path.write_bytes(encode_jpeg(cell.camera.capture())))
        return Pair(sorted(self.parts(10, 0).iterdir())[:references], photo, "same")

    def asset_list(self, rows: int) -> Path:
        lines = (f"T-{n},{THINGS[n % len(THINGS)]} {n},{site_of(n)},{1 + n % 12} weeks\n" for n in range(rows))
        return self._made(
            f"{rows}.csv", lambda path: path.write_text(f"Tag,Name,Site,Interval\n{''.join(lines)}", "utf-8")
        )

    def _made(self, name: str, write: Callable[[Path], object]) -> Path:
        if not (path := self.folder / name).exists():
            write(path)
        return path


def _whole(path: Path) -> Image:
    photo = open_photo(path)
    return photo.detail(max(photo.size))
