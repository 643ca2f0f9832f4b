"""Takes the manual's pictures in Chromium, from an installation that holds the drawn samples: `make pictures`."""

import io
import subprocess
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import Browser, Page, expect

from relook.samples import SAMPLES, Sample, Visit
from relook.samples.cell import Condition, Defect, Truth
from tests.support import parts, rack
from tests.support.browsing import launched, listening, visiting
from tests.support.client import path_of
from tests.support.installation import Installation
from tests.support.jobs import Doing, zone
from tests.support.phone import a_phone
from tests.support.server import RELOOK

IMAGES = Path(__file__).parents[1] / "docs/images"
WINDOW = {"width": 1200, "height": 760}
GAP_PX = 24
SITE = "North plant"
WALL, TANK = SAMPLES[:2]

Json = dict[str, Any]


def screenshot(page: Page) -> Image.Image:
    """The window, once the pictures in it have loaded."""
    page.wait_for_function("() => [...document.images].every((each) => each.complete || each.loading === 'lazy')")
    page.wait_for_timeout(300)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def save(name: str, *screens: Image.Image) -> None:
    """Writes the screens side by side, as one picture."""
    step_px = screens[0].width + GAP_PX
    picture = Image.new("RGB", (step_px * len(screens) - GAP_PX, screens[0].height), "white")
    for index, screen in enumerate(screens):
        picture.paste(screen, (index * step_px, 0))
    picture.save(IMAGES / f"{name}.webp", quality=72, method=6)


def send(relook: Installation, view: Json, sample: Sample, visit: Visit, days_ago: int) -> Json:
    """Checks one of a sample's shots, and returns the check."""
    taken = datetime.now(UTC) - timedelta(days=days_ago)
    return relook.check(sample.shots[visit].jpeg(), view, captured_at=taken.isoformat())


def add_asset(relook: Installation, sample: Sample, tag: str) -> Json:
    """Adds a sample as an asset with a baseline, and returns its view."""
    view = {"name": "Front", "interval_days": 30, "thermal": sample.thermal}
    view = relook.post("/subjects", {"name": sample.name, "tag": tag, "site": SITE, "views": [view]})["views"][0]
    send(relook, view, sample, Visit.BASELINE, days_ago=90)
    return view


def add_assets(relook: Installation) -> dict[str, str]:
    """Adds every sample, a finding on the wall and a review of the tank. Returns each picture's page."""
    wall, tank, *_ = [add_asset(relook, sample, f"A-{number}") for number, sample in enumerate(SAMPLES, 1)]
    send(relook, wall, WALL, Visit.UNCHANGED, days_ago=60)
    crack = send(relook, wall, WALL, Visit.DAMAGE, days_ago=31)
    relook.decide(crack, confirmed=True)
    rust = send(relook, tank, TANK, Visit.DAMAGE, days_ago=1)
    return {
        "assets": "/",
        "check": f"/checks/{crack['id']}",
        "review": f"/reviews/{rust['id']}",
        "finding": f"/findings/{crack['id']}",
        "zones": f"{path_of(tank)}/zones",
        "replay": f"/checks/{crack['id']}/replay",
        "reports": "/reports",
    }


def start_job(relook: Installation) -> str:
    """Brings a job on the drawn network panel to its first step, and returns its page."""
    job = Doing(relook, template_id="patch-panel")
    job.photo(rack.shot(0))
    job.confirm()
    job.do("zones", zones=[zone("Panel port", rack.PANEL_PORT), zone("Cables in use", rack.CABLES_IN_USE)])
    return f"/jobs/{job.id}"


def add_lot(relook: Installation) -> str:
    """Reports a lot of simulated parts, and returns its page."""
    part = parts.add_part_type(relook, references=1)
    parts.report(relook, part, *[parts.GOOD] * 9, parts.STAINED, parts.STAINED, parts.HOLE_MISSING)
    return f"/lots/{parts.lot_of(relook, part)['id']}"


def photograph_qualification(page: Page, relook: Installation) -> None:
    """The error rates of a part type whose limit was set higher than it need be."""
    path = f"/parts/{parts.add_part_type(relook, 'Cover plate', references=5)['id']}"
    relook.call("PATCH", path, {"limit": 3})
    faint = Truth(Condition.MINOR, Defect.FAINT_SPOT)
    for number, truth in enumerate([parts.GOOD] * 7 + [faint] * 5 + [parts.STAINED] * 3):
        photo = parts.png(parts.frame_of(truth, number))
        parts.upload(relook, f"{path}/samples", photo, good=truth is parts.GOOD, name=f"plate-{number + 1}.png")
    relook.finished(relook.post(f"{path}/qualification"))
    page.goto(path)
    page.locator("#qualification").evaluate("section => section.scrollIntoView()")
    save("qualification", screenshot(page))


def photograph_round(browser: Browser, link: str) -> None:
    """The list, the camera and the verdict, as a technician sees them."""
    with a_phone(browser) as phone:
        phone.open_round(link)
        due = screenshot(phone.page)
        phone.see(WALL.shots[Visit.FOREIGN_OBJECT].jpeg())
        phone.press(WALL.name)
        phone.page.wait_for_timeout(1500)  # for the first hint
        camera = screenshot(phone.page)
        phone.shoot()
        phone.shows("Changed")
        save("round", due, camera, screenshot(phone.page))


def photograph_station(page: Page, folder: Path) -> None:
    """The live page of `relook station --cell`, at its first rejected part."""
    command = [*RELOOK, "station", "--cell", "--name", "Line 1", "--port", "0", "--data", str(folder)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as station:
        try:
            words = (word for line in station.stdout for word in line.split())
            page.goto(next(word for word in words if word.startswith("http://")))
            expect(page.get_by_role("status")).to_contain_text("Reject")
            save("station", screenshot(page))
        finally:
            station.kill()


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(Path(folder) / "data").running() as relook,
        listening(relook.app) as origin,
        launched() as browser,
    ):
        technician = relook.invite("Day shift", "capture", site=SITE)
        relook.invite("Maintenance office", "review", email="maintenance@example.com")
        pages = add_assets(relook) | {"job": start_job(relook), "lot": add_lot(relook), "people": "/people"}
        with visiting(browser, origin, relook.key, viewport=WINDOW) as page:
            for name, address in pages.items():
                page.goto(address)
                save(name, screenshot(page))
            photograph_qualification(page, relook)
            photograph_station(page, Path(folder) / "station")
        photograph_round(browser, f"{origin}/enter#{technician.key}")


if __name__ == "__main__":
    main()
