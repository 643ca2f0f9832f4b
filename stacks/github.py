"""The role that GitHub Actions deploys with, and the boundary on every role that such a deploy uses or makes."""

from typing import Any

from aws_cdk import Aws, BootstraplessSynthesizer, CfnCondition, CfnOutput, CfnParameter, Fn, Stack, Token
from aws_cdk import aws_iam as iam
from constructs import Construct

from relook.platform.records.data_format import TABLE_STATE
from stacks import names
from stacks.function import arn
from stacks.nag import excuse_wildcards

ISSUER = names.GITHUB_ISSUER
ENVIRONMENT = "production"  # of the repository; only a job that runs in it can take the role

_OURS = f"{names.PREFIX}*"
_TOOLKIT = f"cdk-{names.QUALIFIER}-*"


class GitHub(Stack):
    """The stack with that role and boundary. It has no assets, so it can be deployed before the CDK's toolkit."""

    def __init__(self, scope: Construct) -> None:
        super().__init__(
            scope,
            names.GITHUB_STACK,
            description="Deploys of relook from GitHub",
            synthesizer=BootstraplessSynthesizer(),
        )
        repository = CfnParameter(self, "Repository", allowed_pattern=r"[\w.@-]+/[\w.@-]+", description="owner/name")
        boundary = iam.CfnManagedPolicy(
            self,
            "Boundary",
            managed_policy_name=names.boundary(Aws.REGION),
            policy_document={"Version": "2012-10-17", "Statement": _boundary()},
        )
        claims = {
            f"{ISSUER}:aud": "sts.amazonaws.com",
            f"{ISSUER}:sub": f"repo:{repository.value_as_string}:environment:{ENVIRONMENT}",
        }
        trust = {"Action": "sts:AssumeRoleWithWebIdentity", "Condition": {"StringEquals": claims}}
        role = iam.CfnRole(
            self,
            "Deployer",
            assume_role_policy_document={
                "Version": "2012-10-17",
                "Statement": [trust | {"Effect": "Allow", "Principal": {"Federated": self._provider()}}],
            },
            permissions_boundary=boundary.ref,
            policies=[
                iam.CfnRole.PolicyProperty(
                    policy_name="deploy", policy_document={"Version": "2012-10-17", "Statement": _deployer()}
                )
            ],
        )
        excuse_wildcards(boundary, _boundary(), "A boundary grants nothing, and must cover names not yet generated.")
        excuse_wildcards(role, _deployer(), "It covers the toolkit's roles, and every installation's name.")
        CfnOutput(self, "RoleArn", value=role.attr_arn)

    def _provider(self) -> str:
        """The ARN of GitHub's OIDC provider. An account can have just one, so it is created only if needed."""
        needed = CfnParameter(self, "CreateProvider", allowed_values=["yes", "no"], default="yes")
        condition = CfnCondition(self, "NeedsProvider", expression=Fn.condition_equals(needed.value_as_string, "yes"))
        provider = iam.CfnOIDCProvider(self, "Provider", url=f"https://{ISSUER}", client_id_list=["sts.amazonaws.com"])
        provider.cfn_options.condition = condition
        return Token.as_string(Fn.condition_if(condition.logical_id, provider.ref, _iam(f"oidc-provider/{ISSUER}")))


def _deploying_and_examining() -> list[dict[str, Any]]:
    """What the deploy role needs that the boundary's own statements do not cover."""
    return [
        _allow(["sts:AssumeRole", "sts:TagSession"], _iam(f"role/{_TOOLKIT}")),
        _allow(["cloudformation:DescribeStacks"], arn("cloudformation", f"stack/{_OURS}")),
        _allow(["lambda:GetAccountSettings", "bedrock:GetInferenceProfile", "cloudwatch:DescribeAlarms"], "*"),
    ]


def _deployer() -> list[dict[str, Any]]:
    """The deploy role's policy. It changes nothing itself, and hands templates on through the toolkit's roles."""
    return [
        *_deploying_and_examining(),
        # For the doctor, whose test photo and call to the model are the workers' to make.
        _allow(["lambda:InvokeFunction"], *(arn("lambda", f"function:{_OURS}_{own}") for own in ("canary", "work-*"))),
        _allow(["sns:ListSubscriptionsByTopic"], arn("sns", _OURS)),
        _allow(["dynamodb:GetItem"], arn("dynamodb", f"table/{_OURS}"))  # the records' format
        | {"Condition": {"ForAllValues:StringEquals": {"dynamodb:LeadingKeys": [TABLE_STATE.partition]}}},
    ]


def _boundary() -> list[dict[str, Any]]:
    """The boundary's policy: relook's own resources, and no role that is not bounded in turn."""
    itself, roles = _iam(f"policy/{names.boundary(Aws.REGION)}"), _iam(f"role/{_OURS}")
    writes_roles = ["CreateRole", "PutRolePermissionsBoundary", "PutRolePolicy", "DeleteRolePolicy", "AttachRolePolicy"]
    keeps_roles = ["Get*", "List*", "DeleteRole", "DetachRolePolicy", "PassRole", "TagRole", "UntagRole", "Update*"]
    return [
        _allow(["s3:*"], f"arn:{Aws.PARTITION}:s3:::{_OURS}"),
        _allow(["s3:Get*", "s3:List*"], f"arn:{Aws.PARTITION}:s3:::{_TOOLKIT}"),
        _allow(["dynamodb:*"], arn("dynamodb", f"table/{_OURS}")),
        _allow(["lambda:*"], arn("lambda", f"function:{_OURS}"), arn("lambda", f"layer:{_OURS}")),
        _allow(["states:*"], arn("states", f"stateMachine:{_OURS}")),
        _allow(["sns:*", "sqs:*"], arn("sns", _OURS), arn("sqs", _OURS)),
        _allow(["secretsmanager:*"], arn("secretsmanager", f"secret:{_OURS}")),
        _allow(["events:*"], arn("events", f"rule/{_OURS}")),
        # A profile's id is generated, so these cannot be told by name.
        _allow(["bedrock:*InferenceProfile", "bedrock:InvokeModel", "bedrock:*agResource", "bedrock:ListTags*"], "*"),
        _allow(["ssm:GetParameter*"], arn("ssm", f"parameter/cdk-bootstrap/{names.QUALIFIER}/*")),
        # These take no name to go by, or need actions that take no resource.
        _allow(["apigateway:*", "budgets:*", "cloudwatch:*", "logs:*", "xray:*"], "*"),
        _allow(["secretsmanager:GetRandomPassword", "states:SendTaskSuccess", "states:Validate*"], "*"),
        _allow(["sns:GetSubscriptionAttributes", "sns:Unsubscribe"], "*"),
        _allow(["kms:Decrypt", "kms:DescribeKey", "kms:GenerateDataKey*"], "*")
        | {"Condition": {"StringLike": {"kms:ViaService": "*.amazonaws.com"}}},
        _allow([f"iam:{action}" for action in writes_roles], roles)
        | {"Condition": {"StringEquals": {"iam:PermissionsBoundary": itself}}},
        _allow([f"iam:{action}" for action in keeps_roles], roles),
        *_deploying_and_examining(),
        {"Effect": "Deny", "Action": ["iam:*"], "Resource": [_iam(f"role/{names.GITHUB_STACK}-*")]},
    ]


def _allow(actions: list[str], *resources: str) -> dict[str, Any]:
    return {"Effect": "Allow", "Action": actions, "Resource": list(resources)}


def _iam(resource: str) -> str:
    return f"arn:{Aws.PARTITION}:iam::{Aws.ACCOUNT_ID}:{resource}"
