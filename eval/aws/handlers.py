"""A real handler as Lambda would run it: loaded once, with its own environment, and checked against its own role."""

import importlib.util
import os
import threading
from collections.abc import Iterator
from copy import deepcopy
from functools import cached_property, partial
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest.mock import patch
from urllib.parse import unquote, urlsplit

from boto3 import Session

from eval.aws.billing import Call, Invocation
from eval.aws.services import ACCOUNT, REGION, own_cpu_s
from eval.aws.template import Installation
from relook.platform.backends.aws.clients import Clients

_TRANSACTED = {"Put": "PutItem", "Delete": "DeleteItem", "ConditionCheck": "ConditionCheckItem"}
_LOADING = threading.RLock()  # neither the environment nor a session is for several threads at once


class Handler:
    def __init__(self, installation: Installation, name: str, session: Session) -> None:
        self.name, self._settings, self._session = name, installation.settings, session
        self._properties = installation.functions[name]
        self._role = installation.role(self._properties["Role"])
        self._running = threading.local()
        self.denied: list[str] = []  # what IAM would have refused

    @cached_property
    def module(self) -> ModuleType:
        """The handler's module, loaded with the function's environment and with clients that record their calls."""
        spec = importlib.util.find_spec(self._properties["Handler"].rpartition(".")[0])
        assert spec
        assert spec.loader
        module = importlib.util.module_from_spec(spec)
        variables = self._properties["Environment"]["Variables"]
        watched = Clients(SimpleNamespace(client=self._watched_client))  # type: ignore[arg-type]
        with _LOADING, patch.dict(os.environ, variables), patch("functions.runtime.Clients", lambda: watched):
            spec.loader.exec_module(module)
        return module

    def invoke(self, event: Any, invocation: Invocation) -> Any:
        context = SimpleNamespace(
            function_name=self._properties["FunctionName"],
            memory_limit_in_mb=self._properties["MemorySize"],
            invoked_function_arn=f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{self._properties['FunctionName']}",
            aws_request_id="00000000-0000-0000-0000-000000000000",
        )
        handler, self.invocation = self.module.handler, invocation
        # The web app works on threads of its own. When its time is measured, nothing else runs.
        clock = partial(own_cpu_s, all_threads=self.name == "api")
        self._running.invocation, began_s = invocation, clock()
        try:
            return handler(event, context)
        finally:
            invocation.cpu_s = clock() - began_s

    def _watched_client(self, service: Any, **options: Any) -> Any:
        with _LOADING:
            client = self._session.client(service, **options)
        client.meta.events.register("provide-client-params", self._before)
        client.meta.events.register("after-call", self._after)
        if service == "s3":
            client.meta.events.register("before-sign", self._check_signing)
        return client

    def _before(self, params: dict[str, Any], model: Any, context: dict[str, Any], **_: Any) -> None:
        as_given = deepcopy(params)  # botocore goes on to alter them
        context["call"] = Call(model.service_model.signing_name, model.name, as_given)

    def _after(self, parsed: dict[str, Any], context: dict[str, Any], **_: Any) -> None:
        call = context["call"]
        call.answer = parsed
        getattr(self._running, "invocation", self.invocation).calls.append(call)
        for action, resource in self._permissions_for(call):
            self._require(action, resource)

    def _check_signing(self, request: Any, signature_version: str, **_: Any) -> None:
        """Checks the role for a signed URL or form, which can do only what its signer may."""
        bucket = f"arn:aws:s3:::{self._settings.bucket}"
        if not hasattr(self, "invocation"):
            return  # as it starts, the web app signs an address only to learn the bucket's origin
        if signature_version.endswith("-query"):
            self._require("s3:GetObject", bucket + unquote(urlsplit(request.url).path))
        elif signature_version.endswith("-presign-post"):
            self._require("s3:PutObject", f"{bucket}/{request.context['s3-presign-post-fields']['key']}")

    def _require(self, action: str, resource: str) -> None:
        if not self._role.allows(action, resource):
            self.denied.append(f"{self.name} may not {action} on {resource}")

    def _permissions_for(self, call: Call) -> Iterator[tuple[str, str]]:
        """The actions and resources that IAM would be asked about."""
        request, action, place = call.request, f"{call.service}:{call.operation}", f"{REGION}:{ACCOUNT}"
        if call.operation == "TransactWriteItems":
            for each in request["TransactItems"]:
                ((kind, write),) = each.items()
                yield f"dynamodb:{_TRANSACTED[kind]}", f"arn:aws:dynamodb:{place}:table/{write['TableName']}"
        elif call.service == "dynamodb":
            yield action, f"arn:aws:dynamodb:{place}:table/{request['TableName']}"
        elif call.service == "lambda":
            yield "lambda:InvokeFunction", f"arn:aws:lambda:{place}:function:{request['FunctionName']}"
        elif call.operation == "ListObjectVersions":
            yield "s3:ListBucketVersions", f"arn:aws:s3:::{request['Bucket']}"
        elif call.service == "s3":
            version = "Version" if "VersionId" in request else ""
            yield action.replace("Head", "Get") + version, f"arn:aws:s3:::{request['Bucket']}/{request['Key']}"
            if "Error" in call.answer and call.operation in ("GetObject", "HeadObject"):  # or it is "access denied"
                yield "s3:ListBucket", f"arn:aws:s3:::{request['Bucket']}"
        elif call.service == "sns":
            yield action, request.get("TopicArn") or f"arn:aws:sns:{place}:{request['Name']}"
        elif call.service == "secretsmanager":
            yield action, f"arn:aws:secretsmanager:{place}:secret:{request['SecretId']}-Ab3dEf"
        else:
            yield action, request.get("stateMachineArn") or self._settings.state_machine
