"""The backend on AWS: DynamoDB, S3, SNS, Step Functions and Secrets Manager. See docs/internals/aws.md."""

from dataclasses import dataclass
from typing import Any

from boto3 import Session
from botocore.exceptions import ClientError

from relook.platform.backends import Backend
from relook.platform.backends.aws.blobs import S3Blobs
from relook.platform.backends.aws.clients import Clients, Settings
from relook.platform.backends.aws.mail import SnsMailer
from relook.platform.backends.aws.runners import LambdaWorkers, StepRunner
from relook.platform.backends.aws.signer import SecretSigner, WithoutSecret
from relook.platform.backends.aws.store import DynamoStore


@dataclass(frozen=True, eq=False)
class AwsBackend(Backend):
    blobs: S3Blobs
    notifier: SnsMailer
    runner: StepRunner


def open_aws(settings: Settings, clients: Clients) -> AwsBackend:
    """The backend for these resources. It makes no request, so a Lambda can call it while it starts."""
    store = DynamoStore(clients.dynamodb, settings.table)
    return AwsBackend(
        store=store,
        blobs=S3Blobs(clients.s3, settings.bucket),
        notifier=SnsMailer(clients, settings.mail_topics, settings.operator_topic, store),
        runner=StepRunner(clients, settings.state_machine, store),
        workers=LambdaWorkers(clients, settings.workers),
        signer=WithoutSecret(clients, settings.notary) if settings.notary else SecretSigner(clients, settings.secret),
        public_url=settings.url,
    )


class NoSuchStack(LookupError):
    """No relook stack has this name. The message says where it was looked for."""


def stack_named(session: Session, stack: str) -> Any:
    """CloudFormation's description of a stack, or None if there is no such stack."""
    try:
        return session.client("cloudformation").describe_stacks(StackName=stack)["Stacks"][0]
    except ClientError as error:
        if "does not exist" in str(error):  # the code is that of any invalid request
            return None
        raise


def outputs_of(session: Session, stack: str) -> dict[str, str] | None:
    """A CloudFormation stack's outputs, or None if there is no such stack."""
    found = stack_named(session, stack)
    return None if found is None else {each["OutputKey"]: each["OutputValue"] for each in found.get("Outputs", [])}


def parameters_in(described: Any) -> dict[str, str]:
    """The parameters in a stack's description. None stands for no stack, which has none."""
    return {each["ParameterKey"]: each["ParameterValue"] for each in (described or {}).get("Parameters", ())}


def open_stack(session: Session, stack: str) -> AwsBackend:
    """The backend of a deployed stack, found by its name."""
    try:
        settings = Settings.from_outputs(outputs_of(session, stack) or {})
    except KeyError:
        raise NoSuchStack(
            f"There is no deployed relook stack named {stack!r} in {session.region_name}. "
            "AWS_PROFILE and AWS_DEFAULT_REGION choose where to look."
        ) from None
    return open_aws(settings, Clients(session))
