"""Company sign-in, against a provider on loopback."""

import gzip
import html
import time
import zipfile
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from relook.checks.records.reviews import Urgency
from relook.checks.review_mail import recipients
from tests.support import installation
from tests.support.browsing import listening, serious_faults
from tests.support.client import path_of, until
from tests.support.identity_provider import CLIENT_ID, CLIENT_SECRET, providing
from tests.support.kept import run
from tests.support.phone import a_phone
from tests.support.scenes import shot
from tests.support.server import reserved_port

SETUP = "/company-sign-in"
GROUPS = [("techs", "capture", "North"), ("leads", "review", "North"), ("all-techs", "capture", "")]


@pytest.fixture(scope="module")
def running_provider():
    with providing() as provider:
        yield provider


def set_up(relook, provider):
    provider.reset()
    relook.call("PUT", SETUP, provider.settings())
    for group, role, site in GROUPS:
        relook.post(f"{SETUP}/groups", {"group": group, "role": role, "site": site})
    return provider


@pytest.fixture
def provider(relook, running_provider):
    return set_up(relook, running_provider)


def signed_in(relook, provider, **claims):
    """A browser, and the person whom it is."""
    provider.claims |= claims
    provider.ahead_s = relook.ahead.total_seconds()
    answer = provider.sign_in(browser := relook.browser())
    assert answer.status_code == 303, answer.text
    return browser, browser.get("/api/session").json()


def refusal(relook, provider, **claims):
    provider.claims |= claims
    browser = relook.browser()
    return refused_text(browser, provider.sign_in(browser))


def refused_text(browser, answer):
    assert (answer.status_code, browser.get("/api/session").status_code) == (401, 401)
    return html.unescape(answer.text)


def test_a_token_that_fails_any_check_lets_nobody_in(relook, provider):
    now = int(time.time())
    for claims, cause in [
        ({"iss": provider.issuer + "/other"}, "invalid_claim iss"),
        ({"iss": None}, "missing_claim iss"),
        ({"aud": "another-client"}, "invalid_claim aud"),
        ({"aud": [CLIENT_ID, "another-client"], "azp": "another-client"}, "invalid_claim azp"),
        ({"nonce": "of another sign-in"}, "invalid_claim nonce"),
        ({"nonce": None}, "missing_claim nonce"),
        ({"exp": now - 120}, "expired_token"),
        ({"exp": None}, "missing_claim exp"),
        ({"nbf": now + 600}, "nbf"),
        ({"sub": ""}, "sub"),
        ({"at_hash": "of another token"}, "at_hash"),
    ]:
        provider.reset()
        assert cause in refusal(relook, provider, **claims).partition("failed a check")[2], claims
    for signer, cause in [("another key", "bad_signature"), ("nothing", "algorithm"), ("client secret", "algorithm")]:
        provider.reset()
        provider.signed_with = signer
        assert cause in refusal(relook, provider)
    assert [person["name"] for person in relook.get("/people")] == ["Admin"]
    provider.reset()
    assert signed_in(relook, provider)[1]["name"] == "Night shift"


def test_the_way_back_works_once_and_only_in_the_browser_that_set_out(relook, provider):
    browser, other = relook.browser(), relook.browser()
    back, others = provider.way_back(browser), provider.way_back(other)
    for address in (others, back + "0", back.partition("&state")[0], back + "é"):
        assert "begun in another browser" in refused_text(browser, browser.get(address))
    others_code = others.partition("&state")[0] + "&state" + back.partition("&state")[2]
    assert "invalid_grant" in refused_text(browser, browser.get(others_code))  # PKCE ties a code to its browser
    assert "access_denied" in refused_text(browser, browser.get(back.replace("code=", "error=access_denied&x=")))
    provider.way_back(browser, "?another=true")  # in a second tab
    assert provider.last_asked["prompt"] == "login"
    assert browser.get(back).url.path == "/round"
    assert browser.get(back).status_code == 401


def test_the_return_address_stays_on_the_site(relook, provider):
    def lands_on(address):
        return provider.sign_in(relook.browser(), "?" + urlencode({"next": address})).headers["location"]

    assert lands_on("/due?site=North%20plant&overdue=true") == "/due?site=North%20plant&overdue=true"
    for away in (
        "https://a.test/",
        "//a.test",
        "/\\a.test",
        "/\t/a.test",
        "/\n",
        "javascript:1",
        "/enter/company/start",
    ):
        assert lands_on(away) == "/round"


def test_groups_give_the_role_and_site_and_a_change_applies_at_the_next_sign_in(relook, provider):
    assert "The provider lists these: Techs, sales." in refusal(relook, provider, groups=["Techs", "sales"])
    assert len(relook.get("/people")) == 1
    people = [
        signed_in(relook, provider, groups=groups)[1]
        for groups in (["techs"], ["techs", "all-techs"], ["all-techs", "leads"], "techs")
    ]
    rights = [(person["role"], person["site"]) for person in people]
    assert rights == [("capture", "North"), ("capture", ""), ("review", "North"), ("capture", "North")]
    assert len({person["id"] for person in people}) == 1

    (north,) = relook.get("/sites")
    relook.call("PATCH", f"/sites/{north['id']}", {"name": "Harbour"})
    browser, person = signed_in(relook, provider)
    assert person["site"] == relook.get(SETUP)["provider"]["groups"][0]["site"] == "Harbour"

    relook.call("DELETE", f"{SETUP}/groups/{relook.get(SETUP)['provider']['groups'][0]['id']}")
    assert "None of your groups has access" in refusal(relook, provider)
    assert browser.get("/api/session").status_code == 401


def test_groups_are_read_as_each_provider_sends_them(relook, provider):
    overage = {"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {"endpoint": provider.issuer}}}
    assert "too many groups" in refusal(relook, provider, groups=None, **overage)
    provider.reset()
    assert "lists none in the claim “groups”" in refusal(relook, provider, groups=None)
    provider.userinfo = {"groups": ["leads"], "sub": "someone else"}
    assert "failed a check: userinfo" in refusal(relook, provider)
    provider.userinfo = {"groups": ["leads"]}
    assert signed_in(relook, provider)[1]["role"] == "review"
    provider.described = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    relook.call("PUT", SETUP, provider.settings(groups_claim="realm_access.roles"))
    assert signed_in(relook, provider, realm_access={"roles": ["techs"]})[1]["role"] == "capture"


def test_an_address_takes_nobody_over(relook, provider):
    invited = relook.post("/people", {"name": "Night shift", "role": "admin", "email": "shift@example.com"})["person"]
    _, first = signed_in(relook, provider)
    _, second = signed_in(relook, provider, sub="user-2", name="Day\nshift", email_verified=False)
    assert len({invited["id"], first["id"], second["id"]}) == 3
    assert (first["role"], second["name"], second["email"]) == ("capture", "Day shift", "")
    browser, again = signed_in(relook, provider, sub="user-1", email="new@example.com")
    assert again["id"] == first["id"]
    with providing() as other:
        assert relook.call("PUT", SETUP, other.settings())["provider"]["groups"] == []
        assert browser.get("/api/session").status_code == 401
        assert signed_in(relook, set_up(relook, other))[1]["id"] != first["id"]


def test_a_session_expires_and_a_reviewer_who_stays_away_is_no_longer_mailed(relook, provider):
    browser, person = signed_in(relook, provider, groups=["leads"])
    assert "Sign in to go on." in relook.browser().get("/reviews").text
    cookie = next(iter(browser.cookies.values()))
    assert browser.post("/api/session", json={"key": cookie}).status_code == 401  # not for a link's 90 days
    relook.ahead = timedelta(hours=11)
    assert browser.get("/reviews").status_code == 200
    relook.ahead = timedelta(hours=13)
    assert "/enter/company/start?next=/reviews" in refused_text(browser, browser.get("/reviews")).replace("%2F", "/")
    assert person["id"] in recipients(relook.backend, "North", Urgency.ASKED)
    relook.ahead = timedelta(days=31)
    assert person["id"] not in recipients(relook.backend, "North", Urgency.ASKED)
    assert signed_in(relook, provider)[1]["active"]


def test_a_revoked_person_stays_out_and_nobody_gets_past_their_groups(relook, provider):
    browser, person = signed_in(relook, provider)
    path = f"/people/{person['id']}"
    assert relook.request("POST", f"/api{path}/link").status_code == 422
    assert relook.request("PATCH", f"/api{path}", {"role": "admin"}).json()["fields"][0]["path"] == ["role"]
    relook.post(f"{path}/revoke")
    assert "revoked" in refusal(relook, provider, groups=["leads"])
    relook.post(f"{path}/reset")
    assert browser.get("/api/session").status_code == 401
    browser, _ = signed_in(relook, provider)
    assert relook.request("DELETE", f"/api{SETUP}").status_code == 204
    assert browser.get("/api/session").status_code == 401
    assert "/enter/company" not in browser.get("/enter").text


def test_bad_settings_are_named_beside_their_field(relook, provider):
    def fault(**changes):
        (field,) = relook.request("PUT", f"/api{SETUP}", provider.settings(**changes)).json()["fields"]
        return f"{field['path'][0]}: {field['message']}"

    assert fault(allow_private=False).startswith("issuer: The address is a private one")
    assert fault(issuer=provider.issuer + "/nothing").startswith("issuer: The provider gave no usable answer")
    assert fault(client_id="another", client_secret="").startswith("client_secret: Enter the secret")
    assert fault(groups_claim="email").startswith("groups_claim: People can often change")
    provider.described = {"issuer": provider.issuer + "/tenant"}
    assert fault() == f"issuer: The provider says that its issuer is {provider.issuer}/tenant."
    provider.described = {"authorization_endpoint": "http://a.test/authorize"}  # which relook itself never calls
    assert fault() == "issuer: The provider's addresses must start with https://."
    assert relook.invite("Visitor", "admin", days=1).request("DELETE", f"/api{SETUP}").status_code == 403
    provider.reset()
    relook.call("PUT", SETUP, provider.settings(client_secret="", issuer=provider.issuer + "/"))
    assert signed_in(relook, provider)


def test_the_client_secret_is_in_no_answer_log_or_plain_backup(relook, provider, caplog, tmp_path):
    caplog.set_level("DEBUG")
    secret = "a-mistyped-secret"
    shown = [
        relook.request("PUT", f"/api{SETUP}", provider.settings(client_secret=secret)).text,
        relook.request("PUT", f"/api{SETUP}", provider.settings(client_secret=secret * 99)).text,
        relook.browser(relook.key).get("/people/company-sign-in").text,
        refusal(relook, provider),  # the provider quotes the secret
    ]
    run("export", str(tmp_path / "backup.zip"), "--data", str(relook.root))
    with zipfile.ZipFile(tmp_path / "backup.zip") as zipped:
        records = "".join(gzip.decompress(zipped.read(name)).decode() for name in zipped.namelist() if ".gz" in name)
    assert CLIENT_ID in records
    assert "invalid_client" in caplog.text
    assert [text for text in (*shown, caplog.text, records) if secret in text] == []

    run("import", str(tmp_path / "backup.zip"), "--data", str(tmp_path / "restored"))
    with installation.Installation(tmp_path / "restored").running() as restored:
        assert "enter its client secret again" in restored.browser().get("/enter/company/start").text
        restored.call("PUT", SETUP, provider.settings())
        assert signed_in(restored, provider)[1]["site"] == "North"


def test_it_is_set_up_on_the_page_and_a_phones_queue_outlasts_the_session(
    browser, running_provider, tmp_path, monkeypatch
):
    provider = running_provider
    provider.reset()
    provider.described = {"authorization_endpoint": provider.issuer.replace("127.0.0.1", "localhost") + "/authorize"}
    with reserved_port() as port:  # the provider's page is on another site than relook, as a real one is
        monkeypatch.setattr(installation, "URL", url := f"http://127.0.0.1:{port}")
        with (
            installation.Installation(tmp_path / "data").running() as relook,
            listening(relook.app, port),
            a_phone(browser) as phone,
        ):
            view, page = relook.add_subject("Pump", "North", interval_days=7), phone.page
            page.goto(f"{url}/enter#{relook.key}")
            page.wait_for_url(f"{url}/")
            page.goto(f"{url}/people")
            phone.press("Company sign-in")
            typed = {
                "label": "Works",
                "issuer": provider.issuer,
                "client_id": CLIENT_ID,
                "client_secret": CLIENT_SECRET,
            }
            for name, text in typed.items():
                page.locator(f"[name={name}]").fill(text)
            page.get_by_label("Allow a private address").check()
            phone.press("Save")
            page.locator("[name=group]").fill("techs")
            phone.press("Give the group this role")
            expect(page.get_by_text("Photographer · Every site")).to_be_visible()
            assert serious_faults(page) == []

            phone.context.clear_cookies()
            page.goto(f"{url}/enter")
            phone.press("Sign in with Works")
            phone.press("Continue")
            expect(page.locator("body")).to_have_attribute("data-kept", "true")
            phone.context.set_offline(True)
            phone.see(shot(0))
            phone.press("Pump")
            phone.shoot()
            until(lambda: phone.stored("files"))

            relook.ahead, provider.ahead_s = timedelta(hours=13), 13 * 3600
            phone.context.set_offline(False)
            phone.shows("You are not signed in")
            expect(page.get_by_text("not sent yet: 1")).to_be_visible()
            phone.press("Sign in with Works")
            phone.press("Continue")
            (entry,) = until(lambda: relook.items(path_of(view) + "/checks"))
            assert relook.settled(entry["id"])["sender"] == "Night shift"
