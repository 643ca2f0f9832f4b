"""Exceptions to cdk-nag's rules, each with its reason."""

from collections.abc import Iterable, Mapping
from typing import Any

from aws_cdk import Acknowledgment, Stack, Validations
from constructs import Construct


def excuse(construct: Construct, rule: str, reason: str) -> None:
    Validations.of(construct).acknowledge(Acknowledgment(id=f"AwsSolutions-{rule}", reason=reason))


def excuse_wildcard(role: Construct, resource: str, reason: str) -> None:
    excuse(role, f"IAM5[Resource::{_name_in_findings(Stack.of(role).resolve(resource))}]", reason)


def excuse_wildcards(policy: Construct, statements: Iterable[Mapping[str, Any]], reason: str) -> None:
    for statement in statements:
        for action in (each for each in statement["Action"] if "*" in each):
            excuse(policy, f"IAM5[Action::{action}]", reason)
        for resource in (each for each in statement["Resource"] if "*" in each):
            excuse_wildcard(policy, resource, reason)


def _name_in_findings(value: Any) -> str:
    """A resource's name as cdk-nag writes it in its findings."""
    match value:
        case {"Fn::Join": [_, parts]}:
            return "".join(map(_name_in_findings, parts))
        case {"Ref": name}:
            return f"<{name}>"
        case {"Fn::GetAtt": [name, attribute]}:
            return f"<{name}.{attribute}>"
        case {"Fn::ImportValue": name}:
            return str(name)
    return str(value)
