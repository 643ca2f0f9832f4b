"""Routes: their views fall due on their days, the round follows their order, and they follow their assets."""

import pytest
from playwright.sync_api import expect

from relook.programme import inspection_routes
from tests.support.browsing import DESKTOP, listening, serious_faults, visiting
from tests.support.phone import a_phone
from tests.support.programme import add_route, go_to, inspect, route_body, stop_at


@pytest.fixture
def views(relook):
    go_to(relook, "2031-03-03 08:00")
    return [relook.add_subject(name, "North", interval_days=90) for name in ("Boiler", "Pump", "Tank")]


def names(stops):
    return [stop["name"] for stop in stops]


def test_a_route_sets_the_days_and_the_order_until_it_is_deleted(relook, views):
    boiler, pump, tank = views
    inspect(relook, boiler, "2031-02-20 08:00")
    route = add_route(relook, [tank, boiler, pump], site="north")
    assert (route["site"], route["due"], route["schedule_text"]) == ("North", 3, "Every week: Mon")

    first = relook.get(f"/round?route_id={route['id']}&limit=2")
    inspect(relook, tank)
    rest = relook.items(f"/round?own_routes=true&cursor={first['cursor']}")
    assert names(first["items"] + rest) == ["Tank", "Boiler", "Pump"]
    assert [stop["route"]["position"] for stop in first["items"] + rest] == [1, 2, 3]
    assert relook.view(tank)["due_at"] == "2031-03-10T00:00:00Z"

    go_to(relook, "2031-03-05 08:00")
    relook.call("PATCH", f"/inspection-routes/{route['id']}", {"stops": list(map(stop_at, [pump, boiler]))})
    assert relook.get("/inspection-routes")[0]["overdue"] == 2  # a new order excuses nothing
    assert relook.view(tank)["due_at"].startswith("2031-06-01")
    assert relook.request("DELETE", f"/api/inspection-routes/{route['id']}").status_code == 204
    assert (relook.get("/inspection-routes"), relook.view(boiler)["due_at"][:10]) == ([], "2031-05-21")


def test_what_cannot_be_a_route_is_refused_beside_its_field(relook, views):
    boiler, pump, _tank = views
    route = add_route(relook, [boiler], site="North")
    far = relook.add_subject("Far", "South")
    stranger = relook.post("/people", {"name": "Stranger", "site": "South"})["person"]["id"]
    for changes, field, words in [
        ({"name": "boiler ROOM"}, ["name"], "already"),
        ({"owner_id": stranger}, ["owner_id"], "has access"),
        ({"stops": [stop_at(pump), stop_at(far)]}, ["stops"], "Stop 2"),
        ({"stops": [stop_at(pump), {"subject_id": pump["subject_id"]}]}, ["stops"], "twice"),
        ({"stops": [stop_at(boiler)]}, ["stops"], "on the route Boiler room"),
        ({"schedule": {"first_day": "2031-03-03", "every": 0}}, ["schedule", "every"], "1 or more"),
    ]:
        body = route_body(relook, [pump], name="Other", site="North") | changes
        (fault,) = relook.request("POST", "/api/inspection-routes", body).json()["fields"]
        assert (fault["path"], words in fault["message"]) == (field, True)
    stale = {"stops": [], "on_revision": route["revision"] - 1}
    assert relook.request("PATCH", f"/api/inspection-routes/{route['id']}", stale).status_code == 409
    assert [each["stop_count"] for each in relook.get("/inspection-routes")] == [1]


def test_a_route_follows_its_site_and_its_assets(relook, views):
    boiler, pump, tank = views
    path = f"/inspection-routes/{add_route(relook, views, site='North')['id']}"
    site_id = relook.get("/sites")[0]["id"]
    relook.call("PATCH", f"/sites/{site_id}", {"name": "Norte", "time_zone": "America/Mexico_City"})
    go_to(relook, "2031-03-05 08:00")
    assert (relook.get(path)["site"], relook.view(pump)["due_at"]) == ("Norte", "2031-03-03T06:00:00Z")

    relook.call("PATCH", f"/subjects/{pump['subject_id']}", {"site": "South"})
    new = relook.post(f"/subjects/{boiler['subject_id']}/replace", {"name": "New boiler"})
    assert names(relook.get(path)["stops"]) == ["New boiler", "Tank"]
    assert (relook.view(pump)["route_id"], new["views"][0]["due_at"]) == ("", "2031-03-10T06:00:00Z")
    relook.finished(relook.call("DELETE", f"/subjects/{tank['subject_id']}"))
    assert [
        item for item in relook.backend.store.everything() if "route" in item.key.partition and tank["id"] in item.body
    ] == []


def test_the_sweep_finishes_a_change_that_was_cut_short(relook, views, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(inspection_routes, "spread", lambda *_: None)
        one, other = (add_route(relook, views, name=name, site="North") for name in "AB")
    assert relook.view(views[0])["route_id"] == ""
    relook.later()
    assert {relook.view(view)["route_id"] for view in views} in ({one["id"]}, {other["id"]})
    assert sorted(each["stop_count"] for each in relook.get("/inspection-routes")) == [0, 3]


def test_a_route_is_made_on_its_page_and_walked_with_no_signal(relook, views, browser):
    relook.add_subject("Aside", "North", interval_days=1)
    technician = relook.invite("Technician", "capture", site="North")
    with listening(relook.app) as origin:
        with visiting(browser, origin, relook.key, viewport=DESKTOP) as page:
            page.goto("/routes/new")
            page.get_by_label("Name").fill("Yard")
            for name in ("Boiler", "Pump", "Tank"):
                page.get_by_role("button", name=f"Add {name}").click()
            page.get_by_role("button", name="Move Pump · Main up").click()
            page.get_by_label("Place of Tank").fill("1")
            page.get_by_label("Place of Tank").press("Enter")
            page.get_by_role("button", name="Save the route").click()
            expect(page.get_by_text("Choose one of the options.")).to_be_visible()
            assert serious_faults(page) == []
            page.get_by_label("Owner").select_option(label="Technician · North")
            page.get_by_role("button", name="Save the route").click()
            expect(page.get_by_role("heading", name="Yard")).to_be_visible()
        with a_phone(browser, base_url=origin) as phone:
            phone.open_round(f"/enter#{technician.key}")
            phone.context.set_offline(True)
            phone.page.reload()
            listed = phone.page.locator("#due .name")
            expect(listed).to_have_text(["Tank", "Pump", "Boiler", "Aside"])
            phone.page.get_by_role("combobox", name="Route").select_option(label="Yard")
            phone.page.reload()
            expect(listed).to_have_text(["Tank", "Pump", "Boiler"])
