"""Telling the operator: the topic that alarms mail, the dead-letter queue, and the budget."""

from aws_cdk import Aws, CfnParameter, Duration, Fn, Stack
from aws_cdk import aws_budgets as budgets
from aws_cdk import aws_iam as iam
from aws_cdk import aws_sns as sns
from aws_cdk import aws_sqs as sqs
from constructs import Construct

from relook.platform.backends.aws.regions import WITH_BUDGETS
from stacks.conditions import all_of, in_regions
from stacks.nag import excuse

WARN_AT_PERCENT = 80


class Alerts(Construct):
    def __init__(self, scope: Construct, email: CfnParameter, budget_usd: CfnParameter) -> None:
        super().__init__(scope, "Alerts")
        self.topic = sns.Topic(self, "Topic", display_name="relook", enforce_ssl=True)
        # SNS deletes it if it is not confirmed in two days. The canary then asks again.
        sns.Subscription(
            self, "Operator", topic=self.topic, protocol=sns.SubscriptionProtocol.EMAIL, endpoint=email.value_as_string
        )
        # Any policy replaces the default one, by which alarms may publish.
        self.topic.add_to_resource_policy(
            iam.PolicyStatement(
                actions=["sns:Publish"],
                principals=[iam.ServicePrincipal("cloudwatch.amazonaws.com")],
                resources=[self.topic.topic_arn],
                conditions={"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}},
            )
        )
        self.dead_letters = sqs.Queue(
            self,
            "DeadLetters",
            retention_period=Duration.days(14),
            encryption=sqs.QueueEncryption.SQS_MANAGED,
            enforce_ssl=True,
        )
        excuse(self.dead_letters, "SQS3", "It is the dead-letter queue, of the EventBridge rules.")
        self._budget(email, budget_usd)

    def _budget(self, email: CfnParameter, budget_usd: CfnParameter) -> None:
        kind = budgets.CfnBudget
        warning = kind.NotificationWithSubscribersProperty(
            notification=kind.NotificationProperty(
                notification_type="ACTUAL",
                comparison_operator="GREATER_THAN",
                threshold=WARN_AT_PERCENT,
                threshold_type="PERCENTAGE",
            ),
            subscribers=[kind.SubscriberProperty(subscription_type="EMAIL", address=email.value_as_string)],
        )
        # It has no name, since a new address replaces the budget, and two cannot share one.
        limit = kind.BudgetDataProperty(
            budget_type="COST",
            time_unit="MONTHLY",
            budget_limit=kind.SpendProperty(amount=budget_usd.value_as_number, unit="USD"),
        )
        budget = kind(self, "Budget", budget=limit, notifications_with_subscribers=[warning])
        wanted = Fn.condition_not(Fn.condition_equals(budget_usd.value_as_string, "0"))
        stack = Stack.of(self)
        possible = in_regions(stack, "RegionHasBudgets", WITH_BUDGETS)
        budget.cfn_options.condition = all_of(stack, "HasBudget", wanted, possible)
