from tests.support.scenes import labelled, shot


def test_a_photo_with_no_subject_is_found_by_its_picture_also_among_views_added_since(relook):
    first = relook.with_baseline(place=1)
    check = relook.check(shot(1, place=1))
    assert (check["subject_id"], check["verdict"]) == (first["subject_id"], "same")
    assert relook.path_taken(check)[:2] == ["Intake unnamed", "Identify named"]
    assert relook.check(shot(1, place=2))["reason"] == "unidentified"
    second = relook.with_baseline(place=2)
    assert relook.check(shot(1, place=2))["subject_id"] == second["subject_id"]


def test_look_alikes_are_not_guessed_between(relook):
    relook.with_baseline(), relook.with_baseline()
    check = relook.check(shot(1))
    assert (check["subject_id"], check["outcome"], check["reason"]) == ("", "sent_back", "look_alike")


def test_a_label_names_the_subject_of_a_first_photo(relook):
    view = relook.add_subject()
    assert relook.check(labelled(0, "unheard-of"))["reason"] == "unknown_label"
    check = relook.check(labelled(0, view["subject_id"]))
    assert (check["view_id"], check["outcome"]) == (view["id"], "baseline")


def test_the_view_is_chosen_among_those_of_a_named_subject(relook):
    subject_id = relook.with_baseline(place=1)["subject_id"]
    back = relook.post(f"/subjects/{subject_id}/views", {"name": "Back"})
    relook.check(shot(0, place=2), back)
    assert relook.check(shot(1, place=2), subject_id=subject_id)["view_id"] == back["id"]


def test_someone_limited_to_a_site_finds_nothing_beyond_it(relook):
    view = relook.with_baseline(site="North")
    south = relook.invite("South", "capture", site="South")
    for photo in (shot(1), labelled(2, view["subject_id"])):
        check = south.check(photo)
        assert (check["subject_id"], check["outcome"]) == ("", "sent_back")


def test_descriptors_of_an_older_version_are_made_again(relook, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("relook.engine.identify.DESCRIPTOR_VERSION", "older")
        older.setattr("relook.engine.identify.describe", lambda photo: b"of no use now")
        view = relook.with_baseline()
    assert relook.check(shot(1))["subject_id"] == view["subject_id"]
