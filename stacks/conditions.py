"""CloudFormation conditions that are made of others."""

from collections.abc import Sequence
from typing import cast

from aws_cdk import Aws, CfnCondition, Fn, ICfnConditionExpression, Stack


def in_regions(stack: Stack, name: str, regions: Sequence[str]) -> CfnCondition:
    return CfnCondition(
        stack, name, expression=Fn.condition_or(*(Fn.condition_equals(Aws.REGION, each) for each in regions))
    )


def all_of(stack: Stack, name: str, *parts: CfnCondition | ICfnConditionExpression) -> CfnCondition:
    # A condition is an expression, though the CDK's Python types do not say so.
    return CfnCondition(stack, name, expression=Fn.condition_and(*cast(Sequence[ICfnConditionExpression], parts)))
