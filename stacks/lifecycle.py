"""Putting an installation into an account, and taking it out again."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from boto3 import Session

from relook.platform.backends.aws import outputs_of, parameters_in
from relook.platform.backends.aws.clients import output
from relook.platform.backends.aws.store import DynamoStore
from relook.platform.records.data_format import require_readable
from stacks import names
from stacks.cdk import cdk

_NO_PROMPTS = ("--require-approval", "never", "--progress", "events")


class NeedsDeploy(Exception):
    """An installation is too old for this step. The message says how to update it."""


@dataclass(frozen=True)
class Account:
    """An AWS account and region, and the operations on relook's stacks there."""

    session: Session

    def has(self, stack: str) -> bool:
        return bool(outputs_of(self.session, stack))

    def deploy(self, assembly: Path, name: str, parameters: Mapping[str, object]) -> None:
        """Deploys the stack. Raises UnusableData, and changes nothing, if a newer relook wrote the records."""
        if outputs := outputs_of(self.session, names.data(name)):
            require_readable(DynamoStore(self.session.client("dynamodb"), outputs[output("table")]))
        if not self.has(names.TOOLKIT_STACK):
            self._bootstrap(assembly)
        bounded = "yes" if self.has(names.GITHUB_STACK) else "no"
        self._deploy(assembly, name, {**parameters, names.BOUNDED: bounded})

    def change_keys(self, name: str, changes: Mapping[str, str]) -> None:
        secret = (outputs_of(self.session, names.data(name)) or {})[output("keys")]
        secrets = self.session.client("secretsmanager")
        keys = json.loads(secrets.get_secret_value(SecretId=secret)["SecretString"])
        secrets.put_secret_value(SecretId=secret, SecretString=json.dumps(keys | dict(changes)))

    def admit_github(self, assembly: Path, repository: str) -> str:
        """Lets a repository's workflow deploy, and returns the ARN of its role."""
        parameters = {"Repository": repository}
        if not self.has(names.GITHUB_STACK):
            providers = self.session.client("iam").list_open_id_connect_providers()["OpenIDConnectProviderList"]
            known = any(provider["Arn"].endswith(f"/{names.GITHUB_ISSUER}") for provider in providers)
            parameters["CreateProvider"] = "no" if known else "yes"
        self._deploy(assembly, names.GITHUB_STACK, parameters)
        self.bound_installations()
        self._bootstrap(assembly)
        return (outputs_of(self.session, names.GITHUB_STACK) or {})["RoleArn"]

    def bound_installations(self) -> None:
        """Puts every installation's roles under the boundary, and changes nothing else. Raises NeedsDeploy.

        It must be done before CloudFormation's own role is bounded. That role may never take a boundary off, so it
        could not roll back a failed deploy that had put one on.
        """
        cloudformation = self.session.client("cloudformation")
        for stack in cloudformation.get_paginator("describe_stacks").paginate().search("Stacks"):
            name = stack["StackName"]
            given = parameters_in(stack)
            is_installation = name.startswith(names.PREFIX) and "PhotoDays" in given
            if not is_installation or given.get(names.BOUNDED) == "yes":
                continue
            if given.pop(names.BOUNDED, None) is None:
                raise NeedsDeploy(f"Update {name} first, with `make deploy STACK={name}`. Then run this again.")
            kept: list[Any] = [{"ParameterKey": key, "UsePreviousValue": True} for key in given]
            cloudformation.update_stack(
                StackName=name,
                UsePreviousTemplate=True,
                Parameters=[{"ParameterKey": names.BOUNDED, "ParameterValue": "yes"}, *kept],
                Capabilities=["CAPABILITY_IAM"],
            )
            cloudformation.get_waiter("stack_update_complete").wait(StackName=name)

    def remove_service(self, name: str) -> None:
        self._delete_stack(name)

    def remove_data(self, name: str) -> None:
        """Deletes all of an installation's data. The stack goes late, so that a second try can finish a first."""
        outputs = outputs_of(self.session, names.data(name))
        if not outputs:
            return
        bucket = outputs[output("bucket")]
        s3, sns = self.session.client("s3"), self.session.client("sns")
        dynamodb, secrets = self.session.client("dynamodb"), self.session.client("secretsmanager")
        while True:
            page = s3.list_object_versions(Bucket=bucket)
            versions = [*page.get("Versions", ()), *page.get("DeleteMarkers", ())]
            if not versions:
                break
            doomed = [{"Key": each["Key"], "VersionId": each["VersionId"]} for each in versions]
            if refused := s3.delete_objects(Bucket=bucket, Delete={"Objects": doomed}).get("Errors"):  # type: ignore[typeddict-item]
                raise PermissionError(f"{refused[0]['Key']} cannot be deleted: {refused[0]['Message']}")
        for topics in sns.get_paginator("list_topics").paginate():
            for topic in topics["Topics"]:
                if topic["TopicArn"].rpartition(":")[2].startswith(names.mail_topics(name)):
                    sns.delete_topic(TopicArn=topic["TopicArn"])
        with suppress(dynamodb.exceptions.ResourceNotFoundException):
            dynamodb.delete_table(TableName=outputs[output("table")])
        for secret in ("secret", "keys"):
            with suppress(secrets.exceptions.ResourceNotFoundException):
                secrets.delete_secret(SecretId=outputs[output(secret)], ForceDeleteWithoutRecovery=True)
        self._delete_stack(names.data(name))
        s3.delete_bucket(Bucket=bucket)

    def _bootstrap(self, assembly: Path) -> None:
        region, account = self.session.region_name, self.session.client("sts").get_caller_identity()["Account"]
        own = ["--qualifier", names.QUALIFIER, "--toolkit-stack-name", names.TOOLKIT_STACK]
        bounded = ["--custom-permissions-boundary", names.boundary(region)] if self.has(names.GITHUB_STACK) else []
        cdk(region, "bootstrap", f"aws://{account}/{region}", "--app", str(assembly), *own, *bounded)

    def _deploy(self, assembly: Path, stack: str, parameters: Mapping[str, object]) -> None:
        given = [f"--parameters={stack}:{key}={value}" for key, value in parameters.items()]
        toolkit = ["--toolkit-stack-name", names.TOOLKIT_STACK]
        cdk(self.session.region_name, "deploy", stack, "--app", str(assembly), *toolkit, *given, *_NO_PROMPTS)

    def _delete_stack(self, stack: str) -> None:
        cloudformation = self.session.client("cloudformation")
        cloudformation.delete_stack(StackName=stack)
        waiting = {"Delay": 2, "MaxAttempts": 900}
        cloudformation.get_waiter("stack_delete_complete").wait(StackName=stack, WaiterConfig=waiting)  # type: ignore[arg-type]
