"""What a reviewer is shown, and what a dismissal may draw."""

import pytest

from relook import Severity
from relook.checks.geometry import transform_outline
from relook.checks.records.checks import Check
from relook.platform.records import load, save
from tests.support.installation import crash, engine_altered, graded, twin_reviews
from tests.support.scenes import LEFT, RIGHT, dark, shot

AROUND_LEFT = (0.14, 0.3, 0.4, 0.7)


def zone(role, x0, y0, x1, y1):
    return {"role": role, "polygon": [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]}


def dismiss_by_mail(relook, check, *boxes):
    body = {"confirmed": False, "reason": "A parked crate", "ignore": boxes}
    return relook.browser(relook.mailed_link()).post(f"/api/reviews/{check['id']}/decision", json=body)


def test_a_review_has_both_pictures_lined_up_and_the_number_that_caused_it(relook):
    check = relook.check(shot(1, LEFT, aside=0.08), relook.with_baseline())
    review = relook.browser(relook.mailed_link()).get(f"/api/reviews/{check['id']}").json()
    cause, pair = review["causes"][0], review["pair"]
    assert cause in check["decisions"]
    assert (cause["branch"], cause["value"]) == ("changed", pytest.approx(check["regions"][0]["score"], abs=0.01))
    landed = transform_outline([(0.4, 0.4), (0.6, 0.4), (0.5, 0.6)], pair["before_to_now"])
    assert landed[0] == pytest.approx((0.32, 0.4), abs=0.025)
    assert max(map(abs, pair["spots"][0]["nudge"])) < 0.02
    assert all(relook.http.get(pair[url]).headers["content-type"] == "image/jpeg" for url in ("before_url", "now_url"))
    assert review["next_id"] == ""


def test_a_refused_photo_has_its_number_and_a_failure_has_none(relook):
    view = relook.with_baseline(policy={"review": {"refusals_in_a_row": 1}})
    assert relook.get(f"/reviews/{relook.check(dark(1), view)['id']}")["causes"][0]["branch"] == "dark"
    with engine_altered(crash):
        assert relook.get(f"/reviews/{relook.check(shot(1), view)['id']}")["causes"] == [None]


def test_each_review_leads_to_the_next_most_severe_and_the_last_to_the_first(relook):
    view, ids = relook.with_baseline(), {}
    for seed, severity in enumerate((Severity.MEDIUM, Severity.CRITICAL, Severity.HIGH), 1):
        with engine_altered(graded(severity)), twin_reviews():
            ids[severity] = relook.check(shot(seed, LEFT), view)["id"]
    order = [ids[each] for each in ("critical", "high", "medium")]
    assert [entry["check_id"] for entry in relook.items("/reviews")] == order
    assert [relook.get(f"/reviews/{each}")["next_id"] for each in order] == [*order[1:], order[0]]


def test_a_mailed_dismissal_can_ignore_the_place_and_the_rest_is_still_watched(relook):
    view = relook.with_baseline()
    check = relook.check(shot(1, LEFT, aside=0.08), view)
    assert dismiss_by_mail(relook, check, (0.06, 0.3, 0.32, 0.7)).is_success
    assert relook.settled(check["id"])["outcome"] == "dismissed"
    (drawn,) = relook.view(view)["zones"]
    assert (drawn["role"], drawn["polygon"][0][0]) == ("ignore", pytest.approx(0.14, abs=0.03))
    decided = next(event for event in relook.trace(check)["events"] if event["branch"] == "decided")
    assert decided["facts"]["ignore"] == "[[0.06, 0.3, 0.32, 0.7]]"
    assert relook.check(shot(2, LEFT), view)["verdict"] == "same"
    assert relook.check(shot(3, LEFT, RIGHT), view)["verdict"] == "changed"


def test_a_dismissal_cannot_blank_out_what_matters(relook):
    zones = [
        zone("watch", 0.05, 0.05, 0.95, 0.95),
        zone("critical", 0.6, 0.1, 0.8, 0.3),
        zone("watch", 0.6, 0.8, 0.7, 0.9),
    ]
    view = relook.with_baseline(zones=zones)
    check = relook.check(shot(1, LEFT), view)
    strips = [(0.1 + 0.06 * at, 0.1, 0.13 + 0.06 * at, 0.9) for at in range(8)]
    for boxes, status, why in [
        ([(0.75, 0.25, 0.9, 0.4)], 422, "critical zone"),
        ([(0, 0.35, 1, 1)], 422, "more than 50%"),
        ([(0.55, 0.75, 0.75, 0.95)], 422, "more than 50%"),
        ([(0.1, 0.1, 0.45, 0.9)], 403, "at most 15%"),
        (strips, 403, "at most 15%"),
        ([(0.4, 0.7, 0.1, 0.3)], 422, "enclose something"),
        ([(0.1, 0.1, 0.2, 1.5)], 422, "less than or equal to 1"),
    ]:
        refused = dismiss_by_mail(relook, check, *boxes)
        assert (refused.status_code, why in refused.text) == (status, True), refused.text
    assert relook.answer(check, confirmed=True, ignore=[AROUND_LEFT]).status_code == 422
    assert (len(relook.view(view)["zones"]), len(relook.items("/reviews"))) == (3, 1)
    assert relook.answer(check, confirmed=False, ignore=[(0.1, 0.1, 0.45, 0.9)]).is_success


def test_what_is_ignored_already_counts_towards_the_limit(relook):
    check = relook.check(shot(1, LEFT), relook.with_baseline(zones=[zone("ignore", 0.55, 0, 1, 1)]))
    assert "more than 50%" in dismiss_by_mail(relook, check, AROUND_LEFT).text


def test_an_open_finding_cannot_be_ignored(relook):
    view = relook.with_baseline()
    relook.decide(relook.check(shot(1, LEFT), view), confirmed=True)
    assert "open finding" in dismiss_by_mail(relook, relook.check(shot(2, LEFT, RIGHT), view), AROUND_LEFT).text


def test_a_replay_tells_each_step_and_notices_an_edited_trace(relook):
    view = relook.with_baseline()
    check, other = relook.check(shot(1, LEFT), view), relook.check(shot(2), view)
    mailed = relook.browser(relook.mailed_link())
    assert "Signature verified" in mailed.get(f"/reviews/{check['id']}/replay").text
    assert mailed.get(f"/checks/{other['id']}/replay").status_code == 401

    relook.decide(check, confirmed=True)
    replay = relook.get(f"/checks/{check['id']}/replay")
    assert [f"{step['stage']} {step['branch']}" for step in replay["steps"]] == relook.path_taken(check)
    assert "A finding was opened." in replay["steps"][-2]["told"]
    assert (replay["fault"], replay["signed_steps"]) == (None, len(replay["steps"]))

    stored = load(relook.backend.store, Check, Check.at(check["id"]))
    first, second, *rest = stored.events
    save(relook.backend.store, stored.but(events=(first, second.but(decisions=()), *rest)))
    assert "event 2" in relook.get(f"/checks/{check['id']}/replay")["fault"]
    assert "do not trust it" in relook.browser(relook.key).get(f"/checks/{check['id']}/replay").text
