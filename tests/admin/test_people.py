from datetime import timedelta

import pytest

from tests.support.client import Client
from tests.support.scenes import shot


def person_named(relook, name):
    return next(f"/people/{person['id']}" for person in relook.get("/people") if person["name"] == name)


def works(client):
    return client.request("GET", "/api/subjects").is_success


def test_a_new_link_ends_every_earlier_link_and_cookie(relook):
    lost = relook.invite("Round", "capture")
    phone, path = relook.browser(lost.key), person_named(relook, "Round")
    found = Client(relook.http, relook.post(path + "/link")["key"])
    assert (works(lost), phone.get("/api/subjects").status_code, works(found)) == (False, 401, True)
    assert relook.browser(found.key).get("/api/subjects").is_success

    relook.post(path + "/revoke")
    again = Client(relook.http, relook.post(path + "/link")["key"])
    assert (works(found), works(again)) == (False, True)


def test_a_change_of_role_or_end_date_holds_at_once(relook):
    person, path = relook.invite("Round", "capture", days=1), person_named(relook, "Round")
    relook.call("PATCH", path, {"role": "review"})
    assert person.request("GET", "/api/reviews").is_success
    relook.later(days=2)
    assert (works(person), relook.request("POST", f"/api{path}/link").status_code) == (False, 422)
    assert relook.call("PATCH", path, {"days": None})["active"]
    assert works(person)


def test_nobody_widens_their_own_rights_or_reaches_past_their_site(relook):
    lead = relook.invite("Lead", "admin", site="North", days=5)
    lead.invite("Round", "capture")
    own, round_, admin = (f"/api{person_named(relook, name)}" for name in ("Lead", "Round", "Admin"))
    assert lead.request("PATCH", own, {"days": None}).status_code == 422
    assert lead.request("PATCH", round_, {"site": "South"}).status_code == 403
    assert lead.request("PATCH", round_, {"site": ""}).json()["site"] == "North"
    assert [lead.request("PATCH", admin, {}).status_code, lead.request("POST", admin + "/link").status_code] == [
        404,
        404,
    ]


def test_nobody_hands_out_access_that_outlasts_their_own(relook):
    lead = relook.invite("Lead", "admin", days=1)
    relook.invite("Lasting", "capture")
    own_end, lasting = lead.get("/session")["expires_at"], f"/api{person_named(relook, 'Lasting')}"
    for days in (None, 30):
        invited = lead.post("/people", {"name": "Next", "role": "admin", "days": days})["person"]
        extended = lead.call("PATCH", f"/people/{invited['id']}", {"days": days})
        assert (invited["expires_at"], extended["expires_at"]) == (own_end, own_end)
    widening = [lead.request("PATCH", lasting, change) for change in ({"role": "admin"}, {"email": "lead@example.com"})]
    assert [each.status_code for each in (*widening, lead.request("POST", f"{lasting}/link"))] == [403] * 3
    assert lead.request("PATCH", lasting, {"name": "Renamed", "days": None}).json()["expires_at"] is None
    assert lead.request("POST", f"{lasting}/revoke").is_success


@pytest.mark.parametrize("as_baseline", [True, False])
@pytest.mark.parametrize("end", ["revoked", "expired", "moved", "demoted"])
def test_a_photo_is_not_used_if_its_sender_has_lost_the_right_meanwhile(relook, end, as_baseline):
    view = relook.add_subject(site="North")
    sender = relook.invite("Sender", "review", days=1 if end == "expired" else None)
    started, path = sender.begin(view, as_baseline=as_baseline), person_named(relook, "Sender")
    if end == "revoked":
        relook.post(path + "/revoke")
    elif end == "expired":
        relook.ahead += timedelta(days=2)
    else:
        relook.call("PATCH", path, {"site": "South"} if end == "moved" else {"role": "capture"})
    sender.upload(started, shot(0))
    check, still_may = relook.settled(started["id"]), end == "demoted" and not as_baseline
    expected = ("baseline", 1) if still_may else ("sent_back", 0)
    assert (check["outcome"], relook.view(view)["baseline"]) == expected
    assert still_may or check["reason"] == "access_ended"


def test_a_new_link_ends_the_upload_forms_of_the_old_one(relook):
    view, lost = relook.add_subject(), relook.invite("Sender", "capture")
    awaited, arrived = lost.begin(view), lost.begin(view)
    lost.begin(view, request_id="queued-on-the-phone")
    relook.held = True
    lost.upload(arrived, shot(0))
    relook.backend.runner.wait_until_idle()
    found = Client(relook.http, relook.post(person_named(relook, "Sender") + "/link")["key"])
    relook.held = False
    lost.upload(awaited, shot(1))
    assert relook.settled(awaited["id"])["reason"] == "access_ended"

    relook.later(hours=2)
    assert relook.settled(arrived["id"])["outcome"] == "baseline"
    signed_again = found.begin(view, request_id="queued-on-the-phone")
    found.upload(signed_again, shot(2))
    assert relook.settled(signed_again["id"])["outcome"] == "unchanged"
