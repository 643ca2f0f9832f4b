"""moto's services in this process, made safe for threads, and an environment that cannot reach a real account."""

import copy
import json
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from boto3 import Session
from botocore.config import Config
from moto import mock_aws
from moto.core.botocore_stubber import BotocoreStubber
from moto.dynamodb.models.table import Table
from moto.sns.models import sns_backends

from relook.platform.backends import Mail
from relook.platform.backends.aws.clients import Clients, Settings
from relook.platform.backends.aws.store import PARTITION, SORT
from stacks import names


@contextmanager
def no_account(**more: str) -> Iterator[None]:
    """Replaces every AWS setting of the environment with a dummy, so that nothing can reach a real account."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "CDK_"))}
    environment |= {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": REGION,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "CDK_DISABLE_CLI_TELEMETRY": "true",
    }
    with patch.dict(os.environ, environment | more, clear=True):
        yield


REGION = "us-east-2"  # not the default one, where a URL signed for the wrong host would work too
ACCOUNT = "123456789012"
OPERATOR = "operator@example.com"

_spent: defaultdict[int, float] = defaultdict(float)  # CPU seconds of the mock services, by thread


def own_cpu_s(*, all_threads: bool) -> float:
    """CPU time, less what the mock services took of it."""
    if all_threads:
        return time.process_time() - sum(list(_spent.values()))
    return time.thread_time() - _spent[threading.get_ident()]


@contextmanager
def mock_services(settings: Settings, definition: str, *, execute: bool) -> Iterator[Clients]:
    """Clients of moto, with the backend's resources created. With `execute`, the state machine really runs."""
    lock, answer = threading.RLock(), _idempotent_transactions(BotocoreStubber.process_request)

    def one_at_a_time(stubber: BotocoreStubber, request: Any) -> Any:
        with nullcontext() if "//lambda." in request.url else lock:
            before_s, began_s = _spent[threading.get_ident()], time.thread_time()
            try:
                return answer(stubber, request)
            finally:
                _spent[threading.get_ident()] = before_s + time.thread_time() - began_s

    config: Any = {"lambda": {"use_docker": False}, "stepfunctions": {"execute_state_machine": execute}}
    with (
        no_account(),
        mock_aws(config=config),
        patch.object(BotocoreStubber, "process_request", one_at_a_time),
        _shortcuts(),
    ):
        clients = Clients(_session())
        _create_resources(clients, settings, definition)
        yield clients


def _idempotent_transactions(answer: Callable[[BotocoreStubber, Any], Any]) -> Callable[[BotocoreStubber, Any], Any]:
    """Makes a repeated transaction succeed without effect, as DynamoDB does. moto would apply it again."""
    applied: dict[str, Any] = {}

    def once(stubber: BotocoreStubber, request: Any) -> Any:
        if "TransactWriteItems" not in str(request.headers.get("X-Amz-Target")):
            return answer(stubber, request)
        token = json.loads(request.body)["ClientRequestToken"]
        if (answered := applied.get(token) or answer(stubber, request))[0] == 200:
            applied[token] = answered
        return answered

    return once


@cache
def _session() -> Session:
    """One session for all, since it takes a second to load the services' descriptions."""
    return Session()


@contextmanager
def _shortcuts() -> Iterator[None]:
    """Speeds moto up, which would make a client for each Task and copy every item for each transaction."""
    invoker = _session().client("lambda", config=Config(retries={"total_max_attempts": 1}))
    with (
        patch("moto.stepfunctions.parser.asl.utils.boto_client.boto3", SimpleNamespace(client=lambda **_: invoker)),
        patch.object(Table, "__deepcopy__", _snapshot, create=True),
    ):
        yield


def _snapshot(table: Any, _: object) -> Any:
    """A shallow copy of a table. It is enough to roll back to, since items are only put and deleted whole."""
    snapshot = copy.copy(table)
    snapshot.items = defaultdict(dict, {partition: dict(items) for partition, items in table.items.items()})
    return snapshot


def delivered() -> list[Mail]:
    """What SNS would have mailed to each subscriber, oldest first for each address."""
    subscriptions = sns_backends[ACCOUNT][REGION].subscriptions.values()
    return [
        Mail(each.endpoint, subject or "", text)
        for each in subscriptions
        for _, text, subject, *_ in each.topic.sent_notifications
    ]


def _create_resources(clients: Clients, settings: Settings, definition: str) -> None:
    clients.dynamodb.create_table(
        TableName=settings.table,
        KeySchema=[{"AttributeName": PARTITION, "KeyType": "HASH"}, {"AttributeName": SORT, "KeyType": "RANGE"}],
        AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in (PARTITION, SORT)],
        BillingMode="PAY_PER_REQUEST",
    )
    place: Any = {"LocationConstraint": REGION}
    clients.s3.create_bucket(Bucket=settings.bucket, CreateBucketConfiguration=place)
    clients.s3.put_bucket_versioning(Bucket=settings.bucket, VersioningConfiguration={"Status": "Enabled"})
    clients.secrets.create_secret(Name=settings.secret, SecretString="a secret of the mock's")
    clients.secrets.create_secret(Name=names.keys(names.DEFAULT_NAME), SecretString="{}")
    clients.sns.create_topic(Name=settings.operator_topic.rpartition(":")[2])
    clients.sns.subscribe(TopicArn=settings.operator_topic, Protocol="email", Endpoint=OPERATOR)
    role = f"arn:aws:iam::{ACCOUNT}:role/checks"
    clients.states.create_state_machine(
        name=settings.state_machine.rpartition(":")[2], definition=definition, roleArn=role
    )
