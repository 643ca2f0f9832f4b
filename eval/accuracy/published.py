"""Three published photo-comparison methods, re-implemented as benchmark baselines.

Numbers are the authors' own (docs or source) unless a docstring lists them as chosen.
An undecodable or tiny image raises ValueError. `gate=False` skips the quality rules, so that a
benchmark can score alignment and change detection on their own.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Box = tuple[float, float, float, float]  # x0, y0, x1, y1 as fractions of an image


@dataclass(frozen=True)
class Result:
    verdict: Literal["same", "changed", "retake", "unaligned"]
    boxes: list[Box] = field(default_factory=list)  # on the photo, largest region first


class Method(Protocol):
    def __call__(self, baseline_bytes: bytes, photo_bytes: bytes, *, gate: bool = True) -> Result: ...


def _decode(data: bytes) -> Array:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None
    if image is None or min(image.shape[:2]) < 32:
        raise ValueError("not a decodable image of at least 32 px a side")
    return image


def _shrink(image: Array, long_side: float) -> Array:
    k = min(1.0, long_side / max(image.shape[:2]))
    return cv2.resize(image, [max(2, round(n * k)) for n in image.shape[1::-1]], interpolation=cv2.INTER_AREA)


def _grey(image: Array) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def _clahe(channel: Array) -> Array:
    return cv2.createCLAHE(2.0, (8, 8)).apply(channel)


def _square(side: int) -> Array:
    return np.ones((side, side), np.uint8)


def _pairs(detector: cv2.Feature2D, new: Array, old: Array, lowe: float = 0) -> Array:
    """Matched points, best first, as [photo points, baseline points]."""
    (kn, dn), (ko, do) = (detector.detectAndCompute(g, None) for g in (new, old))
    if dn is None or do is None or min(len(kn), len(ko)) < 8:
        return np.empty((2, 0, 2), np.float32)
    if lowe:
        found = [a for a, b in cv2.BFMatcher().knnMatch(dn, do, 2) if a.distance < lowe * b.distance]
    else:
        found = list(cv2.BFMatcher(cv2.NORM_HAMMING, True).match(dn, do))
    found.sort(key=lambda m: m.distance)
    return np.array([[kn[m.queryIdx].pt for m in found], [ko[m.trainIdx].pt for m in found]], "f4")


def _warp(image: Array, h: Array, onto: Array, trim: int) -> tuple[Array, Array]:
    """The image on the baseline's grid, and which pixels it really covers."""
    size = onto.shape[1::-1]
    seen = cv2.warpPerspective(np.ones(image.shape[:2], np.uint8), h, size, flags=cv2.INTER_NEAREST)
    return cv2.warpPerspective(image, h, size), cv2.erode(seen, _square(trim)) > 0


def _blobs(mask: Array, min_px: float) -> list[tuple[Box, int]]:
    """Connected regions of at least `min_px` pixels with their areas, largest first."""
    rows, cols = mask.shape
    stats = cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:].tolist()
    kept = sorted((s for s in stats if s[4] >= min_px), key=lambda s: -s[4])
    return [((x / cols, y / rows, (x + w) / cols, (y + h) / rows), n) for x, y, w, h, n in kept]


def _window(box: Box, like: Array, pad_x: float, pad_y: float) -> tuple[slice, slice]:
    rows, cols = like.shape[:2]
    ys = slice(max(0, round((box[1] - pad_y) * rows)), round((box[3] + pad_y) * rows))
    return ys, slice(max(0, round((box[0] - pad_x) * cols)), round((box[2] + pad_x) * cols))


def _verdict(boxes: list[Box], h: Array, baseline: Array, photo: Array) -> Result:
    """Carries boxes found on the baseline back onto the photo; `h` maps photo to baseline."""
    moved = []
    for x0, y0, x1, y1 in boxes:
        corners = np.array([[[x0, y0], [x1, y0], [x1, y1], [x0, y1]]]) * baseline.shape[1::-1]
        quad = cv2.perspectiveTransform(corners, np.linalg.pinv(h))[0] / photo.shape[1::-1]
        (left, top), (right, bottom) = quad.min(0).clip(0, 1), quad.max(0).clip(0, 1)
        moved.append((float(left), float(top), float(right), float(bottom)))
    return Result("changed" if moved else "same", moved)


def _tile_quality(image: Array) -> tuple[Array, float]:
    grey = _shrink(_grey(image), min(640, max(image.shape[:2]) / 2))
    bands = np.array_split(cv2.Laplacian(grey, cv2.CV_64F), 4)
    spread = [t.var() for band in bands for t in np.array_split(band, 4, axis=1) if t.size]
    return grey, float(np.percentile(spread, 90))


def _plausible_coverage(h: Array, new: Array, old: Array) -> float:
    """Share of the baseline inside the photo, or 0 if the homography is implausible."""
    unit = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], "f4")
    frame, target = (unit * np.array(i.shape[1::-1], "f4") for i in (new, old))
    quad = cv2.perspectiveTransform(frame[None], h)[0]
    area, full = cv2.contourArea(quad, oriented=True), cv2.contourArea(target)  # < 0: mirrored
    sides = np.linalg.norm(quad - np.roll(quad, 1, axis=0), axis=1)
    sized = 0.2**2 <= area / cv2.contourArea(frame) <= 5**2
    if not (sized and cv2.isContourConvex(quad) and sides.max() <= 6 * sides.min()):
        return 0.0
    shared = cv2.intersectConvexConvex(quad, target)[0]
    return shared / full if shared >= 0.35 * min(area, full) else 0.0


def sift_homography(baseline_bytes: bytes, photo_bytes: bytes, *, gate: bool = True) -> Result:
    """StepSpotter: quality gate, SIFT on CLAHE, MAGSAC homography, Lab difference.

    Published: every size and threshold except those below. Chosen: the original judges zones
    drawn by a vision model. Here each changed blob (>= 0.05 % of the frame, its replay value)
    is a zone at least 15 % of each side, and the 60 % visibility rule applies to the whole
    baseline. Its "unreliable" map becomes `unaligned`. Left out: replay, zone re-match, faces.
    """
    originals = _decode(baseline_bytes), _decode(photo_bytes)
    old, new = (_shrink(i, 1024) for i in originals)
    (was, sharp_before), (now, sharp) = map(_tile_quality, originals)
    dark = now.mean() < 28 or (now < 16).mean() > 0.6
    washed = (now >= 245).mean() > (was >= 245).mean() + 0.12
    if gate and (max(new.shape[:2]) < 480 or dark or washed or now.std() < 8 or sharp < 45):
        return Result("retake")
    src, dst = _pairs(cv2.SIFT.create(2000), _clahe(_grey(new)), _clahe(_grey(old)), lowe=0.75)
    if len(src) < 8:
        return Result("unaligned")
    h, inliers = cv2.findHomography(src, dst, cv2.USAC_MAGSAC, 4.0, None, 5000, 0.999)
    if h is None or not (coverage := _plausible_coverage(h, new, old)):
        return Result("unaligned")
    if gate and inliers.sum() >= 12 and coverage >= 0.6 and sharp < 0.22 * sharp_before:
        return Result("retake")
    if inliers.sum() < 25 or inliers.mean() < 0.2:
        return Result("unaligned")
    if gate and coverage < 0.6:
        return Result("retake")
    photo = new
    new, seen = _warp(new, h, old, trim=7)
    labs = [cv2.split(cv2.cvtColor(i, cv2.COLOR_BGR2LAB)) for i in (old, new)]
    a, b = (cv2.GaussianBlur(cv2.merge([_clahe(c[0]), *c[1:]]), (0, 0), 3) for c in labs)
    moved = (cv2.absdiff(a, b).max(axis=2) > 28).astype(np.uint8)
    moved = (cv2.morphologyEx(moved, cv2.MORPH_OPEN, _square(5)) > 0) & seen
    glare = (_grey(new) >= 250) & (cv2.dilate(_grey(old), _square(15)) < 250)
    boxes = []
    for rank, (box, _) in enumerate(_blobs(moved, 0.0005 * moved.size)):
        px, py = (max(0.0, 0.15 - side) / 2 for side in (box[2] - box[0], box[3] - box[1]))
        zone, outside = _window(box, old, px, py), seen.copy()
        outside[_window(box, old, px + 0.04, py + 0.04)] = False
        floor = moved[outside].mean() if outside.mean() >= 0.05 else 1.0
        if rank == 0 and gate and glare[zone][seen[zone]].mean() >= 0.10:
            return Result("retake")
        if rank == 0 and floor > 0.12:
            return Result("unaligned")
        if moved[zone][seen[zone]].mean() >= max(0.04, 2.5 * floor + 0.02):
            boxes.append(box)
    return _verdict(boxes, h, old, photo)


def orb_homography(baseline_bytes: bytes, photo_bytes: bytes, *, gate: bool = True) -> Result:
    """afterimage's classical path: quality gate, ORB, homography, CLAHE grey difference.

    Published: every threshold, including the 2x rescan of a faint largest region. Chosen:
    800 px is the size of its evaluation (its service does not resize); all regions are
    returned, not only the largest; faintness is read over that region's box.
    Left out: ALIKED + LightGlue (its first choice), severity.
    """
    old, new = (_grey(_shrink(_decode(d), 800)) for d in (baseline_bytes, photo_bytes))
    clipped = max((new < 4).mean(), (new >= 252).mean()) > 0.30
    if gate and (cv2.Laplacian(new, cv2.CV_64F).var() < 100 or clipped or not 40 <= new.mean() <= 220):
        return Result("retake")
    src, dst = _pairs(cv2.ORB.create(4000), new, old)
    if len(src) < 4:
        return Result("unaligned")
    h, inliers = cv2.findHomography(src, dst, cv2.USAC_MAGSAC, 3.0)
    if h is None or inliers.mean() < 0.30:
        return Result("unaligned")
    photo = new
    new, seen = _warp(new, h, old, trim=9)
    old, new = _clahe(old), _clahe(new)
    gap = cv2.GaussianBlur(cv2.absdiff(old, new), (7, 7), 0) * seen
    boxes = [box for box, _ in _blobs(gap > 30, 0.0005 * gap.size)]
    if boxes and (top := gap[_window(boxes[0], old, 0, 0)])[top > 30].mean() < 35:
        x0, y0, x1, y1 = boxes[0]
        crop = _window(boxes[0], old, 0.15 * (x1 - x0), 0.15 * (y1 - y0))
        a, b = (cv2.resize(i[crop], None, None, 2, 2, cv2.INTER_CUBIC) for i in (old, new))
        if not _blobs(cv2.GaussianBlur(cv2.absdiff(a, b), (7, 7), 0) > 30, 0.02 * a.size):
            return Result("same")
    return _verdict(boxes, h, old, photo)


def orb_ecc_envelope(baseline_bytes: bytes, photo_bytes: bytes, *, gate: bool = True) -> Result:
    """InspectAgent: quality gate, ORB, similarity fit, ECC, 5x5 min/max envelope.

    Published: every threshold (tuned on one synthetic plate), including the half-threshold
    close-up. Chosen: 640 px long side (its camera is 640x480); ECC refines the pre-warped
    photo, since Euclidean ECC started from the similarity would drop a hand-held zoom.
    """
    old, new = (_grey(_shrink(_decode(d), 640)) for d in (baseline_bytes, photo_bytes))
    glare = (new >= 250).mean() > 0.02
    if gate and (cv2.Laplacian(new, cv2.CV_64F).var() < 120 or glare or not 60 <= new.mean() <= 170):
        return Result("retake")
    src, dst = _pairs(cv2.ORB.create(2000), new, old)[:, :500]
    if len(src) < 8:
        return Result("unaligned")
    fit, inliers = cv2.estimateAffinePartial2D(src, dst, None, cv2.RANSAC, 3.0)
    if fit is None or inliers.sum() < 25:
        return Result("unaligned")
    h = np.vstack([fit, [0, 0, 1]])
    old, new = (cv2.GaussianBlur(i, (5, 5), 0).astype("f4") for i in (old, new))
    rough, seen = _warp(new, h, old, trim=15)
    with suppress(cv2.error):  # if ECC does not converge, the feature fit stands
        stop, start = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-5), np.eye(2, 3, dtype="f4")
        step = cv2.findTransformECC(old, rough, start, cv2.MOTION_EUCLIDEAN, stop, seen.astype("u1"), 5)[1]
        h = np.linalg.inv(np.vstack([step, [0, 0, 1]])) @ h
    photo = new
    new, seen = _warp(new, h, old, trim=15)
    if not seen.any():
        return Result("unaligned")
    new = (new - new[seen].mean()) * old[seen].std() / max(new[seen].std(), 1e-3) + old[seen].mean()
    inside = np.clip(new, cv2.erode(old, _square(5)), cv2.dilate(old, _square(5)))
    excess = np.abs(new.clip(0, 255) - inside) * seen
    y, x = divmod(int(excess.argmax()), excess.shape[1])
    close_up = np.zeros(excess.shape, bool)
    close_up[max(0, y - 48) : y + 48, max(0, x - 48) : x + 48] = True
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    for hits in (excess > 30, (excess > 15) & close_up):
        opened = cv2.morphologyEx(hits.astype(np.uint8), cv2.MORPH_OPEN, disc)
        if found := _blobs(cv2.morphologyEx(opened, cv2.MORPH_CLOSE, disc), 25):
            return _verdict([box for box, _ in found], h, old, photo)
    return Result("same")


METHODS: dict[str, Method] = {
    "sift_homography": sift_homography,
    "orb_homography": orb_homography,
    "orb_ecc_envelope": orb_ecc_envelope,
}
