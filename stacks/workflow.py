"""The state machine, and the rule by which an upload starts it."""

import json
from collections.abc import Mapping

from aws_cdk import Aws, Duration, Stack
from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_iam as iam
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_sqs as sqs
from aws_cdk import aws_stepfunctions as stepfunctions
from constructs import Construct

from relook.checks.records.photos import upload_key
from relook.checks.routes import Stage
from stacks.function import Function
from stacks.nag import excuse
from statemachine.definition import definition


class Workflow(Construct):
    def __init__(
        self, scope: Construct, functions: Mapping[Stage, Function], bucket: s3.IBucket, dead_letters: sqs.IQueue
    ) -> None:
        super().__init__(scope, "Workflow")
        arns = {stage: each.function.function_arn for stage, each in functions.items()}
        role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("states.amazonaws.com"))
        role.add_to_policy(iam.PolicyStatement(actions=["lambda:InvokeFunction"], resources=sorted(set(arns.values()))))
        self.machine = stepfunctions.StateMachine(
            self,
            "Machine",
            state_machine_name=Stack.of(self).stack_name,
            definition_body=stepfunctions.DefinitionBody.from_string(json.dumps(definition(arns, Aws.PARTITION))),
            role=role,
            tracing_enabled=True,
        )
        excuse(role, "IAM5[Resource::*]", "X-Ray takes no resource.")
        excuse(self.machine, "SF1", "Its own history is kept for 90 days, and a log would copy task tokens out of it.")

        uploaded = events.EventPattern(
            source=["aws.s3"],
            detail_type=["Object Created"],
            detail={
                "bucket": {"name": [bucket.bucket_name]},
                "object": {"key": [{"prefix": upload_key("")}]},
                "reason": ["POST Object"],  # code that PUTs a photo starts its execution, if it needs one
            },
        )
        start = targets.SfnStateMachine(
            self.machine,
            input=events.RuleTargetInput.from_object({"upload": events.EventField.from_path("$.detail.object.key")}),
            dead_letter_queue=dead_letters,
            max_event_age=Duration.hours(1),  # by then the sweep has started the check anyway
        )
        events.Rule(self, "Uploaded", event_pattern=uploaded, targets=[start])
