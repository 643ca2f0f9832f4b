from tests.support.client import Client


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
