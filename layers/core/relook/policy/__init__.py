"""Every threshold and rule: measurements in, decisions out. Nothing here imports OpenCV.

Each module holds one group of thresholds, with the reason for each value, and the rules that read them.
A subject overrides any of them by name: `Policy.model_validate({"change": {"changed_score": 0.9}})`.
"""

from pathlib import Path

from pydantic import TypeAdapter

from relook.platform.errors import BadInput
from relook.platform.inputs import read_json
from relook.policy.alignment import AlignmentPolicy
from relook.policy.change import ChangePolicy, VerifierPolicy
from relook.policy.framing import FramingPolicy
from relook.policy.identity import IdentityPolicy
from relook.policy.job_steps import GatePolicy
from relook.policy.kinds import KindsPolicy, SeverityPolicy
from relook.policy.ledger import Thresholds
from relook.policy.pairing import PairingPolicy
from relook.policy.parts import PartsPolicy
from relook.policy.quality import QualityPolicy
from relook.policy.resend import ResendPolicy
from relook.policy.review import CapturePolicy, IgnoringPolicy, ReviewPolicy
from relook.policy.sequence import SequencePolicy
from relook.policy.station import StationPolicy
from relook.policy.thermal import ThermalPolicy
from relook.zones import ZONES, Zone


class Policy(Thresholds):
    """All the thresholds, by group."""

    resend: ResendPolicy = ResendPolicy()
    identity: IdentityPolicy = IdentityPolicy()
    pairing: PairingPolicy = PairingPolicy()
    sequence: SequencePolicy = SequencePolicy()
    quality: QualityPolicy = QualityPolicy()
    alignment: AlignmentPolicy = AlignmentPolicy()
    framing: FramingPolicy = FramingPolicy()
    change: ChangePolicy = ChangePolicy()
    verifier: VerifierPolicy = VerifierPolicy()
    kinds: KindsPolicy = KindsPolicy()
    severity: SeverityPolicy = SeverityPolicy()
    thermal: ThermalPolicy = ThermalPolicy()
    review: ReviewPolicy = ReviewPolicy()
    capture: CapturePolicy = CapturePolicy()
    station: StationPolicy = StationPolicy()
    gate: GatePolicy = GatePolicy()
    ignoring: IgnoringPolicy = IgnoringPolicy()
    parts: PartsPolicy = PartsPolicy()


def read_zones(path: Path) -> tuple[Zone, ...]:
    return read_json(path, ZONES, "zone")


def read_policy(path: Path) -> Policy:
    policy = read_json(path, TypeAdapter(Policy))
    try:
        policy.parts.ensure_ordered()
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from error
    return policy
