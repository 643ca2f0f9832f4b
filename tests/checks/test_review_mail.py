import re

import pytest

from relook.platform.backends.local.mail import Mailer
from tests.support.scenes import LEFT, dark, shot

AT_ONCE = {"review": {"refusals_in_a_row": 1}}


@pytest.fixture
def ask(relook):
    return lambda **options: relook.check(dark(1), relook.add_subject(policy=AT_ONCE, **options))


def told(relook):
    return [(mail.subject.split(" (")[0], mail.address.split("@")[0]) for mail in relook.mail()]


def test_an_unanswered_review_is_chased_and_stays_open(relook, ask):
    relook.invite("Reviewer", "review", email="first@example.com")
    relook.invite("Stand-in", "review", email="second@example.com", stand_in=True)
    check = ask()
    for _ in range(6):
        relook.later(hours=23)
    assert told(relook)[:3] == [("Review", "first"), ("Reminder", "first"), ("Stand-in review", "second")]
    assert sorted(told(relook)[3:]) == [("Overdue", "first"), ("Overdue", "second")]
    assert [review["urgency"] for review in relook.items("/reviews")] == ["overdue"]
    assert relook.view({"subject_id": check["subject_id"], "id": check["view_id"]})["baseline"] == 0
    assert relook.decide(check, confirmed=False)["outcome"] == "dismissed"


def test_an_answered_review_is_not_chased(relook, ask):
    relook.decide(ask(), confirmed=False)
    relook.later(days=5)
    assert len(relook.mail()) == 1


def test_only_the_sites_own_reviewers_are_told(relook, ask):
    for name, role, site in [("north", "review", "North"), ("south", "review", "South"), ("camera", "capture", "")]:
        relook.invite(name, role, email=f"{name}@example.com", site=site)
    ask(site="North")
    assert told(relook) == [("Review", "north")]


def test_mail_that_could_not_be_sent_is_sent_later(relook, ask, monkeypatch):
    with monkeypatch.context() as outage:
        outage.setattr(Mailer, "notify", lambda *_: 1 / 0)
        assert ask()["status"] == "in_review"
    for _ in range(2):
        relook.later(minutes=6)
    assert told(relook) == [("Review", "")]


def test_a_long_name_fits_the_subject_line(relook, ask):
    ask(name="Tank é " * 17)
    assert 90 < len(relook.mail()[0].subject) < 100


def test_a_burst_comes_as_a_few_mails_and_then_one_with_a_link_for_each_of_the_rest(relook, ask):
    checks = [ask(name=f"Tank {number}") for number in range(6)]
    assert len(relook.mail()) == 3
    for _ in range(2):
        relook.later(minutes=6)
    *_, together = relook.mail()
    assert (len(relook.mail()), together.subject.split(".")[0]) == (4, "3 reviews")
    for check, link in zip(checks[3:], re.findall(r"http\S+", together.text), strict=True):
        assert relook.browser(link).get(f"/reviews/{check['id']}").status_code == 200


def test_a_critical_review_is_mailed_at_once_in_a_burst_and_says_what_was_found(relook, ask):
    for _ in range(4):
        ask()
    critical = {"name": "Valve", "role": "critical", "polygon": [(0.1, 0.2), (0.5, 0.2), (0.5, 0.8), (0.1, 0.8)]}
    relook.check(shot(1, LEFT), relook.with_baseline(zones=[critical]))
    *burst, mail = relook.mail()
    assert len(burst) == 3
    assert "Found 1 change.\nIn a critical zone: Valve\nPhoto sent by Admin.\n" in mail.text


def test_mail_waits_until_its_address_is_confirmed(relook, ask, monkeypatch):
    relook.invite("Reviewer", "review", email="first@example.com")
    with monkeypatch.context() as unconfirmed:
        unconfirmed.setattr(Mailer, "enrol", lambda *_: False)
        ask()
        relook.later(minutes=6)
    assert told(relook) == []
    relook.later(minutes=6)
    assert told(relook) == [("Review", "first")]
