from pathlib import Path

import pytest

import relook as package
from relook.assets import importing
from relook.platform.tasks import work
from tests.support.assets import everything_in, import_task, imported, names

EXAMPLE = (Path(package.__file__).parent / "web/static/assets-example.csv").read_bytes()


def counts(report):
    return report["added"], report["updated"], report["unchanged"], report["error_count"]


def register(client):
    return {
        (each["site"], each["tag"], each["name"]): [(view["name"], view["interval_days"]) for view in each["views"]]
        for each in client.items("/subjects")
    }


def without_tasks(relook):
    return {key: body for key, body in everything_in(relook).items() if "task" not in key}


def test_a_dry_run_says_what_the_import_then_does_and_a_second_import_changes_nothing(relook):
    before = without_tasks(relook)
    dry = imported(relook, EXAMPLE, dry_run=True)
    assert without_tasks(relook) == before
    assert imported(relook, EXAMPLE) == dry | {"written": True}
    assert register(relook) == {
        ("South plant", "DB-2", "Distribution board 2"): [("Main", 365)],
        ("North plant", "P-101", "Feed pump"): [("Main", 14)],
        ("North plant", "T-4", "Storage tank 4"): [("North side", 30), ("Roof", 91)],
    }
    after = without_tasks(relook)
    assert counts(imported(relook, EXAMPLE)) == (0, 0, 3, 0)
    assert without_tasks(relook) == after


def test_a_later_file_updates_what_it_says_and_leaves_the_rest(relook):
    imported(relook, "tag,name,site,view,interval\nT-4,Tank,North,Roof,30\n007,Valve,North,,7\n,Wall,North,,7\n")
    later = "tag,name,site,view,interval\nt-4,Tank 4,north,Base,\n7,Valve,NORTH,,14\nW-1,Wall,North,,\n"
    assert counts(imported(relook, later)) == (0, 3, 0, 0)
    assert register(relook) == {
        ("North", "T-4", "Tank 4"): [("Roof", 30), ("Base", None)],
        ("North", "007", "Valve"): [("Main", 14)],
        ("North", "W-1", "Wall"): [("Main", 7)],
    }
    assert counts(imported(relook, "tag,interval\nT-4,5\n")) == (0, 1, 0, 0)
    assert register(relook)["North", "T-4", "Tank 4"] == [("Roof", 5), ("Base", 5)]


@pytest.mark.parametrize(
    "rows", ["A,Pump,N\nB,Pump,N\n,Pump,N\n", "A,Pump,N\nA,Pump,S\nA,Pump,\n", ",Pump,\n,Pump,N\n,Pump,S\n"]
)
def test_namesakes_stay_apart_and_are_not_added_again(relook, rows):
    assert counts(imported(relook, "tag,name,site\n" + rows)) == (3, 0, 0, 0)
    assert counts(imported(relook, "tag,name,site\n" + rows)) == (0, 0, 3, 0)


def test_tags_that_lost_their_zeros_find_their_assets_among_namesakes(relook):
    imported(relook, "tag,name\n001,Pump\n002,Pump\n")
    assert counts(imported(relook, "tag,name\n1,Pump\n2,Pump\n3,Pump\n")) == (1, 0, 2, 0)


def test_errors_stop_the_import_unless_they_are_to_be_skipped(relook):
    content = "tag,name,interval\nA,Pump,30\nA,Tank,30\nA,Pump,30\nA,Pump,60\nB,Wall,soon\n"
    report = imported(relook, content)
    assert [(error["row"], error["message"][:11]) for error in report["errors"]] == [
        *((3, "Row 2 gives"), (5, "Row 2 says "), (6, "“soon” is n"))
    ]
    assert (report["skipped"], report["written"]) == ([{"row": 4, "message": "It repeats row 2."}], False)
    assert names(relook) == []
    imported(relook, content, skip_errors=True)
    assert names(relook) == ["Pump"]


def test_every_error_of_a_long_list_is_in_the_tasks_file(relook):
    task = import_task(relook, "name,interval\n" + "Pump,soon\n" * 300)
    assert (task["result"]["error_count"], len(task["result"]["errors"])) == (300, 200)
    assert relook.file_of(task).decode().splitlines()[-1].startswith("Row 301: “soon”")


@pytest.mark.parametrize(("elsewhere", "sites"), [("move", ["South"]), ("add", ["North", "South"])])
def test_a_tag_at_another_site_is_asked_about(relook, elsewhere, sites):
    imported(relook, "tag,site,interval\nP-1,North,7\n")
    asked = imported(relook, "tag,site,interval\nP-1,South,7\n")
    assert (asked["choice"], counts(asked)) == ("elsewhere", (0, 0, 0, 1))
    imported(relook, "tag,site,interval\nP-1,South,7\n", elsewhere=elsewhere)
    assert [(site["name"], site["due"]) for site in relook.get("/sites") if site["assets"]] == [
        (site, 1) for site in sites
    ]


def test_a_corrected_file_adds_only_what_a_spreadsheet_had_spoiled(relook):
    spoiled = "tag,name\n1-Mar,Door 1\nDec-10,Door 10\n3/1/2027,Rack\n1.2E+11,Meter\n7,Valve\n"
    report = imported(relook, spoiled, skip_errors=True)
    assert ["made a date" in error["message"] for error in report["errors"]] == [True, True, True, False]
    corrected = "tag,name\n3-1,Door 1\n12-10,Door 10\n3/1,Rack\n120000000123,Meter\n007,Valve\n"
    assert counts(imported(relook, corrected)) == (4, 1, 0, 0)
    assert {tag for _, tag, _ in register(relook)} == {"3-1", "12-10", "3/1", "120000000123", "007"}


@pytest.mark.parametrize("site", ["North", ""])
@pytest.mark.parametrize(("new_tag", "tags"), [("retag", {"3-1"}), ("add", {"3-1", "1-Mar"})])
def test_a_known_name_under_a_new_tag_is_asked_about(relook, site, new_tag, tags):
    imported(relook, "tag,name,site\n'1-Mar,Door,North\n")
    content = f"tag,name,site\n3-1,Door,{site}\n"
    asked = imported(relook, content)
    assert (asked["choice"], counts(asked)) == ("new_tag", (0, 0, 0, 1))
    imported(relook, content, new_tag=new_tag)
    assert {tag for _, tag, _ in register(relook)} == tags


def test_a_changed_tag_is_not_guessed_among_namesakes(relook):
    imported(relook, "tag,name\nA,Door\nB,Door\n")
    assert "not clear which Door" in imported(relook, "tag,name\nC,Door\n", new_tag="retag")["errors"][0]["message"]


def test_two_rows_that_differ_only_in_an_unread_column_are_not_taken_for_one(relook):
    report = imported(relook, "Name,Site,Room\nExtinguisher,North,Hall\nExtinguisher,North,Kitchen\n")
    assert "Row 2 has the same name and site" in report["errors"][0]["message"]
    assert (report["written"], report["new_sites"], relook.get("/sites")) == (False, ["North"], [])


def test_a_retired_asset_does_not_come_back_as_a_new_one(relook):
    imported(relook, "tag\nP-1\n")
    relook.post(f"/subjects/{relook.items('/subjects')[0]['id']}/retire")
    assert imported(relook, "tag\nP-1\n")["skipped"] == [{"row": 2, "message": "P-1 is retired, and stays so."}]
    assert names(relook) == []


def test_someone_limited_to_a_site_imports_there_alone_and_learns_of_no_other(relook):
    imported(relook, "tag,name,site\nP-1,Secret,South\n")
    north = relook.invite("North lead", "admin", site="North")
    report = imported(north, "tag,name,site\nP-1,Pump,\nP-1,Taken,South\n", skip_errors=True, elsewhere="move")
    assert [error["message"] for error in report["errors"]] == ["You are limited to the site North."]
    assert set(register(relook)) == {("North", "P-1", "Pump"), ("South", "P-1", "Secret")}
    assert relook.invite("Reviewer", "review").request("POST", "/api/imports", {}).status_code == 403


def test_an_import_that_is_handed_from_run_to_run_counts_each_asset_once(relook, monkeypatch):
    monkeypatch.setattr(importing, "_ASSETS_A_STEP", 30)
    monkeypatch.setattr(work, "TURN_S", -1)
    content = "tag,interval\n" + "".join(f"P-{number},30\n" for number in range(70))
    assert counts(imported(relook, content)) == (70, 0, 0, 0)
    assert relook.get("/sites") == [{"id": "", "name": "", "time_zone": "", "assets": 70, "due": 70, "overdue": 0}]


def test_a_view_that_changes_during_the_import_keeps_both_changes(relook, monkeypatch):
    imported(relook, "tag\nP-1\n")
    (view,) = relook.items("/subjects")[0]["views"]
    real = importing._save

    def after_another_change(*arguments):
        relook.call("PATCH", f"/subjects/{view['subject_id']}/views/{view['id']}", {"thermal": True})
        real(*arguments)

    monkeypatch.setattr(importing, "_save", after_another_change)
    assert counts(imported(relook, "tag,interval\nP-1,9\nP-2,9\n")) == (1, 1, 0, 0)
    assert (relook.view(view)["thermal"], relook.view(view)["interval_days"]) == (True, 9)
    assert names(relook) == ["P-1", "P-2"]


def test_curly_punctuation_makes_no_second_asset(relook):
    imported(relook, "tag,name\nP-10,Pump\n,Bob's panel\n")
    assert imported(relook, "tag,name\nP\u201310,Pump\n,Bob\u2019s panel\n")["added"] == 0
