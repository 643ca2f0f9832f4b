"""Labelled cases, from a folder of scenes or from a cases.json."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter

from relook.platform.errors import BadInput
from relook.platform.inputs import read_json
from relook.platform.limits import SUFFIXES
from relook.policy import read_zones
from relook.results import Box
from relook.zones import Zone

Label = Literal["same", "changed", "retake", "different"]
LABELS: tuple[Label, ...] = ("same", "changed", "retake", "different")
SECOND_MARK = ".second"
BOX_OVERHANG = 0.05  # of the photo: a box round something at the edge may reach past it


def _check_box(box: Box) -> Box:
    x0, y0, x1, y1 = box
    if not all(-BOX_OVERHANG <= side <= 1 + BOX_OVERHANG for side in box):
        raise ValueError("a box is four fractions of the photo, from 0 to 1, and not pixels")
    if x0 >= x1 or y0 >= y1:
        raise ValueError("a box is left, top, right and bottom, in that order")
    return box


class Case(BaseModel):
    """One photo, and the verdict that it should get."""

    model_config = ConfigDict(frozen=True, extra="forbid")  # a misspelt key would be graded as if it were absent

    label: Label
    references: tuple[Path, ...] = Field(min_length=1)
    photo: Path
    second: Path | None = None
    truth: tuple[
        Annotated[Box, AfterValidator(_check_box)], ...
    ] = ()  # where the changes are, as fractions of the photo
    zones: tuple[Zone, ...] = ()
    suite: str = "all"
    scene: str = ""
    kind: str = ""
    # These say where the labels came from, and are not graded.
    note: str = ""
    truth_by: str = ""
    mask: str = ""

    def under(self, folder: Path) -> "Case":
        """The case with its paths taken as relative to a folder."""
        references = tuple(folder / path for path in self.references)
        second = folder / self.second if self.second else None
        return self.model_copy(update={"references": references, "photo": folder / self.photo, "second": second})


def find_cases(folder: Path, on_skipped: Callable[[Path], None] = lambda _: None) -> list[Case]:
    """The cases that a folder's cases.json lists, or else those in its scenes' subfolders.

    `on_skipped` is called for each file or folder among the scenes that is no part of a case.
    """
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.")
    if (listing := folder / "cases.json").exists():
        cases = [case.under(folder) for case in read_json(listing, TypeAdapter(list[Case]), "case")]
        _check_present(cases, listing)
    else:
        one_scene = any(child.name in LABELS for child in _children(folder))
        scenes = [folder] if one_scene else [child for child in _children(folder) if child.is_dir()]
        cases = [case for scene in scenes for case in _scene_cases(scene)]
        for path in _unused(scenes, cases, folder):
            on_skipped(path)
    if not cases:
        raise BadInput(f"{folder} holds no cases. Put photos in SCENE/same/, SCENE/changed/ and so on.")
    return cases


def _unused(scenes: list[Path], cases: list[Case], folder: Path) -> list[Path]:
    """What lies in the folder, its scenes and their label folders, and belongs to no case."""
    folders = [folder, *scenes, *(scene / label for scene in scenes for label in LABELS if (scene / label).is_dir())]
    used = {*folders, *(scene / "zones.json" for scene in scenes)}
    used.update(path for case in cases for path in (*case.references, case.photo, case.second) if path)
    return sorted({child for each in folders for child in _children(each)} - used)


def _check_present(cases: list[Case], listing: Path) -> None:
    for number, case in enumerate(cases, 1):
        for path in (*case.references, case.photo, case.second):
            if path and not path.is_file():
                raise BadInput(f"{listing}: case {number}: there is no file {path}.")


def _scene_cases(scene: Path) -> list[Case]:
    if strays := [child for child in _children(scene) if child.is_dir() and child.name not in LABELS]:
        raise BadInput(f"{strays[0]}: a scene's folders must be named {', '.join(LABELS)}.")
    if not (references := tuple(_photos(scene))):
        raise BadInput(f"{scene} has no baseline. Put one or more photos directly in it.")
    zones = read_zones(scene / "zones.json") if (scene / "zones.json").exists() else ()
    return [
        Case(label=label, references=references, photo=photo, second=second, zones=zones, scene=scene.name)
        for label in LABELS
        if (scene / label).is_dir()
        for photo, second in _with_second_shots(_photos(scene / label))
    ]


def _with_second_shots(photos: list[Path]) -> list[tuple[Path, Path | None]]:
    """Each first shot, with the file NAME.second beside it if there is one."""
    firsts = [path for path in photos if not path.stem.endswith(SECOND_MARK)]
    seconds = {path.stem.removesuffix(SECOND_MARK): path for path in photos if path.stem.endswith(SECOND_MARK)}
    if orphans := sorted(seconds.keys() - {path.stem for path in firsts}):
        raise BadInput(f"{seconds[orphans[0]]} is a second shot, but there is no photo named {orphans[0]} beside it.")
    return [(path, seconds.get(path.stem)) for path in firsts]


def _photos(folder: Path) -> list[Path]:
    return [path for path in _children(folder) if path.suffix.lower() in SUFFIXES and path.is_file()]


def _children(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
