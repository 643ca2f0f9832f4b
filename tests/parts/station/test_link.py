"""A station and a server, with a network between them that fails."""

import io
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from relook.engine import parts
from relook.parts.records.part_types import MAX_DIRECT_PICTURE_BYTES
from relook.parts.records.results import Report
from relook.parts.station import link as linking
from relook.parts.station.desk import Order
from relook.parts.station.journal import Journal
from relook.parts.station.link import Link
from relook.parts.station.recipe import Recipe, lossless_picture
from relook.parts.station.server import Outage, Server
from relook.photos import open_photo
from relook.photos.cameras import StillCamera
from relook.platform.errors import BadInput
from tests.support.browsing import listening
from tests.support.parts import GOOD, HOLE_MISSING, add_part_type, frame_of, lot_of, recipe, result_of, station_in, take


class Network:
    """Carries requests from a loopback server to the installation."""

    def __init__(self, relook, receiver):
        self.relook, self.url, self.state, receiver.answer = relook, receiver.url, "up", self._carry
        self._receiver = receiver
        receiver.RequestHandlerClass = type(
            "Any", (handler := receiver.RequestHandlerClass,), {"do_PUT": handler.do_GET}
        )

    def _carry(self, handler):
        if self.state in ("down", "portal"):
            return handler.reply(*{"down": (503,), "portal": (200, b"<html>Sign in to this network")}[self.state])
        sent = self._receiver.received[-1]
        reply = self.relook.http.request(handler.command, sent.path, content=sent.body, headers=dict(sent.headers))
        lost = self.state == "loses answers" and sent.path.endswith("/results")
        return None if lost else handler.reply(reply.status_code, reply.content)

    def link(self, station, own=None, key=None):
        return Link(Server(self.url, key or self.relook.key), station.journal, station.part, own)


@pytest.fixture
def network(relook, receiver):
    return Network(relook, receiver)


def test_no_result_is_lost_or_doubled_through_outages_and_a_restart(relook, network, tmp_path):
    own, network.state = replace(recipe(), references=recipe().references[:1]), "down"
    with station_in(tmp_path) as station:
        link = network.link(station, own)
        assert link.first_recipe() is own
        taken = [take(station, truth).id for truth in (GOOD, HOLE_MISSING)]
        for network.state in ("down", "portal", "loses answers"):
            with pytest.raises(Outage):
                link.sync(station)
        assert station.journal.waiting == 2
        with pytest.raises(BadInput, match="Another station"):
            Journal(tmp_path / "station")

    network.state = "up"
    with station_in(tmp_path) as station:
        network.link(station, key=relook.invite("Line 1", "capture").key).sync(station)
        assert (station.journal.waiting, station.journal.pictures(taken[1])) == (0, {})
    (part,) = relook.items("/parts")
    results = relook.items(f"/lots/{lot_of(relook, part)['id']}/results")
    assert [each["id"] for each in reversed(results)] == taken
    assert (len(part["references"]), len(relook.mail())) == (1, 1)


def test_a_station_follows_the_server_and_starts_from_its_copy_in_an_outage(relook, network, tmp_path, monkeypatch):
    monkeypatch.setattr(linking, "REFRESH_EVERY_S", 0)
    part = add_part_type(relook, references=1)
    with station_in(tmp_path) as station:
        link = network.link(station)
        assert not take(station, GOOD).lot_on_hold
        link.sync(station)
        relook.post(f"/lots/{lot_of(relook, part)['id']}/hold", {"reason": "Wrong alloy"})
        relook.call("PATCH", f"/parts/{part['id']}", {"policy": {"parts": {"allowed_mark_mm": 2}}})
        link.follow_holds(station)
        held = take(station, GOOD)
        assert (held.outcome, held.lot_on_hold, held.passed) == ("pass", True, False)
        link.sync(station)
        assert station.recipe.model.policy.allowed_mark_mm == 2
        network.state, station.held_lots = "down", frozenset()
        network.link(station).follow_holds(station)
        assert station.on_hold("L1")
        assert network.link(station).first_recipe().policy == {"parts": {"allowed_mark_mm": 2}}


def test_a_speck_on_a_large_picture_is_found_by_a_linked_station_and_by_a_replay(relook, tmp_path):
    def surface(seed):
        grain = np.random.default_rng(seed).normal(0, 12, (1600, 2400)).astype(np.float32)
        shading = np.linspace(115, 145, 2400)
        return cv2.cvtColor((shading + cv2.GaussianBlur(grain, (0, 0), 0.8)).astype(np.uint8), cv2.COLOR_GRAY2BGR)

    own = Recipe(tuple(open_photo(surface(seed)) for seed in range(3)))
    specked = cv2.circle(surface(9), (1700, 600), 2, (60, 60, 60), cv2.FILLED)
    with listening(relook.app) as origin, station_in(tmp_path) as station:
        link = Link(Server(origin, relook.key), station.journal, station.part, own)
        station.recipe = link.first_recipe()
        assert (station.recipe.setup > 0, station.recipe.references[0].size) == (True, (2400, 1600))
        for frame in (surface(8), specked):
            station.record(*station.inspect(StillCamera(open_photo(frame))), Order("L1", ""))
        assert [each.outcome for each in station.recent] == ["reject", "pass"]
        assert station.recent[0].score == parts.inspect(own.model, specked).score
        assert max(map(len, station.journal.pictures(station.recent[0].id).values())) > MAX_DIRECT_PICTURE_BYTES
        link.sync(station)
    (part,) = relook.items("/parts")
    replayed = relook.finished(relook.post(f"/parts/{part['id']}/replay", {"policy": {}}))["result"]
    assert (replayed["from_pictures"], replayed["present"]) == (1, {"pass": 1, "reject": 1})


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_jpeg_travels_with_its_very_pixels_and_without_its_metadata(orientation):
    exif, file = Image.Exif(), io.BytesIO()
    exif.update({ExifTags.Base.Artist: "Private", ExifTags.Base.Orientation: orientation})
    Image.fromarray(frame_of(GOOD)).save(file, "JPEG", exif=exif, comment="Private")
    sent = lossless_picture(original := file.getvalue() + b"Private")
    assert np.array_equal(open_photo(sent).working, open_photo(original).working)
    assert (b"Private" in sent, sent.startswith(b"\xff\xd8")) == (False, orientation == 1)


def test_a_result_that_the_server_refuses_is_kept_and_holds_up_no_other(relook, network, tmp_path):
    part = add_part_type(relook, references=1)
    with station_in(tmp_path) as station:
        for number in range(5):
            station.journal.add("Plate", Report(**result_of(GOOD, number, lot="" if number == 1 else "L1")), {})
        network.link(station).sync(station)
        assert (station.journal.waiting, lot_of(relook, part)["total"]) == (1, 4)


def test_a_wrong_key_with_nothing_to_fall_back_on_says_so(network, tmp_path):
    with station_in(tmp_path) as station, pytest.raises(Outage, match="not known here"):
        network.link(station, key="wrong").first_recipe()
