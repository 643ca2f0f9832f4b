"""Scores what the phone measures by itself, in Chromium, on the real photos.

The line-up hint is held against the engine's own alignment of the same pair, and the warnings against the labels.
"""

import argparse
import json
import math
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Page, Route, sync_playwright

import relook
from eval.saved import Saved, table
from eval.split import PHOTOS, held_out
from relook.photos import open_photo

STATIC = Path(relook.__file__).parent / "web/static"
ORIGIN = "http://localhost"  # every request is answered from disk, and none leaves the browser
TOLERANCES = (0.04, 0.04, math.log(1.08), 4)  # as in advice.js
MOVES = (("left", "right"), ("up", "down"), ("closer", "back"), ("anticlockwise", "clockwise"))

MEASURE = """async ([baselineUrl, photoUrl]) => {
  const names = ["grey", "clarity", "lineup", "advice"];
  const m = Object.assign({}, ...(await Promise.all(names.map((name) => import(`/static/phone/${name}.js`)))));
  const load = async (url) => m.greyOf(await m.imageOf(url), m.MEASURED_PX);
  const baseline = await load(baselineUrl), photo = await load(photoUrl);
  const before = m.clarityOf(baseline), began = performance.now();
  const clarity = m.clarityOf(photo), place = m.lineUp(baseline, photo);
  const fault = m.faultOf(clarity, baselineUrl === photoUrl ? null : before);
  return { ms: performance.now() - began, move: m.moveFor(place), fault };
}"""


class Phone(Saved):
    tallies: dict[str, Counter[str]]
    median_frame_ms: float


def phone_tables(phone: Phone) -> str:
    def warned(kinds: tuple[str, ...], *, alone: bool) -> str:
        where = f"warning {'alone' if alone else 'with a baseline'}, "
        tally = sum(
            (each for name, each in phone.tallies.items() if name.startswith(where) and name.endswith(kinds)),
            Counter[str](),
        )
        return f"{tally.total() - tally['none']} of {tally.total()}"

    moves = {"close": "Close re-shots", "wide": "Wider moves, other light", "other scene": "Another scene"}
    hints = [
        (name, *(phone.tallies[f"hint, {key}"][end] for end in ("right", "wrong", "lost")))
        for key, name in moves.items()
    ]
    faults = {
        ("shake", "defocus", "blurry"): "Blurred photos",
        ("dark",): "Dark photos",
        ("usable",): "Usable photos, wrongly",
    }
    warnings = [(name, warned(kind, alone=False), warned(kind, alone=True)) for kind, name in faults.items()]
    return "\n\n".join(
        (
            table(("Line-up hint", "Right", "Wrong", '"Find the view"'), hints),
            table(("Warned of", "Against a baseline", "With no baseline"), warnings),
        )
    )


def true_errors(case: dict[str, Any]) -> list[float] | None:
    """Right, down, zoom and turn at the middle of the baseline, in tolerances. None if the engine cannot align it."""
    baseline, photo = open_photo(PHOTOS / case["references"][0]), open_photo(PHOTOS / case["photo"])
    if not (matrix := relook.compare(baseline, photo).photo_to_baseline):
        return None
    size, ghost = np.array(photo.size), np.array(baseline.size)
    ghost_px = ghost * (size / ghost).min()
    corners = np.array([(0.5, 0.5, 1), (0.75, 0.5, 1), (0.25, 0.5, 1), (0.5, 0.75, 1), (0.5, 0.25, 1)])
    seen = corners @ np.linalg.inv(np.reshape(matrix, (3, 3))).T
    middle, right, left, low, high = (seen[:, :2] / seen[:, 2:] * size) @ (1, 1j)
    similarity = (right - left) / ghost_px[0] + (low - high) / (1j * ghost_px[1])
    offset = (middle - complex(*size) / 2) / size.max()
    errors = offset.real, offset.imag, math.log(abs(similarity)), math.degrees(np.angle(similarity))
    return [error / tolerance for error, tolerance in zip(errors, TOLERANCES, strict=True)]


def graded(move: str, errors: list[float]) -> str:
    """A hint is right if following it lessens an error, and "lined up" if no error is twice its tolerance."""
    if move == "lost":
        return "lost"
    if move == "aligned":
        return "right" if max(map(abs, errors)) < 2 else "wrong"
    helpful = {names[int(error > 0)] for names, error in zip(MOVES, errors, strict=True) if abs(error) > 0.5}
    return "right" if move in helpful else "wrong"


def score(page: Page, cases: list[dict[str, Any]]) -> Phone:
    tallies: dict[str, Counter[str]] = {}
    times_ms = []
    for case in cases:
        suite, label, kind = case["suite"], case["label"], case["kind"]
        baseline = case["photo"] if suite == "gate" else case["references"][0]
        seen = page.evaluate(MEASURE, [f"/photos/{baseline}", f"/photos/{case['photo']}"])
        times_ms.append(seen["ms"])
        if label != "different" and kind not in ("glare", "overexposed", "blur"):
            what = f"{'alone' if suite == 'gate' else 'with a baseline'}, {'usable' if label == 'same' else kind}"
            tallies.setdefault(f"warning {what}", Counter())[seen["fault"] or "none"] += 1
        if kind == "other scene":
            tallies.setdefault("hint, other scene", Counter())["lost" if seen["move"] == "lost" else "wrong"] += 1
        elif suite in ("close", "wide") and (errors := true_errors(case)):
            tallies.setdefault(f"hint, {suite}", Counter())[graded(seen["move"], errors)] += 1
    return Phone(tallies=dict(sorted(tallies.items())), median_frame_ms=round(float(np.median(times_ms))))


def from_disk(route: Route) -> None:
    folder, _, name = route.request.url.removeprefix(f"{ORIGIN}/").partition("/")
    if name:
        route.fulfill(path={"static": STATIC, "photos": PHOTOS}[folder] / name)
    else:
        route.fulfill(content_type="text/html", body="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="the scenes that no threshold was chosen on; saves")
    wanted = parser.parse_args().held_out
    cases = [
        case
        for case in json.loads((PHOTOS / "cases.json").read_text())
        if held_out(case["scene"]) == wanted and case["suite"] in ("close", "wide", "gate", "refuse")
        if case["label"] != "changed" and case["kind"] != "mirror"
    ]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route("**/*", from_disk)
        page.goto(ORIGIN)
        phone = score(page, cases)
    print(phone.model_dump_json(indent=1))
    if wanted:
        phone.save("phone")


if __name__ == "__main__":
    main()
