"""The public demo: a capped sandbox for each visitor."""

import re
from collections import defaultdict
from contextlib import closing
from datetime import timedelta

import pytest
from fastapi.testclient import TestClient

from relook.assets.sample_walks import shot_key
from relook.samples import SAMPLES, Visit
from relook.web import sandboxes as limits
from relook.web.demo import COOKIE, Demo
from relook.web.sandboxes import Sandboxes
from tests.support.client import Client
from tests.support.installation import URL, Installation
from tests.support.routes import ANYONE, DEMO_ROWS, ROWS, shapes_of
from tests.support.scenes import LEFT, shot

WALK = f"/subjects/sample-{SAMPLES[0].slug}/walk"


@pytest.fixture(scope="module")
def lobby(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("lobby")).running() as lobby:
        for sample in SAMPLES:  # drawing the real ones takes long
            for each in sample.shots:
                lobby.backend.blobs.put(
                    shot_key(sample, each), shot(1, LEFT) if each.visit is Visit.DAMAGE else shot(0)
                )
        yield lobby


class Visitor(Client):
    def __init__(self, app, address="192.0.2.1"):  # only a name for the caller: the app is called in this process
        self.http = TestClient(app, base_url=URL, client=(address, 1), follow_redirects=False)

    def request(self, method, path, body=None):
        return self.http.request(method, path, json=body)

    def entered(self):
        self.post("/demo")
        return self


@pytest.fixture
def sandboxes(lobby, tmp_path):
    with closing(Sandboxes(tmp_path, lobby.backend)) as sandboxes:
        yield sandboxes


@pytest.fixture
def demo(lobby, sandboxes):
    return Demo(lobby.backend, sandboxes)


def test_looking_at_the_door_opens_no_sandbox_and_nothing_else_is_shown(demo, lobby, tmp_path):
    http = Visitor(demo).http
    assert http.get("/reviews", headers={"Accept": "text/html"}).headers["location"] == "/demo"
    assert "Open my sandbox" in http.get("/demo").text
    assert http.get("/api/people", headers={"Authorization": f"Bearer {lobby.key}"}).status_code == 401
    assert http.post("/api/demo", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert list(tmp_path.iterdir()) == []


def test_a_visitor_walks_a_sample_unseen_by_another_and_no_model_is_asked(demo, model):
    ana, ben = Visitor(demo).entered(), Visitor(demo).entered()
    ana.settled(ana.post(f"{WALK}/baseline")["id"])
    check = ana.settled(ana.post(f"{WALK}/damage")["id"])
    assert (check["verdict"], ana.http.get(check["marked_url"]).status_code) == ("changed", 200)
    key = re.search(r"#(\S+)", ana.get("/outbox")[0]["mail"]["text"])[1]

    assert (ben.items("/reviews"), ben.get("/outbox")) == ([], [])
    assert ben.request("GET", f"/api/checks/{check['id']}").status_code == 404
    assert ben.http.get(check["marked_url"]).status_code == 403
    assert ben.request("POST", "/api/session", {"key": key}).status_code == 401
    assert ana.entered().decide(check, confirmed=True)["outcome"] == "confirmed"
    assert model.requests == []


def test_the_demo_adds_only_its_door(demo, lobby):
    added = shapes_of(demo.app) - shapes_of(lobby.app)
    assert added == {row.shape for row in DEMO_ROWS}


def test_a_visitor_may_make_only_the_changes_that_the_table_of_routes_opens(demo, sandboxes):
    outsider, visitor, names = Visitor(demo), Visitor(demo).entered(), defaultdict(lambda: "x")
    for row in (row for row in ROWS if row.route != "DELETE /api/session"):
        if row.needs != ANYONE:
            assert outsider.request(row.method, row.address.format_map(names)).status_code == 401, row.route
        if row.method != "GET":
            answer = visitor.request(row.method, row.address.format_map(names), {})
            assert ("The demo leaves this out" not in answer.text) == row.demo, row.route
    backend = sandboxes.find(visitor.http.cookies[COOKIE]).backend
    assert (backend.isolated, backend.notifier.smtp) == (True, None)


@pytest.mark.parametrize("spent", [{"runs": 1}, {"changes": 4}, {"upload_bytes": len(shot(0)) + 20_000}], ids=str)
def test_a_sandbox_takes_only_so_much(demo, sandboxes, spent):
    visitor = Visitor(demo).entered()
    vars(sandboxes.find(visitor.http.cookies[COOKIE]).left).update(spent)
    view = visitor.add_subject()
    assert visitor.check(shot(0), view)["outcome"] == "baseline"
    assert "more than this sandbox has left" in visitor.upload(visitor.begin(view), shot(1)).text


def test_seats_are_limited_and_come_free_when_a_sandbox_ends(demo, lobby, sandboxes, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_SANDBOXES", 2)
    monkeypatch.setattr(limits, "MOST_FOR_ONE_ADDRESS", 1)
    leaving = Visitor(demo).entered()
    assert Visitor(demo).request("POST", "/api/demo").status_code == 429
    staying, late = Visitor(demo, "192.0.2.2").entered(), Visitor(demo, "192.0.2.3")
    assert late.request("POST", "/api/demo").status_code == 429

    assert leaving.request("DELETE", "/api/session").headers["clear-site-data"] == '"cache"'
    lobby.ahead += timedelta(minutes=2)
    sandboxes.tend()
    assert len(late.entered().items("/subjects")) == len(SAMPLES)
    lobby.ahead += limits.LIFE + timedelta(minutes=2)
    assert staying.request("GET", "/api/subjects").status_code == 401
    sandboxes.tend()
    assert list(tmp_path.iterdir()) == []
