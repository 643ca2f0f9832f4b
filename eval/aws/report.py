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

    sent: int
    photos: int  # those of them that passed as unchanged, over which the means are taken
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
    with_weights_cpu_s: float | None  # None for a function that has no weights


class AwsCost(Saved):
    NAME = "aws-cost"
    machine: str
    checks: dict[str, OneCheck]  # by the kind of photo
    idle_hour: dict[str, float]
    alarms: int
    dashboards: int
    secrets: int
    api_requests_per_s: int
    starts: dict[str, Start]

    @property
    def dearest(self) -> OneCheck:
        return max(self.checks.values(), key=check_usd)

    def markdown(self) -> str:
        return f"{one_check(self)}\n\n{times(self)}\n\n{method(self)}\n\n{headline(self)}"


def check_usd(check: OneCheck) -> float:
    return billing.dollars(check.usage)


def idle_usd(cost: AwsCost) -> dict[str, float]:
    return {
        "Dashboard": cost.dashboards * billing.DASHBOARD_MONTH,
        f"{cost.alarms} alarms": cost.alarms * billing.ALARM_MONTH,
        f"{IDLE_METRICS} metrics": IDLE_METRICS * billing.METRIC_MONTH,
        "Secrets": cost.secrets * billing.SECRET_MONTH,
        "Sweep, canary and retention runs": HOURS_A_MONTH * billing.dollars(cost.idle_hour),
    }


def headline(cost: AwsCost) -> str:
    workflow_s = sum(seconds for name, seconds in cost.dearest.billed_s.items() if name != "api")
    return (
        f"On AWS a real 12 MP photo that passes as unchanged is estimated at ${check_usd(cost.dearest):.6f} and "
        f"{workflow_s:.1f} s of Lambda time, and an idle installation at ${sum(idle_usd(cost).values()):.2f} a month."
    )


def one_check(cost: AwsCost) -> str:
    def cells(item: str, check: OneCheck) -> tuple[str, str]:
        return f"{check.usage[item]:.3g}", f"{1e6 * billing.PRICES[item] * check.usage[item]:.1f}"

    checks = cost.checks.values()
    used = [item for item in billing.PRICES if any(check.usage[item] for check in checks)]
    rows = [(item, *(cell for check in checks for cell in cells(item, check))) for item in used]
    totals = (cell for check in checks for cell in ("", f"**{1e6 * check_usd(check):.0f}**"))
    heads = (head for name in cost.checks for head in (f"{name}: count", "Millionths of a dollar"))
    return table(("Item", *heads), [*rows, ("**In all**", *totals)])


def times(cost: AwsCost) -> str:
    checks = cost.checks.values()
    rows = [
        (name, *(f"{seconds[name]:.2f}" for check in checks for seconds in (check.cpu_s, check.billed_s)))
        for name in cost.dearest.cpu_s
    ]
    heads = (head for name in cost.checks for head in (f"{name}: CPU s, measured", "Billed s, estimated"))
    return table(("Function, all its calls for one check", *heads), rows)


def method(cost: AwsCost) -> str:
    counts = "; ".join(
        f"{name.lower()}, {check.photos} of {check.sent}, of {check.photo_bytes / 1e6:.1f} MB each"
        for name, check in cost.checks.items()
    )
    return (
        f"The means of the held-out unchanged photos that passed at the first shot: {counts}. Each was enlarged to a "
        f"12 MP JPEG, and compared on one thread ({cost.machine}). Assumed: Graviton2 takes "
        f"{billing.GRAVITON_SLOWDOWN:g} times that CPU time, and a function below {billing.ONE_CPU_MB:,} MB longer in "
        f"proportion; DynamoDB answers in {1000 * billing.WAIT_S['dynamodb']:.0f} ms; S3 answers in "
        f"{1000 * billing.WAIT_S['s3']:.0f} ms and moves {billing.S3_BYTES_PER_S / 1e6:.0f} MB/s; the phone polls "
        f"{billing.POLLS} times; X-Ray traces every execution."
    )


def idle(cost: AwsCost) -> str:
    items = idle_usd(cost)
    rows = [(item, f"{usd:.2f}") for item, usd in items.items()]
    return table(("Item", "Dollars a month"), [*rows, ("**In all**", f"**{sum(items.values()):.2f}**")])


def monthly(cost: AwsCost) -> str:
    check = cost.dearest
    stored_usd = (check.blob_bytes * billing.S3_GB_MONTH + check.table_bytes * billing.TABLE_GB_MONTH) / 2**30
    costs = {
        "Checks": [volume * check_usd(check) for volume in VOLUMES],
        "Idle": [sum(idle_usd(cost).values())] * len(VOLUMES),
        "Metrics of outcomes and stages, at most": [BUSY_METRICS * billing.METRIC_MONTH] * len(VOLUMES),
    }
    costs["**In all, without storage**"] = [sum(column) for column in zip(*costs.values(), strict=True)]
    kept = f"{check.blob_bytes / 1e6:.1f} MB and {check.table_bytes / 1e3:.0f} KB a check"
    costs[f"Storage, for each month's checks that are kept ({kept})"] = [volume * stored_usd for volume in VOLUMES]
    rows = [(item, *(f"{usd:,.2f}" for usd in each)) for item, each in costs.items()]
    return table(("Dollars a month", *(f"{volume:,} checks" for volume in VOLUMES)), rows)


def quotas(cost: AwsCost) -> str:
    usage, busy_s = cost.dearest.usage, sum(cost.dearest.billed_s.values())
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
    def seconds(cpu_s: float | None) -> str:
        return "" if cpu_s is None else f"{cpu_s:.2f}"

    rows = [
        (name, each.memory_mb, f"{each.unzipped_mb:.0f}", seconds(each.import_cpu_s), seconds(each.with_weights_cpu_s))
        for name, each in cost.starts.items()
    ]
    sizes = ("Function", "Memory, MB", "Unzipped with bytecode, MB of 262")
    return table((*sizes, "Import and set-up, CPU s", "With the weights loaded, CPU s"), rows)
