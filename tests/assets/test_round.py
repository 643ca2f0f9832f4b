"""What the server says about a stop and a sent photo, and when a view counts as inspected."""

from dataclasses import replace

import pytest

from relook import Verdict, Zone
from relook.assets.coverage import missing_piece
from relook.checks.geometry import corners
from relook.photos import encode_jpeg
from tests.support.client import path_of
from tests.support.installation import doubt, engine_altered, partly_hidden
from tests.support.scenes import LEFT, RIGHT, dark, picture, shot

LONG_AGO = "2020-01-01T00:00:00Z"


@pytest.fixture
def due(relook):
    view = relook.add_subject(interval_days=7)
    assert relook.check(shot(0), view, captured_at=LONG_AGO)["outcome"] == "baseline"
    return view


def next_step(relook):
    """That of the one due view, on which the round and the list of due views must agree."""
    (stop,), (entry,) = relook.items("/round"), relook.items("/due")
    assert stop["next_step"] == entry["next_step"]
    return stop["next_step"]


def cut(seed, *crates, keep):
    """A shot with a fifth of its width cut off, so that it keeps the left or the right."""
    image = picture(seed, *crates)
    return encode_jpeg(image[:, :442] if keep == "left" else image[:, -442:])


def test_a_view_stays_due_until_the_piece_that_was_out_of_frame_is_seen(relook, due):
    relook.check(cut(4, keep="right"), due, captured_at="2021-01-01T00:00:00Z")  # too long ago to count
    first = relook.check(cut(1, keep="left"), due)
    assert (first["verdict"], first["outcome"]) == ("same", "unchanged")
    assert first["out_of_frame"].startswith("The right side of the view was out of the picture")
    assert first["out_of_frame"] in first["message"]
    assert next_step(relook)["advice"] == first["out_of_frame"]
    assert relook.check(cut(2, keep="left"), due)["out_of_frame"]
    assert "The right side" in relook.browser(relook.key).get("/due").text

    second = relook.get(f"/checks/{relook.items(path_of(due) + '/checks')[0]['id']}")
    assert relook.check(cut(3, keep="right"), due)["out_of_frame"] == ""
    assert (relook.items("/due"), relook.view(due)["inspected_at"]) == ([], second["captured_at"])
    assert relook.get(f"/checks/{first['id']}/state")["next_step"] is None


def test_the_uncut_original_of_a_partial_photo_is_checked_and_shows_what_was_left_out(relook, due):
    edge = (0.97, 0.5)
    assert relook.check(cut(1, edge, keep="left"), due)["out_of_frame"]
    assert relook.check(shot(1, edge), due)["verdict"] == "changed"


def test_confirming_a_change_does_not_excuse_the_piece_that_the_photo_left_out(relook, due):
    confirmed = relook.decide(relook.check(cut(1, LEFT, keep="left"), due), confirmed=True)
    assert "The right side" in next_step(relook)["advice"] == confirmed["out_of_frame"]
    assert relook.check(shot(2, LEFT), due)["verdict"] == "same"
    assert relook.items("/due") == []


def test_a_second_shot_counts_for_what_it_shows(relook, due):
    with engine_altered(partly_hidden):
        first = relook.check(cut(1, keep="left"), due)
    assert (next_step(relook)["advice"], next_step(relook)["step_aside"]) == (first["message"], False)
    assert "small step to one side" not in relook.browser(relook.key).get(f"/upload?second_to={first['id']}").text
    assert relook.check(shot(2), second_to=first["id"])["outcome"] == "unchanged"
    assert relook.items("/due") == []


@pytest.mark.parametrize(
    ("seen", "zone", "is_missing"),
    [
        ((0, 0, 0.83, 1), None, True),
        ((0, 0, 0.87, 1), None, False),
        ((0.1, 0, 0.9, 1), None, False),  # a fifth, in two pieces
        ((0.042, 0.042, 0.958, 0.958), None, False),  # a thin rim
        ((0.08, 0.08, 0.92, 0.92), None, True),
        ((0, 0, 0.8, 1), ("ignore", (0.8, 0, 1, 1)), False),
        ((0, 0, 0.8, 1), ("watch", (0, 0, 0.7, 1)), False),
        ((0, 0, 0.95, 1), ("watch", (0.8, 0.4, 1, 0.6)), True),
    ],
)
def test_only_one_large_piece_of_the_watched_area_counts_as_missing(seen, zone, is_missing):
    zones = [Zone(role=zone[0], polygon=corners(zone[1]))] if zone else []
    assert bool(missing_piece(zones, [corners(seen)])) is is_missing


def test_a_stop_says_what_its_photos_wait_for_and_why_a_dismissed_one_is_still_due(relook, due):
    assert next_step(relook) is None
    for seed in (1, 2):
        refused = relook.check(dark(seed), due)
    assert (next_step(relook)["need"], next_step(relook)["advice"]) == ("photo", refused["message"])
    third = relook.check(dark(3), due)
    assert next_step(relook)["need"] == "review"
    relook.decide(third, confirmed=False, reason="Shoot it again")
    assert next_step(relook)["advice"] == "Admin dismissed the last photo: “Shoot it again”"
    state = relook.get(f"/checks/{third['id']}/state")
    assert (state["state"], state["next_step"], state["settled"]) == ("dismissed", next_step(relook), False)
    assert "Shoot it again" in relook.browser(relook.key).get(f"/checks/{third['id']}").text
    with engine_altered(doubt):
        relook.check(shot(1, LEFT), due)
    assert (next_step(relook)["need"], next_step(relook)["step_aside"]) == ("second_shot", True)


def test_a_photo_of_the_same_change_joins_the_open_review_and_one_that_shows_more_does_not(relook, due):
    relook.invite("Reviewer", "review", email="reviewer@example.com")
    first = relook.invite("Colleague", "capture").check(shot(1, LEFT), due)
    assert next_step(relook)["need"] == "review"
    second = relook.check(shot(2, LEFT), due)
    assert (second["outcome"], second["joined_to"], len(relook.mail())) == ("joined", first["id"], 1)
    assert [review["check_id"] for review in relook.items("/reviews")] == [first["id"]]
    assert [each["id"] for each in relook.get(f"/reviews/{first['id']}")["joined"]] == [second["id"]]
    assert "Added to this review by Admin" in relook.browser(relook.key).get(f"/reviews/{first['id']}").text
    assert relook.get(f"/checks/{second['id']}/state")["state"] == "in_review"

    relook.later(days=8)
    assert next_step(relook) is None  # it is due again, though the review is open
    assert relook.check(shot(3, LEFT, RIGHT), due)["status"] == "in_review"
    relook.decide(first, confirmed=True)
    assert relook.get(f"/checks/{second['id']}/state")["state"] == "confirmed"
    assert len(relook.items("/findings")) == 1


def test_a_sure_change_does_not_join_a_review_of_a_doubt(relook, due):
    with engine_altered(doubt):
        relook.post(f"/checks/{relook.check(shot(1, LEFT), due)['id']}/skip-second-shot")
    relook.backend.runner.wait_until_idle()
    assert relook.check(shot(2, LEFT), due)["status"] == "in_review"


def test_a_first_photo_of_another_asset_is_named_and_can_be_retaken(relook):
    boiler, view = relook.with_baseline(name="Boiler", place=2), relook.add_subject("Pump")
    technician = relook.invite("Tech", "capture")
    wrong = technician.check(shot(1, place=2), view)
    assert wrong["looks_like"] == boiler["subject_id"]
    assert wrong["message"].startswith("This looks like Boiler.")
    assert {each["subject_name"]: each["looks_like"] for each in relook.items("/provisional")} == {
        "Boiler": "",
        "Pump": "Boiler",
    }
    right = technician.check(shot(0), view, retake=True)
    assert (right["outcome"], right["verdict"], right["looks_like"]) == ("baseline", None, "")
    assert [relook.view(view)[name] for name in ("baseline", "anchor", "provisional")] == [2, 2, True]
    assert technician.check(shot(1), view)["verdict"] == "same"


def test_a_retake_cannot_hide_a_change_or_replace_an_accepted_baseline(relook):
    view = relook.with_baseline()
    assert relook.check(shot(1, LEFT), view, retake=True)["status"] == "in_review"

    def accepted_meanwhile(found):
        relook.post(f"{path_of(view)}/baselines/1/accept")
        return replace(found, verdict=Verdict.DIFFERENT)

    with engine_altered(accepted_meanwhile):
        assert relook.check(shot(0, place=2), view, retake=True)["outcome"] == "sent_back"
    assert relook.view(view)["baseline"] == 1


def test_a_look_alike_at_another_site_is_not_named(relook):
    relook.with_baseline(site="North")
    assert relook.check(shot(1), relook.add_subject(site="South"))["looks_like"] == ""


def test_the_view_of_an_unrecognised_photo_can_be_chosen_once(relook):
    view = relook.add_subject()
    unknown = relook.check(shot(0))
    assert unknown["needs_view"]
    choice = {"subject_id": view["subject_id"], "view_id": view["id"]}
    chosen, again = (relook.settled(relook.post(f"/checks/{unknown['id']}/view", choice)["id"]) for _ in "12")
    assert (chosen["outcome"], chosen["captured_at"], again["id"]) == ("baseline", unknown["captured_at"], chosen["id"])
    assert relook.request("POST", f"/api/checks/{chosen['id']}/view", choice).status_code == 422
