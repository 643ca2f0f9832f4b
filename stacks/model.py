"""Which model is asked, and the tagged profile through which Bedrock bills it, where the region has such profiles."""

from dataclasses import asdict

from aws_cdk import Aws, CfnCondition, CfnParameter, CfnTag, Fn, Stack, Token
from aws_cdk import aws_bedrock as bedrock
from aws_cdk import aws_iam as iam
from constructs import Construct

from relook.model.settings import DEFAULT_BEDROCK_MODEL, NO_MODEL
from relook.platform.backends.aws.clients import output
from relook.platform.backends.aws.regions import WITH_TAGGED_PROFILES
from stacks import names
from stacks.conditions import all_of, in_regions
from stacks.function import Function, arn
from stacks.nag import excuse_wildcard
from stacks.tuning import TUNING


class Model(Construct):
    def __init__(self, scope: Stack) -> None:
        super().__init__(scope, "Models")
        name = scope.stack_name
        given = {
            setting: CfnParameter(
                scope, output(setting), default=DEFAULT_BEDROCK_MODEL if setting == "model" else "", **asdict(about)
            ).value_as_string
            for setting, about in TUNING.items()
        }
        wanted = Fn.condition_not(Fn.condition_equals(given["model"], NO_MODEL))
        has_model = CfnCondition(scope, "HasModel", expression=wanted)
        self._on_bedrock = all_of(scope, "OnBedrock", wanted, Fn.condition_equals(given["model_url"], ""))
        self._source = arn("bedrock", f"inference-profile/{given['model']}")
        profile = bedrock.CfnApplicationInferenceProfile(
            self,
            "Profile",
            inference_profile_name=name,
            model_source=bedrock.CfnApplicationInferenceProfile.InferenceProfileModelSourceProperty(
                copy_from=self._source
            ),
            tags=[CfnTag(key="application", value=names.PREFIX), CfnTag(key="installation", value=name)],
        )
        possible = in_regions(scope, "RegionHasProfiles", WITH_TAGGED_PROFILES)
        has_profile = all_of(scope, "HasProfile", self._on_bedrock, possible)
        profile.cfn_options.condition = has_profile
        tagged = profile.attr_inference_profile_arn
        self._profile = Token.as_string(Fn.condition_if(has_profile.logical_id, tagged, self._source))
        untagged = Fn.condition_if(has_model.logical_id, given["model"], "")
        model = Token.as_string(Fn.condition_if(has_profile.logical_id, tagged, untagged))
        self.settings = given | {"model": model}

    def allow_calls(self, *functions: Function) -> None:
        """Lets the functions call the model through one profile alone: the tagged one, or else Bedrock's own."""
        models = f"arn:{Aws.PARTITION}:bedrock:*::foundation-model/*"
        invoke = ["bedrock:InvokeModel"]  # which Converse needs; nothing streams
        through_it = {"StringEquals": {"bedrock:InferenceProfileArn": self._profile}}
        statements = [
            iam.PolicyStatement(actions=invoke, resources=[self._profile]),
            iam.PolicyStatement(actions=invoke, resources=[self._source, models], conditions=through_it),
        ]
        policy = iam.Policy(self, "Invoke", statements=statements, roles=[each.role for each in functions])
        resource = policy.node.default_child
        assert isinstance(resource, iam.CfnPolicy)
        resource.cfn_options.condition = self._on_bedrock
        excuse_wildcard(policy, models, "The condition limits it to the one model that the profile routes to.")
