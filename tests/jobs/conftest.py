import pytest

from tests.support.jobs import Doing
from tests.support.model import NO_HAZARD


@pytest.fixture
def job(relook):
    """At its first step, done by someone who may only capture. No model is set up."""
    return Doing(relook, relook.invite("Worker", "capture")).begun()


@pytest.fixture
def watched_job(relook, model):
    """The same with a model, which has seen the first photo and no hazard in it."""
    model.say(NO_HAZARD)
    job = Doing(relook, relook.invite("Worker", "capture")).begun()
    model.requests.clear()
    return job
