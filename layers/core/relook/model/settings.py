"""Which model is asked, if any, from the environment. Cheap to import: no provider's library is loaded here."""

import os

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, SecretStr, ValidationError

from relook.model.records import Cap, Usage
from relook.platform.backends import Backend
from relook.platform.errors import install_advice

# The cheapest current Claude. Its global profile can be called from any region that has Bedrock's Claude models.
DEFAULT_BEDROCK_MODEL = "global.anthropic.claude-haiku-5-5"
NO_MODEL = "none"  # as a stack's Model parameter
DEFAULT_USD_PER_MILLION = (0.10, 0.50)  # list prices of its input and its output tokens


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    model: str = Field(alias="RELOOK_MODEL")
    url: HttpUrl | None = Field(default=None, alias="RELOOK_MODEL_URL")  # unset means Bedrock
    key: SecretStr | None = Field(default=None, alias="RELOOK_MODEL_KEY")
    timeout_s: float = Field(default=30, gt=0, le=3600, alias="RELOOK_MODEL_TIMEOUT_S")
    usd_in: float | None = Field(default=None, ge=0, alias="RELOOK_MODEL_USD_IN")
    usd_out: float | None = Field(default=None, ge=0, alias="RELOOK_MODEL_USD_OUT")
    # More than a team uses, so that they stop only a fault or an abuse.
    daily_jobs: int = Field(default=50, ge=0, alias="RELOOK_DAILY_JOBS")
    daily_checks: int = Field(default=1000, ge=0, alias="RELOOK_DAILY_CHECKS")
    daily_turns: int = Field(default=300, ge=0, alias="RELOOK_DAILY_TURNS")

    @property
    def model_id(self) -> str:
        return DEFAULT_BEDROCK_MODEL if self.model == "bedrock" and not self.url else self.model

    @property
    def usd_per_million(self) -> tuple[float, float]:
        """The prices of input and output tokens. Unless set, one's own server is free and Bedrock costs the default."""
        usd_in, usd_out = (0.0, 0.0) if self.url else DEFAULT_USD_PER_MILLION
        return usd_in if self.usd_in is None else self.usd_in, usd_out if self.usd_out is None else self.usd_out

    def daily(self, cap: Cap) -> int:
        return {"jobs": self.daily_jobs, "checks": self.daily_checks, "turns": self.daily_turns}[cap]

    def priced(self, input_tokens: int, output_tokens: int) -> Usage:
        """The usage of so many tokens, with its cost."""
        usd_in, usd_out = self.usd_per_million
        return Usage(
            model=self.model_id.rpartition(":application-")[2],  # a profile's ARN holds the account's number
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            micro_usd=round(input_tokens * usd_in + output_tokens * usd_out),
        )


def configured() -> Settings | None:
    """The model's settings, or None if no model is set. Raises ValueError, naming the variable, if one is wrong."""
    names = (field.alias or "" for field in Settings.model_fields.values())
    given = {name: value for name in names if (value := os.environ.get(name, "").strip())}
    if "RELOOK_MODEL" not in given:
        return None
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        raise ValueError("; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())) from None


def require_ready() -> None:
    """Raises ValueError, with what to put right, if a model is set but cannot be used."""
    settings = configured()
    if settings is None and os.environ.get("RELOOK_MODEL_URL"):
        raise ValueError("RELOOK_MODEL_URL is set, so RELOOK_MODEL must name a model on that server.")
    if settings and (advice := install_advice("models")):
        raise ValueError(f"RELOOK_MODEL {advice}")


def has_model(backend: Backend) -> bool:
    return not backend.isolated and configured() is not None
