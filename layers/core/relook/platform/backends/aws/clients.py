"""The names of a stack's resources, and the clients that reach them."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Self

from boto3 import Session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

if TYPE_CHECKING:
    from types_boto3_dynamodb import DynamoDBClient
    from types_boto3_lambda import LambdaClient
    from types_boto3_s3 import S3Client
    from types_boto3_secretsmanager import SecretsManagerClient
    from types_boto3_sns import SNSClient
    from types_boto3_stepfunctions import SFNClient


KEYS = ("model_key", "search_key")  # the API keys of other services, which have a secret of their own


@dataclass(frozen=True)
class Settings:
    """The names of a stack's resources."""

    url: str
    table: str
    bucket: str
    secret: str
    state_machine: str
    operator_topic: str
    mail_topics: str  # what the ARN of each address's topic starts with
    workers: str  # what the name of each worker function starts with
    notary: str = ""  # the function that signs for this one, if this one may not read the secret

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        wanted = (each.name for each in fields(cls) if each.default is MISSING or variable(each.name) in environment)
        return cls(**{name: environment[variable(name)] for name in wanted})

    @classmethod
    def from_outputs(cls, outputs: Mapping[str, str]) -> Self:
        return cls(**{each.name: outputs[output(each.name)] for each in fields(cls) if each.default is MISSING})


def variable(name: str) -> str:
    """A setting's name as an environment variable."""
    return f"RELOOK_{name.upper()}"


def output(name: str) -> str:
    """A setting's name as a stack's output or parameter."""
    return name.title().replace("_", "")


SERVICE_ERRORS = (BotoCoreError, ClientError)

# botocore would wait a minute for each lost answer, and the API has 29 s in all. These end within 25, pauses included.
_USUAL_WAIT = Config(connect_timeout=2, read_timeout=7, retries={"mode": "standard", "total_max_attempts": 3})
_SHORT_WAIT = Config(connect_timeout=2, read_timeout=3, retries={"mode": "standard", "total_max_attempts": 4})
# For a function's answer. It is not asked twice, since the first call may still be running.
_LONG_WAIT = Config(connect_timeout=3, read_timeout=90, retries={"total_max_attempts": 1})
# Without these a signed URL names the global host, which redirects, and a browser's POST then fails.
_REGIONAL = Config(
    signature_version="s3v4", s3={"addressing_style": "virtual", "us_east_1_regional_endpoint": "regional"}
)


class Clients:
    """The boto3 clients, each made when it is first used."""

    def __init__(self, session: Session | None = None) -> None:
        self.session = session or Session()

    @cached_property
    def dynamodb(self) -> "DynamoDBClient":
        return self.session.client("dynamodb", config=_SHORT_WAIT)

    @cached_property
    def s3(self) -> "S3Client":
        return self.session.client("s3", config=_USUAL_WAIT.merge(_REGIONAL))

    @cached_property
    def sns(self) -> "SNSClient":
        return self.session.client("sns", config=_USUAL_WAIT)

    @cached_property
    def states(self) -> "SFNClient":
        return self.session.client("stepfunctions", config=_USUAL_WAIT)

    @cached_property
    def lambdas(self) -> "LambdaClient":
        return self.session.client("lambda", config=_USUAL_WAIT)

    @cached_property
    def awaited_lambdas(self) -> "LambdaClient":
        return self.session.client("lambda", config=_LONG_WAIT)

    @cached_property
    def secrets(self) -> "SecretsManagerClient":
        return self.session.client("secretsmanager", config=_USUAL_WAIT)


def code_of(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")
