"""Sites: matching typed names, renaming and merging, moves that are cut short, and the migration from format 1."""

from contextlib import closing, contextmanager, suppress
from itertools import count

import pytest

from relook.admin import sites as merging
from relook.admin.audit import audit
from relook.assets import moving
from relook.platform.backends.local.folder import DataFolder
from relook.platform.backends.local.store import SqliteStore
from relook.platform.errors import NoRoom
from relook.platform.records import FORMAT, save
from relook.platform.records.data_format import migrate, require_readable
from relook.platform.records.people import Person
from relook.platform.records.sites import Site
from relook.platform.sites import all_sites
from tests.support.assets import everything_in, imported, names
from tests.support.kept import reopened, run, unpacked
from tests.support.scenes import LEFT, shot


def site_ids(client):
    return {site["name"]: site["id"] for site in client.get("/sites")}


def add_twins(relook):
    """Two spellings of one name, as only data from format 1 can hold."""
    save(relook.backend.store, Site.named("North"), Site.named("north"))
    return site_ids(relook)


@contextmanager
def failing_after(store, writes, error):
    real, made = store.transact, count()

    def transact(batch):
        if next(made) >= writes:
            raise error
        real(batch)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(store, "transact", transact)
        yield


def test_a_site_is_the_same_however_and_wherever_it_is_typed(relook):
    site, typed = "Planta Málaga", "planta  MALAGA"
    relook.add_subject("First", site=site, interval_days=1)
    moved = relook.add_subject("Moved")["subject_id"]
    made = [
        relook.post("/subjects", {"name": "Second", "site": typed}),
        relook.call("PATCH", f"/subjects/{moved}", {"site": typed}),
        (person := relook.post("/people", {"name": "Lead", "site": typed})["person"]),
        relook.call("PATCH", f"/people/{person['id']}", {"site": typed}),
        relook.post("/jobs", {"template_id": "ups-battery", "site": typed}),
        relook.post("/parts", {"name": "Bracket", "site": typed}),
        relook.post("/webhooks", {"url": "http://127.0.0.1:9/", "allow_private": True, "site": typed}),
        imported(relook, f"name,site\nThird,{typed}\n")["assets"][0],
        relook.invite("Limited", "admin", site=site).post("/subjects", {"name": "Fourth", "site": typed}),
    ]
    assert {each["site"] for each in made} == {site}
    assert relook.post("/sites", {"name": typed})["name"] == site
    assert list(site_ids(relook)) == [site]
    assert [len(relook.items(f"/{path}?site={typed}")) for path in ("subjects", "due", "round")] == [5, 1, 1]
    assert relook.finished(relook.post("/labels", {"site": typed}))["result"]["labels"] == 5
    assert (
        "Planta-Malaga" in relook.finished(relook.post("/exports", {"table": "assets", "site": typed}))["file"]["name"]
    )
    run("invite", "By command", "--site", typed, "--data", relook.root)
    assert relook.get("/people")[-1]["site"] == site


def test_twin_spellings_stay_apart_and_a_third_is_refused(relook):
    add_twins(relook)
    imported(relook, "tag,name,site\nP-1,Upper,North\nP-1,Lower,north\n")
    lower = relook.invite("Lower", "admin", site="north")
    assert (names(lower), names(lower, "site=NORTH"), names(relook, "site=North")) == (["Lower"], ["Lower"], ["Upper"])
    assert lower.request("POST", "/api/subjects", {"name": "Pump", "site": "North"}).status_code == 403
    assert "“North”, “north”" in relook.request("POST", "/api/subjects", {"name": "Pump", "site": "NORTH"}).text
    assert "“North”, “north”" in imported(relook, "tag,site\nP-2,NORTH\n")["errors"][0]["message"]


def test_a_merge_takes_everything_along_and_the_old_name_still_works(relook):
    ids = add_twins(relook)
    relook.add_subject("Tank", site="North")
    view = relook.with_baseline(site="north", interval_days=1)
    relook.check(shot(3, LEFT), view)
    lower, upper = (relook.invite(site, "admin", site=site) for site in ("north", "North"))
    lower.post("/jobs", {"template_id": "ups-battery"})
    lower.post("/parts", {"name": "Bracket"})
    relook.post("/webhooks", {"url": "http://127.0.0.1:9/", "allow_private": True, "site": "north"})
    unidentified = lower.check(b"no photo")
    path, into = f"/api/sites/{ids['north']}/merge", {"into": ids["North"]}
    assert upper.request("POST", path, into).status_code == 403

    assert relook.request("POST", path, into).json()["assets"] == 2
    assert [key for key, body in everything_in(relook).items() if '"site":"north"' in body] == []
    for client in (lower, upper):
        assert [len(client.items(each)) for each in ("/subjects", "/reviews", "/jobs", "/parts")] == [2, 1, 1, 1]
        assert client.get(f"/checks/{unidentified['id']}")["outcome"] == "sent_back"
    assert {relook.post("/subjects", {"name": "New", "site": site})["site"] for site in ("north", "NORTH")} == {"North"}
    assert list(site_ids(relook)) == ["North"]
    assert relook.request("POST", path, into).status_code == 409
    assert {each.fault for each in audit(relook.backend, relook.backend.signer.public_key())} == {None}


def test_sites_that_share_a_tag_are_not_merged(relook):
    imported(relook, "tag,site\nP-1,North\np-1,Nrth\n")
    ids = site_ids(relook)
    refusal = relook.request("POST", f"/api/sites/{ids['Nrth']}/merge", {"into": ids["North"]})
    assert (refusal.status_code, "p-1" in refusal.text, site_ids(relook)) == (409, True, ids)


def test_a_renamed_site_keeps_its_id_its_people_and_its_old_names(relook):
    relook.add_subject(site="nrth")
    relook.post("/sites", {"name": "South"})
    lead, site_id = relook.invite("Lead", "review", site="nrth"), site_ids(relook)["nrth"]
    for name in ("north", "North", "nrth", "North"):
        assert relook.call("PATCH", f"/sites/{site_id}", {"name": name})["assets"] == 1
        assert (site_ids(lead), names(lead), names(relook, "site=nrth")) == ({name: site_id}, ["Wall"], ["Wall"])
    assert relook.request("PATCH", f"/api/sites/{site_id}", {"name": "south"}).status_code == 422


@pytest.mark.parametrize("whole_site", [False, True], ids=["asset", "site"])
def test_a_move_that_is_cut_short_at_any_write_is_undone_or_finished_by_the_sweep(relook, monkeypatch, whole_site):
    monkeypatch.setattr(moving, "CHECKS_A_STEP", 2)
    view = relook.with_baseline(site="Site 0")
    waiting = relook.check(shot(3, LEFT), view)
    subject, ends = f"/subjects/{view['subject_id']}", set()
    for writes in range(1, 12):
        before = relook.get(subject)["site"]
        after = relook.post("/sites", {"name": f"Site {writes}"})
        request = ("PATCH", f"/api{subject}", {"site": after["name"]})
        if whole_site:
            request = ("POST", f"/api/sites/{site_ids(relook)[before]}/merge", {"into": after["id"]})
        with failing_after(relook.backend.store, writes - 1, NoRoom):
            moved = relook.request(*request).is_success
            relook.backend.workers.wait_until_idle()
        relook.later()
        ends.add(moved)
        stored = everything_in(relook)
        sites = {body.split('"site":"')[1].partition('"')[0] for body in stored.values() if '"site":"Site' in body}
        assert sites == {after["name"] if moved else before}
        assert not [key for key in stored if key.startswith("moves#")]
    assert ends == {False, True}
    assert relook.decide(waiting, confirmed=True)["outcome"] == "confirmed"


def test_a_worker_finishes_a_merge_that_is_too_long_for_its_request(relook, monkeypatch):
    monkeypatch.setattr(merging, "REQUEST_S", -1)
    imported(relook, "tag,site\nP-1,North\nP-2,South\nP-3,South\n")
    ids = site_ids(relook)
    relook.post(f"/sites/{ids['South']}/merge", {"into": ids["North"]})
    relook.backend.workers.wait_until_idle()
    assert names(relook, "site=North") == ["P-1", "P-2", "P-3"]


def test_a_folder_is_not_migrated_under_the_server_that_still_uses_it(tmp_path):
    unpacked(tmp_path, "format-1")
    with DataFolder(tmp_path / "data").locked():
        assert "Another relook server" in run("people", "--data", tmp_path / "data", exit_code=2)
    assert (tmp_path / "data/format").read_text() == "relook-data 1\n"


@pytest.mark.parametrize("writes", range(4))
def test_a_migration_that_is_killed_goes_on_and_merges_no_twins(tmp_path, writes):
    kept, data = unpacked(tmp_path, "format-1"), tmp_path / "data"
    with closing(SqliteStore(data / "records.sqlite")) as store:
        save(store, Person(id="twin", name="Twin", role="review", site="north", created_at=kept["written_at"]))
        with failing_after(store, writes, KeyboardInterrupt), suppress(KeyboardInterrupt):
            migrate(store)
        if writes:  # by which an earlier relook refuses the table
            assert f'"format":{FORMAT}' in store.get(require_readable(store).key).body
    assert "8 of 8 traces are intact" in run("trace", "verify", "--data", data)
    assert (data / "format").read_text() == f"relook-data {FORMAT}\n"
    with reopened(data, kept) as relook:
        assert [site.name for site in all_sites(relook.backend.store)] == ["North", "north"]
        assert (names(relook, "site=North"), names(relook, "site=north")) == (["Wall"], [])
