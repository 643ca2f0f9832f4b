"""The tools' lists of what is due and what waits: their sizes with many rows, and that they agree with the API."""

from datetime import timedelta

import pytest

from relook.agents.mcp import ServerSetup
from relook.agents.tools import TOOLS
from relook.checks.records.reviews import Review
from relook.checks.records.subjects import Subject, View
from relook.platform.errors import Forbidden
from relook.platform.records import new_id, save
from tests.support.installation import Installation

ASSETS, REVIEWS = 5000, 500


@pytest.fixture(scope="module")
def relook(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("data")).running() as relook:
        now, records = relook.backend.now(), []
        for number in range(ASSETS):
            site, name = ("North", f"Pump {number}") if number % 2 else ("South", "泵" * 120)
            subject = Subject(id=new_id(), name=name, site=site, use="asset", created_at=now)
            since = now - timedelta(minutes=number + 1)
            where = {"subject_id": subject.id, "site": site}
            records += [subject, View(id=new_id(), name="Main", interval_days=7, created_at=since, **where)]
            if number < REVIEWS:
                asked = {"title": name, "question": "change", "severity": "high", "critical": False, "picture_key": ""}
                times = {"opened_at": since, "schedule": (now, now, now), "wake_at": None}
                records.append(Review(check_id=new_id(), **where, **asked, **times))
        for at in range(0, len(records), 16):
            save(relook.backend.store, *records[at : at + 16])
        yield relook


def call(client, relook, tool, **arguments):
    return TOOLS[tool](ServerSetup(relook.backend, client.key, ()).context(), arguments)


@pytest.mark.parametrize(
    ("tool", "rows", "path", "total"),
    [("list_due", "views", "/due", ASSETS), ("list_reviews", "reviews", "/reviews", REVIEWS)],
)
def test_a_list_stays_within_a_kilobyte_and_goes_on_where_it_ended(relook, tool, rows, path, total):
    def ids(answer):
        return [getattr(row, "view_id", None) or row.check_id for row in getattr(answer, rows)]

    listed, cursor = [], ""
    for _ in range(4):
        answer = call(relook, relook, tool, cursor=cursor)
        assert len(answer.model_dump_json().encode()) <= 1024
        assert answer.total == total
        listed, cursor = listed + ids(answer), answer.cursor
    of_the_api = [row.get("check_id") or row["view"]["id"] for row in relook.items(f"{path}?limit=30")]
    assert 4 <= len(listed) == len(set(listed))
    assert listed == of_the_api[: len(listed)]
    assert ids(call(relook, relook, tool, limit=30)) == of_the_api


def test_a_key_gets_only_its_site_and_its_role(relook):
    north = relook.invite("Agent", "capture", site="North")
    due = call(north, relook, "list_due")
    assert (due.total, {view.site for view in due.views}) == (ASSETS // 2, {"North"})
    assert len(due.views) >= 4
    overdue = call(north, relook, "list_due", overdue=True)
    assert overdue.total == north.get("/sites")[0]["overdue"] < due.total
    with pytest.raises(Forbidden, match="review role"):
        call(north, relook, "list_reviews")
    assert call(relook.invite("Agent", "review", site="North"), relook, "list_reviews").total == REVIEWS // 2


def test_no_file_of_the_data_folder_is_read_though_it_lies_among_the_photos(relook):
    context = ServerSetup(relook.backend, "", (relook.root.parent,)).context()
    with pytest.raises(Forbidden, match="own data folder"):
        context.read_photo(f"{relook.root.name}/records.sqlite")
