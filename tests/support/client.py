"""Using relook through its HTTP API, as a program would."""

import time
from weakref import WeakKeyDictionary

import pytest

EVERY_CHANGE_IS_REVIEWED = {"review": {"review_severity": "low"}}
# These tests are of the workflow. With no band of doubt, a retrained scorer cannot turn their verdicts into `unsure`.
NO_DOUBT = {"change": {"cleared_score": 0.5, "changed_score": 0.5}}
PATIENCE_S = 120
_FILES_SENT = WeakKeyDictionary()  # for each installation's HTTP client, the files that each view was sent


def until(probe):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := probe()):
        if time.monotonic() > deadline:
            pytest.fail("waited in vain")
        time.sleep(0.05)
    return found


class Client:
    def __init__(self, http, key):
        self.http, self.key = http, key

    def request(self, method, path, body=None):
        return self.http.request(method, path, json=body, headers={"Authorization": f"Bearer {self.key}"})

    def call(self, method, path, body=None):
        response = self.request(method, f"/api{path}", body)
        assert response.is_success, response.text
        return response.json()

    def get(self, path):
        return self.call("GET", path)

    def items(self, path):
        return self.get(path)["items"]

    def post(self, path, body=None):
        return self.call("POST", path, body)

    def invite(self, name, role, **more):
        return Client(self.http, self.post("/people", {"name": name, "role": role, **more})["key"])

    def add_subject(self, name="Wall", site="", policy=EVERY_CHANGE_IS_REVIEWED, **view):
        """Gives its one view."""
        subject = {"name": name, "site": site, "policy": NO_DOUBT | policy, "views": [view]}
        return self.post("/subjects", subject)["views"][0]

    def view(self, view):
        return self.get(path_of(view))

    def begin(self, view=None, **more):
        named = {"subject_id": view["subject_id"], "view_id": view["id"]} if view else {}
        asked = named | more
        return self.post("/checks", asked) | {"sent_for": (asked.get("subject_id"), asked.get("view_id"))}

    def upload(self, started, photo, name="roof 1+é.jpg", *, as_it_is=False):
        photo = photo if as_it_is else self._own_file(started, photo)
        form = started["upload"]
        return self.http.post(form["url"], data=form["fields"], files={"file": (name, photo, "image/jpg")})

    def _own_file(self, started, photo):
        """Tests use the same few drawn shots for many views, and a file that another view has had is refused.

        So such a JPEG gets its view's name as a trailer. A view's first photo needs none.
        """
        view, sent = started.get("sent_for"), _FILES_SENT.setdefault(self.http, {})
        is_first = view not in sent and view and view[0]
        had_elsewhere = any(photo in files for other, files in sent.items() if other != view)
        sent.setdefault(view, []).append(photo)
        return photo + repr(view).encode() if had_elsewhere and not is_first and photo[:2] == b"\xff\xd8" else photo

    def send(self, photo, view=None, **more):
        """Gives the check's id as soon as the upload is acknowledged."""
        started = self.begin(view, **more)
        assert self.upload(started, photo).status_code == 204
        return started["id"]

    def settled(self, check_id):
        return until(lambda: (check := self.get(f"/checks/{check_id}"))["status"] != "running" and check)

    def check(self, photo, view=None, **more):
        return self.settled(self.send(photo, view, **more))

    def answer(self, check, confirmed, **more):
        body = {"confirmed": confirmed, "reason": "Seen on site", **more}
        return self.request("POST", f"/api/reviews/{check['id']}/decision", body)

    def decide(self, check, confirmed, **more):
        response = self.answer(check, confirmed, **more)
        assert response.is_success, response.text
        return self.settled(check["id"])

    def trace(self, check):
        return self.get(f"/checks/{check['id']}/trace")

    def path_taken(self, check):
        return [f"{event['stage']} {event['branch']}" for event in self.trace(check)["events"]]


def path_of(view):
    return f"/subjects/{view['subject_id']}/views/{view['id']}"
