"""Examining an AWS account and region, before a deploy or after it."""

from collections.abc import Callable, Iterator, Mapping
from datetime import timedelta
from email.utils import parsedate_to_datetime

from boto3 import Session
from botocore.exceptions import ClientError

from relook.admin.doctor.results import Result, examine, fault, unchecked, warning
from relook.model.settings import DEFAULT_BEDROCK_MODEL, NO_MODEL
from relook.platform.backends import utc_now
from relook.platform.backends.aws.clients import code_of
from relook.platform.backends.aws.regions import WITH_BUDGETS, WITH_TAGGED_PROFILES

_DENIED = {"AccessDenied", "AccessDeniedException", "AuthorizationError"}
_LARGEST_SKEW = timedelta(minutes=5)  # AWS refuses a signature that is further off
_ENOUGH_AT_ONCE = 50  # functions: a few phones, their checks, and the sweep


def examine_account(session: Session, parameters: Mapping[str, str]) -> Iterator[Result]:
    """Examines the account for a stack with these parameters. One that is left out has its default."""
    wants_budget, on_bedrock = parameters.get("BudgetUsd") != "0", bool(bedrock_model(parameters))
    yield examine_on_aws("clock", lambda: _clock(session))
    yield examine("region", lambda: _region(session.region_name, wants_budget, on_bedrock))
    yield examine_on_aws("quota", lambda: _quota(session))


def bedrock_model(parameters: Mapping[str, str]) -> str:
    """The inference profile that a stack with these parameters calls. Empty if it calls none."""
    model = parameters.get("Model", DEFAULT_BEDROCK_MODEL)
    return "" if model == NO_MODEL or parameters.get("ModelUrl") else model


def examine_on_aws(name: str, examination: Callable[[], str]) -> Result:
    """As `examine`, but a right that the caller lacks is no fault of the installation."""

    def as_far_as_allowed() -> str:
        try:
            return examination()
        except ClientError as error:
            if code_of(error) not in _DENIED:
                raise
            found = f"These credentials may not call {error.operation_name}."
            raise unchecked(found, "Run `relook doctor --stack NAME` as an administrator of the account.") from None

    return examine(name, as_far_as_allowed)


def _clock(session: Session) -> str:
    try:
        headers = session.client("sts").get_caller_identity()["ResponseMetadata"]["HTTPHeaders"]
    except ClientError as error:  # a wrong clock is one cause of it, and the refusal has AWS's time too
        headers = error.response["ResponseMetadata"]["HTTPHeaders"]
    skew = abs(utc_now() - parsedate_to_datetime(headers["date"]))
    found = f"This machine's clock is {skew.total_seconds():.0f} s from AWS's."
    if skew > _LARGEST_SKEW:
        raise fault(found, "Turn on network time (NTP).")
    return found


def _region(region: str, wants_budget: bool, on_bedrock: bool) -> str:
    lacks, mends = [], []
    if wants_budget and region not in WITH_BUDGETS:
        lacks.append("a budget, so nobody is warned of the bill")
        mends.append("Make a budget in the Billing console, and deploy with BUDGET=0.")
    if on_bedrock and region not in WITH_TAGGED_PROFILES:
        lacks.append("a tagged inference profile, so the model's cost is not tagged")
        mends.append("`relook model usage` shows the model's cost.")
    if lacks:
        raise warning(f"In {region} a stack cannot make {'; nor '.join(lacks)}.", " ".join(mends))
    return f"{region} has all that the stack needs."


def _quota(session: Session) -> str:
    most = session.client("lambda").get_account_settings()["AccountLimit"]["ConcurrentExecutions"]
    if most < _ENOUGH_AT_ONCE:
        raise warning(
            f"Only {most} functions may run at once, so pages fail when several people work.",
            "In Service Quotas, under AWS Lambda, ask for 1,000 concurrent executions. It costs nothing.",
        )
    return f"{most} functions may run at once."
