"""Following a finding, and going back to an earlier baseline."""

import cv2
import numpy as np
import pytest

from relook import Severity
from relook.admin.audit import audit
from relook.photos import encode_jpeg
from relook.platform.backends.local.mail import Mailer
from relook.platform.records import scan
from relook.platform.records.events import WEBHOOK_EVENTS, WebhookEvent
from tests.assets.reports.planted import pdf_text
from tests.support.client import path_of
from tests.support.installation import engine_altered, graded, twin_reviews
from tests.support.scenes import LEFT, RIGHT, picture, shot

BESIDE_LEFT = (LEFT[0] + 190 / 1120, LEFT[1])  # a second crate, edge to edge with the first
ZONE = {"role": "critical", "name": "Valve", "polygon": [(0.6, 0.1), (0.8, 0.1), (0.8, 0.25), (0.6, 0.25)]}


def found(relook, view, photo=None, **answer):
    return relook.decide(relook.check(photo or shot(1, LEFT), view), confirmed=True, **answer)["finding_id"]


def change(client, finding_id, **changes):
    return client.request("PATCH", f"/api/findings/{finding_id}", changes)


def restore(client, view, number, on_baseline):
    body = {"reason": "A mistake", "on_baseline": on_baseline}
    return client.request("POST", f"/api{path_of(view)}/baselines/{number}/restore", body)


def test_a_known_defect_is_quiet_until_it_grows_and_its_growth_is_the_same_finding(relook):
    view = relook.with_baseline()
    with engine_altered(graded(Severity.CRITICAL)):
        finding_id = found(relook, view)
    assert change(relook, finding_id, status="accepted", note="Harmless so far").is_success
    mails = len(relook.mail())
    assert (relook.check(shot(2, LEFT, aside=0.05), view)["verdict"], len(relook.mail())) == ("same", mails)

    grown = relook.check(shot(3, LEFT, BESIDE_LEFT, aside=0.05), view)
    review = relook.get(f"/reviews/{grown['id']}")
    assert (review["severity"], review["critical"]) == ("critical", True)
    (growth,) = review["growth"]
    assert (growth["finding_id"], len(relook.mail())) == (finding_id, mails + 1)
    assert relook.decide(grown, confirmed=True)["finding_id"] == finding_id
    (finding,) = relook.items("/findings")
    assert (finding["status"], finding["growth"]) == ("open", pytest.approx(2, abs=0.35))
    crate_share = 190 * 220 / (1120 * 840)
    sizes = [size["area_share"] for size in relook.get(f"/findings/{finding_id}")["sizes"]]
    assert sizes == pytest.approx([crate_share, 2 * crate_share], rel=0.3)

    assert relook.check(shot(4, LEFT, BESIDE_LEFT), view)["verdict"] == "same"
    wear = [point["changed_share"] for point in relook.get(path_of(view) + "/wear")["points"]]
    assert wear == pytest.approx([sizes[0], sizes[0], sizes[1], sizes[1]], rel=0.15)


def test_slight_growth_of_a_grave_defect_is_not_just_logged(relook):
    view = relook.with_baseline(policy={})
    with engine_altered(graded(Severity.HIGH)):
        found(relook, view)
    with engine_altered(graded(Severity.LOW)):
        elsewhere, beside = (relook.check(shot(n, LEFT, at), view) for n, at in ((2, RIGHT), (3, BESIDE_LEFT)))
    assert (elsewhere["outcome"], beside["status"]) == ("logged", "in_review")


def test_an_owner_is_mailed_once_about_all_their_new_findings(relook, monkeypatch):
    view = relook.with_baseline()
    findings = [found(relook, view), found(relook, view, shot(2, LEFT, RIGHT))]
    owner_id, before = (
        relook.invite("Fitter", "capture", email="fitter@example.com").get("/session")["id"],
        relook.mail(),
    )
    for finding_id in findings:
        change(relook, finding_id, owner_id=owner_id)
    with monkeypatch.context() as broken:
        broken.setattr(Mailer, "notify", lambda *_: 1 / 0)
        relook.later()
    for _ in range(2):
        relook.later(hours=2)
    (mail,) = relook.mail()[len(before) :]
    assert (mail.address, mail.subject) == ("fitter@example.com", "Findings given to you: 2")
    assert all(f"/findings/{finding_id}" in mail.text for finding_id in findings)


@pytest.mark.parametrize(("spot", "separate"), [(RIGHT, False), (BESIDE_LEFT, True)], ids=["elsewhere", "told apart"])
def test_another_defect_is_another_finding(relook, spot, separate):
    view = relook.with_baseline()
    first = found(relook, view)
    assert found(relook, view, shot(2, LEFT, spot), separate=separate) != first
    assert [finding["growth"] for finding in relook.items("/findings")] == [1, 1]


def test_two_photos_of_one_defect_that_wait_together_make_one_finding(relook):
    view = relook.with_baseline()
    with twin_reviews():
        checks = [relook.check(shot(seed, LEFT), view) for seed in (1, 2)]
    assert {relook.decide(check, confirmed=True)["finding_id"] for check in checks} == {checks[0]["id"]}
    assert [finding["growth"] for finding in relook.items("/findings")] == [1]


def test_a_finding_has_an_owner_a_status_and_at_last_a_closing_photo(relook):
    finding_id = found(relook, relook.with_baseline(site="North"))
    owner, other = relook.invite("Owner", "capture"), relook.invite("Other", "capture")
    stranger = relook.invite("Stranger", "review", site="South")
    assert change(relook, finding_id, owner_id=stranger.get("/session")["id"]).status_code == 422
    assert change(relook, finding_id, owner_id=owner.get("/session")["id"]).json()["owner"] == "Owner"
    assert [len(each.items("/findings?mine=true")) for each in (owner, other)] == [1, 0]
    assert (stranger.items("/findings"), change(stranger, finding_id, note="x").status_code) == ([], 404)

    assert change(other, finding_id, status="planned").status_code == 403
    assert change(owner, finding_id, status="withdrawn", note="Too much work").status_code == 403
    assert change(owner, finding_id, status="planned", note="On Monday").is_success
    assert change(relook, finding_id, status="closed").status_code == 422
    assert [len(relook.items(f"/findings?status={status}")) for status in ("planned", "open")] == [1, 0]

    closing = relook.check(shot(2), closes=finding_id)
    finding = relook.get(f"/findings/{finding_id}")
    assert [update["status"] for update in finding["updates"]] == ["open", "planned", "closed"]
    assert finding["closure"]["check_id"] == closing["id"]
    assert relook.http.get(finding["closing_photo_url"]).content == relook.http.get(closing["photo_url"]).content
    assert (relook.items("/findings"), len(relook.items("/findings?ended=true"))) == ([], 1)
    assert change(relook, finding_id, status="open").status_code == 409
    assert change(owner, finding_id, status="open", note="Still there").status_code == 403


def test_a_mistaken_confirmation_is_withdrawn_and_rolled_back(relook):
    view = relook.with_baseline(zones=[ZONE, {"polygon": [(0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9)]}])
    finding_id = found(relook, view, shot(1, LEFT, aside=0.06))
    assert change(relook, finding_id, status="withdrawn").status_code == 422
    assert change(relook, finding_id, status="withdrawn", note="It was a delivery").is_success

    assert restore(relook.invite("Technician", "capture"), view, 1, on_baseline=2).status_code == 403
    assert [restore(relook, view, *numbers).status_code for numbers in ((1, 1), (2, 2), (0, 2))] == [409, 422, 422]
    restored = restore(relook, view, 1, on_baseline=2).json()
    assert (restored["baseline"], restored["anchor"]) == (3, 1)
    assert np.allclose(restored["zones"][0]["polygon"], ZONE["polygon"], atol=0.002)
    history = relook.items(path_of(view) + "/baselines")
    assert [each["origin"] for each in history] == ["restored", "confirmed", "first_photo"]
    assert history[0]["restores"] == {"number": 1, "person": "Admin", "reason": "A mistake"}
    unnamed = relook.check(shot(2))
    assert (unnamed["view_id"], unnamed["verdict"]) == (view["id"], "same")
    assert found(relook, view, shot(3, LEFT)) != finding_id


def test_after_a_rollback_an_open_defect_alerts_again_as_the_same_finding(relook):
    view = relook.with_baseline()
    finding_id = found(relook, view)
    restore(relook, view, 1, on_baseline=2)
    assert found(relook, view, shot(2, LEFT)) == finding_id


def test_growth_counts_once_after_a_rollback(relook):
    view = relook.with_baseline()
    finding_id = found(relook, view)
    found(relook, view, shot(2, LEFT, BESIDE_LEFT))
    (grown,) = relook.items("/findings")
    restore(relook, view, 2, on_baseline=3)
    again = relook.check(shot(3, LEFT, BESIDE_LEFT, aside=0.05), view)
    assert [each["factor"] for each in relook.get(f"/reviews/{again['id']}")["growth"]] == [1]
    assert relook.decide(again, confirmed=True)["finding_id"] == finding_id
    assert [finding["growth"] for finding in relook.items("/findings")] == [grown["growth"]]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)], ids=["in order", "latest first"])
def test_two_photos_that_wait_together_show_the_growth_between_them(relook, order):
    view = relook.with_baseline()
    checks = [relook.check(photo, view) for photo in (shot(1, LEFT), shot(2, LEFT, BESIDE_LEFT))]
    for index in order:
        relook.decide(checks[index], confirmed=True)
    assert [finding["growth"] for finding in relook.items("/findings")] == [pytest.approx(2, abs=0.35)]
    assert relook.check(shot(3, LEFT, BESIDE_LEFT), view)["verdict"] == "same"


def test_a_closing_photo_with_the_damage_still_in_it_goes_to_a_reviewer(relook):
    view = relook.with_baseline()
    finding_id = found(relook, view)
    for photo, reason in [(shot(2, LEFT), "still_there"), (shot(3, LEFT, BESIDE_LEFT), "not_as_before")]:
        closing = relook.check(photo, closes=finding_id)
        assert (closing["reason"], relook.get(f"/reviews/{closing['id']}")["question"]) == (reason, "repair")
        relook.decide(closing, confirmed=False)
    assert (len(relook.items("/findings")), relook.view(view)["baseline"]) == (1, 2)


@pytest.mark.parametrize("harmless", [False, True])
def test_a_change_elsewhere_in_a_closing_photo_gets_a_finding_unless_it_is_called_harmless(relook, harmless):
    finding_id = found(relook, relook.with_baseline())
    closing = relook.check(shot(2, RIGHT), closes=finding_id)
    assert (closing["status"], closing["reason"]) == ("in_review", "changed_elsewhere")
    relook.decide(closing, confirmed=True, harmless=harmless)
    assert relook.get(f"/findings/{finding_id}")["status"] == "closed"
    assert [finding["id"] for finding in relook.items("/findings")] == ([] if harmless else [closing["id"]])


def test_reopening_a_finding_takes_its_closing_photo_out_of_use_and_tells_the_webhooks(relook):
    view = relook.with_baseline()
    finding_id = found(relook, view)
    relook.decide(relook.check(shot(2, LEFT, BESIDE_LEFT), closes=finding_id), confirmed=True)
    assert change(relook, finding_id, status="open", note="From an old page", on_status="planned").status_code == 409
    assert change(relook, finding_id, status="open", note="It is larger").json()["closure"] is None
    assert found(relook, view, shot(3, LEFT, BESIDE_LEFT)) == finding_id
    assert [finding["growth"] for finding in relook.items("/findings")] == [pytest.approx(2, abs=0.35)]
    events = [each for each in scan(relook.backend.store, WebhookEvent, WEBHOOK_EVENTS) if "finding" in each.topic]
    assert [event.topic for event in events] == [
        "finding.opened",
        "finding.closed",
        "finding.opened",
        "finding.changed",
    ]


@twin_reviews()
def test_a_repair_settles_the_reviews_of_its_damage_and_no_other(relook):
    view = relook.with_baseline()
    twin, mixed = relook.check(shot(1, LEFT), view), relook.check(shot(2, LEFT, RIGHT), view)
    finding_id = found(relook, view, shot(3, LEFT))
    assert relook.check(shot(4), closes=finding_id)["outcome"] == "baseline"
    assert (relook.settled(twin["id"])["outcome"], relook.answer(twin, confirmed=True).status_code) == ("settled", 409)
    assert "Settled by the repair" in relook.browser(relook.key).get(f"/reviews/{twin['id']}").text

    assert relook.decide(mixed, confirmed=True)["new_baseline"] == 0
    (other,) = relook.items("/findings")
    crate_share = 190 * 220 / (1120 * 840)
    assert relook.get(f"/findings/{other['id']}")["sizes"][0]["area_share"] == pytest.approx(crate_share, rel=0.3)
    assert [each for each in audit(relook.backend, relook.backend.signer.public_key()) if each.fault] == []


def test_a_waiting_review_and_a_finding_follow_a_renaming(relook):
    view = relook.with_baseline()
    owner_id = relook.invite("Fitter", "capture").get("/session")["id"]
    relook.invite("Lead", "review", email="lead@example.com")
    change(relook, found(relook, view), owner_id=owner_id)
    waiting = relook.check(shot(2, LEFT, RIGHT), view)
    for path, name in [
        (f"/subjects/{view['subject_id']}", "Dyke"),
        (path_of(view), "East"),
        (f"/people/{owner_id}", "Smith"),
    ]:
        relook.call("PATCH", path, {"name": name})
    titles = [each["title"] for each in (*relook.items("/reviews"), relook.get(f"/reviews/{waiting['id']}"))]
    assert (titles, relook.items("/findings")[0]["owner"]) == (["Dyke · East"] * 2, "Smith")
    relook.later(hours=25)
    assert relook.mail()[-1].subject.endswith("Dyke · East")
    text = pdf_text(relook.file_of(relook.post("/reports", {})))
    assert (text.count("Dyke · East"), "Wall" in text) == (2, False)


def test_going_back_from_a_baseline_of_the_wrong_place_brings_back_the_zones_and_the_anchor(relook):
    view = relook.with_baseline(zones=[ZONE])
    relook.decide(relook.check(shot(1, place=2), view, as_baseline=True), confirmed=True)
    assert relook.view(view)["zones"] == []
    restored = restore(relook, view, 1, on_baseline=2).json()
    assert (restored["zones"], restored["anchor"]) == (view["zones"], 1)
    assert restore(relook, view, 2, on_baseline=3).json()["zones"] == []
    assert restore(relook, view, 1, on_baseline=4).json()["zones"] == view["zones"]


def test_fading_rises_against_the_anchor_before_it_raises_an_alarm(relook):
    view = relook.with_baseline()
    veil = np.zeros((420, 560, 1), np.float32)
    veil[110:310, 300:500] = 1
    veil = cv2.GaussianBlur(veil, (0, 0), 12)[..., None]
    for seed, dust in enumerate((0, 0.07, 0.14), 1):
        dusty = picture(seed) * (1 - dust * veil) + 170 * dust * veil
        assert relook.check(encode_jpeg(dusty.astype(np.uint8)), view)["verdict"] == "same"
    wear = relook.get(path_of(view) + "/wear")
    first, second, third = (point["fading"] for point in wear["points"])
    assert first < second < third < 1
    assert (wear["pair"]["before_baseline"], wear["pair"]["before_is_anchor"]) == (1, True)
