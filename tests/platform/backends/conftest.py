"""Each backend gives a `Rig`. To put another under the contract, add its function to RIGS."""

import json
import queue
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
import requests
from fastapi.testclient import TestClient

from eval.aws.services import ACCOUNT, REGION, delivered, mock_services
from relook.checks.records.photos import check_of_upload
from relook.platform.backends import Backend
from relook.platform.backends.aws import open_aws
from relook.platform.backends.aws.clients import Settings
from relook.platform.backends.local import open_local
from relook.platform.backends.local.folder import DataFolder
from relook.web.local import create_local_app


@dataclass
class Rig:
    backend: Backend
    http: object  # has `get` and `post`, and reaches the signed URLs
    delivered: Callable[[], list]  # the mail that went out
    next_walk: Callable[[], str]  # waits for a walk to begin, and gives its check's id
    enforces_forms: bool = True


@contextmanager
def local(tmp_path):
    folder, walks = DataFolder(tmp_path / "data"), queue.Queue()
    folder.create()
    with (
        open_local(folder, lambda _, check_id: walks.put(check_id)) as backend,
        TestClient(create_local_app(backend), base_url="http://localhost") as http,
    ):
        yield Rig(
            backend, http, lambda: [each.mail for each in backend.notifier.letters()], lambda: walks.get(timeout=30)
        )


@contextmanager
def moto(_):
    place = f"{REGION}:{ACCOUNT}"
    settings = Settings(
        url="https://relook.example.com",
        table="records",
        bucket="photos",
        secret="trace-key",
        state_machine=f"arn:aws:states:{place}:stateMachine:relook",
        operator_topic=f"arn:aws:sns:{place}:alerts",
        mail_topics=f"arn:aws:sns:{place}:relook_mail_",
        workers="relook_work-",
    )
    with mock_services(settings, "{}", execute=False) as clients:
        backend = open_aws(settings, clients)

        def post(url, data, files):
            """moto sends no event, so this stands in for the rule. tests/aws runs the real one on ministack."""
            response = requests.post(url, data=data, files=files)
            backend.runner.start(check_of_upload(data["key"]))
            return response

        def next_walk():
            (walk,) = clients.states.list_executions(stateMachineArn=settings.state_machine)["executions"]
            return json.loads(clients.states.describe_execution(executionArn=walk["executionArn"])["input"])["check_id"]

        yield Rig(backend, SimpleNamespace(get=requests.get, post=post), delivered, next_walk, enforces_forms=False)


RIGS = [local, moto]


@pytest.fixture(params=RIGS)
def rig(request, tmp_path):
    with request.param(tmp_path) as rig:
        yield rig


@pytest.fixture
def aws():
    with moto(None) as rig:
        yield rig.backend


@pytest.fixture
def store(rig):
    return rig.backend.store


@pytest.fixture
def blobs(rig):
    return rig.backend.blobs
