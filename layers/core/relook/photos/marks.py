"""The marked picture: before and after side by side, with the verdict above and the regions listed below."""

from collections.abc import Sequence

import cv2
import numpy as np

from relook.results import Box, Comparison, Kind, Point, Region, Role, Verdict
from relook.vision.arrays import Floats, Image, Mask, resized, size_of
from relook.zones import Zone

Colour = tuple[int, int, int]  # blue, green, red

PANEL_PX = 1024  # a working copy's long side, so that a hairline is not scaled away
MIN_PANEL_WIDTH_PX = 640
GAP_PX = 12
CLEARANCE_PX = 12  # between a region and the line around it
LETTERS_ACROSS = 32  # the type size is the picture's width over this: 12 px when a phone shows it whole
MAX_LISTED = 8
LEAST_ENLARGED_SHARE = 0.16  # of a part's picture's height: enough round a spot to see where it lies

_PAPER, _WHITE, _INK, _GREY = (34, 30, 28), (255, 255, 255), (16, 16, 16), (200, 196, 192)
_SURE, _DOUBTFUL, _GOOD = (60, 40, 225), (20, 190, 255), (90, 180, 60)
_BANNERS = {
    Verdict.SAME: ("Same", (70, 125, 25)),
    Verdict.CHANGED: ("Changed", (45, 35, 190)),
    Verdict.UNSURE: ("Unsure", (0, 105, 165)),
    Verdict.RETAKE: ("Retake", (150, 90, 40)),
    Verdict.DIFFERENT: ("Different", (130, 65, 105)),
}
_ZONE_COLOURS = {
    Role.WATCH: (255, 235, 120),
    Role.WORK: (130, 240, 130),
    Role.KEEP: (255, 170, 110),
    Role.CRITICAL: (240, 130, 255),
    Role.IGNORE: (100, 100, 100),
}


def draw_marked(baseline: Image, photo: Image, comparison: Comparison, zones: Sequence[Zone] = ()) -> Image:
    """The two panels, with the verdict above them and the list of regions below."""
    panels = draw_panels(baseline, photo, comparison, zones, captioned=True)
    width_px = panels.shape[1]
    type_px = width_px // LETTERS_ACROSS
    return np.vstack([_banner(comparison, width_px, type_px), panels, *_legend(comparison.regions, width_px, type_px)])


def draw_panels(
    baseline: Image, photo: Image, comparison: Comparison, zones: Sequence[Zone] = (), *, captioned: bool = False
) -> Image:
    """The baseline and the photo side by side, with zones and regions outlined.

    Doubtful regions are amber and dashed, and sure ones red and solid. Pages show one picture in every language, so by
    default an arrow stands for the words before and after.
    """
    before, after = _fitted(baseline), _fitted(photo)
    width_px = sum(max(panel.shape[1], MIN_PANEL_WIDTH_PX) for panel in (before, after)) + GAP_PX
    type_px = width_px // LETTERS_ACROSS

    zone_layer = _zone_layer(zones, size_of(before))
    _mark(before, [(region.baseline_outline, region.doubtful) for region in comparison.regions], zone_layer, type_px)
    zone_layer = _onto_photo(zone_layer, comparison.photo_to_baseline, size_of(after))
    _mark(after, [(region.outline, region.doubtful) for region in comparison.regions], zone_layer, type_px)

    height_px = max(len(before), len(after))
    left = _captioned(before, "Before" if captioned else "", height_px, type_px)
    right = _captioned(after, "After" if captioned else "", height_px, type_px)
    panels = np.hstack([left, _strip(GAP_PX, len(left)), right])
    if not captioned:
        x, y = left.shape[1] + GAP_PX // 2, type_px * 3 // 4
        cv2.arrowedLine(panels, (x - type_px, y), (x + type_px, y), _GREY, max(2, type_px // 9), cv2.LINE_AA, 0, 0.25)
    return panels


def draw_outlined(photo: Image, regions: Sequence[Region]) -> Image:
    """The photo alone, with the regions outlined."""
    panel = _fitted(photo)
    outlines = [(region.outline, region.doubtful) for region in regions]
    _mark(panel, outlines, np.zeros_like(panel), 2 * max(panel.shape[1], MIN_PANEL_WIDTH_PX) // LETTERS_ACROSS)
    return panel


def draw_part(good: Image, photo: Image, comparison: Comparison) -> Image:
    """A part's marked picture: the whole view, and beside it the first region enlarged, above the same on a good part.

    The good part's panel has a green border. The picture holds no words, so it serves every language.
    """
    long_side_px = min(max(*size_of(photo), MIN_PANEL_WIDTH_PX), PANEL_PX)
    whole, regions = _fitted(photo, long_side_px), comparison.regions
    _mark(whole, [(region.outline, region.doubtful) for region in regions], np.zeros_like(whole), long_side_px // 24)
    side_px = max(1, len(whole) // 2)
    panel_to_photo = _enlarging(regions[0].box if regions else (0, 0, 1, 1), size_of(photo), side_px)
    homography = np.reshape(comparison.photo_to_baseline or np.eye(3), (3, 3))
    photo_to_good = np.diag([*size_of(good), 1]) @ homography / [*size_of(photo), 1]
    panels = []
    for image, mapping, colour in ((photo, panel_to_photo, _WHITE), (good, photo_to_good @ panel_to_photo, _GOOD)):
        panel = cv2.warpPerspective(image, mapping, (side_px, side_px), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        panels.append(cv2.rectangle(panel, (0, 0), (side_px - 1, side_px - 1), colour, 8))
    return np.hstack([resized(whole, (whole.shape[1], 2 * side_px)), np.vstack(panels)])


def _enlarging(box: Box, size: tuple[int, int], side_px: int) -> Floats:
    """The homography from a square panel's pixels to those of a box in the picture, with some of its surroundings."""
    low, high = np.reshape(box, (2, 2)) * size
    span_px = float(np.clip(1.6 * (high - low).max(), LEAST_ENLARGED_SHARE * size[1], min(size)))
    left, top = np.clip((low + high - span_px) / 2, 0, np.subtract(size, span_px))
    return np.array([[span_px / side_px, 0, left], [0, span_px / side_px, top], [0, 0, 1]])


def _fitted(image: Image, long_side_px: int = PANEL_PX) -> Image:
    scale = long_side_px / max(size_of(image))
    width, height = (max(1, round(side * scale)) for side in size_of(image))
    return resized(image, (width, height)).copy()


def _strip(width_px: int, height_px: int, colour: Colour = _PAPER) -> Image:
    return cv2.repeat(np.array([[colour]], np.uint8), height_px, width_px)


def _pixels(polygon: Sequence[Point], size: tuple[int, int]) -> Floats:
    return np.array(np.round(np.reshape(polygon, (-1, 2)) * size), np.int32)


def _zone_layer(zones: Sequence[Zone], size: tuple[int, int]) -> Image:
    """The zones' borders on black."""
    layer = np.zeros((size[1], size[0], 3), np.uint8)
    for zone in zones:
        cv2.polylines(layer, [_pixels(zone.polygon, size)], True, _ZONE_COLOURS[zone.role], 3)
    return layer


def _onto_photo(layer: Image, photo_to_baseline: Sequence[float] | None, size: tuple[int, int]) -> Image:
    if photo_to_baseline is None:
        return _strip(*size, (0, 0, 0))
    in_pixels = np.diag([*size_of(layer), 1]) @ np.reshape(photo_to_baseline, (3, 3)) / [*size, 1]
    return cv2.warpPerspective(layer, in_pixels, size, flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)


def _mark(panel: Image, outlines: Sequence[tuple[Sequence[Point], bool]], zone_layer: Image, type_px: int) -> None:
    """Draws the zones, and the numbered outlines, on a panel. Each outline comes with whether it is doubtful."""
    polygons = [(_pixels(outline, size_of(panel)), doubtful) for outline, doubtful in outlines]
    clear = _with_clearance([polygon for polygon, _ in polygons], size_of(panel))
    sure = _with_clearance([polygon for polygon, doubtful in polygons if not doubtful], size_of(panel))
    on_zone = (cv2.cvtColor(zone_layer, cv2.COLOR_BGR2GRAY) > 0) & (clear == 0)
    panel[on_zone] = panel[on_zone] * 0.35 + zone_layer[on_zone] * 0.65

    dashes = [border[start : start + 16] for border in _borders(clear) for start in range(0, len(border), 32)]
    dashes = [dash for dash in dashes if not sure[dash[0, 0, 1], dash[0, 0, 0]]]
    for lines, closed, casing, colour in ((dashes, False, _INK, _DOUBTFUL), (_borders(sure), True, _WHITE, _SURE)):
        cv2.polylines(panel, lines, closed, casing, 8, cv2.LINE_AA)
        cv2.polylines(panel, lines, closed, colour, 4, cv2.LINE_AA)

    radius_px = type_px * 5 // 9
    for number, (polygon, doubtful) in enumerate(polygons[:MAX_LISTED], 1):
        if centre := _free_spot(clear, polygon, radius_px):
            _badge(panel, number, centre, radius_px, doubtful=doubtful)
            cv2.circle(clear, centre, radius_px, 1, cv2.FILLED)


def _with_clearance(polygons: list[Floats], size: tuple[int, int]) -> Mask:
    mask = np.zeros(size[::-1], np.uint8)
    for polygon in polygons:
        cv2.fillPoly(mask, [polygon], 1)
        cv2.polylines(mask, [polygon], True, 1, 2 * CLEARANCE_PX)
    return mask


def _borders(mask: Mask) -> list[Floats]:
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0])


def _free_spot(taken: Mask, polygon: Floats, radius_px: int) -> tuple[int, int] | None:
    """Where beside a polygon a badge covers least. None where the polygon is out of frame."""
    far = np.array(size_of(taken))
    if not len(polygon) or (polygon.max(0) < 0).any() or (polygon.min(0) > far).any():
        return None
    reach_px = radius_px + CLEARANCE_PX + 4
    sides = np.array([(0, -1), (-1, 0), (1, 0), (0, 1), (-0.7, -0.7), (0.7, -0.7), (-0.7, 0.7), (0.7, 0.7)])
    spots = polygon[(polygon @ sides.T).argmax(0)] + sides * reach_px
    spots = np.maximum(np.minimum(spots, far - radius_px), radius_px).astype(int)
    x, y = min(
        spots, key=lambda s: taken[s[1] - radius_px : s[1] + radius_px, s[0] - radius_px : s[0] + radius_px].sum()
    )
    return int(x), int(y)


def _badge(image: Image, number: int, centre: tuple[int, int], radius_px: int, *, doubtful: bool) -> None:
    fill, ink = (_DOUBTFUL, _INK) if doubtful else (_SURE, _WHITE)
    cv2.circle(image, centre, radius_px, ink, cv2.FILLED, cv2.LINE_AA)
    cv2.circle(image, centre, radius_px - 3, fill, cv2.FILLED, cv2.LINE_AA)
    type_px = radius_px * 7 // 5
    _write(image, str(number), (centre[0] - _width_px(str(number), type_px, 700) // 2, centre[1]), type_px, ink, 700)


def _captioned(panel: Image, caption: str, height_px: int, type_px: int) -> Image:
    head_px = type_px * 3 // 2
    cell = _strip(max(panel.shape[1], MIN_PANEL_WIDTH_PX), head_px + height_px)
    left = (cell.shape[1] - panel.shape[1]) // 2
    cell[head_px : head_px + len(panel), left : left + panel.shape[1]] = panel
    _write(cell, caption, (type_px // 2, head_px // 2), type_px * 9 // 10, _GREY, 500)
    return cell


def _banner(comparison: Comparison, width_px: int, type_px: int) -> Image:
    title, colour = _BANNERS[comparison.verdict]
    margin_px, title_px = type_px // 2, type_px * 5 // 4
    lines = _wrapped(comparison.message, width_px - 2 * margin_px, type_px * 9 // 10)
    line_px = type_px * 6 // 5
    banner = _strip(width_px, 2 * type_px + len(lines) * line_px + type_px // 4, colour)
    _write(banner, title, (margin_px, type_px), title_px, _WHITE, 700)
    for row, line in enumerate(lines):
        _write(banner, line, (margin_px, type_px * 7 // 3 + row * line_px), type_px * 9 // 10, _WHITE)
    return banner


def _legend(regions: Sequence[Region], width_px: int, type_px: int) -> list[Image]:
    rows = []
    row_px, radius_px = type_px * 3 // 2, type_px * 5 // 9
    for number, region in enumerate(regions[:MAX_LISTED], 1):
        rows.append(_strip(width_px, row_px))
        _badge(rows[-1], number, (type_px // 2 + radius_px, row_px // 2), radius_px, doubtful=region.doubtful)
        _write(rows[-1], region_text(region), (type_px * 2, row_px // 2), type_px, _WHITE)
    if len(regions) > MAX_LISTED:
        rows.append(_strip(width_px, row_px))
        _write(rows[-1], f"and {len(regions) - MAX_LISTED} more", (type_px * 2, row_px // 2), type_px, _GREY)
    return [_strip(width_px, GAP_PX), *rows, _strip(width_px, GAP_PX)] if rows else []


def region_text(region: Region) -> str:
    """A region in words, such as "crack, high severity, in weld seam"."""
    kind = "change" if region.kind is Kind.OTHER else region.kind
    text = f"{'possible ' if region.doubtful else ''}{kind}, {region.severity} severity"
    if region.heat:
        text += f", {region.heat.peak_c} °C ({region.heat.over_baseline_k:+} K)"
    return f"{text}, in {' '.join(region.zone.split())}" if region.zone else text


def _wrapped(text: str, width_px: int, type_px: int) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and _width_px(f"{lines[-1]} {word}", type_px) <= width_px:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _width_px(text: str, type_px: int, weight: int = 400) -> int:
    return cv2.getTextSize((0, 0), text, (0, 0), cv2.FontFace("sans"), type_px, weight)[2]


def _write(
    image: Image, text: str, left_middle: tuple[int, int], type_px: int, colour: Colour, weight: int = 400
) -> None:
    origin = (left_middle[0], left_middle[1] + round(0.37 * type_px))
    cv2.putText(image, text, origin, colour, cv2.FontFace("sans"), type_px, weight)
