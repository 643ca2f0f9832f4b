"""The saved measurements of the AWS stack, and the tables of docs/internals/aws-cost.md that are written from them."""

from pydantic import BaseModel

from eval.aws import billing
from eval.harness import Saved, table
from relook.admin.retention import CHECKS_PER_RUN
from relook.checks.records.checks import Outcome
from relook.checks.routes import Stage

HOURS_A_MONTH = 730
VOLUMES = (1_000, 1_000_000)
IDLE_METRICS = 3  # the canary's, and the sweep's two
BUSY_METRICS = len(Outcome) + len(Stage) + 2  # at most: each is paid for only in the hours in which it has data


class OneCheck(BaseModel):
    """What one unchanged photo uses, as a mean."""

    photos: int
    photo_bytes: float
    usage: dict[str, float]  # by the items of `billing.PRICES`
    cpu_s: dict[str, float]  # by function
    billed_s: dict[str, float]
    blob_bytes: float
    table_bytes: float


class Start(BaseModel):
    """A function's size and cold start."""

    memory_mb: int
    unzipped_mb: float
    import_cpu_s: float


class AwsCost(Saved):
    NAME = "aws-cost"
    machine: str
    check: OneCheck
    idle_hour: dict[str, float]
    alarms: int
    dashboards: int
    secrets: int
    api_requests_per_s: int
    starts: dict[str, Start]

    def markdown(self) -> str:
        return f"{one_check(self)}\n\n{headline(self)}"


def check_usd(cost: AwsCost) -> float:
    return billing.dollars(cost.check.usage)


def idle_usd(cost: AwsCost) -> dict[str, float]:
    return {
        "Dashboard": cost.dashboards * billing.DASHBOARD_MONTH,
        f"{cost.alarms} alarms": cost.alarms * billing.ALARM_MONTH,
        f"{IDLE_METRICS} metrics": IDLE_METRICS * billing.METRIC_MONTH,
        "Secrets": cost.secrets * billing.SECRET_MONTH,
        "Sweep, canary and retention runs": HOURS_A_MONTH * billing.dollars(cost.idle_hour),
    }


def headline(cost: AwsCost) -> str:
    workflow_s = sum(seconds for name, seconds in cost.check.billed_s.items() if name != "api")
    return (
        f"On AWS an unchanged 12 MP photo is estimated at ${check_usd(cost):.6f} and {workflow_s:.1f} s of Lambda "
        f"time, and an idle installation at ${sum(idle_usd(cost).values()):.2f} a month."
    )


def one_check(cost: AwsCost) -> str:
    rows = [
        (item, f"{amount:.3g}", f"{1e6 * billing.PRICES[item] * amount:.1f}")
        for item, amount in cost.check.usage.items()
        if amount
    ]
    return table(
        ("Item", "Count", "Millionths of a dollar"), [*rows, ("**In all**", "", f"**{1e6 * check_usd(cost):.0f}**")]
    )


def times(cost: AwsCost) -> str:
    check = cost.check
    rows = [(name, f"{check.cpu_s[name]:.2f}", f"{check.billed_s[name]:.2f}") for name in check.cpu_s]
    return table(("Function, all its calls for one check", "CPU s, measured", "Billed s, estimated"), rows)


def method(cost: AwsCost) -> str:
    return (
        f"The mean of {cost.check.photos} re-shots of a drawn wall, each a 12 MP JPEG of "
        f"{cost.check.photo_bytes / 1e6:.1f} MB, on one thread ({cost.machine}). Assumed: Graviton2 takes "
        f"{billing.GRAVITON_SLOWDOWN:g} times that CPU time, and a function below {billing.ONE_CPU_MB:,} MB longer in "
        f"proportion; DynamoDB answers in {1000 * billing.WAIT_S['dynamodb']:.0f} ms; S3 answers in "
        f"{1000 * billing.WAIT_S['s3']:.0f} ms and moves {billing.S3_BYTES_PER_S / 1e6:.0f} MB/s; the sender polls "
        f"{billing.POLLS} times; X-Ray traces every execution."
    )


def idle(cost: AwsCost) -> str:
    items = idle_usd(cost)
    rows = [(item, f"{usd:.2f}") for item, usd in items.items()]
    return table(("Item", "Dollars a month"), [*rows, ("**In all**", f"**{sum(items.values()):.2f}**")])


def monthly(cost: AwsCost) -> str:
    check = cost.check
    stored_usd = (check.blob_bytes * billing.S3_GB_MONTH + check.table_bytes * billing.TABLE_GB_MONTH) / 2**30
    costs = {
        "Checks": [volume * check_usd(cost) for volume in VOLUMES],
        "Idle": [sum(idle_usd(cost).values())] * len(VOLUMES),
        "Metrics of outcomes and stages, at most": [BUSY_METRICS * billing.METRIC_MONTH] * len(VOLUMES),
    }
    costs["**In all, without storage**"] = [sum(column) for column in zip(*costs.values(), strict=True)]
    kept = f"{check.blob_bytes / 1e6:.1f} MB and {check.table_bytes / 1e3:.0f} KB a check"
    costs[f"Storage, for each month's checks that are kept ({kept})"] = [volume * stored_usd for volume in VOLUMES]
    rows = [(item, *(f"{usd:,.2f}" for usd in each)) for item, each in costs.items()]
    return table(("Dollars a month", *(f"{volume:,} checks" for volume in VOLUMES)), rows)


def quotas(cost: AwsCost) -> str:
    usage, busy_s = cost.check.usage, sum(cost.check.billed_s.values())
    checks_per_s = {
        "Lambda concurrency of 10, as a new account may have": 10 / busy_s,
        f"The stack's own API throttle, {cost.api_requests_per_s} requests a second": (
            cost.api_requests_per_s / usage["HTTP API requests"]
        ),
        "Step Functions, 150 starts a second in the smaller regions": 150.0,
        "Step Functions, 800 transitions a second in the smaller regions": 800 / usage["Step Functions transitions"],
        "DynamoDB, 1,000 write units a second in the timers' partition, 4 a check": 250.0,
        "Lambda concurrency of 1,000, the usual default": 1000 / busy_s,
    }
    rows = [(quota, f"{rate:,.0f}") for quota, rate in sorted(checks_per_s.items(), key=lambda each: each[1])]
    return table(("Quota, the first to bind on top", "Checks a second"), rows)


def retention_limit(_: AwsCost) -> str:
    return f"Retention keeps up with {CHECKS_PER_RUN * HOURS_A_MONTH:,} checks a month; past that, photos stay longer."


def starts(cost: AwsCost) -> str:
    rows = [
        (name, each.memory_mb, f"{each.unzipped_mb:.0f}", f"{each.import_cpu_s:.2f}")
        for name, each in cost.starts.items()
    ]
    return table(("Function", "Memory, MB", "Unzipped with bytecode, MB of 262", "Import and set-up, CPU s"), rows)
