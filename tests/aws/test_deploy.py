"""The deploy command, with the real CDK command line and the real templates, against ministack."""

import json
import re
import shutil
from datetime import timedelta

import httpx2
import pytest
from boto3 import Session
from typer.testing import CliRunner

from layers.build import BUILT, MODELS_IN_LAMBDA, Libraries
from relook import cli
from relook.admin.backup.into_stack import require_empty_stack
from relook.platform import pretrained
from relook.platform.backends.aws import open_stack
from relook.platform.backends.store import Delete, Item, Put
from relook.platform.records.data_format import TABLE_STATE
from stacks import __main__ as commands
from stacks.cdk import command_line
from tests.aws.ministack import ministack
from tests.support.client import Client, until
from tests.support.scenes import LEFT, shot

EMAIL = "owner@example.com"
HOUR = timedelta(hours=1)


def run(app, *arguments, exit_code=0, **options):
    result = CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False, **options)
    assert result.exit_code == exit_code, result.output
    return result.output


@pytest.fixture
def host_assembly(assembly, tmp_path):
    """ministack runs Lambdas on this machine's Python, so the layers of arm64 libraries go up empty.

    The weights are this machine's too, as it has no /opt of Lambda's. The route of the static files is left out, since
    ministack's REST APIs cannot read S3, and it would call the route's real host.
    """
    copy = shutil.copytree(assembly, tmp_path / "assembly")
    manifest = json.loads((copy / "relook.assets.json").read_text())
    (tmp_path / "empty").mkdir()
    (tmp_path / "empty/nothing").write_text("")
    for asset in manifest["files"].values():
        if asset["source"]["path"] in [str(BUILT / libraries) for libraries in Libraries]:
            asset["source"]["path"] = str(tmp_path / "empty")
    (copy / "relook.assets.json").write_text(json.dumps(manifest))
    template = copy / "relook.template.json"
    service = json.loads(template.read_text().replace(MODELS_IN_LAMBDA, str(pretrained.folder())))
    (route,) = (name for name in service["Resources"] if name.startswith("StaticFilesRoute"))
    del service["Resources"][route]
    template.write_text(json.dumps(service))
    return copy


@pytest.fixture
def transport(tmp_path, monkeypatch):
    command_line()  # installed while the machine's own certificates are still trusted
    with ministack(tmp_path) as transport:
        # Not the shared transport itself, which the doctor would close.
        passing = httpx2.MockTransport(transport.handle_request)
        monkeypatch.setattr("relook.admin.doctor.stack.new_http", lambda: httpx2.Client(transport=passing, timeout=120))
        yield transport


def mailbox(backend, address):
    """ministack only logs mail, so a queue takes a copy."""
    sns, sqs, topic = Session().client("sns"), Session().client("sqs"), backend.notifier.topic_of(address)
    url = sqs.create_queue(QueueName="mailbox")["QueueUrl"]
    arn = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
    allow = {"Effect": "Allow", "Principal": {"Service": "sns.amazonaws.com"}, "Action": "sqs:*", "Resource": arn}
    sqs.set_queue_attributes(QueueUrl=url, Attributes={"Policy": json.dumps({"Statement": [allow]})})
    sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=arn, Attributes={"RawMessageDelivery": "true"})
    return lambda: until(lambda: sqs.receive_message(QueueUrl=url).get("Messages"))[0]["Body"]


def test_an_installation_from_its_first_deploy_to_its_end(transport, host_assembly, monkeypatch):
    deploy = ["deploy", "--assembly", host_assembly]
    assert "EMAIL=" in run(commands.app, *deploy, exit_code=2)
    deploy += ["--email", EMAIL, "--budget", 0, "--set", "MODEL=none"]  # ministack has no Budgets and no profiles
    assert "DAILY_JOBS" in run(commands.app, *deploy, "--set", "JOBS=1", exit_code=2)
    said = run(commands.app, *deploy)
    assert {"clock", "region", "stack", "canary", "model", "pages", "photo"} <= set(re.findall(r"(?m)^ok +(\w+)", said))
    url, key = re.search(r"(https://\S+)/enter#(\S+)", said).groups()
    backend = open_stack(Session(), "relook")
    require_empty_stack(backend)  # the doctor's photo has left nothing, so a backup can still be imported
    admin, next_mail = (
        Client(httpx2.Client(base_url=url, transport=transport, timeout=120), key),
        mailbox(backend, EMAIL),
    )

    # From an upload, through the mailed link, to a new baseline.
    view = admin.add_subject()
    assert admin.check(shot(0), view)["outcome"] == "baseline"
    check = admin.check(shot(1, LEFT), view)
    assert (check["verdict"], check["status"]) == ("changed", "in_review")
    link = re.search(r"https://\S+", next_mail())[0]
    browser = httpx2.Client(base_url=url, transport=transport, timeout=120, headers={"Accept": "text/html"})
    assert browser.get(link).status_code == 200
    page = browser.post("/api/session", json={"key": link.partition("#")[2]}).json()["next"]
    assert "Is this real damage?" in browser.get(page).text
    assert browser.get(check["marked_url"]).headers["content-type"] == "image/jpeg"
    assert browser.post(f"/api{page}/decision", json={"confirmed": True, "reason": "A crate"}).is_success
    assert (admin.settled(check["id"])["outcome"], admin.view(view)["baseline"]) == ("confirmed", 2)

    # A form fixes key, size and time, which moto does not enforce.
    def post(valid_for, data, **altered):
        form = backend.blobs.sign_upload("uploads/abc", 100, valid_for)
        return browser.post(form.url, data=form.fields | altered, files={"file": ("a.jpg", data)}).status_code

    assert [post(HOUR, b"x" * 101), post(HOUR, b"x", key="uploads/other"), post(-HOUR, b"x")] == [400, 403, 403]

    # The administration commands.
    stack = ["--stack", "relook"]
    invited = run(cli.app, "invite", "Camera", *stack)
    camera = Client(admin.http, invited.split("#")[1].strip())
    assert camera.get("/session")["name"] == "Camera"
    run(cli.app, "revoke", camera.get("/session")["id"], *stack)
    assert camera.request("GET", "/api/session").status_code == 401
    assert "revoked" in run(cli.app, "people", *stack)
    assert "2 of 2 traces are intact" in run(cli.app, "trace", "verify", *stack)
    assert "decisions agree" in run(cli.app, "trace", "replay", check["id"], *stack)
    assert run(cli.app, "trace", "key", *stack) == admin.request("GET", "/api/trace-key").text
    assert "no deployed relook stack" in run(cli.app, "people", "--stack", "relook-other", exit_code=2)

    # Long work, in a worker that the API's role starts.
    task = admin.post("/reports", {})
    ended = until(lambda: (now := admin.get(f"/tasks/{task['id']}"))["status"] in ("done", "failed") and now)
    assert browser.get(ended["file"]["url"]).content.startswith(b"%PDF")

    for typed in ("one\ntwo\n", "-\n\n"):
        run(commands.app, "keys", input=typed)
    kept = Session().client("secretsmanager").get_secret_value(SecretId="relook-keys")["SecretString"]
    assert json.loads(kept) == {"model_key": "", "search_key": "two"}

    # The data, the address and the links outlive the service, unless told otherwise.
    run(commands.app, "destroy")
    backend.store.transact([Put(Item(TABLE_STATE, '{"format": 99}'))])
    assert "newer relook" in run(commands.app, *deploy, exit_code=2)
    backend.store.transact([Delete(TABLE_STATE)])
    monkeypatch.setattr(
        "relook.admin.doctor.stack.StackDoctor.examine", lambda *_: ()
    )  # it has shown itself, and is slow
    assert "/enter#" not in run(commands.app, *deploy)
    assert admin.view(view)["baseline"] == 2
    assert "nothing was removed" in run(commands.app, "destroy", "--delete-data", input="yes\n", exit_code=2)
    run(commands.app, "destroy", "--delete-data", input="relook\n")
    session = Session()
    assert session.client("dynamodb").list_tables()["TableNames"] == []
    assert session.client("secretsmanager").list_secrets()["SecretList"] == []
    assert session.client("sns").list_topics()["Topics"] == []
    assert [each["Name"][:10] for each in session.client("s3").list_buckets()["Buckets"]] == ["cdk-relook"]
