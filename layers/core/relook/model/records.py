"""What is stored about calls to a model: its opinions, what the calls used, and each day's count."""

from datetime import date
from enum import StrEnum
from typing import Literal

from relook.platform.backends.store import Key
from relook.platform.records import Record, Value


class Hazard(StrEnum):
    HEAT_DAMAGE = "heat_damage"
    SWELLING = "swelling"
    BARE_WIRE = "bare_wire"
    WET_WIRING = "wet_wiring"
    SMOKE = "smoke"


class Opinion(Value):
    """What a model said. It is advice: `jobs.gate` says when a pass counts."""

    verdict: str = ""  # pass, fail or stop of a step; same, changed or unsure of a region; empty with no answer
    reason: str  # the model's own words, or why there is no answer
    hazards: tuple[Hazard, ...] = ()
    same_place: bool | None = None
    model: str = ""

    @property
    def sees_hazard(self) -> bool:
        return self.verdict == "stop" or bool(self.hazards)


class Usage(Value):
    model: str = ""
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    micro_usd: int = 0  # millionths of a dollar, so that sums are exact

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            model=other.model or self.model,
            requests=self.requests + other.requests,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            micro_usd=self.micro_usd + other.micro_usd,
        )

    def facts(self) -> dict[str, str | int | bool]:
        """The usage as an event of a trace holds it."""
        return {
            "model": self.model,
            "model_requests": self.requests,
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "micro_usd": self.micro_usd,
        }


Cap = Literal["jobs", "checks", "turns"]


DAYS = Key("model-days", "")


class Day(Record):
    """One day's calls under one cap."""

    day: date
    cap: Cap
    calls: int = 0
    usage: Usage = Usage()

    @property
    def key(self) -> Key:
        return Key(DAYS.partition, f"{self.day.isoformat()}#{self.cap}")
