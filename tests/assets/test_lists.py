import pytest

from relook.admin.audit import audit
from relook.assets.register import NewView, new_view
from relook.checks.records.subjects import Subject, Use
from relook.platform.records import save
from tests.support.assets import imported, names
from tests.support.client import path_of
from tests.support.scenes import LEFT, labelled, shot

REGISTER = '''tag,name,site,interval
P-10,Pump 10,North,30
P-2,Pump 2,North east,5
V-1,"Válvula 5""",South,
,Wall,,100
'''


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("", ["Pump 2", "Pump 10", 'Válvula 5"', "Wall"]),
        ("q=VALVULA", ['Válvula 5"']),
        ("q=5%22", ['Válvula 5"']),
        ("q=east+pum", ["Pump 2"]),
        ("q=p-1", ["Pump 10"]),
        ("q=shelf", []),
        ("q=%25", []),
        ("site=North", ["Pump 10"]),
        ("site=", ["Wall"]),
        ("shelf=retired", []),
    ],
)
def test_assets_are_found_by_their_words_and_site(relook, query, found):
    imported(relook, REGISTER)
    assert names(relook, query) == found


def test_a_search_goes_on_from_page_to_page_and_stays_within_ones_site(relook):
    imported(relook, REGISTER)
    cursor = relook.get("/subjects?q=pump&limit=1")["cursor"]
    assert names(relook, f"q=pump&cursor={cursor}") == ["Pump 10"]
    north = relook.invite("North round", "capture", site="North")
    assert names(north, "q=pump") == ["Pump 10"]
    assert [site["name"] for site in north.get("/sites")] == ["North"]
    assert [north.request("GET", f"/api/{path}?site=South").status_code for path in ("subjects", "due")] == [404, 404]


def test_a_view_is_overdue_after_a_tenth_of_its_interval_and_at_least_a_day(relook):
    def due(query):
        return {each["subject_name"] for each in relook.items(f"/due?{query}")}

    imported(relook, REGISTER)
    assert (due(""), due("overdue=true"), due("site=")) == ({"Pump 2", "Pump 10", "Wall"}, set(), {"Wall"})
    relook.later(hours=25)
    assert due("overdue=true") == {"Pump 2"}
    relook.later(days=2)
    assert due("overdue=true") == {"Pump 2", "Pump 10"}
    assert [(site["assets"], site["due"], site["overdue"]) for site in relook.get("/sites")] == [
        *((1, 1, 0), (1, 1, 1), (1, 1, 1), (1, 0, 0))
    ]
    relook.check(shot(0), relook.items("/subjects?q=p-2")[0]["views"][0])
    assert ["Pump 2" in due(f"within_days={days}") for days in (0, 4, 5)] == [False, False, True]


def test_jobs_and_parts_stay_out_of_the_lists_of_assets(relook):
    for use in (Use.JOB, Use.PART):
        subject = Subject(id=use.value, name=use.value, use=use, created_at=relook.backend.now())
        view = new_view(relook.backend, subject, NewView(interval_days=1), "view")
        save(relook.backend.store, subject, view.but(provisional=True))
    assert [relook.items(path) for path in ("/subjects", "/due", "/provisional")] == [[], [], []]
    assert names(relook, "shelf=job") == ["job"]
    assert relook.check(labelled(1, "part"))["reason"] == "unknown_label"
    assert relook.request("POST", "/api/subjects/job/views", {"name": "More"}).status_code == 422


def test_a_tag_is_one_assets_at_each_site_and_a_name_one_views(relook):
    def status(method, path, **body):
        return relook.request(method, f"/api{path}", body).status_code

    south = relook.post("/subjects", {"name": "Pump", "tag": "P-1", "site": "South"})["id"]
    assert [status("POST", "/subjects", name="Pump", tag=tag, site="North") for tag in ("P-1", "p-1")] == [201, 409]
    assert status("PATCH", f"/subjects/{south}", site="North") == 409
    assert status("PATCH", f"/subjects/{south}", site="North", tag="P-2") == 200
    assert status("POST", "/subjects", name="Pump", tag="P-1", site="South") == 201
    assert status("POST", f"/subjects/{south}/views", name="main") == 422


def test_all_of_an_asset_follows_it_to_another_site(relook):
    view = relook.with_baseline(site="North", interval_days=1)
    finding = relook.decide(relook.check(shot(3, LEFT), view), confirmed=True)
    relook.check(shot(2), view)
    relook.later(days=2)
    relook.call("PATCH", f"/subjects/{view['subject_id']}", {"site": "South"})
    for site, seen in (("North", 0), ("South", 1)):
        there = relook.invite(site, "review", site=site)
        assert [len(there.items(path)) for path in ("/subjects", "/due", "/findings", "/reviews")] == [seen] * 4
        assert there.request("GET", f"/api/checks/{finding['id']}").is_success == bool(seen)
    assert {each.fault for each in audit(relook.backend, relook.backend.signer.public_key())} == {None}


def test_a_retired_asset_is_neither_due_nor_recognised_until_it_is_back(relook):
    view = relook.with_baseline(interval_days=1)
    path = f"/subjects/{view['subject_id']}"
    spare = relook.post(path + "/views", {"name": "Spare"})
    relook.post(path_of(spare) + "/retire")
    assert relook.request("POST", f"/api{path_of(view)}/retire").status_code == 422
    relook.later(days=2)

    relook.post(path + "/retire")
    assert (names(relook), names(relook, "shelf=retired"), relook.items("/due")) == ([], ["Wall"], [])
    assert relook.check(shot(1))["subject_id"] == ""
    assert relook.check(labelled(1, view["subject_id"]))["reason"] == "retired"

    assert [each["retired"] for each in relook.post(path + "/restore")["views"]] == [False, True]
    assert len(relook.items("/due")) == 1
    assert relook.check(shot(2))["outcome"] == "unchanged"


def test_a_replacement_takes_over_the_tag_and_views_but_no_baseline(relook):
    view = relook.with_baseline(interval_days=9)
    path = f"/subjects/{view['subject_id']}"
    relook.call("PATCH", path, {"tag": "W-1"})
    new = relook.post(path + "/replace", {"name": "New wall"})
    assert (new["tag"], new["replaces"], relook.get(path)["replaced_by"]) == ("W-1", view["subject_id"], new["id"])
    assert [(each["name"], each["interval_days"], each["baseline"]) for each in new["views"]] == [("Main", 9, 0)]
    assert relook.post(path + "/replace", {})["id"] == new["id"]
    assert (names(relook), len(relook.items(path_of(view) + "/checks"))) == (["New wall"], 1)
    assert relook.request("POST", f"/api{path}/restore").status_code == 409
    relook.call("PATCH", f"/subjects/{new['id']}", {"tag": "W-2"})
    assert (relook.post(path + "/restore")["replaced_by"], relook.get(f"/subjects/{new['id']}")["replaces"]) == ("", "")


def test_a_replacement_with_a_taken_tag_retires_nothing(relook):
    relook.post("/subjects", {"name": "Pump", "tag": "P-1"})
    path = f"/api/subjects/{relook.add_subject()['subject_id']}/replace"
    assert relook.request("POST", path, {"tag": "P-1"}).status_code == 409
    assert names(relook) == ["Pump", "Wall"]
