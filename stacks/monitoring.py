"""The dashboard and the alarms."""

import json
from collections.abc import Sequence

from aws_cdk import Aws, Duration, Stack
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_cloudwatch_actions as actions
from aws_cdk import aws_stepfunctions as stepfunctions
from constructs import Construct

from functions.metrics import CHECK_FINISHED, NAMESPACE, Metric
from relook.checks.records.checks import Outcome
from relook.checks.routes import ROUTES, Measure, Stage
from stacks.alerts import Alerts
from stacks.function import Function
from stacks.timers import CANARY_EVERY

_MINUTES = Duration.minutes(5)
_HOUR = Duration.hours(1)
_FINISHED = f'filter message = "{CHECK_FINISHED}"'  # the line of the outcome's metric names the outcome too

# Each measure's title, the metrics that share its scale, and the statistic that finds the worst.
_PLOTTED = {
    Measure.QUALITY: ("Quality, as the share of fine detail kept", ["detail_kept"], "min"),
    Measure.ALIGNMENT: ("Alignment, as the share that looks alike", ["agreement"], "min"),
    Measure.CHANGE: ("Change, as the strongest score", ["change_score", "closer_score"], "max"),
}


class Monitoring(Construct):
    def __init__(
        self,
        scope: Construct,
        alerts: Alerts,
        machine: stepfunctions.StateMachine,
        api_id: str,
        *,
        recorder: Function,
        retention: Function,
    ) -> None:
        super().__init__(scope, "Monitoring")
        self._alerts, self._name = alerts, Stack.of(self).stack_name
        api_errors = cloudwatch.Metric(
            namespace="AWS/ApiGateway", metric_name="5xx", dimensions_map={"ApiId": api_id}, statistic="Sum"
        )
        dead_letters = alerts.dead_letters.metric_approximate_number_of_messages_visible()
        errors = {
            "StageFailed": (self._metric(Metric.STAGE_FAILURES), "A stage failed, and its check went to a person."),
            "WalkFailed": (machine.metric_failed(), "An execution failed and was left to the sweep. See its history."),
            "ApiFailed": (api_errors, "The web app answered with a server error."),
            "RetentionFailed": (retention.function.metric_errors(), "Photos past their time could not be deleted."),
            "DeadLetters": (dead_letters, "An event was not delivered. The sweep starts its check; purge the queue."),
        }
        alarms = [self._alarm(name, metric, meaning) for name, (metric, meaning) in errors.items()]
        alarms += self._watchdogs()

        dashboard = cloudwatch.Dashboard(
            self, "Dashboard", dashboard_name=f"{self._name}-{Aws.REGION}", default_interval=Duration.days(1)
        )
        dashboard.add_widgets(cloudwatch.AlarmStatusWidget(title="Alarms", alarms=alarms, width=24, height=3))
        dashboard.add_widgets(self._outcomes(), _retake_reasons(recorder), self._model_calls())
        dashboard.add_widgets(*(_measure(recorder, measure) for measure in _PLOTTED), _needed_a_person(recorder))
        stage_times = [self._metric(Metric.STAGE_TIME, "p95", stage=stage.value) for stage in ROUTES]
        reviews = [self._metric(metric, "Maximum") for metric in (Metric.WAITING_REVIEWS, Metric.OVERDUE_REVIEWS)]
        dashboard.add_widgets(
            _graph("Stage latency, 95th percentile", stage_times),
            _graph("Waiting reviews", reviews),
            _graph("Errors", [metric.with_(label=name) for name, (metric, _) in errors.items()]),
        )

    def _watchdogs(self) -> list[cloudwatch.Alarm]:
        """The alarms on the canary, the sweep, reviews and the model. The first two also go off on silence."""
        two_runs = Duration.seconds(2 * CANARY_EVERY.to_seconds())
        wrong = self._metric(Metric.CANARY_WRONG, "Maximum")
        beats = self._metric(Metric.WAITING_REVIEWS, "SampleCount")
        return [
            self._alarm(
                "CanaryWrong",
                wrong.with_(period=CANARY_EVERY),
                "The canary misjudged a known pair or missed a known face. Checks go to a person. Run relook doctor.",
            ),
            self._silence("CanarySilent", wrong.with_(statistic="SampleCount", period=two_runs), "The canary"),
            self._silence("SweepSilent", beats.with_(period=Duration.minutes(15)), "The sweep"),
            self._alarm("ReviewOverdue", self._metric(Metric.OVERDUE_REVIEWS, "Maximum"), "A review is overdue."),
            self._alarm(
                "ModelSilent",
                self._metric(Metric.MODEL_UNANSWERED, "Minimum").with_(period=_HOUR),
                "The model answered none of the last hour's calls, so its questions go to people. Run relook doctor.",
            ),
        ]

    def _alarm(self, name: str, metric: cloudwatch.Metric, meaning: str, *, silence: bool = False) -> cloudwatch.Alarm:
        compare, missing = cloudwatch.ComparisonOperator, cloudwatch.TreatMissingData
        alarm = metric.create_alarm(
            self,
            name,
            alarm_name=f"{self._name} {name}",
            alarm_description=meaning,
            threshold=1,
            evaluation_periods=1,
            comparison_operator=compare.LESS_THAN_THRESHOLD if silence else compare.GREATER_THAN_OR_EQUAL_TO_THRESHOLD,
            treat_missing_data=missing.BREACHING if silence else missing.NOT_BREACHING,
        )
        alarm.add_alarm_action(actions.SnsAction(self._alerts.topic))
        return alarm

    def _silence(self, name: str, runs: cloudwatch.Metric, who: str) -> cloudwatch.Alarm:
        return self._alarm(name, runs, f"{who} has not finished a run lately.", silence=True)

    def _metric(self, metric: Metric, statistic: str = "Sum", **dimensions: str) -> cloudwatch.Metric:
        return cloudwatch.Metric(
            namespace=NAMESPACE,
            metric_name=metric.value,
            dimensions_map={"service": self._name, **dimensions},
            statistic=statistic,
            period=_MINUTES,
            label=next(iter(dimensions.values()), None),
        )

    def _checks(self) -> dict[str, cloudwatch.Metric]:
        return {each.value: self._metric(Metric.CHECKS, outcome=each.value).with_(period=_HOUR) for each in Outcome}

    def _outcomes(self) -> cloudwatch.GraphWidget:
        return _graph("Checks by outcome", list(self._checks().values()), stacked=True)

    def _model_calls(self) -> cloudwatch.GraphWidget:
        checks = self._checks()
        asked = {"asked": self._metric(Metric.STAGE_TIME, "SampleCount", stage=Stage.ASK_MODEL.value)}
        calls = {"calls": self._metric(Metric.MODEL_UNANSWERED, "SampleCount")}
        failed = {"failed": self._metric(Metric.MODEL_UNANSWERED)}
        finished = " + ".join(f"FILL({name}, 0)" for name in checks)
        lines = [
            cloudwatch.MathExpression(expression=expression, using_metrics=metrics, label=label, period=_HOUR)
            for label, expression, metrics in (
                ("answered", "FILL(calls, 0) - FILL(failed, 0)", calls | failed),
                ("unanswered", "FILL(failed, 0)", failed),
                ("checks that needed no call", f"{finished} - FILL(asked, 0)", asked | checks),
            )
        ]
        return _graph("Model calls", lines)


def _retake_reasons(recorder: Function) -> cloudwatch.LogQueryWidget:
    sent_back = f'{_FINISHED} and outcome = "{Outcome.SENT_BACK}"'
    query = [sent_back, "stats count(*) as photos by reason", "sort photos desc"]
    return _from_log(recorder, "Retake reasons", query, cloudwatch.LogQueryVisualizationType.BAR, width=8)


def _measure(recorder: Function, measure: Measure) -> cloudwatch.LogQueryWidget:
    """A measure's hourly median and worst value, beside the mean of the thresholds that it was held against."""
    (title, metrics, worst), field = _PLOTTED[measure], f"measured.{measure}"
    values = f"pct({field}.value, 50) as typical, {worst}({field}.value) as worst"
    query = [
        f"{_FINISHED} and {field}.metric in {json.dumps(metrics)}",
        f"stats {values}, avg({field}.threshold) as threshold by bin(1h)",
    ]
    return _from_log(recorder, title, query)


def _needed_a_person(recorder: Function) -> cloudwatch.LogQueryWidget:
    query = [_FINISHED, "stats avg(needed_person) * 100 as percent by bin(1h)"]
    return _from_log(recorder, "Needed a person, % of finished checks", query)


def _from_log(
    recorder: Function,
    title: str,
    query: Sequence[str],
    view: cloudwatch.LogQueryVisualizationType = cloudwatch.LogQueryVisualizationType.LINE,
    width: int = 6,
) -> cloudwatch.LogQueryWidget:
    """A chart from the log of finished checks. A query costs only while it is looked at, and a metric every month."""
    groups = [recorder.logs.log_group_name]
    return cloudwatch.LogQueryWidget(title=title, log_group_names=groups, query_lines=query, view=view, width=width)


def _graph(title: str, metrics: Sequence[cloudwatch.IMetric], *, stacked: bool = False) -> cloudwatch.GraphWidget:
    return cloudwatch.GraphWidget(title=title, left=metrics, stacked=stacked, width=8)
