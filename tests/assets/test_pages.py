"""The pages in Chromium, at the size of a phone."""

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from tests.support.assets import names
from tests.support.browsing import launched, listening, visiting
from tests.support.client import Client, path_of
from tests.support.scenes import shot


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@pytest.fixture
def page(relook, browser):
    with listening(relook.app) as origin, visiting(browser, origin, relook.key, has_touch=True) as page:
        page.on("dialog", lambda dialog: dialog.accept("Nrth"))
        yield page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_an_awkward_file_is_imported_and_its_asset_photographed_labelled_and_deleted(relook, page, tmp_path):
    (sheet := tmp_path / "assets.csv").write_text("Nr;Bezeichnung;Interval\nW-1;<b>Süd;30\nW-2;Nord;bald\n", "cp1252")
    page.goto("/import")
    page.get_by_label("A spreadsheet").set_input_files(sheet)
    page.get_by_label("The file was saved as").select_option("windows-1252")
    page.locator("[data-column=name]").select_option("Bezeichnung")
    expect(page.get_by_role("region", name="Rows with errors")).to_contain_text("3“bald” is not an interval")
    page.locator("[data-column=tag]").select_option("Nr")
    expect(page.get_by_role("region", name="As the file was read")).to_contain_text("W-1<b>Süd")
    assert names(relook) == []
    sheet.write_text("Nr;Bezeichnung;Interval\nW-1;<b>Süd;30\nW-2;Nord;soon\n", "cp1252")
    page.get_by_label("A spreadsheet").set_input_files([])
    page.get_by_label("A spreadsheet").set_input_files(sheet)
    expect(page.get_by_role("region", name="Rows with errors")).to_contain_text("3“soon” is not an interval")
    press(page, "Import without the rows that have errors")

    page.get_by_role("link", name="Load existing photos").click()
    (folder := tmp_path / "W-1").mkdir()
    (folder / "IMG_1.jpg").write_bytes(shot(0))
    page.get_by_label("A folder of photos").set_input_files(folder)
    press(page, "Load the photos")
    expect(page.locator("#report")).to_contain_text("1Became baselines")

    page.get_by_role("link", name="3. Labels").click()
    with page.expect_download() as download:
        press(page, "Make the PDF")
    assert download.value.path().read_bytes().startswith(b"%PDF")

    page.goto("/")
    page.get_by_role("searchbox").fill("sud")
    press(page, "Search")
    page.wait_for_url("**/?q=sud")
    page.get_by_role("link", name="<b>Süd").click()
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Hours until reviewers are reminded").fill("4")
    page.get_by_label("Name", exact=True).fill("South wall")
    path = f"/subjects/{relook.items('/subjects')[0]['id']}"
    relook.call("PATCH", path, {"tag": "W-9", "site": "North", "policy": {"review": {"refusals_in_a_row": 2}}})
    press(page, "Save")
    page.wait_for_url(f"**{path}")
    saved = relook.get(path)
    assert (saved["name"], saved["tag"], saved["site"]) == ("South wall", "W-9", "North")
    assert saved["policy"] == {"review": {"refusals_in_a_row": 2, "reminder_hours": 4}}

    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Hours until reviewers are reminded").fill("")
    page.locator("select[name=site]").select_option(label="Add a site…")
    expect(page.locator("select[name=site]")).to_have_value("Nrth")
    press(page, "Save")
    page.wait_for_url(f"**{path}")
    assert (relook.get(path)["site"], relook.get(path)["policy"]) == ("Nrth", {"review": {"refusals_in_a_row": 2}})

    page.goto("/sites")
    page.get_by_role("link", name="Edit Nrth").click()
    page.get_by_label("Merge it into").select_option(label="North")
    press(page, "Merge")
    expect(page.get_by_role("link", name="Nrth", exact=True)).to_have_count(0)
    assert relook.get(path)["site"] == "North"

    page.goto(f"{path}/settings")
    press(page, "Delete for good")
    expect(page.get_by_text("No assets yet")).to_be_visible()


def test_zones_are_drawn_by_mouse_by_touch_and_by_keyboard(relook, page):
    view = relook.with_baseline()
    page.goto(path_of(view) + "/zones")
    expect(picture := page.locator(".zones-stage img")).to_have_js_property("complete", True)
    expect(page.locator(".zones-stage")).to_have_css("position", "relative")

    def at(x, y):
        box = picture.bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def drag(start, end):
        page.mouse.move(*at(*start))
        page.mouse.down()
        page.mouse.move(*at(*end), steps=2)
        page.mouse.up()

    drag((0.05, 0.05), (0.35, 0.35))
    drag((0.35, 0.35), (0.4, 0.3))
    page.get_by_label("Name of zone 1").fill("Seam")

    page.get_by_label("Role of the next zone").select_option("ignore")
    press(page, "Draw an outline")
    for corner in ((0.7, 0.1), (0.95, 0.1), (0.8, 0.3), (0.7, 0.1)):
        page.touchscreen.tap(*at(*corner))

    for keys in (["Delete"], ["Shift+ArrowDown", "Tab", "Shift+ArrowLeft", "Tab", "Enter", "Shift+ArrowUp"]):
        page.get_by_role("button", name="Add a box").press("Enter")
        for key in keys:
            page.keyboard.press(key)
    press(page, "Remove zone 1")
    press(page, "Undo")
    press(page, "Save the zones")
    page.wait_for_url(f"**/subjects/{view['subject_id']}")

    zones = relook.view(view)["zones"]
    assert [(zone["role"], zone["name"]) for zone in zones] == [("watch", "Seam"), ("ignore", ""), ("ignore", "")]
    assert [[share for corner in zone["polygon"] for share in corner] for zone in zones] == [
        pytest.approx([0.05, 0.05, 0.4, 0.05, 0.4, 0.3, 0.05, 0.3], abs=0.01),
        pytest.approx([0.7, 0.1, 0.95, 0.1, 0.8, 0.3], abs=0.01),
        pytest.approx([0.3, 0.4, 0.475, 0.35, 0.65, 0.4, 0.65, 0.7, 0.3, 0.7]),
    ]


def test_someone_is_invited_by_a_code_on_the_screen_and_then_revoked(relook, page, tmp_path):
    page.goto("/people")
    form = page.locator("form[data-invites='/api/people']")
    form.get_by_label("Name").fill("Night round")
    press(page, "Make their link")
    page.get_by_role("img", name="The link as a QR code").screenshot(path=tmp_path / "code.png")
    with Image.open(tmp_path / "code.png") as code:
        link = zxingcpp.read_barcode(code.convert("L")).text
    invited = Client(relook.http, link.split("#")[1])
    assert invited.items("/subjects") == []
    press(page, "Done")

    page.locator("summary", has_text="Night round").click()
    press(page, "Revoke")
    expect(page.get_by_text("Revoked")).to_be_visible()
    assert invited.request("GET", "/api/subjects").status_code == 401


def test_the_files_that_a_load_skips_are_named(relook, page, tmp_path):
    relook.add_subject("Wall")
    (folder := tmp_path / "Wall").mkdir()
    for name in ("a.jfif", "b.cr2", ".hidden"):
        (folder / name).write_bytes(shot(0))
    page.goto("/load")
    page.get_by_label("A folder of photos").set_input_files(folder)
    expect(page.get_by_role("region", name="Skipped files").locator("td:first-child")).to_have_text(["Wall/b.cr2"])
    expect(page.get_by_role("region", name="Where each would go")).to_contain_text("a.jfif")
