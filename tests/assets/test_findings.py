"""Following a finding, and going back to an earlier baseline."""

import cv2
import numpy as np
import pytest

from relook import Severity
from relook.photos import encode_jpeg
from relook.platform.backends.local.mail import Mailer
from tests.support.client import path_of
from tests.support.installation import engine_altered, graded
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
