"""Editing a finding, and what a maintenance system hears of it."""

import re
from datetime import timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from relook import Severity
from relook.platform.records import scan
from relook.platform.records.events import WEBHOOK_EVENTS, WebhookEvent
from tests.assets.test_findings import BESIDE_LEFT, change, found
from tests.assets.test_reporting import report
from tests.support.browsing import listening
from tests.support.client import path_of
from tests.support.installation import engine_altered, graded
from tests.support.scenes import LEFT, shot

GUIDE = Path(__file__).parents[2] / "docs/guide"


@pytest.fixture
def finding(relook):
    first = relook.check(shot(0), relook.add_subject(site="North"))
    return relook.get(f"/findings/{report(relook, first)['finding_id']}")


def test_edits_are_in_the_history_and_an_old_page_overwrites_none(relook, finding):
    shown = {name: finding[name] for name in ("kind", "severity", "due_on", "work_order", "owner_id")}
    assert change(relook, finding["id"], severity="low", due_on="2031-05-04", was=shown).is_success
    for stale in ({"severity": "critical"}, {"due_on": "2031-06-01"}):
        refusal = change(relook, finding["id"], kind="crack", **stale, was=shown)
        assert (refusal.status_code, refusal.json()["fields"][0]["path"]) == (409, list(stale))
    for _ in range(2):
        now = change(relook, finding["id"], work_order="WO-7", was=shown).json()
    assert [now[name] for name in shown] == ["rust", "low", "2031-05-04", "WO-7", ""]
    assert [update["before"] for update in now["updates"]] == [{"severity": "high", "due_on": ""}, {"work_order": ""}]
    assert "Severity: High → Low" in relook.browser(relook.key).get(f"/findings/{finding['id']}").text
    assert [each["id"] for each in relook.items("/findings?work_order=WO-7")] == [finding["id"]]
    assert change(relook, finding["id"], due_on="0031-05-04").status_code == 422
    assert change(relook, finding["id"], due_on=None).json()["due_on"] is None

    owner = relook.invite("Tech", "capture")
    change(relook, finding["id"], owner_id=owner.get("/session")["id"])
    assert change(owner, finding["id"], severity="medium").status_code == 403
    assert change(owner, finding["id"], work_order="WO-8").is_success
    opened = next(each for each in scan(relook.backend.store, WebhookEvent, WEBHOOK_EVENTS) if "opened" in each.topic)
    assert opened.facts["severity"] == "high"  # as it was, or the event would be sent again


def test_a_finding_is_past_due_once_its_day_has_ended_at_its_site(relook, finding):
    (site,) = relook.get("/sites")
    day = relook.backend.now().astimezone(ZoneInfo("Pacific/Kiritimati")).date() - timedelta(days=1)
    change(relook, finding["id"], due_on=day.isoformat())
    for zone, overdue in (("Pacific/Pago_Pago", False), ("Pacific/Kiritimati", True)):  # 25 hours apart
        relook.call("PATCH", f"/sites/{site['id']}", {"time_zone": zone})
        assert relook.get(f"/findings/{finding['id']}")["overdue"] is overdue
        assert len(relook.items("/findings?overdue=true")) == overdue


def test_a_raised_severity_counts_for_the_next_photo(relook):
    view = relook.with_baseline(policy={})
    with engine_altered(graded(Severity.MEDIUM)):
        finding_id = found(relook, view)
    with engine_altered(graded(Severity.LOW)):
        change(relook, finding_id, severity="low")
        assert relook.check(shot(2, LEFT, BESIDE_LEFT), view)["outcome"] == "logged"
        change(relook, finding_id, severity="critical")
        assert relook.get(f"/reviews/{relook.check(shot(3, LEFT, BESIDE_LEFT), view)['id']}")["critical"]


def test_an_overdue_view_is_announced_once_for_each_lapse(relook, receiver):
    relook.post("/webhooks", {"url": receiver.url, "allow_private": True, "topics": ["view.overdue"]})
    view = relook.with_baseline(interval_days=7)

    def announced_after(days):
        relook.later(days=days)
        return len(receiver.received)

    assert [announced_after(days) for days in (7.5, 1, 1, 30)] == [0, 1, 1, 1]
    relook.call("PATCH", path_of(view), {"interval_days": 3})
    assert announced_after(1) == 1
    relook.check(shot(1), view)
    assert [announced_after(days) for days in (1, 4, 4)] == [1, 2, 2]
    assert f'"url":"http://localhost{path_of(view)}"'.encode() in receiver.received[0].body


class Orders(dict):
    """A maintenance system, as the recipe needs one."""

    def open(self, reference, **order):
        self.setdefault(reference, order)
        return f"WO-{list(self).index(reference) + 1}"


def test_the_guides_recipe_opens_an_order_and_brings_its_number_and_its_repair_back(relook, receiver, monkeypatch):
    pages = ((GUIDE / name).read_text() for name in ("connect-a-program.md", "open-work-orders.md"))
    signature, recipe = ([*re.findall(r"```python\n(.*?)```", page, re.DOTALL)] for page in pages)
    hook = relook.post("/webhooks", {"url": receiver.url, "allow_private": True, "topics": ["finding.opened"]})
    view = relook.with_baseline(site="North")
    finding_id = found(relook, view)
    relook.later(minutes=1)
    (sent,) = receiver.received
    picture_url = sent.verified(hook["secret"])["data"]["picture_url"]
    assert relook.http.get(picture_url).status_code == 401
    assert relook.invite("Other", "review", site="South").request("GET", picture_url).status_code == 404

    with listening(relook.app) as url:
        monkeypatch.setenv("RELOOK_URL", url)
        monkeypatch.setenv("RELOOK_KEY", relook.invite("Orders", "review", site="North").key)
        monkeypatch.setenv("RELOOK_WEBHOOK_SECRET", hook["secret"])
        program = {"orders": (orders := Orders())}
        exec("\n".join([next(each for each in signature if "def is_genuine" in each), *recipe]), program)
        with program["api"]:
            assert program["on_event"](sent.headers, sent.body + b" ") == 401
            assert [program["on_event"](sent.headers, sent.body) for _ in range(2)] == [204, 204]
            (order,) = orders.values()
            assert (order["description"], order["picture"][:2]) == ("Seen on site", b"\xff\xd8")
            finding = relook.get(f"/findings/{finding_id}")
            assert (finding["work_order"], order["priority"], len(finding["updates"])) == (
                "WO-1",
                finding["severity"],
                1,
            )
            program["on_order_done"]("WO-1", shot(2))
    relook.backend.runner.wait_until_idle()
    assert relook.get(f"/findings/{finding_id}")["status"] == "closed"
