from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_address

import httpx
import pytest

from relook.admin.delivery import NOT_TRIED, PAUSES
from relook.admin.erasure import erase
from relook.admin.sweep import sweep
from relook.platform import outbound
from relook.platform.backends.local.store import SqliteStore
from relook.platform.records.events import WEBHOOK_EVENTS
from tests.assets.reports.planted import plant_check
from tests.support.scenes import dark


@pytest.fixture
def hook(relook, receiver):
    return lambda **more: relook.post("/webhooks", {"url": receiver.url, "allow_private": True, **more})


def deliveries(relook, webhook, query=""):
    return relook.items(f"/webhooks/{webhook['id']}/deliveries{query}")


def test_a_review_and_its_finding_are_told_once_and_signed(relook, receiver, hook):
    view = relook.with_baseline(name="Tank é", policy={"review": {"refusals_in_a_row": 1}})  # which is not told
    webhook = hook()
    check = relook.decide(relook.check(dark(1), view), confirmed=True)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(sweep, [relook.backend] * 3))
    relook.backend.workers.wait_until_idle()  # or a delivery under way would look cut off an hour later
    relook.later(hours=1)

    events = [each.verified(webhook["secret"]) for each in receiver.received]
    topics = sorted(event["type"] for event in events)
    assert topics == ["check.finished", "finding.opened", "review.decided", "review.opened"]
    assert {(event["data"]["id"], event["data"]["subject"]["name"]) for event in events} == {(check["id"], "Tank é")}
    assert webhook["secret"] not in relook.request("GET", "/api/webhooks").text


def test_a_webhook_hears_only_of_its_site_and_topics(relook, receiver, hook):
    north, _ = hook(site="North"), hook(topics=["finding.opened"])
    for site in ("North", "South", ""):
        plant_check(relook.backend, relook.add_subject(site=site))
    relook.later(minutes=1)
    assert [each.verified(north["secret"])["data"]["subject"]["site"] for each in receiver.received] == ["North"]
    assert not relook.backend.store.list(WEBHOOK_EVENTS.partition).items


def test_news_outlasts_a_sweep_that_fails(relook, receiver, hook, monkeypatch):
    hook()
    plant_check(relook.backend, relook.add_subject())
    with monkeypatch.context() as outage:
        outage.setattr(SqliteStore, "transact", lambda *_: 1 / 0)
        relook.later(minutes=1)
    relook.later(minutes=1)
    assert len(receiver.received) == 1


def test_a_delivery_is_tried_with_growing_pauses_given_up_sent_by_hand_and_at_last_forgotten(relook, receiver, hook):
    webhook, receiver.answer = hook(), 503
    plant_check(relook.backend, relook.add_subject())
    for _ in range(3):
        relook.later(minutes=2)
    assert len(receiver.received) == 2
    for _ in PAUSES:
        relook.later(days=1)
    [failed] = deliveries(relook, webhook, "?status=failed")
    assert [each["status"] for each in failed["tries"]] == [503] * (len(PAUSES) + 1)
    assert "The server answered 503." in relook.request("GET", f"/webhooks/{webhook['id']}").text

    receiver.answer = 200
    relook.post(f"/webhooks/{webhook['id']}/deliveries/{failed['id']}/resend")
    relook.later(seconds=1)
    assert [each["status"] for each in deliveries(relook, webhook)] == ["delivered"]
    assert len({(each.headers["webhook-id"], each.body) for each in receiver.received}) == 1
    relook.later(days=15)
    assert not relook.backend.store.list(f"webhook#{webhook['id']}").items


def test_a_silent_server_is_not_waited_for_with_every_event_and_gets_them_all_later(relook, receiver, hook):
    webhook, view, receiver.answer = hook(), relook.add_subject(), lambda _: None
    for _ in range(6):
        plant_check(relook.backend, view)
    relook.later(seconds=1)
    assert [each["tries"][0]["error"] == NOT_TRIED for each in deliveries(relook, webhook)] == [True] * 3 + [False] * 3
    receiver.answer = 204
    relook.later(minutes=2)
    assert len(deliveries(relook, webhook, "?status=delivered")) == 6


def test_a_deleted_webhook_is_sent_nothing_more_and_leaves_nothing(relook, receiver, hook):
    webhook, receiver.answer = hook(), 500
    relook.post(f"/webhooks/{webhook['id']}/test")
    relook.backend.workers.wait_until_idle()
    assert receiver.url in relook.request("GET", "/webhooks").text
    relook.call("DELETE", f"/webhooks/{webhook['id']}")
    relook.later(hours=1)
    assert [each.verified(webhook["secret"])["type"] for each in receiver.received] == ["webhook.test"]
    assert not any(relook.backend.store.list(each).items for each in ("webhooks", f"webhook#{webhook['id']}"))


def test_a_private_address_needs_the_word_of_an_administrator_of_every_site(relook, receiver, hook):
    north, reviewer = relook.invite("North", "admin", site="North"), relook.invite("Reviewer", "review")
    refused = relook.request("POST", "/api/webhooks", {"url": receiver.url})
    assert (refused.status_code, "private" in refused.text) == (422, True)
    for client in (north, reviewer):
        assert client.request("POST", "/api/webhooks", {"url": receiver.url, "allow_private": True}).status_code == 403
    assert north.request("GET", f"/api/webhooks/{hook()['id']}/deliveries").status_code == 404


def test_a_name_that_later_means_a_private_address_is_not_called(relook, monkeypatch):
    monkeypatch.setattr(httpx, "HTTPTransport", lambda **_: pytest.fail("it was called"))
    monkeypatch.setattr(outbound, "resolve", lambda _: [ip_address("93.184.216.34")])
    assert "https" in relook.request("POST", "/api/webhooks", {"url": "http://a.test/"}).text
    webhook = relook.post("/webhooks", {"url": "https://a.test/"})
    monkeypatch.setattr(outbound, "resolve", lambda _: [ip_address("127.0.0.1")])
    relook.post(f"/webhooks/{webhook['id']}/test")
    relook.backend.workers.wait_until_idle()
    assert "private" in deliveries(relook, webhook)[0]["tries"][0]["error"]


def test_deleting_an_asset_deletes_the_deliveries_that_name_it(relook, hook):
    webhook, view = hook(), relook.add_subject("Tank")
    plant_check(relook.backend, view)
    relook.later(minutes=1)
    assert deliveries(relook, webhook)
    erase(relook.backend, view["subject_id"])
    assert not relook.backend.store.list(f"webhook#{webhook['id']}").items
