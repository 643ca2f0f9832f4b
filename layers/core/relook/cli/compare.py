"""`relook compare`: two photos or two folders in, a verdict out."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relook.cli import common
from relook.cli.compare_folders import compare_folders
from relook.platform.errors import UnreadablePhoto
from relook.results import Comparison, Mode, Verdict

if TYPE_CHECKING:
    from relook.photos import Photo

EXIT_CODES = {Verdict.SAME: 0, Verdict.CHANGED: 1, Verdict.UNSURE: 3, Verdict.RETAKE: 3, Verdict.DIFFERENT: 3}
MAX_PRINTED = 10


def compare(
    baseline: Annotated[Path, typer.Argument(help="The earlier photo, or a folder of them.")],
    photo: Annotated[Path, typer.Argument(help="The new photo, a short clip, or a folder of new photos.")],
    second: Annotated[
        Path | None, typer.Option(help="One more new shot, from a little aside.", metavar="PHOTO")
    ] = None,
    reference: Annotated[
        list[Path] | None, typer.Option(help="Another earlier photo of the same view. Repeatable.", metavar="PHOTO")
    ] = None,
    zones: common.ZonesOption = None,
    policy: common.PolicyOption = None,
    thermal: common.ThermalOption = False,
    mode: Annotated[
        Mode, typer.Option(help="The same scene again, another part of the same kind, or a guess.")
    ] = Mode.AUTO,
    out: Annotated[
        list[Path] | None,
        typer.Option(
            help="Draw before and after into a .jpg or .png. For folders, write a .pdf or a .csv. Repeatable.",
            metavar="FILE",
        ),
    ] = None,
    title: Annotated[str, typer.Option(help="For folders: what was photographed, for the PDF's heading.")] = "",
    as_json: common.JsonOption = False,
) -> None:
    """Say whether a photo shows a change since its baseline. Two folders are paired photo by photo.

    Exits 0 for same, 1 for changed, 2 for bad input or a failure, and 3 for unsure, retake or different. Two folders
    are the same only if every photo was paired and is the same.
    """
    if baseline.is_dir() and photo.is_dir():
        if second or reference or zones or mode is Mode.PART:
            common.stop("--second, --reference, --zones and --mode part are for two photos, and not for two folders.")
        settings = common.settings_from(None, policy, thermal)
        raise typer.Exit(EXIT_CODES[compare_folders(baseline, photo, settings, out or [], title, as_json=as_json)])
    for folder, other in ((baseline, photo), (photo, baseline)):
        if folder.is_dir():
            common.stop(f"{folder} is a folder, and {other} is not. Give two photos or two folders.")

    import cv2

    from relook import engine

    references = [baseline, *(reference or ())]
    for file in out or ():
        common.check_output(file, (".jpg", ".jpeg", ".png"), [*references, photo, second, zones, policy])
    settings = replace(common.settings_from(zones, policy, thermal), mode=mode)
    prepared = engine.prepare([_shots(path)[0] for path in references])
    shot = engine.choose_shot(prepared, _shots(photo), settings)
    aside = engine.choose_shot(prepared, _shots(second), settings) if second else None
    comparison = engine.compare(
        prepared, shot, aside, settings.zones, policy=settings.policy, thermal=thermal, mode=mode
    )
    for file in out or ():
        common.write_output(file, cv2.imencode(file.suffix, comparison.draw())[1].tobytes())
    typer.echo(json.dumps(comparison.to_dict()) if as_json else plain_answer(comparison))
    raise typer.Exit(EXIT_CODES[comparison.verdict])


def _shots(path: Path) -> list["Photo"]:
    """A file's shots. An error names the file."""
    from relook.photos import open_shots

    try:
        return open_shots(path)
    except UnreadablePhoto as error:
        if getattr(error.__cause__, "filename", None):
            raise  # it names the file already
        raise UnreadablePhoto(f"{path}: {error}") from error


def plain_answer(comparison: Comparison) -> str:
    """A comparison as the lines that the command prints."""
    from relook.photos.marks import region_text

    width, height = comparison.photo_size
    lines = [f"{comparison.verdict}: {comparison.message}"]
    for number, region in enumerate(comparison.regions[:MAX_PRINTED], 1):
        x0, y0, x1, y1 = region.box
        where = f"x {x0 * width:.0f}-{x1 * width:.0f}, y {y0 * height:.0f}-{y1 * height:.0f} px"
        around = f"; {region.heat.over_surroundings_k:+} K against its surroundings" if region.heat else ""
        lines.append(f"  {number}. {region_text(region)}{around}; {where}; score {region.score:.2f}")
    if len(comparison.regions) > MAX_PRINTED:
        lines.append(f"  and {len(comparison.regions) - MAX_PRINTED} more")
    if degrees := comparison.temperatures:
        lines.append(f"temperatures {degrees.min_c:.1f} to {degrees.max_c:.1f} °C")
    if comparison.score is not None:
        lines.append(f"part score {comparison.score:.2f}; limit {comparison.limit:.2f}")
    lines.append(f"reason {comparison.reason}; compared {comparison.compared_share:.0%}; photo {width} x {height} px")
    return "\n".join(lines)
