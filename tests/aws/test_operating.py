"""What an operator relies on: alarms that reach someone, a dashboard that tells the truth, deleting, and rollbacks."""

import json
import re
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
from boto3 import Session
from botocore.stub import Stubber
from moto.sns.models import sns_backends

from eval.aws.services import ACCOUNT, OPERATOR, REGION, no_account
from relook.jobs.manuals.pages import store_manual
from relook.model.calls import Advisor
from relook.model.errors import NoAnswer
from relook.platform.backends import utc_now
from stacks.lifecycle import Account, NeedsDeploy
from tests.support.jobs import Doing
from tests.support.model import Fault
from tests.support.scenes import dark


def log_lines(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines() if line.startswith("{")]


def test_a_job_is_deleted_with_its_uploaded_manual(cloud):
    Doing(cloud)
    manual = store_manual(cloud.stack.backend, ("Lift it.",), "Crates", "upload")
    job = Doing(cloud, template_id="crates", manual_id=manual.id)
    cloud.finished(cloud.call("DELETE", f"/subjects/{job.id}"))
    assert not cloud.stack.backend.blobs.exists(manual.text_key)


def test_the_canary_asks_the_operator_again_once_sns_has_dropped_the_subscription(cloud, monkeypatch):
    monkeypatch.setattr("relook.checks.canary.misjudged", str)  # which is slow, and has its own test
    sns, notifier = sns_backends[ACCOUNT][REGION], cloud.stack.backend.notifier
    (dropped,) = (each for each in sns.subscriptions.values() if each.endpoint == OPERATOR)
    sns.unsubscribe(dropped.arn)
    sns.subscribe(cloud.stack.settings.operator_topic, "colleague@example.com", "email")
    assert not notifier.alarms_reach(OPERATOR)
    cloud.stack.invoke("canary")
    assert notifier.alarms_reach(OPERATOR)


def test_the_alarm_on_the_model_goes_off_only_while_no_call_is_answered(cloud, model, capsys):
    alarms = cloud.stack.installation.all("AWS::CloudWatch::Alarm")
    (alarm,) = (each for each in alarms if each["AlarmName"].endswith("ModelSilent"))
    assert (alarm["Statistic"], alarm["Threshold"], alarm["TreatMissingData"]) == ("Minimum", 1, "notBreaching")
    counts = cloud.stack.handlers["model"].module.backend.on_model_call
    advisor = Advisor.of(replace(cloud.stack.backend, on_model_call=counts))
    model.say("Hello.", Fault(403))
    advisor.run("turns", "Guide.", ["Hello."])
    with pytest.raises(NoAnswer):
        advisor.run("turns", "Guide.", ["Hello."])
    name = alarm["MetricName"]
    assert [line[name] for line in log_lines(capsys) if name in line] == [[0], [1]]


def test_every_log_line_that_the_chart_of_retakes_counts_has_a_reason(cloud, capsys, monkeypatch):
    monkeypatch.setattr("functions.runtime.logger.registered_handler.stream", sys.stdout)
    assert cloud.check(dark(1), cloud.add_subject())["outcome"] == "sent_back"
    widgets = json.loads(cloud.stack.installation.one("AWS::CloudWatch::Dashboard")["DashboardBody"])["widgets"]
    (query,) = (each["properties"]["query"] for each in widgets if each["properties"]["title"] == "Retake reasons")
    wanted = dict(re.findall(r'(\w+) = "([^"]+)"', query))
    counted = [line for line in log_lines(capsys) if wanted.items() <= line.items()]
    assert [bool(line.get("reason")) for line in counted] == [True]


def test_make_github_bounds_the_installations_before_cloudformation_itself(monkeypatch):
    def stack(name, **parameters):
        given = [{"ParameterKey": key, "ParameterValue": value} for key, value in parameters.items()]
        return {"StackName": name, "CreationTime": utc_now(), "StackStatus": "UPDATE_COMPLETE", "Parameters": given}

    with no_account():
        cloudformation = Session().client("cloudformation")
    account = Account(SimpleNamespace(client=lambda _: cloudformation, region_name=REGION))
    installation = stack("relook", PhotoDays="30", Bounded="no")
    only_the_boundary = {
        "StackName": "relook",
        "UsePreviousTemplate": True,
        "Capabilities": ["CAPABILITY_IAM"],
        "Parameters": [
            {"ParameterKey": "Bounded", "ParameterValue": "yes"},
            {"ParameterKey": "PhotoDays", "UsePreviousValue": True},
        ],
    }
    with Stubber(cloudformation) as service:
        service.add_response("describe_stacks", {"Stacks": [stack("relook-data"), installation]})
        service.add_response("update_stack", {}, only_the_boundary)
        service.add_response("describe_stacks", {"Stacks": [installation]})
        monkeypatch.setattr("stacks.lifecycle.cdk", lambda *_: None)
        monkeypatch.setattr("stacks.lifecycle.outputs_of", lambda *_: {"RoleArn": "role"})
        monkeypatch.setattr(Account, "_bootstrap", lambda *_: service.assert_no_pending_responses())
        assert account.admit_github("assembly", "owner/name") == "role"

        service.add_response("describe_stacks", {"Stacks": [stack("relook-old", PhotoDays="30")]})
        with pytest.raises(NeedsDeploy, match="make deploy STACK=relook-old"):
            account.bound_installations()
