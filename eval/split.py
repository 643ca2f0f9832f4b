"""The benchmark's cases, and their split into scenes that may be fitted to and scenes that are held out."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

import typer

from relook.evaluation.cases import Case, find_cases

PHOTOS = Path(__file__).resolve().parents[2] / "shared/photos"
HELD_OUT_PERCENT = 33
OLDER_PARTS = "older parts"  # the field set and the older set each list a suite named `parts`
# Scenes whose names start alike show the same thing, so they must fall on the same side.
FAMILIES = ("fgcd/Db", "arc-tote", "uoc-tabletop", "geti-blocks", "phone-pcb", "mvtec-loco", "close/li-brown")

Side = Literal["held-out", "fitting"]
SIDES: tuple[Side, ...] = ("held-out", "fitting")
SideOption = Annotated[Side | None, typer.Option(help="Only the scenes of this side. Tune only on fitting.")]


def held_out(scene: str) -> bool:
    """Whether a scene is kept out of training and of choosing thresholds. A lone photo's scene is its path."""
    family = next((prefix for prefix in FAMILIES if scene.startswith(prefix)), scene)
    return int.from_bytes(hashlib.sha256(family.encode()).digest()[:4]) % 100 < HELD_OUT_PERCENT


def side_of(scene: str) -> Side:
    return "held-out" if held_out(scene) else "fitting"


def load_cases(suites: Collection[str], side: Side | None = None, photos: Path = PHOTOS) -> list[Case]:
    """The cases of some suites, on one side or on both: the field set's, if there is one, then the older set's."""
    field = find_cases(photos / "field") if (photos / "field").is_dir() else []
    older = [
        case.model_copy(update={"suite": OLDER_PARTS}) if case.suite == "parts" else case for case in find_cases(photos)
    ]
    return [case for case in field + older if case.suite in suites and side in (None, side_of(case.scene))]


def require_held_out(side: Side, save: bool) -> None:
    """Refuses to save a figure of the fitting side where the manual publishes only the held-out one."""
    if save and side != "held-out":
        raise typer.BadParameter("only the held-out side can be saved.")
