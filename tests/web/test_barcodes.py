"""Barcodes that hold an asset's tag: on the phone, with and without a signal, and in a photo."""

import numpy as np
import zxingcpp
from playwright.sync_api import expect

from relook.photos import encode_jpeg
from tests.support.assets import imported
from tests.support.browsing import listening, module
from tests.support.client import until
from tests.support.phone import a_phone, held_up
from tests.support.scenes import picture

REGISTER = """Tag,Name,Site,Interval
P-101/A,Feed pump,North,7
3PRM8N,Fan,North
T-4,North tank,North
t-4,South tank,South
V 7,Valve,South,7
"""
KEPT_SITE = f"async () => (await {module('phone/offline.js')}.keptList('all-stops')).site"


def barcode(text, kind, scale=1):
    code = zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, kind))
    return np.array(zxingcpp.write_barcode_to_image(code, scale=scale))


def in_view(*codes):
    """The codes one above the other, as the phone's camera sees them."""
    width = max(code.shape[1] for code in codes) + 8
    padded = [np.pad(code, ((4, 4), (4, width - code.shape[1] - 4)), constant_values=255) for code in codes]
    return held_up(np.vstack(padded), side_px=560 if width > 80 else 240, turn_degrees=4, slant=0.03)


def test_a_scanned_tag_opens_its_asset_and_never_a_guess(relook, browser):
    def scan(*codes):
        phone.see(in_view(*(barcode(*code) for code in codes)))
        phone.press("Scan a label")

    def opens(name):
        phone.shows(f"{name} · Main")
        close_camera()

    def close_camera():
        phone.page.keyboard.press("Escape")
        expect(phone.camera).to_have_count(0)

    def asks(question, choices):
        phone.shows(question)
        expect(phone.sheet.get_by_role("button")).to_have_text([*choices, "Close"])
        phone.press(choices[-1], phone.sheet)
        opens(choices[-1].split(" · ")[1])

    imported(relook, REGISTER)
    with listening(relook.app) as url, a_phone(browser) as phone:
        phone.open_round(f"{url}/enter#{relook.invite('Tech', 'capture').key}")
        for has_signal in (True, False):
            phone.context.set_offline(not has_signal)
            scan(("P-101/A", "Code39Std"))
            opens("Feed pump")
            scan(("v 7", "DataMatrix"))
            opens("Valve")
            scan(("T-4", "QRCode"))
            asks("Which asset?", ["North · North tank", "South · South tank"])
            scan(("P-101", "Code128"))
            phone.hints(f"{'No asset' if has_signal else 'No signal, and no asset on this phone'} has the tag “P-101”")
            close_camera()
        scan(("SN 0042", "Code128"), ("3PRM8N", "Code39Std"))
        opens("Fan")

        # A phone that has kept one site's assets alone cannot rule out another site's.
        phone.context.set_offline(False)
        phone.page.locator("#site").select_option("North")
        until(lambda: phone.page.evaluate(KEPT_SITE) == "North")
        phone.context.set_offline(True)
        scan(("T-4", "Code128"))
        asks("Is it this asset?", ["North · North tank"])


def test_a_tag_is_looked_up_only_among_the_assets_in_use_that_one_may_see(relook):
    def tagged(client, query):
        return [each["name"] for each in client.get(f"/tagged?{query}")]

    imported(relook, REGISTER)
    assert tagged(relook, "tag=T-4&tag=P-101&tag=") == ["North tank", "South tank"]
    assert tagged(relook.invite("South", "capture", site="South"), "tag=T-4&tag=3PRM8N") == ["South tank"]
    relook.post(f"/subjects/{relook.get('/tagged?tag=3prm8n')[0]['subject_id']}/retire")
    assert tagged(relook, "tag=3PRM8N") == []


def test_a_barcode_in_a_photo_tells_look_alikes_apart_but_cannot_overrule_the_picture(relook):
    def named_by(seed, *tags, place=1, sender=relook):
        image = picture(seed, place=place)
        for row, tag in enumerate(tags):
            code = barcode(tag, "Code128", scale=2)[:40]
            image[10 + 60 * row : 50 + 60 * row, 10 : 10 + code.shape[1]] = code[..., None]
        check = sender.check(encode_jpeg(image))
        return check["subject_id"] or check["reason"]

    twins = [relook.with_baseline(site="North")["subject_id"] for _ in range(2)]
    for subject_id, tag in zip(twins, ("P-1", "P-2"), strict=True):
        relook.call("PATCH", f"/subjects/{subject_id}", {"tag": tag})
    assert named_by(1, "P-1", "P-2") == "look_alike"
    assert named_by(2, "P-2", place=2) == "unidentified"
    relook.post("/subjects", {"name": "Pump", "tag": "P-2", "site": "South"})
    assert named_by(3, "P-2") == "look_alike"
    assert named_by(4, "P-2", sender=relook.invite("North", "capture", site="North")) == twins[1]
