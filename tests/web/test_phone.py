"""The round in Chromium at phone size, against a real server."""

import re

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from relook.photos import encode_jpeg
from relook.platform.qr import label_text
from tests.support.browsing import listening, serious_faults
from tests.support.client import EVERY_CHANGE_IS_REVIEWED, path_of, until
from tests.support.installation import Installation, doubt, engine_altered, partly_hidden
from tests.support.phone import held_up, phone, qr_cells  # noqa: F401
from tests.support.scenes import LEFT, dark, picture, shot

# ruff: noqa: F811 (fixtures)

LONG_AGO = "2020-01-01T00:00:00Z"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("data")).running() as server, listening(server.app) as server.url:
        yield server


@pytest.fixture
def site(server, request):
    """One of the test's own, with the link of a technician who sees no other."""

    class Site:
        name = request.node.name[-100:]

        def link(self, person="Tech"):
            return f"{server.url}/enter#{server.invite(person, 'capture', site=self.name).key}"

        def due(self, name, baseline=True, interval_days=7, place=1):
            # Every stop shows the same wall, and the phone sends the same few shots for them all.
            policy = EVERY_CHANGE_IS_REVIEWED | {"resend": {"max_other_views": 1000}}
            view = server.add_subject(name, self.name, policy, interval_days=interval_days)
            if baseline:
                assert server.check(shot(0, place=place), view, captured_at=LONG_AGO)["outcome"] == "baseline"
            return view

    return Site()


def history(server, view):
    """Oldest first, without the baseline."""
    return server.items(path_of(view) + "/checks")[-2::-1]


def assert_accessible(page):
    assert serious_faults(page) == []


def test_a_scan_leads_through_lining_up_to_a_verdict_that_can_be_disputed(server, site, phone):
    view = site.due("Pump <b>7</b>")
    phone.open_round(site.link())
    expect(phone.page.get_by_role("button", name="Pump <b>7</b>")).to_contain_text("Overdue")
    assert_accessible(phone.page)
    phone.see(held_up(qr_cells("https://example.com")))
    phone.press("Scan a label")
    phone.hints("No asset has the tag “https://example.com”")
    phone.see(held_up(qr_cells(label_text(view["subject_id"]))))
    phone.shows("Pump <b>7</b> · Main")
    phone.see(shot(1, aside=0.11))
    phone.hints("Aim left")
    phone.press("Torch")
    expect(phone.camera.get_by_role("button", name="Torch", pressed=True)).to_be_visible()
    assert phone.page.evaluate("lens.torch")
    assert_accessible(phone.page)
    phone.press("Auto")
    phone.see(shot(1))

    phone.shows("Unchanged")
    assert phone.page.evaluate("lens.track.readyState") == "ended"
    phone.sheet.get_by_text("Dispute it, or add a note").click()
    phone.sheet.get_by_label("What do you see?").fill("It drips <i>behind</i>")
    assert_accessible(phone.page)
    phone.press("Dispute: ask a reviewer")
    expect(phone.sheet).to_contain_text("It drips <i>behind</i>")
    assert (
        until(lambda: [each for each in server.items("/reviews") if "Pump" in each["title"]])[0]["question"]
        == "disputed"
    )
    phone.press("Back to the round")
    phone.shows("To photograph: 0")


def test_with_no_signal_the_round_opens_warns_and_takes_a_spare_that_goes_only_if_asked_for(server, site, phone):
    sure, doubted, unlit = map(site.due, ("Sure", "Doubted", "Unlit"))
    phone.open_round(site.link())
    expect(phone.page.get_by_text("Baselines on this phone: 3 of 3")).to_be_visible()
    phone.context.set_offline(True)
    phone.page.reload()
    expect(phone.page.get_by_text("No signal")).to_be_visible()

    def shoot_spare(photo):
        phone.shows("One more, to save a walk back")
        phone.see(photo)
        phone.hints("Aim left")
        phone.shoot()
        expect(phone.camera).to_have_count(0)

    phone.see(encode_jpeg(cv2.GaussianBlur(picture(1), (0, 0), 4)))
    phone.press("Unlit")
    phone.hints("Blurred: hold still")
    phone.shoot()
    expect(phone.camera.get_by_role("alert")).to_have_text("This photo looks blurred.")
    phone.press("Take it again")
    phone.see(dark(1))
    phone.hints("Too dark: add light")
    phone.shoot()
    phone.press("Use it anyway")
    shoot_spare(shot(2, aside=0.09))
    for name, crates in (("Sure", ()), ("Doubted", (LEFT,))):
        phone.see(shot(1, *crates))
        phone.press(name)
        phone.hints("Lined up")
        phone.shoot()
        shoot_spare(shot(2, *crates, aside=0.09))
    phone.shows("Waiting to be sent: 3")
    until(lambda: phone.stored("files") == 6)

    with engine_altered(lambda found: doubt(found) if found.regions else found):
        phone.context.set_offline(False)
        until(lambda: phone.stored("files") == 0)
        server.backend.runner.wait_until_idle()
    assert [check["outcome"] for check in history(server, sure)] == ["unchanged"]
    assert [check["outcome"] for check in history(server, unlit)] == ["sent_back", "unchanged"]
    first, second = history(server, doubted)
    assert server.get(f"/checks/{second['id']}")["second_to"] == first["id"]


def test_a_label_reader_that_did_not_arrive_is_fetched_again(site, phone):
    view = site.due("Fan")
    phone.context.route("**/*.wasm", lambda route: route.abort())
    phone.page.goto(site.link())
    phone.page.wait_for_url("**/round")
    phone.see(held_up(qr_cells(label_text(view["subject_id"]))))
    phone.press("Scan a label")
    phone.hints("The label reader could not be loaded")
    phone.context.unroute("**/*.wasm")
    phone.shows("Fan · Main")


def test_a_doubt_asks_for_one_more_shot_on_the_spot_and_then_for_a_person(server, site, phone):
    view = site.due("Seal")
    phone.open_round(site.link())
    phone.page.evaluate("lens.trouble = 'denied'")
    with engine_altered(doubt):
        phone.press("Seal")
        phone.pick("Gallery", shot(1, LEFT))
        phone.shows("Not sure")
    phone.press("Take one more shot")
    expect(phone.camera).to_contain_text("Move a small step to one side")
    phone.press("Close", phone.camera)
    expect(phone.page.locator("#due")).to_contain_text("One more shot")
    phone.press("One more shot", phone.page.locator("#sent"))
    phone.press("Ask a person instead")
    expect(phone.sheet).to_contain_text("A reviewer has been asked")
    assert [check["status"] for check in history(server, view)] == ["in_review"]


def test_five_queued_photos_survive_a_cut_in_the_third_and_a_reload_and_none_is_doubled(server, site, phone):
    views = [site.due(f"Stop {number}", baseline=False) for number in range(5)]
    phone.open_round(site.link())
    phone.context.set_offline(True)
    phone.page.evaluate("lens.trouble = 'denied'")
    for number in range(5):
        phone.press(f"Stop {number}")
        phone.pick("Use the phone’s camera", shot(number))  # noqa: RUF001
        phone.shows(f"Waiting to be sent: {number + 1}")

    # The third reaches the server whole, but its answer is lost, and so is all that follows.
    cut = """() => {
      const send = XMLHttpRequest.prototype.send;
      let uploads = 0;
      XMLHttpRequest.prototype.send = function (body) {
        if (++uploads === 3) {
          Object.defineProperty(this, "status", { value: 0 });
          window.fetch = () => Promise.reject(new TypeError());
          this.addEventListener("loadend", () => (document.body.dataset.cut = true));
        }
        send.call(this, body);
      };
    }"""
    phone.page.evaluate(cut)
    phone.context.set_offline(False)
    expect(phone.page.locator("body")).to_have_attribute("data-cut", "true")
    phone.shows("Waiting to be sent: 3")
    uploads = []
    phone.page.on("request", lambda request: request.url.endswith("/uploads") and uploads.append(request))
    phone.page.reload()
    until(lambda: phone.stored("files") == 0)
    assert len(uploads) == 2
    until(lambda: all(server.view(view)["baseline"] for view in views))
    assert [len(server.items(path_of(view) + "/checks")) for view in views] == [1] * 5


def test_a_camera_with_no_frames_gives_way_to_the_picker_and_24_mp_meet_no_large_canvas(server, site, phone):
    view = site.due("Roof", baseline=False)
    phone.open_round(site.link())
    phone.page.evaluate("""() => {
      lens.trouble = "dead";
      const draw = CanvasRenderingContext2D.prototype.drawImage;
      window.drawnPixels = [];
      CanvasRenderingContext2D.prototype.drawImage = function (...all) {
        drawnPixels.push(this.canvas.width * this.canvas.height);
        draw.apply(this, all);
      };
    }""")
    phone.press("Roof")
    phone.hints("The live camera is not available here")
    large = cv2.resize(np.tile(picture(0), (2, 2, 1)), (6000, 4000), interpolation=cv2.INTER_NEAREST)
    phone.pick("Use the phone’s camera", encode_jpeg(large, 60))  # noqa: RUF001
    phone.shows("This is the new baseline")
    assert 0 < max(phone.page.evaluate("drawnPixels")) < 1_000_000
    assert server.get(f"/checks/{server.items(path_of(view) + '/checks')[0]['id']}")["photo_size"] == [6000, 4000]


def test_signing_out_clears_the_pictures_and_keeps_unsent_shots_in_sight_of_whoever_comes_next(server, site, phone):
    view = site.due("Valve")
    phone.open_round(site.link())
    expect(phone.page.get_by_text("Baselines on this phone: 1 of 1")).to_be_visible()
    phone.context.route("**/uploads", lambda route: route.abort())
    phone.page.goto(f"{server.url}/upload?subject_id={view['subject_id']}")
    phone.pick("Choose a photo", shot(1))
    expect(phone.page.get_by_role("status")).to_contain_text("The photo is kept on this device")
    questions = []
    phone.page.once("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
    phone.press("More")
    phone.press("Sign out")
    expect(phone.page.get_by_text("Photos on this device that are not sent yet: 1")).to_be_visible()
    assert "not sent yet: 1" in questions[0]
    assert (phone.stored("kept"), phone.stored("files"), phone.page.evaluate("caches.keys()")) == (0, 1, [])

    phone.context.unroute("**/uploads")
    phone.open_round(site.link("Next"))
    expect(phone.page.get_by_text("Tech took it")).to_be_visible()
    assert history(server, view) == []
    phone.press("Send it as mine")
    assert [check["sender"] for check in until(lambda: history(server, view))] == ["Next"]


def test_a_shot_that_the_server_refuses_stays_with_its_reason_and_holds_up_no_other(server, site, phone):
    gone, kept = site.due("Gone", baseline=False), site.due("Kept", baseline=False)
    phone.open_round(site.link())
    phone.context.set_offline(True)
    phone.page.evaluate("lens.trouble = 'denied'")
    for count, name in enumerate(("Gone", "Kept"), 1):
        phone.press(name)
        phone.pick("Gallery", shot(0))
        phone.shows(f"Waiting to be sent: {count}")
    server.post(f"/subjects/{gone['subject_id']}/retire", {})
    phone.context.set_offline(False)
    until(lambda: server.view(kept)["baseline"])
    expect(phone.page.locator("#queue")).to_contain_text("retired")
    with phone.page.expect_download() as download:
        phone.press("Save a copy")
    assert download.value.path().read_bytes() == shot(0)


def rows(phone, section):
    return phone.page.locator(f"#{section} li")


def pick_without_signal(phone, name, photo):
    phone.press(name, phone.page.locator("#due"))
    phone.pick("Gallery", photo)
    phone.press("Skip", phone.camera)
    expect(phone.camera).to_have_count(0)


def test_the_lists_follow_the_server_with_bad_news_first_and_no_reload(server, site, phone):
    views = [site.due(f"Stop {number}", interval_days=1) for number in range(5)]
    blurred, taken = site.due("Unlit"), site.due("Taken")
    for seed in (1, 2):
        server.check(dark(seed), blurred)
    server.check(shot(10, LEFT), taken)
    phone.page.clock.install()
    phone.open_round(site.link())
    phone.page.evaluate("lens.trouble = 'denied'")
    expect(rows(phone, "due").last).to_have_text(re.compile("Taken.*In review"))
    phone.shows("To photograph: 6")

    phone.context.set_offline(True)
    for number in range(5):
        pick_without_signal(phone, f"Stop {number}", shot(10 + number) if number else shot(11, LEFT))
    phone.context.set_offline(False)
    expect(rows(phone, "sent")).to_have_text([re.compile("Stop 0.*Changed.*In review"), *[re.compile("Unchanged")] * 3])
    phone.shows("To photograph: 1")
    assert phone.page.locator("#due").bounding_box()["y"] < phone.page.locator("#sent").bounding_box()["y"]
    phone.press("Stop 0")
    expect(phone.sheet.locator("figcaption").first).to_contain_text(re.compile("High|Medium|Low"))
    assert phone.sheet.get_by_role("img", name="regions outlined").bounding_box()["width"] > 350
    assert_accessible(phone.page)
    phone.press("Back to the round")

    phone.press("Unlit")
    phone.pick("Gallery", dark(3))
    phone.press("Use it anyway")
    expect(phone.sheet).to_contain_text("A reviewer has been asked")
    phone.press("Back to the round")
    phone.shows("To photograph: 0")
    server.decide(history(server, blurred)[-1], confirmed=False, reason="Shoot it again")
    server.decide(history(server, views[0])[-1], confirmed=True)
    phone.page.clock.fast_forward("00:40")
    expect(rows(phone, "due").first).to_have_text(re.compile("Unlit.*Overdue.*Shoot it again"))
    expect(rows(phone, "sent").nth(1)).to_have_text(re.compile("Stop 0.*Damage confirmed"))

    # The server goes away with nothing queued, and a day passes. Then it comes back, with no event to say so.
    phone.context.route("**/api/**", lambda route: route.abort())
    phone.page.clock.fast_forward("26:00:00")
    expect(phone.page.get_by_text("No signal")).to_be_visible()
    phone.shows("To photograph: 6")
    phone.context.unroute("**/api/**")
    phone.page.clock.fast_forward("00:10")
    expect(phone.page.get_by_text("No signal")).to_have_count(0)


def test_with_no_signal_the_root_opens_a_view_is_chosen_and_a_note_is_kept(server, site, phone):
    front = site.due("Tank", interval_days=None)
    server.call("PATCH", f"/subjects/{front['subject_id']}", {"tag": "T-7"})
    back = server.post(f"/subjects/{front['subject_id']}/views", {"name": "Back"})
    phone.open_round(site.link())
    phone.context.set_offline(True)
    phone.page.goto(server.url)
    phone.page.wait_for_url("**/round")
    phone.see(held_up(qr_cells(label_text(front["subject_id"]))))
    phone.press("Scan a label")
    phone.shows("Which view?")
    phone.press("Back", phone.sheet)
    phone.pick("Gallery", shot(0, place=2))
    expect(rows(phone, "queue")).to_contain_text("Tank · Back")
    phone.press("Add a note")
    phone.sheet.get_by_label("What do you see?").fill("It hums")
    phone.press("Save the note")
    expect(phone.sheet).to_contain_text("This note is kept on this device")
    phone.page.reload()
    phone.context.set_offline(False)
    expect(rows(phone, "sent")).to_have_text(re.compile("Tank · BackT-7[^·]*· [^·]*Baseline"))
    (check,) = server.items(path_of(back) + "/checks")

    # The signal goes while the verdict is open.
    phone.press("Tank · Back")
    expect(phone.sheet).to_contain_text("This is the new baseline")
    phone.context.set_offline(True)
    phone.sheet.get_by_text("Add a note").click()
    phone.sheet.get_by_label("What do you see?").fill("And it drips")
    phone.press("Save the note")
    expect(phone.sheet).to_contain_text("This note is kept on this device")
    phone.context.set_offline(False)
    expect(phone.sheet).not_to_contain_text("This note is kept on this device")
    assert [note["text"] for note in server.get(f"/checks/{check['id']}")["notes"]] == ["It hums", "And it drips"]


def test_a_photo_with_no_label_gets_its_name_or_a_chooser_and_a_wrong_baseline_is_retaken(server, site, phone):
    known, new, wrong = site.due("Boiler"), site.due("Pump", baseline=False), site.due("Fan", baseline=False)
    phone.open_round(site.link())
    phone.page.evaluate("lens.trouble = 'denied'")

    def send_unlabelled(photo):
        phone.press(re.compile("Scan (a|the next) label"), phone.sheet if phone.sheet.count() else None)
        phone.press("No label: just take the photo")
        phone.pick("Gallery", photo)

    send_unlabelled(shot(20))
    link = phone.sheet.get_by_role("link", name="Boiler · Main")
    expect(link).to_have_attribute("href", f"/subjects/{known['subject_id']}")
    send_unlabelled(shot(0, place=3))
    phone.shows("Not recognised")
    phone.press("Remove from this list")
    expect(rows(phone, "sent")).to_have_text([re.compile("Boiler · Main")])
    send_unlabelled(shot(0, place=2))
    phone.press("Choose the asset")
    phone.page.get_by_label("Name, tag or site").fill("pump")
    expect(phone.page.locator(".choices button")).to_have_count(1)
    assert_accessible(phone.page)
    phone.press("Pump", phone.page.locator(".choices"))
    phone.shows("This is the new baseline")
    assert server.view(new)["baseline"] == 1
    phone.press("Back to the round")

    phone.press("Fan")
    phone.pick("Gallery", shot(2))
    expect(phone.sheet).to_contain_text("This looks like Boiler")
    phone.press("Retake the baseline")
    phone.pick("Gallery", shot(1, place=3))
    phone.shows("This is the new baseline")
    assert server.view(wrong)["baseline"] == 2

    # The result page has the same chooser.
    late = site.due("Roof", baseline=False)
    unknown = server.invite("Other", "capture", site=site.name).check(shot(0, place=4))
    phone.page.goto(f"{server.url}/checks/{unknown['id']}")
    phone.press("Choose the asset")
    phone.press("Roof")
    phone.shows("This is the new baseline")
    assert server.view(late)["baseline"] == 1


def test_the_camera_fits_a_long_name_either_way_up_and_gives_the_verdicts_own_instruction(server, site, phone):
    name = "Centrifugal booster pump beside the north stair " * 2 + "W" * 24
    view = site.due(name)
    server.call("PATCH", path_of(view), {"name": name})
    with engine_altered(partly_hidden):
        first = server.check(shot(21), view)
    phone.open_round(site.link())
    phone.see(shot(22))
    phone.press("Centrifugal")
    expect(phone.camera).to_contain_text(first["message"])
    expect(phone.camera).not_to_contain_text("one side")
    for width, height in ((320, 568), (780, 330)):
        phone.page.set_viewport_size({"width": width, "height": height})
        for name in ("Take the photo", "Close", "Ghost"):
            expect(phone.camera.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
        expect(phone.camera.get_by_text(first["message"])).to_be_in_viewport(ratio=0.99)
        stage = phone.camera.locator(".camera-stage").bounding_box()
        assert stage["width"] * stage["height"] > 0.35 * width * height
    phone.shoot()
    expect(phone.sheet).to_contain_text("Unchanged")
    assert server.get(f"/checks/{history(server, view)[-1]['id']}")["second_to"] == first["id"]


def test_an_outline_that_was_not_closed_is_saved(server, site, phone):
    view = site.due("Seam")
    phone.page.goto(f"{server.url}/enter#{server.key}")
    phone.page.wait_for_url(f"{server.url}/")
    phone.page.goto(f"{server.url}{path_of(view)}/zones")
    phone.page.get_by_label("Role of the next zone").select_option("critical")
    phone.press("Draw an outline")
    for x, y in ((60, 40), (200, 40), (200, 160), (60, 160)):
        phone.page.locator(".zones-stage").tap(position={"x": x, "y": y})
    phone.press("Save the zones")
    (zone,) = until(lambda: server.view(view)["zones"])
    assert (zone["role"], len(zone["polygon"])) == ("critical", 4)
