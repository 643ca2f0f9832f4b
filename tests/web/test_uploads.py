"""The signed upload form, when it is not sent as it was given."""

import pytest

from tests.support.scenes import shot

FILE = ("file", ("a.jpg", b"photo"))
AS_FORM = {"Content-Type": "multipart/form-data; boundary=edge"}


@pytest.fixture
def started(relook):
    return relook.begin(relook.add_subject())


@pytest.fixture
def fields(started):
    return [(name, (None, str(value))) for name, value in started["upload"]["fields"].items()]


def test_a_malformed_form_is_refused_and_the_right_one_is_still_taken(relook, started, fields):
    url = started["upload"]["url"]
    malformed = {
        "no file": fields,
        "the file first": [FILE, *fields],
        "two files": [*fields, FILE, FILE],
        "a file by another name": [*fields, ("photo", FILE[1])],
        "a field missing": [*fields[1:], FILE],
        "too many fields": [*fields, *[("more", (None, "x"))] * 5, FILE],
        "a long field": [*fields, ("more", (None, "x" * 2049)), FILE],
    }
    answers = {fault: relook.http.post(url, files=parts) for fault, parts in malformed.items()}
    whole = relook.http.build_request("POST", url, files=[*fields, FILE], headers=AS_FORM).read()
    answers["cut short"] = relook.http.post(url, content=whole[:-14], headers=AS_FORM)
    answers["no form"] = relook.http.post(url, content=b"photo", headers=AS_FORM)
    answers["no boundary"] = relook.http.post(url, content=whole, headers={"Content-Type": "multipart/form-data"})
    for fault, answer in answers.items():
        assert (answer.status_code, "and then one file" in answer.text) == (422, True), fault

    assert relook.upload(started, shot(0)).status_code == 204
    assert relook.settled(started["id"])["outcome"] == "baseline"
