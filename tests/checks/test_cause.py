"""The decision behind a region or a refusal is recorded with it, and is one of the trace's own."""

from tests.support.scenes import LEFT, RIGHT, dark, shot


def test_each_region_has_the_decision_that_raised_it(relook):
    check = relook.check(shot(1, LEFT, RIGHT), relook.with_baseline())
    causes = [region["cause"] for region in check["regions"]]
    assert [cause["branch"] for cause in causes] == ["changed", "changed"]
    assert all(cause in check["decisions"] for cause in causes)
    assert relook.get(f"/reviews/{check['id']}")["causes"] == causes


def test_a_refusal_has_its_cause_and_an_unchanged_photo_has_none(relook):
    view = relook.with_baseline()
    unchanged, too_dark, resent = (relook.check(photo, view) for photo in (shot(1), dark(2), shot(1)))
    causes = [relook.get(f"/checks/{check['id']}/replay")["cause"] for check in (unchanged, too_dark, resent)]
    assert causes[0] is None
    assert (causes[1]["metric"], causes[1]["branch"]) == ("peak_level", "dark")
    assert resent["reason"] == "resent"
    assert causes[2]["branch"] == "resent"
