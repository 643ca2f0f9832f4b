"""The permissions that a function can be given, each no wider than the backend's calls."""

from collections.abc import Iterable
from dataclasses import dataclass

from relook.platform.backends import Needs
from relook.platform.backends.aws.clients import Settings
from stacks.data import Data
from stacks.function import Function, arn
from stacks.nag import excuse_wildcard


@dataclass(frozen=True)
class Grants:
    """Each method lets the given functions do one thing."""

    data: Data
    settings: Settings

    def records(self, *functions: Function) -> None:
        """Read and write the table, but not scan it. A transaction needs the actions of its parts."""
        actions = ["GetItem", "Query", "PutItem", "DeleteItem", "ConditionCheckItem"]
        for function in functions:
            function.allow([f"dynamodb:{action}" for action in actions], self.data.table.table_arn)

    def health_record(self, function: Function) -> None:
        function.allow(["dynamodb:GetItem", "dynamodb:PutItem"], self.data.table.table_arn)

    def read_blobs(self, function: Function, *folders: str) -> None:
        # Without ListBucket, S3 answers 403 for what is missing.
        function.allow(["s3:ListBucket"], self.data.bucket_arn)
        self._blobs(function, ["s3:GetObject", "s3:GetObjectVersion"], folders)

    def write_blobs(self, function: Function, *folders: str) -> None:
        self._blobs(function, ["s3:PutObject"], folders)

    def delete_blobs(self, function: Function, *folders: str) -> None:
        self.read_blobs(function, *folders)
        self._blobs(function, ["s3:DeleteObjectVersion"], folders)

    def erase_blobs(self, function: Function, *folders: str) -> None:
        """Delete blobs by prefix, without the right to read them."""
        function.allow(["s3:ListBucketVersions"], self.data.bucket_arn)
        self._blobs(function, ["s3:DeleteObjectVersion"], folders)

    def sign(self, *functions: Function) -> None:
        for function in functions:
            _allow_secret(function, self.settings.secret)

    def read_keys(self, function: Function) -> None:
        _allow_secret(function, self.data.keys_name)

    def use_workers(self, function: Function, *needs: Needs) -> None:
        """Invoke these workers. They are given by name, since a worker may start itself."""
        workers = (arn("lambda", f"function:{self.settings.workers}{each}") for each in needs)
        function.allow(["lambda:InvokeFunction"], *workers)

    def start_executions(self, *functions: Function) -> None:
        for function in functions:
            function.allow(["states:StartExecution"], self.settings.state_machine)

    def wake_executions(self, *functions: Function) -> None:
        for function in functions:
            function.allow(["states:SendTaskSuccess"], "*")  # it takes no resource: the token is the permission

    def mail(self, *functions: Function) -> None:
        for function in functions:
            actions = ["sns:CreateTopic", "sns:Subscribe", "sns:ListSubscriptionsByTopic"]
            _allow_under(
                function, actions, self.settings.mail_topics, "Each address has a topic, made when it is invited."
            )
            function.allow(["sns:Publish"], f"{self.settings.mail_topics}*", self.settings.operator_topic)

    def enrol_operator(self, function: Function) -> None:
        function.allow(["sns:Subscribe", "sns:ListSubscriptionsByTopic"], self.settings.operator_topic)

    def _blobs(self, function: Function, actions: list[str], folders: Iterable[str]) -> None:
        for folder in folders:
            _allow_under(function, actions, f"{self.data.bucket_arn}/{folder}/", "Keys are made for each photo.")


def _allow_secret(function: Function, name: str) -> None:
    function.allow(["secretsmanager:GetSecretValue"], arn("secretsmanager", f"secret:{name}-??????"))


def _allow_under(function: Function, actions: list[str], prefix: str, reason: str) -> None:
    function.allow(actions, f"{prefix}*")
    excuse_wildcard(function.role, f"{prefix}*", reason)
