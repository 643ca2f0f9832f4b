"""When a difference in heat is a change, and how much it matters."""

from pydantic import Field

from relook.policy.change import ChangeLevel, judge_shift
from relook.policy.ledger import Ledger, Thresholds
from relook.results import Severity


class ThermalPolicy(Thresholds):
    """For pictures that hold temperatures. A rise is in kelvin, over what the weather did to the rest of the view.

    The classes are those of NETA's table for thermographic surveys of electrical equipment, with the same part on the
    baseline as the "similar component". Mechanical plant, buildings and solar panels have other tables.
    """

    # A rise or fall of more kelvin than this is doubtful. NETA calls 1 to 3 a possible deficiency, and most cameras are
    # rated to 2.
    doubtful_rise_k: float = Field(2, gt=0)
    # From this rise or fall in kelvin, a region has changed. NETA calls 4 to 15 a probable deficiency.
    changed_rise_k: float = Field(4, gt=0)
    # The severity of such a change.
    changed_severity: Severity = Severity.MEDIUM
    # Above this rise in kelvin, a region is severe. NETA calls it a major discrepancy.
    major_rise_k: float = Field(15, gt=0)
    # The severity of a major rise.
    major_severity: Severity = Severity.HIGH
    # A region that has risen is critical if it stands more kelvin than this over its surroundings. NETA says to repair
    # at once what is 40 over the air.
    critical_over_surroundings_k: float = Field(40, gt=0)
    # The most kelvin by which the weather may warm or cool the whole view. More is a change. NETA has equipment
    # monitored from 21 over the air.
    max_weather_k: float = Field(20, gt=0)
    # The most that the weather may multiply or divide the differences between the view's larger parts by.
    max_weather_gain: float = Field(1.4, ge=1)
    # The most kelvin by which the sun may warm one edge of the view more than its middle.
    max_weather_tilt_k: float = Field(4, ge=0)
    # The share of the contrast around a pixel that focus and the sensor's grid may add to it. Also for palettes.
    edge_share: float = Field(0.15, ge=0, le=1)
    # The least share of a whole frame that must be compared for `same`, once the camera's text and scale are left out.
    # They cover about a fifth. A zone needs its usual share.
    min_uncovered_share: float = Field(0.5, ge=0, le=1)
    # A warmer region that covers more than this share of the frame is a change, but no hot spot. Also for palettes.
    max_spot_share: float = Field(0.15, gt=0, le=1)


def judge_change(change_k: float, policy: ThermalPolicy, ledger: Ledger) -> ChangeLevel:
    """The level of a spot, from the least that it has risen or fallen by."""
    doubtful_share = policy.doubtful_rise_k / policy.changed_rise_k
    return judge_shift("heat_change_k", change_k, policy.changed_rise_k, doubtful_share, ledger)


def is_weather(usual_rise_k: float, policy: ThermalPolicy, ledger: Ledger) -> bool:
    """Whether the whole view has warmed or cooled by no more than the weather explains."""
    metric = "overall_rise_k" if usual_rise_k >= 0 else "overall_fall_k"
    return ledger.at_most(metric, abs(usual_rise_k), policy.max_weather_k, "weather", ChangeLevel.CHANGED)


def is_a_spot(area_share: float, policy: ThermalPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("warm_area_share", area_share, policy.max_spot_share, "spot", "wide")


def grade_rise(rise_k: float, over_surroundings_k: float, policy: ThermalPolicy, ledger: Ledger) -> Severity:
    """The severity of a region that has become warmer."""
    limit = policy.critical_over_surroundings_k
    if not ledger.at_most("over_surroundings_k", over_surroundings_k, limit, "below_critical", Severity.CRITICAL):
        return Severity.CRITICAL
    is_major = not ledger.at_most("peak_rise_k", rise_k, policy.major_rise_k, "probable", "major")
    return policy.major_severity if is_major else policy.changed_severity
