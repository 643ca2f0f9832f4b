"""The surfaces and fittings that the scenes are built from. No two bricks match, so a photo can be aligned."""

import cv2
import numpy as np

from relook.samples.canvas import BLACK, WHITE, Canvas, Colour, Rect, corners, inset, oval, toned


def rounded_light(width_px: int) -> np.ndarray:
    """The gain across an upright cylinder that is lit from the left."""
    across = np.linspace(-1, 1, width_px)
    facing = (0.85 * np.sqrt(1 - across**2) - 0.5 * across).clip(0)
    return np.asarray(0.48 + 0.52 * facing + 0.13 * facing**30)


def bricks(canvas: Canvas, rect: Rect, size_px: tuple[int, int], colour: Colour, mortar: Colour) -> None:
    part, (width, height) = canvas.at(rect), size_px
    canvas.block(rect, mortar)
    for row, y in enumerate(range(0, len(part), height)):
        for x in range(-(row % 2) * width // 2, part.shape[1], width):
            clay = np.multiply(colour, canvas.rng.normal(1, 0.11)) + canvas.rng.normal(0, 3, 3)
            square = corners((x + 3, y + 3, x + width - 2, y + height - 3))
            face = (square + canvas.rng.normal(0, 0.8, (4, 2))).astype("i4")
            cv2.fillConvexPoly(part, face + 2, toned(mortar, 0.5), cv2.LINE_AA)
            cv2.fillConvexPoly(part, face, clay.tolist(), cv2.LINE_AA)
    canvas.grain(rect, (200, 120, 0.05), (16, 9, 0.05), (4, 3, 0.05), (1.6, 1.6, 0.04))


def gravel(canvas: Canvas, rect: Rect) -> None:
    part = canvas.at(rect)
    canvas.block(rect, (66, 76, 84))
    count = part.shape[0] * part.shape[1] // 75
    places = canvas.rng.uniform(0, 1, (count, 2)) * part.shape[1::-1]
    radii = canvas.rng.uniform(0.5, 1.4, count) * (4 + 4 * places[:, 1] / len(part))  # nearer stones look larger
    greys = canvas.rng.normal(1, 0.17, (count, 1)) * (140, 150, 158)
    colours = greys + canvas.rng.normal(0, 1, (count, 1)) * (-7, 0, 7)
    for (x, y), radius, colour in zip(places.astype(int).tolist(), radii.tolist(), colours.tolist(), strict=True):
        axes, tilt = (round(radius), round(radius * 0.6)), x * 7 % 60 - 30
        cv2.ellipse(part, (x + 1, y + 2), axes, tilt, 0, 360, (44, 48, 52), cv2.FILLED)
        cv2.ellipse(part, (x, y), axes, tilt, 0, 360, colour, cv2.FILLED)
    part[:] = cv2.GaussianBlur(part, (0, 0), 0.7)
    canvas.grain(rect, (160, 50, 0.06), (3, 3, 0.06))


def weeds(canvas: Canvas, foot: tuple[int, int], height_px: int) -> None:
    canvas.shape(oval(foot, (height_px * 0.5, 8)), BLACK, 0.45, 5)
    rise = np.linspace(0, 1, 7)[:, None]
    for _ in range(70):
        lean, length = canvas.rng.normal(0, 0.35), canvas.rng.uniform(0.3, 1) * height_px
        root = np.add(foot, canvas.rng.normal(0, (height_px / 7, 3)))
        blade = root + np.hstack([lean * rise**2, -rise + 0.25 * abs(lean) * rise**3]) * length
        colour = toned((48, 112, canvas.rng.uniform(70, 115)), canvas.rng.uniform(0.5, 1.3))
        cv2.polylines(canvas.image, [blade.astype(np.int32)], False, colour, 2, cv2.LINE_AA)


def bolt(canvas: Canvas, centre: tuple[float, float], radius_px: float, colour: Colour) -> None:
    for shift, size, gain in ((0.35, 1.1, 0.45), (0, 1, 0.9), (-0.3, 0.45, 1.25)):
        x, y = (round((axis + shift * radius_px) * 8) for axis in centre)
        cv2.circle(canvas.image, (x, y), round(radius_px * size * 8), toned(colour, gain), cv2.FILLED, cv2.LINE_AA, 3)


def pipe(canvas: Canvas, rect: Rect, colour: Colour) -> None:
    canvas.shadow(corners(rect), min(rect[2] - rect[0], rect[3] - rect[1]) * 0.4, 0.4)
    canvas.block(rect, colour)
    rows, columns = canvas.at(rect).shape[:2]
    canvas.light(rect, rounded_light(columns) if rows > columns else rounded_light(rows)[:, None])
    canvas.grain(rect, (12, 30, 0.025), (2, 2, 0.015))


def louvre(canvas: Canvas, rect: Rect, colour: Colour) -> None:
    canvas.plate(rect, colour, 9)
    x0, y0, x1, y1 = inset(rect, 12)
    for y in range(y0, y1 - 6, 14):
        canvas.shape(corners((x0, y, x1, y + 6)), toned(colour, 0.25), 0.9, 1)


def sample_sign(canvas: Canvas, centre: tuple[int, int], title: str, paper: Colour, ink: Colour) -> None:
    """Paints a sign that says the picture is drawn. A stamp on the frame would move against the scene."""
    x, y = centre
    rect = (x - 125, y - 52, x + 125, y + 52)
    canvas.plate(rect, paper, 4)
    canvas.write(title, (x, y - 24), 30, ink)
    canvas.write("relook sample", (x, y + 8), 21, ink, 600)
    canvas.write("drawn, not photographed", (x, y + 31), 17, ink, 500)
    for corner in corners(inset(rect, 9)):
        bolt(canvas, (corner[0], corner[1]), 3, toned(paper, 0.7))


def hazard_sticker(canvas: Canvas, centre: tuple[int, int]) -> None:
    triangle = np.array([(0, -26), (28, 22), (-28, 22)])
    canvas.shape(triangle + centre, (30, 30, 30))
    canvas.shape(triangle * 0.78 + centre + (0, 1), (40, 195, 228))
    canvas.write("!", (centre[0], centre[1] + 6), 28, (30, 30, 30), 800)


def sheen(canvas: Canvas, rect: Rect, strength: float) -> None:
    """Paints the sky's reflection on glass."""
    rows, columns = canvas.at(rect).shape[:2]
    slope = np.linspace(1, 0.2, rows)[:, None] * np.linspace(1, 0.5, columns)
    canvas.wash(rect, toned(WHITE, 0.92), strength * (slope + canvas.noise(rect, (260, 150, 0.14), (70, 45, 0.04))))
