import pytest

from tests.support.installation import doubt, engine_altered
from tests.support.scenes import LEFT, dark, shot


@pytest.fixture
def first(relook):
    view = relook.with_baseline()
    with engine_altered(doubt):
        first = relook.check(shot(1, LEFT), view)
    assert (first["verdict"], first["status"], relook.mail()) == ("unsure", "awaiting_shot", [])
    return first


def test_the_second_shot_carries_the_verdict_with_regions_on_the_first(relook, first):
    second = relook.check(shot(2, LEFT, aside=0.03), second_to=first["id"])
    first = relook.settled(first["id"])
    assert (first["outcome"], first["second_shot"]) == ("followed_up", second["id"])
    assert second["status"] == "in_review"
    assert second["evidence_url"].split("?")[0] == first["photo_url"].split("?")[0]
    assert relook.decide(second, confirmed=True)["new_baseline"] == 2
    relook.later(days=1)
    assert relook.items("/reviews") == []


def test_doubt_that_outlasts_the_second_shot_goes_to_a_person(relook, first):
    with engine_altered(doubt, ["again"]):
        second = relook.check(shot(2, LEFT), second_to=first["id"])
    assert [(review["check_id"], review["question"]) for review in relook.items("/reviews")] == [
        (second["id"], "doubt")
    ]


@pytest.mark.parametrize("useless", [shot(1, LEFT), dark(2)], ids=["resent", "dark"])
def test_a_useless_second_shot_settles_nothing(relook, first, useless):
    assert relook.check(useless, second_to=first["id"])["outcome"] == "sent_back"
    assert relook.settled(first["id"])["status"] == "awaiting_shot"


def test_with_no_second_shot_the_first_goes_to_a_person(relook, first):
    relook.later(minutes=29)
    assert relook.items("/reviews") == []
    relook.later(minutes=2)
    assert [review["check_id"] for review in relook.items("/reviews")] == [first["id"]]
    late = relook.check(shot(2), second_to=first["id"])
    assert (late["verdict"], relook.settled(first["id"])["status"]) == ("same", "in_review")


def test_the_photographer_can_ask_for_a_person_at_once(relook, first):
    relook.post(f"/checks/{first['id']}/skip-second-shot")
    assert relook.settled(first["id"])["status"] == "in_review"


def test_a_second_shot_that_was_judged_by_itself_does_not_settle_the_doubt(relook, first):
    relook.check(shot(2), {"subject_id": first["subject_id"], "id": first["view_id"]}, as_baseline=True)
    second = relook.check(shot(3), second_to=first["id"])
    assert (second["verdict"], relook.settled(first["id"])["status"]) == ("same", "in_review")
