"""The stack that does the work. The wiring is here, and who may do what is in functions.py."""

from aws_cdk import Aws, CfnCondition, CfnOutput, CfnParameter, Fn, Stack
from aws_cdk import aws_iam as iam
from constructs import Construct

from layers.build import Artefacts
from relook.checks.routes import ROUTES
from relook.platform.backends.aws.clients import Settings, output
from stacks import names
from stacks.alerts import Alerts
from stacks.data import Data
from stacks.function import Code, arn
from stacks.functions import Functions
from stacks.grants import Grants
from stacks.monitoring import Monitoring
from stacks.static_files import StaticFiles
from stacks.timers import Timers
from stacks.web import Web
from stacks.workflow import Workflow


class Service(Stack):
    def __init__(self, scope: Construct, name: str, data: Data, artefacts: Artefacts) -> None:
        super().__init__(scope, name, description="relook's workflow, web app and monitoring")
        email, budget_usd, photo_days = self._parameters()
        alerts = Alerts(self, email, budget_usd)
        settings = Settings(
            url=data.url,
            table=data.table.table_name,
            bucket=data.bucket.bucket_name,
            secret=data.secret_name,
            state_machine=arn("states", f"stateMachine:{name}"),  # by name, since it and its functions need each other
            operator_topic=alerts.topic.topic_arn,
            mail_topics=arn("sns", names.mail_topics(name)),
            workers=names.function(name, names.WORKER),
        )
        code, grants = Code(self, artefacts), Grants(data, settings)
        functions = Functions(self, code, grants, photo_days.value_as_string, email.value_as_string)
        retention, canary = functions.retention, functions.canary
        by_stage = {stage: functions.for_stage(stage) for stage in ROUTES}
        workflow = Workflow(self, by_stage, data.bucket, alerts.dead_letters)
        Web(self, data.api, functions.api)
        StaticFiles(self, code, data.api, functions.api)
        Timers(self, alerts.dead_letters, sweep=functions.sweep, retention=retention, canary=canary)
        Monitoring(self, alerts, workflow.machine, data.api.ref, recorder=functions.flow, retention=retention)

        for setting, value in (functions.settings | {"canary": canary.function.function_name}).items():
            CfnOutput(self, f"{setting}_output", key=output(setting), value=value)
        self._bound_roles()

    def _bound_roles(self) -> None:
        """Gives every role the boundary of `make github`. A parameter turns that on, so that it needs no new code."""
        wanted = CfnParameter(self, names.BOUNDED, allowed_values=["yes", "no"], default="no")
        condition = CfnCondition(self, "IsBounded", expression=Fn.condition_equals(wanted.value_as_string, "yes"))
        boundary = f"arn:{Aws.PARTITION}:iam::{Aws.ACCOUNT_ID}:policy/{names.boundary(Aws.REGION)}"
        for role in self.node.find_all():
            if isinstance(role, iam.CfnRole):
                role.permissions_boundary = Fn.condition_if(condition.logical_id, boundary, Aws.NO_VALUE).to_string()

    def _parameters(self) -> tuple[CfnParameter, CfnParameter, CfnParameter]:
        """The stack's parameters. CloudFormation remembers them, so a later deploy need not repeat them."""
        return (
            CfnParameter(self, "Email", allowed_pattern=r"\S+@\S+", description="Where alarms and budget warnings go."),
            CfnParameter(
                self, "BudgetUsd", type="Number", default=25, min_value=0, description="For a month. 0 sets none."
            ),
            CfnParameter(
                self,
                "PhotoDays",
                type="Number",
                default=365,
                min_value=7,
                max_value=36500,
                description="How long a photo is kept that is neither a baseline nor evidence.",
            ),
        )
