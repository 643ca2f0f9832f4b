"""What a change looks like, before and after, and how likely each kind then is. eval/training holds the recipe."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from relook.results import Kind
from relook.vision.arrays import Floats, Image, Mask, grey, square
from relook.vision.closeup import Closeup, difference
from relook.vision.networks import run_network

_LOGS = np.log(np.arange(256, dtype=np.float32) + 10)
# Brightness, red against green and yellow against blue. From logarithms, the last two do not vary with the light.
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [0, -1, 1], [-1, 0.5, 0.5]], np.float32)


def length_px(mask: Mask) -> float:
    """The diameter of the smallest circle round the mask."""
    return 2 * cv2.minEnclosingCircle(np.concatenate(_edges(mask)))[1] + 1


def shape_features(mask: Mask, depth_px: Floats, scale: float) -> list[float]:
    """Features of the mask's shape.

    `depth_px` is each pixel's distance from the outside, and `scale` is the mask's size over its size on the pair.
    """
    edges, area = _edges(mask), cv2.countNonZero(mask)
    hull = cv2.convexHull(np.concatenate(edges))
    narrow, long = sorted(side + 1 for side in cv2.minAreaRect(hull)[1])
    hull_length = cv2.arcLength(hull, closed=True) + 4
    perimeter = sum(cv2.arcLength(edge, closed=True) + 4 for edge in edges)
    areas = [cv2.contourArea(edge) + cv2.arcLength(edge, closed=True) / 2 + 1 for edge in edges]
    main = edges[int(np.argmax(areas))]
    simple = [cv2.approxPolyDP(main, tolerance, closed=True) for tolerance in (1, 2, 4, long / 25)]
    main_length = cv2.arcLength(main, closed=True) + 4
    mean_depth, deepest = cv2.mean(depth_px, mask)[0], float(depth_px.max())
    ratios = (
        area / scale**2,
        long / scale,
        mean_depth / scale,
        deepest / mean_depth,
        long / narrow,
        narrow / deepest,
        area / (cv2.contourArea(hull) + hull_length / 2),
        area / (long * narrow),
        area / hull_length**2,
        area / perimeter**2,
        area / sum(areas),
        perimeter / hull_length,
        len(edges),
        max(areas) / sum(areas),
        *(len(each) for each in simple),
        *((cv2.arcLength(each, closed=True) + 4) / main_length for each in simple),
    )
    return [*map(math.log, ratios), *edge_coherence(mask.astype(np.float32), None)]


def edge_coherence(plane: Floats, where: Mask | None) -> list[float]:
    """How far the plane's edges keep one direction, from 0 to 1: over 5 pixels, over 15, and over all of it."""
    smooth = cv2.GaussianBlur(plane, (3, 3), 0)
    across, down = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    along, slant = across * across - down * down, 2 * across * down
    energy = cv2.mean(cv2.magnitude(along, slant), where)[0] + 1e-6
    local = (cv2.magnitude(cv2.blur(along, (side, side)), cv2.blur(slant, (side, side))) for side in (5, 15))
    whole = math.hypot(cv2.mean(along, where)[0], cv2.mean(slant, where)[0])
    return [min(each / energy, 2) for each in (*(cv2.mean(each, where)[0] for each in local), whole)]


def _edges(mask: Mask) -> list[Floats]:
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


@dataclass(frozen=True)
class Bands:
    """A mask's surroundings and parts, from the outside in."""

    ring: Mask
    halo: Mask
    edge: Mask
    whole: Mask
    core: Mask


def kind_odds(closeup: Closeup, mask: Mask) -> dict[Kind, float]:
    """The probability of each kind for the change under the mask. They add up to 1."""
    return dict(zip(Kind, run_network("kinds", appearance(closeup, mask)).tolist(), strict=True))


def appearance(closeup: Closeup, mask: Mask) -> Floats:
    """The features that the kinds network reads. The mask is on the close-up's grid, and not empty."""
    depth_px = cv2.distanceTransform(cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT), cv2.DIST_L2, 3)
    depth_px = depth_px[1:-1, 1:-1]
    near, far = cv2.dilate(mask, square(3)), cv2.dilate(mask, square(7))
    core = (depth_px > 0.4 * depth_px.max()).view(np.uint8)
    bands = Bands(cv2.dilate(far, square(9)) - far, far - near, near - cv2.erode(mask, square(3)), mask, core)
    numbers = (
        shape_features(mask, depth_px, closeup.scale),
        _colours(closeup, bands),
        _textures(closeup, bands),
        _profile(closeup, bands),
    )
    return np.concatenate(numbers).astype(np.float32)


def _colours(closeup: Closeup, bands: Bands) -> Floats:
    """Features of colour. Something added stands out from its surroundings after, and something removed did before."""
    new, old = (cv2.transform(cv2.LUT(each, _LOGS), _OPPONENTS) for each in (closeup.photo, closeup.before))
    step, step_spread = _moments(new - old, bands.whole)
    numbers = [step, np.log(step_spread + 0.02), _moments(new - old, bands.core)[0] - step]
    for colours in (new, old):
        (inside, spread), (outside, outer_spread) = _moments(colours, bands.whole), _moments(colours, bands.ring)
        chroma = np.hypot(inside[1], inside[2])
        standing_out = np.log([np.linalg.norm(inside - outside) + 0.03, chroma + 0.03])
        hue = inside[1:] / (chroma + 0.05)
        numbers += [inside, inside - outside, standing_out, hue, np.log(spread + 0.01), np.log(outer_spread + 0.01)]
    return np.concatenate(numbers)


def _textures(closeup: Closeup, bands: Bands) -> Floats:
    """Features of texture: where edges are, after and before, and whether the old pattern still shows through."""
    (new_fine, new_coarse, new_edges), (old_fine, old_coarse, old_edges) = map(_grain, (closeup.photo, closeup.before))
    energies = cv2.merge([new_edges, old_edges, np.abs(new_fine), np.abs(old_fine)])
    (inside, spread), (on_edge, edge_spread), (outside, _) = (
        _moments(energies, each) for each in (bands.core, bands.edge, bands.ring)
    )
    numbers = [np.log(each + 0.5) for each in (inside, on_edge, outside)]
    numbers += [spread / (inside + 0.5), (edge_spread / (on_edge + 0.5))[:2]]
    for new, old in ((new_fine, old_fine), (new_coarse, old_coarse)):
        products = cv2.merge([new * old, new * new, old * old])
        for band in (bands.core, bands.ring):
            shared, new_energy, old_energy = np.add(cv2.mean(products, band)[:3], (0, 1, 1))
            likeness = shared / np.sqrt(new_energy * old_energy)
            numbers.append(np.array([likeness, np.clip(shared / old_energy, -1, 2), np.log(new_energy / old_energy)]))
    return np.concatenate([*numbers, edge_coherence(new_coarse, bands.core)])


def _profile(closeup: Closeup, bands: Bands) -> Floats:
    """Features of how the difference falls off: at once at an object's edge, and slowly round a glow."""
    strength = difference(closeup.photo, closeup.before).astype(np.float32)
    step = cv2.subtract(grey(closeup.photo), grey(closeup.before), dtype=cv2.CV_32F)
    planes = cv2.merge([strength, cv2.morphologyEx(strength, cv2.MORPH_GRADIENT, square(3)), step, np.sign(step)])
    whole, spread = _moments(planes, bands.whole)
    level = whole[0] + 2
    parts = [_moments(planes, each)[0][:3] / level for each in (bands.ring, bands.halo, bands.edge, bands.core)]
    overall = [np.log(level), whole[3], *(whole[1:3] / level), *(spread[:3] / level)]
    return np.asarray(np.concatenate([overall, *parts, edge_coherence(step, bands.edge)]).clip(-6, 6))


def _grain(picture: Image) -> tuple[Floats, Floats, Floats]:
    """Fine detail, coarser detail, and the strength of edges in any colour."""
    level = grey(picture).astype(np.float32)
    smooth = cv2.blur(level, (3, 3))
    edges = grey(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, square(3))).astype(np.float32)
    return level - smooth, smooth - cv2.blur(level, (7, 7)), edges


def _moments(planes: Floats, where: Mask) -> tuple[Floats, Floats]:
    mean, spread = cv2.meanStdDev(planes, mask=where)
    return mean.ravel(), spread.ravel()
