"""The doctor on a stack and an account. tests/aws/test_deploy.py runs all of it, as part of a deploy."""

from contextlib import ExitStack, nullcontext
from datetime import timedelta
from email.utils import format_datetime
from types import SimpleNamespace

import pytest
from boto3 import Session
from botocore.stub import Stubber

from eval.aws.services import no_account
from relook.admin.doctor.results import Problem
from relook.admin.doctor.stack import StackDoctor
from relook.admin.doctor.trial import begin_trial
from relook.platform.backends import utc_now
from stacks.readiness import examine_target
from tests.support.client import until
from tests.support.model import Fault
from tests.support.scenes import shot


@pytest.fixture
def doctor(cloud, monkeypatch):
    monkeypatch.setattr("relook.admin.doctor.stack.new_http", lambda: nullcontext(cloud.http))
    monkeypatch.setattr("relook.admin.doctor.stack.POLL_S", 0.1)
    return StackDoctor(cloud.stack.clients.session, "relook", cloud.stack.backend)


def test_the_test_photo_leaves_no_record_no_file_and_no_webhook(cloud, doctor, receiver, monkeypatch):
    def stored():
        """All but the sweep's own records, the index's notices, and settings that any subject may share."""
        keys = {item.key for item in cloud.stack.backend.store.everything()}
        return {
            key
            for key in keys
            if not key.partition.startswith(("service", "mailed#", "descriptor-changes", "snapshot#"))
        }

    def sweep_before_erasing(function, _event):
        if function == "work-plain" and cloud.stack.executions("") and not swept:
            swept.append(until(lambda: not cloud.stack.is_busy()))
            cloud.stack.invoke("sweep")

    cloud.post("/webhooks", {"url": receiver.url, "allow_private": True})
    before, swept = stored(), []
    begin_trial(cloud.stack.backend, "Left by a run that was killed")
    cloud.stack.intercept = sweep_before_erasing
    assert "recorded, and erased again" in doctor._trial(shot(0))
    cloud.later(days=1)
    assert (swept, receiver.received, list(cloud.stack.backend.blobs.every_key())) == ([True], [], [])
    assert stored() == before

    cloud.stack.delivers_events = False
    monkeypatch.setattr("relook.admin.doctor.stack.TRIAL_S", 0)
    with pytest.raises(Problem, match="no stage had ended") as problem:
        doctor._trial(shot(0))
    assert "EventBridge" in problem.value.mend
    assert stored() == before


def test_the_model_is_asked_by_its_own_worker(cloud, doctor, model):
    cloud.move_keys_to_the_secret()
    model.say(Fault(403, "No access."))
    with pytest.raises(Problem, match="No access"):
        doctor._model()
    assert [each.function for each in cloud.stack.invocations] == ["work-model"]


@pytest.mark.parametrize(
    ("region", "skew_s", "quota", "refusal", "levels"),
    [
        ("eu-west-1", 0, 1000, None, ["ok", "ok", "ok", "ok"]),
        ("eu-north-1", 900, 10, "ResourceNotFoundException", ["fault", "warning", "warning", "fault"]),
        ("eu-west-1", 0, 1000, "AccessDeniedException", ["ok", "ok", "ok", "unchecked"]),
    ],
)
def test_an_account_is_examined_before_anything_is_built(region, skew_s, quota, refusal, levels):
    with no_account():
        session = Session()
        clients = {name: session.client(name) for name in ("sts", "lambda", "bedrock")}
    date = format_datetime(utc_now() + timedelta(seconds=skew_s), usegmt=True)
    with ExitStack() as stack:
        sts, lambdas, bedrock = (stack.enter_context(Stubber(client)) for client in clients.values())
        sts.add_response("get_caller_identity", {"ResponseMetadata": {"HTTPHeaders": {"date": date}}})
        lambdas.add_response("get_account_settings", {"AccountLimit": {"ConcurrentExecutions": quota}})
        if refusal:
            bedrock.add_client_error("get_inference_profile", refusal)
        else:
            profile = {"inferenceProfileName": "a", "inferenceProfileArn": "a", "inferenceProfileId": "a"}
            profile |= {"models": [{}], "status": "ACTIVE", "type": "SYSTEM_DEFINED"}
            bedrock.add_response("get_inference_profile", profile)
        results = list(examine_target(SimpleNamespace(client=clients.get, region_name=region), {}))
    assert [each.name for each in results] == ["clock", "region", "quota", "model"]
    assert [each.level for each in results] == levels
