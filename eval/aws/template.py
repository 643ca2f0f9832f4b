"""The synthesized templates, with their references filled in as a deploy would."""

import json
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from eval.aws.services import ACCOUNT, OPERATOR, REGION, no_account
from layers.build import BUILT, Artefacts
from relook.platform.backends.aws.clients import Settings
from stacks import names
from stacks.cdk import synthesize

URL = "https://abc123.execute-api.us-east-2.amazonaws.com"

_PSEUDO = {"AWS::Partition": "aws", "AWS::Region": REGION, "AWS::AccountId": ACCOUNT, "AWS::StackId": "stack"}
_PSEUDO |= {"AWS::NoValue": "", "AWS::URLSuffix": "amazonaws.com"}
_ARNS = {
    "AWS::Bedrock::ApplicationInferenceProfile": "bedrock:{place}:application-inference-profile/{name}",
    "AWS::DynamoDB::Table": "dynamodb:{place}:table/{name}",
    "AWS::Lambda::Function": "lambda:{place}:function:{name}",
    "AWS::S3::Bucket": "s3:::{name}",
    "AWS::SNS::Topic": "sns:{place}:{name}",
    "AWS::StepFunctions::StateMachine": "states:{place}:stateMachine:{name}",
}
_BYTECODE_PER_SOURCE_BYTE = 1.2  # measured on a vision function, with Python 3.13
_REFERRED_TO_BY_ARN = {"AWS::SNS::Topic", "AWS::StepFunctions::StateMachine"}


@dataclass(frozen=True)
class Role:
    statements: list[dict[str, Any]]

    def allows(self, action: str, resource: str) -> bool:
        return any(
            any(fnmatchcase(action, each) for each in listed(statement["Action"]))
            and any(fnmatchcase(resource, each) for each in listed(statement["Resource"]))
            for statement in self.statements
        )


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def own_name(function: str) -> str:
    """A function's short name, such as `api`, from its full name or its ARN."""
    return function.partition("_")[2]


class Installation:
    """Both stacks of the default name. `given` holds what only a deploy can know, by attribute or parameter."""

    def __init__(self, assembly: Path) -> None:
        self.assembly = assembly
        stacks = (names.data(names.DEFAULT_NAME), names.DEFAULT_NAME)
        data, service = (json.loads((assembly / f"{stack}.template.json").read_text()) for stack in stacks)
        self.resources: dict[str, Any] = data["Resources"] | service["Resources"]
        self._outputs, self._conditions = service["Outputs"], service["Conditions"]
        self._exports = {each["Export"]["Name"]: each["Value"] for each in data["Outputs"].values() if "Export" in each}
        defaults = {name: str(each.get("Default")) for name, each in service["Parameters"].items()}
        self.given: dict[str, str] = _PSEUDO | defaults | {"ApiEndpoint": URL, "Email": OPERATOR}

    @property
    def settings(self) -> Settings:
        return Settings.from_outputs({name: self.resolved(each["Value"]) for name, each in self._outputs.items()})

    @property
    def functions(self) -> dict[str, dict[str, Any]]:
        return {own_name(each["FunctionName"]): each for each in self.all("AWS::Lambda::Function")}

    def folders(self, function: str) -> list[Path]:
        """The folders of a function's code and then of its layers."""
        layers = (BUILT / layer.removeprefix(f"{names.DEFAULT_NAME}-") for layer in self.functions[function]["Layers"])
        return [Artefacts(BUILT).handlers, *layers]

    def unzipped_bytes(self, function: str) -> int:
        """A function's size as a deploy sends it, with bytecode. That is estimated if this machine compiled none."""
        folders = self.folders(function)
        source = 0 if Artefacts(BUILT).has_bytecode else sum(_bytes_in(each, "*.py") for each in folders)
        return sum(map(_bytes_in, folders)) + round(_BYTECODE_PER_SOURCE_BYTE * source)

    def all(self, kind: str) -> list[dict[str, Any]]:
        """The properties of each resource of a kind that a deploy would make."""
        found = (each for each in self.resources.values() if each["Type"] == kind)
        made = (each for each in found if "Condition" not in each or self._holds(each["Condition"]))
        return [self.resolved(each.get("Properties", {})) for each in made]

    def one(self, kind: str) -> dict[str, Any]:
        (only,) = self.all(kind)
        return only

    def role(self, arn: str) -> Role:
        policies = (each for each in self.all("AWS::IAM::Policy") if arn.rpartition("/")[2] in each["Roles"])
        return Role([statement for policy in policies for statement in policy["PolicyDocument"]["Statement"]])

    def resolved(self, value: Any) -> Any:
        """The value with its CloudFormation functions and references worked out."""
        match value:
            case {"Ref": name} if name in self.given:
                return self.given[name]
            case {"Ref": name}:
                return self._arn(name) if self.resources[name]["Type"] in _REFERRED_TO_BY_ARN else self._name(name)
            case {"Fn::GetAtt": [name, attribute]}:
                return self.given.get(attribute) or self._arn(name)
            case {"Fn::ImportValue": name}:
                return self.resolved(self._exports[name])
            case {"Fn::Join": [separator, parts]}:
                return separator.join(self.resolved(parts))
            case {"Fn::If": [condition, then, otherwise]}:
                return self.resolved(then if self._holds(condition) else otherwise)
            case dict():
                return {key: self.resolved(each) for key, each in value.items()}
            case list():
                return [self.resolved(each) for each in value]
        return value

    def _holds(self, condition: Any) -> bool:
        match condition:
            case {"Fn::Not": [other]}:
                return not self._holds(other)
            case {"Fn::And": others}:
                return all(map(self._holds, others))
            case {"Fn::Or": others}:
                return any(map(self._holds, others))
            case {"Condition": name}:
                return self._holds(name)
            case {"Fn::Equals": [one, other]}:
                return bool(self.resolved(one) == self.resolved(other))
        return self._holds(self._conditions[condition])

    def _name(self, logical_id: str) -> str:
        properties = self.resources[logical_id].get("Properties", {})
        named = (properties.get(key) for key in ("FunctionName", "StateMachineName", "LayerName", "Name"))
        return next((name for name in named if isinstance(name, str)), f"{names.PREFIX}-{logical_id.lower()}")

    def _arn(self, logical_id: str) -> str:
        shape = _ARNS.get(self.resources[logical_id]["Type"], "other:{place}:resource/{name}")
        return "arn:aws:" + shape.format(place=f"{REGION}:{ACCOUNT}", name=self._name(logical_id))


def synthesized(assembly: Path) -> Installation:
    """Synthesizes the stacks into a folder, with no account."""
    with no_account():
        return Installation(synthesize(assembly, **{"aws:cdk:disable-asset-staging": True}))


@cache
def _bytes_in(folder: Path, pattern: str = "*") -> int:
    return sum(path.stat().st_size for path in folder.rglob(pattern) if path.is_file())
