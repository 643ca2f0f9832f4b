from datetime import timedelta
from email import message_from_bytes, policy
from urllib.parse import urlsplit

import pytest

from relook.admin.people import owner_link
from relook.platform import access
from relook.platform.backends import Mail
from tests.support.client import Client, path_of
from tests.support.scenes import LEFT, dark, shot

YES = {"confirmed": True, "reason": "Seen"}


@pytest.fixture
def waiting(relook):
    return relook.check(shot(1, LEFT), relook.with_baseline(site="North"))


def dump(relook):
    return list(relook.backend.store._db.iterdump())


def test_each_role_stops_where_it_should(relook, waiting):
    capture, review = relook.invite("C", "capture"), relook.invite("R", "review")
    baseline = {"subject_id": waiting["subject_id"], "as_baseline": True}
    assert capture.get(f"/checks/{waiting['id']}")["verdict"] == "changed"
    assert capture.answer(waiting, confirmed=True).status_code == 403
    assert capture.request("POST", "/api/checks", baseline).status_code == 403
    for path in ("/api/subjects", "/api/people"):
        assert review.request("POST", path, {"name": "New"}).status_code == 403
    assert review.request("GET", "/api/outbox").status_code == 403
    assert review.answer(waiting, confirmed=True).status_code == 200


def test_a_site_is_invisible_from_another(relook, waiting):
    south = relook.invite("S", "admin", site="South")
    view = path_of({"subject_id": waiting["subject_id"], "id": waiting["view_id"]})
    check = f"/checks/{waiting['id']}"
    for path in (view, f"{view}/checks", f"{view}/baselines", check, f"{check}/trace", f"/reviews/{waiting['id']}"):
        assert south.request("GET", f"/api{path}").status_code == 404
    for path in ("/subjects", "/reviews", "/provisional", f"/log/{waiting['captured_at'][:10]}"):
        assert (south.items(path), len(relook.items(path))) == ([], 1)
    assert south.answer(waiting, confirmed=True).status_code == 404
    assert south.request("GET", "/api/outbox").status_code == 403
    assert south.post("/people", {"name": "T", "role": "admin"})["person"]["site"] == "South"
    assert south.request("POST", "/api/subjects", {"name": "N", "site": "North"}).status_code == 403


def test_a_link_is_traded_for_a_cookie_that_scripts_cannot_read_and_no_secret_is_stored(relook):
    invitation = relook.post("/people", {"name": "C"})
    assert urlsplit(invitation["link"]).fragment == invitation["key"]
    browser = relook.browser()
    cookie = browser.post("/api/session", json={"key": invitation["key"]}).headers["set-cookie"]
    assert "HttpOnly" in cookie
    (secret,) = browser.cookies.values()
    assert not [line for line in dump(relook) if invitation["key"] in line or secret in line]
    assert browser.get("/").status_code == 200
    browser.delete("/api/session")
    assert Client(relook.http, secret).request("GET", "/api/session").status_code == 401


def test_revoking_and_expiry_end_keys_and_cookies(relook):
    revoked, expiring = (relook.post("/people", {"name": "C", "days": days}) for days in (None, 1))
    browsers = [relook.browser(each["link"]) for each in (revoked, expiring)]
    relook.post(f"/people/{revoked['person']['id']}/revoke")
    assert [browser.get("/").status_code for browser in browsers] == [401, 200]
    relook.later(days=2)
    assert browsers[1].get("/").status_code == 401


def signing_in(relook, key):
    return relook.browser().post("/api/session", json={"key": key})


def test_the_printed_link_signs_one_browser_in_within_a_day(relook):
    used, unused = owner_link(relook.backend), owner_link(relook.backend)
    browser = relook.browser(used.link)
    assert "works once" in signing_in(relook, used.key).json()["detail"]
    assert Client(relook.http, used.key).request("GET", "/api/session").status_code == 401
    assert browser.post("/api/session", json={"key": used.key}).json() == {
        "next": "/"
    }  # opened again where it was used
    relook.later(days=2)
    assert (browser.get("/").status_code, signing_in(relook, unused.key).status_code) == (200, 401)


def test_a_cookie_cannot_be_traded_for_a_fresh_one(relook):
    (cookie,) = relook.browser(relook.key).cookies.values()
    refusal = signing_in(relook, cookie)
    assert (refusal.status_code, "set-cookie" in refusal.headers) == (401, False)


def test_opening_a_mailed_link_changes_nothing_until_the_deliberate_post(relook, waiting):
    link, before = relook.mailed_link(), dump(relook)
    browser, page = relook.browser(link), f"/reviews/{waiting['id']}"
    for method in ("HEAD", "GET"):
        assert [browser.request(method, url).status_code for url in (link, page)] == [200, 200]
        assert browser.request(method, f"/api{page}/decision").status_code == 405
    assert dump(relook) == before
    assert browser.post(f"/api{page}/decision", json=YES).json()["answer"]["signed_in"] is False


def test_a_mailed_link_opens_its_review_and_nothing_else(relook, waiting):
    mailed = Client(relook.http, relook.mailed_link().split("#")[1])
    other = relook.check(dark(1), relook.add_subject(policy={"review": {"refusals_in_a_row": 1}}))
    for path in ("/subjects", "/reviews", f"/reviews/{other['id']}", f"/checks/{waiting['id']}", "/outbox"):
        assert mailed.request("GET", f"/api{path}").status_code == 403
    assert mailed.answer(other, confirmed=False).status_code == 403


def test_a_critical_review_needs_the_cookie(relook):
    zone = {"role": "critical", "polygon": [(0.1, 0.2), (0.5, 0.2), (0.5, 0.8), (0.1, 0.8)]}
    check = relook.check(shot(1, LEFT), relook.with_baseline(zones=[zone]))
    browser, decision = relook.browser(relook.mailed_link()), f"/api/reviews/{check['id']}/decision"
    assert "cannot decide it" in browser.get(f"/reviews/{check['id']}").text
    assert browser.post(decision, json=YES).status_code == 403
    browser.post("/api/session", json={"key": relook.key})
    assert browser.post(decision, json=YES).status_code == 200


def test_the_first_decision_stands_and_says_whose_it_was(relook, waiting):
    assert relook.answer(waiting, confirmed=False, reason=" ").status_code == 422
    relook.invite("First reviewer", "review").decide(waiting, confirmed=False)
    second = relook.answer(waiting, confirmed=True)
    assert (second.status_code, second.json()["detail"][:24]) == (409, "First reviewer dismissed")
    assert relook.settled(waiting["id"])["outcome"] == "dismissed"


def test_an_old_mailed_link_shows_fresh_pictures_and_later_says_that_it_expired(relook, waiting, monkeypatch):
    mailed = Client(relook.http, relook.mailed_link().split("#")[1])
    relook.later(days=3)
    monkeypatch.setattr("time.time", lambda: relook.backend.now().timestamp())
    assert relook.http.get(waiting["marked_url"]).status_code == 403
    assert relook.http.get(mailed.get(f"/reviews/{waiting['id']}")["check"]["marked_url"]).status_code == 200
    relook.later(days=12)
    assert "expired" in mailed.answer(waiting, confirmed=True).json()["detail"]
    assert relook.decide(waiting, confirmed=True)["outcome"] == "confirmed"


def test_too_many_changes_stop_one_person_on_every_server_until_the_period_ends(relook, monkeypatch):
    monkeypatch.setattr(access, "SHARED_EVERY", 2)
    monkeypatch.setattr(access, "MOST_CHANGES", 4)
    relook.ahead += timedelta(seconds=access.PERIOD_S - relook.backend.now().timestamp() % access.PERIOD_S + 1)
    hasty = relook.invite("Hasty", "admin")

    def add(client):
        return client.request("POST", "/api/subjects", {"name": "A"})

    assert [add(hasty).status_code for _ in range(2)] == [201, 201]
    relook.app.state.rate_limiter = access.RateLimiter()  # as another server has
    assert [add(hasty).status_code for _ in range(3)] == [201, 201, 429]
    assert 0 < int(add(hasty).headers["retry-after"]) <= access.PERIOD_S
    assert (hasty.request("GET", "/api/subjects").status_code, add(relook).status_code) == (200, 201)
    relook.ahead += timedelta(seconds=access.PERIOD_S)
    assert add(hasty).status_code == 201


@pytest.mark.parametrize(
    "name",
    ["<b>Tank</b> & {n} %s", "Sink =?utf-8?q?x=0AX-Added:_yes=0A=0AHello?=", "Depósito =?utf-8?b?ClgtQTogYg==?="],
)
def test_a_name_reaches_a_mail_as_plain_text_and_cannot_add_a_header(relook, name):
    for line_break in ("\r\n", "\n", "\u2028"):
        assert relook.request("POST", "/api/subjects", {"name": f"A{line_break}Bcc: b@example.com"}).status_code == 422
    relook.check(dark(1), relook.add_subject(name, policy={"review": {"refusals_in_a_row": 1}}))
    (file,) = (relook.root / "outbox").glob("*.eml")
    mail = message_from_bytes(file.read_bytes(), policy=policy.default)
    assert {header for header in mail if not header.startswith(("Content-", "MIME-"))} == {"To", "Subject", "Date"}
    assert (mail.get_content_type(), name in mail["Subject"], name in mail.get_content()) == ("text/plain", True, True)


def test_a_damaged_letter_hides_no_other(relook):
    relook.backend.notifier.notify(Mail("a@example.com", "Two\r\nlines", "Whole\n"))
    for number, damaged in enumerate(
        (b"To: \nSubject: Sink x\nX-Added: yes\n\nHello\nDate: never\n", b"\xff\x00", b"")
    ):
        (relook.root / f"outbox/{number}.eml").write_bytes(damaged)
    mails = [letter["mail"] for letter in relook.get("/outbox")]
    assert len(mails) == 4
    assert {"address": "a@example.com", "subject": "Two lines", "text": "Whole\n"} in mails
    assert "Hello" in relook.browser(relook.key).get("/outbox").text
