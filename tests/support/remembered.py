"""Remembers DINOv2's answers while the tests run. Many send the same drawn photos, and it would be half their time."""

import hashlib
from collections import OrderedDict
from threading import Lock

import pytest

from relook.vision import networks

MOST_ANSWERS = 500  # about a megabyte each


class RememberingSession:
    def __init__(self, session):
        self._session, self._answers, self._lock = session, OrderedDict(), Lock()
        self.get_inputs = session.get_inputs

    def run(self, names, inputs):
        (batch,) = inputs.values()
        key = batch.shape, hashlib.sha1(batch).digest()
        with self._lock:
            answer = self._answers.pop(key, None)
        answer = answer or self._session.run(names, inputs)
        with self._lock:
            self._answers[key] = answer
            if len(self._answers) > MOST_ANSWERS:
                self._answers.popitem(last=False)
        return [each.copy() for each in answer]


@pytest.fixture(scope="session", autouse=True)
def _remembered_answers():
    """Tests that start `relook` as a process still run the network every time."""
    load, sessions = networks._session, {}

    def session_of(name):
        session = load(name)
        return sessions.setdefault(session, RememberingSession(session)) if name == networks.BACKBONE else session

    session_of.cache_clear = load.cache_clear
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(networks, "_session", session_of)
        yield
