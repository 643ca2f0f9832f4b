"""Every route of a station's own server."""

import threading

from fastapi.testclient import TestClient

from relook.parts.station.desk import Desk
from relook.web.station import create_station_app
from tests.support.parts import STAINED, frame_of, station_in, take
from tests.support.routes import ANYONE, STATION_ROWS, send, shapes_of


class StillFeed:
    def __init__(self):
        self.trouble, self.view = "", frame_of(STAINED)


def test_a_station_answers_to_its_key_and_shows_others_only_an_empty_page(tmp_path):
    with station_in(tmp_path) as station:
        desk, result = Desk("L1"), take(station, STAINED)
        app = create_station_app(station, desk, StillFeed(), url="", key="k", troubles=list, server="")
        assert shapes_of(app) == {row.shape for row in STATION_ROWS}
        http = TestClient(app, base_url="http://localhost")
        threading.Thread(target=lambda: desk.next_order(120).result.set_result(result), daemon=True).start()
        for row in STATION_ROWS:
            statuses = [send(http, row, {"result": result.id}, key).status_code for key in (None, "K", "k")]
            success = row.stopped or (204 if row.method == "PUT" else 200)
            assert statuses == ([success] * 3 if row.needs == ANYONE else [401, 401, success]), row.route
        assert http.get("/", headers={"Host": "rebound.example"}).status_code == 400
        assert http.post("/api/continue", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
