"""The whole product in this process, with a clock that tests can move and a runner that they can hold."""

import re
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import pytest
from fastapi.testclient import TestClient

from relook import engine
from relook.admin.observed_time import note_time
from relook.admin.people import NewPerson, admit
from relook.admin.sweep import sweep
from relook.checks.running import run_check
from relook.engine.scene import SceneComparer
from relook.engine.verdicts import DOUBTS, PARTLY_HIDDEN
from relook.platform.backends import utc_now
from relook.platform.backends.local import open_local
from relook.platform.backends.local.folder import DataFolder
from relook.platform.records.data_format import migrate
from relook.results import Verdict
from relook.web.local import create_local_app
from tests.support.client import Client
from tests.support.scenes import shot

URL = "http://localhost"


class Installation(Client):
    """Acts as its administrator."""

    def __init__(self, root):
        self.root, self.ahead, self.held = root, timedelta(), False

    @contextmanager
    def running(self):
        folder = DataFolder(self.root)
        folder.create()
        folder.remember_url(URL)
        with open_local(folder, self._walk, now=lambda: utc_now() + self.ahead) as self.backend:
            migrate(self.backend.store)  # as a server's first sweep does
            self.app = create_local_app(self.backend)
            self.key = admit(self.backend, NewPerson(name="Admin", role="admin")).key
            with TestClient(self.app, base_url=URL) as self.http:
                yield self

    def _walk(self, backend, check_id):
        if not self.held:
            run_check(backend, check_id)

    def browser(self, link=None):
        """With no cookies but those that the link is traded for."""
        browser = TestClient(self.app, base_url=URL, headers={"Accept": "text/html"})
        if link:
            assert browser.post("/api/session", json={"key": link.split("#")[-1]}).is_success
        return browser

    def settled(self, check_id):
        self.backend.runner.wait_until_idle()
        return self.get(f"/checks/{check_id}")

    def with_baseline(self, place=1, **options):
        view = self.add_subject(**options)
        assert self.check(shot(0, place=place), view)["outcome"] == "baseline"
        return view

    def later(self, **duration):
        """Let time pass, and run the sweep."""
        self.ahead += timedelta(**duration)
        sweep(self.backend)
        self.backend.runner.wait_until_idle()
        self.backend.workers.wait_until_idle()

    def run_for(self, days):
        """Let days pass with the server on. `later` is one step, which deleting takes for a jump of the clock."""
        for _ in range(2 * days):
            note_time(self.backend)
            self.ahead += timedelta(hours=12)

    def finished(self, task, client=None):
        """The task as it ends, whether done or failed. `client` is whoever started it."""
        self.backend.workers.wait_until_idle()
        return (client or self).get(f"/tasks/{task['id']}")

    def file_of(self, task, client=None):
        task = self.finished(task, client)
        assert task["status"] == "done", task["error"]
        return self.http.get(task["file"]["url"]).content

    def mail(self):
        """Oldest first, without the digests."""
        digests = self.digests()
        return [mail for mail in self._outbox() if mail not in digests]

    def digests(self):
        return [mail for mail in self._outbox() if mail.text.endswith("/reports\n")]

    def _outbox(self):
        return [letter.mail for letter in reversed(self.backend.notifier.letters())]

    def mailed_link(self):
        return re.search(r"http\S+", self.mail()[-1].text)[0]


@pytest.fixture
def relook(tmp_path):
    with Installation(tmp_path / "data").running() as installation:
        yield installation


@contextmanager
def engine_altered(alter, steps=("first", "closer")):
    """The real engine's answers, altered: the way to reach a branch that no photo reaches under every scorer."""
    with pytest.MonkeyPatch.context() as patch:
        for step in steps:
            owner = SceneComparer if hasattr(SceneComparer, step) else engine
            patch.setattr(owner, step, lambda *arguments, real=getattr(owner, step): alter(real(*arguments)))  # noqa: B008
        yield


@contextmanager
def twin_reviews():
    """Each photo opens a review of its own, as when two are checked at the same moment."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("relook.assets.rules.review_to_join", lambda *_: None)
        yield


def doubt(comparison):
    return replace(comparison, verdict=Verdict.UNSURE)


def partly_hidden(comparison):
    return replace(comparison, verdict=Verdict.UNSURE, reason=PARTLY_HIDDEN, message=DOUBTS[PARTLY_HIDDEN])


def graded(severity):
    return lambda found: replace(found, regions=tuple(replace(each, severity=severity) for each in found.regions))


def crash(_):
    raise MemoryError
