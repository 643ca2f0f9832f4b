"""A Lambda with a role and a log group of its own. The role starts with nothing but logs and traces."""

import re
from collections.abc import Mapping, Sequence

from aws_cdk import Aws, Duration, RemovalPolicy, Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_logs as logs
from constructs import Construct

from layers.build import PYTHON, Artefacts, Libraries
from stacks import names
from stacks.nag import excuse

RUNTIME = lambda_.Runtime(f"python{PYTHON}", lambda_.RuntimeFamily.PYTHON)
ONE_CPU_MB = 1769
_UNTRACED = {"api", "notary"}  # a trace costs more than the request, and most requests are polls


def log_group(scope: Construct, name: str | None = None) -> logs.LogGroup:
    kept = logs.RetentionDays.ONE_MONTH
    return logs.LogGroup(scope, "Logs", log_group_name=name, retention=kept, removal_policy=RemovalPolicy.DESTROY)


class Code(Construct):
    """The handlers and the layers that the functions share."""

    def __init__(self, scope: Construct, artefacts: Artefacts) -> None:
        super().__init__(scope, "Code")
        self.handlers = lambda_.Code.from_asset(str(artefacts.handlers))
        self.core = self._layer("core", str(artefacts.core))
        self.libraries = {which: self._layer(which.value, str(artefacts.libraries(which))) for which in Libraries}

    def _layer(self, name: str, folder: str) -> lambda_.LayerVersion:
        return lambda_.LayerVersion(
            self,
            name.title(),
            layer_version_name=f"{Stack.of(self).stack_name}-{name}",
            code=lambda_.Code.from_asset(folder),
            compatible_architectures=[lambda_.Architecture.ARM_64],
        )


class Function(Construct):
    """A Lambda with its role and log group. The name "work-plain" runs the handler in functions/work.py."""

    def __init__(
        self,
        scope: Construct,
        name: str,
        code: Code,
        libraries: Libraries,
        environment: Mapping[str, str],
        *,
        memory_mb: int,
        timeout_s: int,
    ) -> None:
        super().__init__(scope, re.sub("[_-]", "", name.title()) + "Lambda")
        stack_name = Stack.of(self).stack_name
        self.logs = log_group(self)
        self.role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        self.allow(["logs:CreateLogStream", "logs:PutLogEvents"], self.logs.log_group_arn)
        self.function = lambda_.Function(
            self,
            "Function",
            function_name=names.function(stack_name, name),
            runtime=RUNTIME,
            architecture=lambda_.Architecture.ARM_64,
            code=code.handlers,
            handler=f"functions.{name.partition('-')[0]}.handler",
            layers=[code.libraries[libraries], code.core],
            role=self.role,
            memory_size=memory_mb,
            timeout=Duration.seconds(timeout_s),
            tracing=lambda_.Tracing.DISABLED if name in _UNTRACED else lambda_.Tracing.ACTIVE,
            log_group=self.logs,
            environment={"POWERTOOLS_SERVICE_NAME": stack_name, **environment},
        )
        excuse(self.role, "IAM5[Resource::*]", "X-Ray and SendTaskSuccess take no resource.")
        excuse(self.function, "L1", "The layers' wheels and bytecode are built for this Python, and tested on it.")

    def allow(self, actions: Sequence[str], *resources: str) -> None:
        self.role.add_to_policy(iam.PolicyStatement(actions=list(actions), resources=list(resources)))


def arn(service: str, resource: str) -> str:
    return f"arn:{Aws.PARTITION}:{service}:{Aws.REGION}:{Aws.ACCOUNT_ID}:{resource}"
