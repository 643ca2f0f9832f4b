"""A station and a server, with a network between them that fails."""

from dataclasses import replace

import pytest

from relook.parts.records.results import Report
from relook.parts.station import link as linking
from relook.parts.station.journal import Journal
from relook.parts.station.link import Link
from relook.parts.station.server import Outage, Server
from relook.platform.errors import BadInput
from tests.support.parts import GOOD, HOLE_MISSING, add_part_type, lot_of, recipe, result_of, station_in, take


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
        link.sync(station)
        assert (take(station, GOOD).lot_on_hold, station.recipe.model.policy.allowed_mark_mm) == (True, 2)
        network.state = "down"
        assert network.link(station).first_recipe().policy == {"parts": {"allowed_mark_mm": 2}}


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
