"""The condition that a stack is in one of some regions."""

from collections.abc import Sequence

from aws_cdk import Aws, CfnCondition, Fn, Stack


def in_regions(stack: Stack, name: str, regions: Sequence[str]) -> CfnCondition:
    return CfnCondition(
        stack, name, expression=Fn.condition_or(*(Fn.condition_equals(Aws.REGION, each) for each in regions))
    )
