"""What is particular to the AWS backend, on moto."""

import base64
import json
import time
from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

import pytest
from botocore.exceptions import ClientError, ReadTimeoutError
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from fastapi.testclient import TestClient
from moto.core.botocore_stubber import BotocoreStubber
from moto.sns.models import sns_backends

from eval.aws.services import ACCOUNT, REGION, delivered
from relook.admin.people import NewPerson, admit
from relook.platform.backends import Mail, Needs, Routine
from relook.platform.backends.aws import runners, signer, store
from relook.platform.backends.aws.mail import ASK_AGAIN_AFTER, Unconfirmed
from relook.platform.backends.store import ABSENT, Conflict, Item, Key, Put
from relook.web.app import create_app

HOUR = timedelta(hours=1)
ADDRESS = "reviewer@example.com"


def subscription():
    (only,) = (each for each in sns_backends[ACCOUNT][REGION].subscriptions.values() if each.endpoint == ADDRESS)
    return only


def test_urls_are_signed_for_the_regional_host_with_version_4(aws):
    url, form = urlsplit(aws.blobs.sign_download("pictures/a.jpg", HOUR)), aws.blobs.sign_upload("uploads/a", 100, HOUR)
    assert url.netloc == urlsplit(form.url).netloc == "photos.s3.us-east-2.amazonaws.com"
    assert parse_qs(url.query)["X-Amz-Algorithm"] == [form.fields["x-amz-algorithm"]] == ["AWS4-HMAC-SHA256"]
    conditions = json.loads(base64.b64decode(form.fields["policy"]))["conditions"]
    assert ["content-length-range", 0, 100] in conditions
    assert {"key": "uploads/a"} in conditions


@pytest.mark.parametrize(
    ("reason", "times", "raised"),
    [
        ("TransactionConflict", 2, None),
        ("ThrottlingError", 2, None),
        ("TransactionConflict", 99, Conflict),
        ("ThrottlingError", 99, ClientError),
        ("ValidationError", 1, ClientError),
    ],
)
def test_a_cancelled_transaction_is_tried_again_where_that_can_help(aws, monkeypatch, reason, times, raised):
    left, items = [None] * times, [Item(Key("p", sort), "{}") for sort in "ab"]

    def cancel(**_):
        if left:
            left.pop()
            answer = {"Error": {"Code": "TransactionCanceledException"}, "CancellationReasons": [{"Code": reason}]}
            raise ClientError(answer, "TransactWriteItems")

    monkeypatch.setattr(store, "_PAUSES_S", (0, 0, 0))
    aws.store._client.meta.events.register("before-call.dynamodb.TransactWriteItems", cancel)
    if raised:
        with pytest.raises(raised):
            aws.store.transact([Put(item) for item in items])
    else:
        aws.store.transact([Put(item) for item in items])
    assert list(aws.store.list("p").items) == ([] if raised else items)


@contextmanager
def first_answer_lost(meanwhile=lambda: None, arrives=True):
    """The next request times out, and botocore repeats it."""
    answer, first = BotocoreStubber.process_request, [None]

    def lose(stubber, request):
        if not first:
            return answer(stubber, request)
        first.pop()
        if arrives:
            answer(stubber, request)
        meanwhile()
        raise ReadTimeoutError(endpoint_url=request.url)

    with patch.object(BotocoreStubber, "process_request", lose), patch("botocore.endpoint.time"):
        yield


@pytest.mark.parametrize("sorts", ["a", "ab"], ids=["alone", "in a transaction"])
def test_a_write_whose_answer_was_lost_is_no_conflict(aws, sorts):
    items = [Item(Key("p", sort), "{}") for sort in sorts]
    with first_answer_lost():
        aws.store.transact([Put(item, ABSENT) for item in items])
    assert list(aws.store.list("p").items) == items


@pytest.mark.parametrize(("arrives", "version", "raised"), [(False, 1, Conflict), (True, 2, store.Overtaken)])
def test_a_repeated_write_is_a_conflict_only_if_it_cannot_have_taken_effect(aws, arrives, version, raised):
    theirs = Item(Key("p", "a"), "{}", version)  # the very same text, as when two count one more each
    with first_answer_lost(lambda: aws.store.transact([Put(theirs)]), arrives), pytest.raises(raised):
        aws.store.transact([Put(Item(theirs.key, "{}"), ABSENT)])


def test_a_walk_that_ended_before_its_start_was_answered_is_started_once(aws):
    states, machine = aws.runner._clients.states, {"stateMachineArn": aws.runner._state_machine}

    def end():
        states.stop_execution(executionArn=states.list_executions(**machine)["executions"][0]["executionArn"])

    with first_answer_lost(end):
        aws.runner.start("abc")
    assert len(states.list_executions(**machine)["executions"]) == 1


def test_a_throttled_call_to_a_worker_is_made_again(aws, monkeypatch):
    throttled = 429, {"x-amzn-errortype": "TooManyRequestsException"}, "{}"
    answers = [throttled, throttled, (200, {}, '{"answer": "seen"}')]
    monkeypatch.setattr(runners, "_PAUSES_S", (0, 0))
    with patch.object(BotocoreStubber, "process_request", lambda *_: answers.pop(0)):
        assert aws.workers.call(Routine("a:b", Needs.VISION, None), "") == "seen"


def test_an_adopted_key_reaches_a_warm_function_within_a_minute(aws, monkeypatch):
    monkeypatch.setattr(signer, "_period", lambda: 0)
    own, brought = aws.signer.public_key(), Ed25519PrivateKey.generate()
    with patch.object(signer._private_key, "cache_clear"):  # as from another process
        aws.signer.adopt(brought.private_bytes_raw())
    assert aws.signer.public_key() == own
    monkeypatch.setattr(signer, "_period", lambda: 1)
    brought.public_key().verify(aws.signer.sign(b"data"), b"data")


def test_mail_to_an_unconfirmed_address_is_refused_and_the_app_says_who(aws):
    key = admit(aws, NewPerson(name="Ada <b>", role="admin", email=ADDRESS)).key
    subscription().arn = "PendingConfirmation"
    with pytest.raises(Unconfirmed):
        aws.notifier.notify(Mail(ADDRESS, "Review", "Look"))
    assert delivered() == []
    with TestClient(create_app(aws), base_url=aws.public_url, headers={"Authorization": f"Bearer {key}"}) as http:
        assert [person["email_unconfirmed"] for person in http.get("/api/people").json()] == [True]
        assert "Ada &lt;b&gt; gets no review mail yet" in http.get("/reviews").text
        subscription().arn = f"{aws.notifier.topic_of(ADDRESS)}:confirmed"
        assert "gets no review mail" not in http.get("/reviews").text


def test_an_address_whose_subscription_is_gone_is_asked_again(aws):
    aws.notifier.enrol(ADDRESS)
    sns_backends[ACCOUNT][REGION].unsubscribe(subscription().arn)
    assert not aws.notifier.reaches(ADDRESS)
    assert aws.notifier.enrol(ADDRESS)


def test_a_suspended_subscription_is_asked_for_again_but_only_once_in_two_days(aws, monkeypatch):
    aws.notifier.enrol(ADDRESS)
    subscription().arn = "PendingConfirmation"  # as SNS lists one that it has suspended
    asked, later = [], time.time() + ASK_AGAIN_AFTER.total_seconds() + 1
    monkeypatch.setattr(aws.notifier._clients.sns, "subscribe", lambda **request: asked.append(request["Endpoint"]))
    assert (aws.notifier.enrol(ADDRESS), asked) == (False, [])
    monkeypatch.setattr("relook.platform.backends.aws.mail.time", SimpleNamespace(time=lambda: later))
    assert (aws.notifier.enrol(ADDRESS), aws.notifier.enrol(ADDRESS), asked) == (False, False, [ADDRESS])


def test_mail_for_someone_with_no_address_tells_the_operator_without_the_link(aws):
    aws.notifier.notify(Mail("", "Review: Wall", "https://relook.example.com/enter/a#secret"))
    (mail,) = delivered()
    assert (mail.address, mail.subject, "secret" in mail.text) == ("operator@example.com", "Review: Wall", False)


def test_a_token_is_handed_back_exactly_and_once(aws, monkeypatch):
    sent, token = [], "AQC+/=" * 341
    monkeypatch.setattr(runners.StepRunner, "_send", lambda _, *given: sent.append(given) or True)
    aws.runner.park("abc", token, on_wake='"woken"', on_release='"let go"')
    assert [aws.runner.wake("abc"), aws.runner.wake("abc")] == [True, False]
    assert sent == [(token, '"woken"')]
