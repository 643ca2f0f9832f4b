import pytest

from eval.aws import cost, report
from eval.aws.report import AwsCost
from tests.support.scenes import shot

COUNTED = ("Step Functions transitions", "S3 PUT and POST", "HTTP API requests", "DynamoDB write units")


def test_the_saved_costs_meet_their_targets():
    saved = AwsCost.load()
    assert report.check_usd(saved.dearest) <= 0.00025
    assert sum(report.idle_usd(saved).values()) < 10
    assert all(check.blob_bytes < 1.15 * check.photo_bytes for check in saved.checks.values())


def test_the_stack_still_makes_about_the_calls_that_were_saved(installation):
    fresh, saved = cost.measure(installation, {"Drawn": [[shot(1), shot(2)]]}, {}), AwsCost.load()
    for item in COUNTED:
        assert fresh.dearest.usage[item] == pytest.approx(saved.dearest.usage[item], rel=0.25), "run `make aws-cost`"
    assert (fresh.alarms, fresh.dashboards, fresh.secrets) == (saved.alarms, saved.dashboards, saved.secrets)
