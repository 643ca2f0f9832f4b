"""How much of each watched area a photo must show, and which way to move when it shows too little."""

from typing import TYPE_CHECKING

from relook.messages import Message
from relook.policy.ledger import Ledger, Refusal, Thresholds
from relook.results import Role

if TYPE_CHECKING:
    from relook.vision.coverage import Framing

# How far off the middle, as a share of the frame, an area must lie for the advice to name a direction.
OFF_CENTRE = 0.08
# An area that spans more than this many frames does not fit, so the advice is to step back.
TOO_LARGE = 1.15


class FramingPolicy(Thresholds):
    # The least share of a whole frame, or of a watch zone, that must be compared for `same`. A hand-held re-shot always
    # loses some rim.
    min_watched_share: float = 0.7
    # The least share of a work, keep or critical zone that must be in the picture and compared.
    min_strict_share: float = 0.9
    # The least share of a whole frame that must be in the picture, or else it is retaken. With this much, a second shot
    # may make up the rest.
    min_framed_share: float = 0.6
    # The least share of the textured cells that must look alike for a sure verdict. Close re-shots start at 0.7.
    min_agreement: float = 0.65
    # The smaller share of alike cells that will do if the DINOv2 tokens are within `max_usual_distance`. Tokens alone
    # will not do: two walls of one pattern have the same tokens.
    min_agreement_with_tokens: float = 0.4
    # The most that the tokens may usually differ, as a cosine distance, for that smaller share to do. Another day's sun
    # stays under this; night and snow do not.
    max_usual_distance: float = 0.16
    # A spot whose pixels do not line up still counts as compared if its token's cosine distance is at most this, and
    # `min_local_agreement` holds.
    max_compared_distance: float = 0.25
    # The least share of the textured cells around such a spot that must look alike. Unrelated textures agree in about a
    # sixth.
    min_local_agreement: float = 0.28
    # The largest piece with another texture than the baseline's, as a share of the frame. A larger one is a doubtful
    # region.
    max_unlike_share: float = 0.07
    # From this probability on, a spot is sky, foliage or water. It need not be compared, unless a zone watches it.
    min_outdoor_odds: float = 0.5
    # The least share of a whole frame that must be in the picture for it to be searched for changes. `same` needs more.
    min_searched_share: float = 0.35
    # The least share of the photo's width or height that the baseline must span. From further away, small changes are
    # lost.
    min_span: float = 0.4


def share_floor(role: Role, policy: FramingPolicy) -> float:
    """The least share of a zone with this role that must be compared."""
    return policy.min_watched_share if role is Role.WATCH else policy.min_strict_share


def judge_distance(whole: "Framing", policy: FramingPolicy, ledger: Ledger) -> Refusal | None:
    if ledger.at_least("baseline_span", whole.span, policy.min_span, "near_enough", "too_far"):
        return None
    return Refusal("too_far", "The subject is too small in the picture. Step closer.")


def judge_framing(label: str, framing: "Framing", floor: float, ledger: Ledger) -> Refusal | None:
    if ledger.at_least(f"in_frame_share{label}", framing.in_frame_share, floor, "in_frame", "out_of_frame"):
        return None
    instruction = Message("Part of what is watched is out of the picture. {advice}", advice=_how_to_aim(framing))
    return Refusal("out_of_frame", instruction)


def compared_enough(label: str, share: float, floor: float, ledger: Ledger) -> bool:
    return ledger.at_least(f"compared_share{label}", share, floor, "compared", "partly_hidden")


def alike_enough(agreement: float, usual_distance: float, policy: FramingPolicy, ledger: Ledger) -> bool:
    """Whether the two were taken in like enough conditions for a verdict. Night against day is not."""
    if ledger.at_least("agreement", agreement, policy.min_agreement, "alike", "unlike"):
        return True
    if not ledger.at_least("agreement", agreement, policy.min_agreement_with_tokens, "partly_alike", "partly_hidden"):
        return False
    return ledger.at_most("usual_distance", usual_distance, policy.max_usual_distance, "alike", "partly_hidden")


def nothing_large_unlike(unlike_share: float, policy: FramingPolicy, ledger: Ledger) -> bool:
    return ledger.at_most("unlike_share", unlike_share, policy.max_unlike_share, "alike", "doubtful")


def _how_to_aim(framing: "Framing") -> Message:
    """Advice on which way to move the camera, so that the area comes into the picture."""
    x, y = (each - 0.5 for each in framing.middle_xy)
    least_offset = max(OFF_CENTRE, abs(x) / 3, abs(y) / 3)
    turns = []
    if abs(y) > least_offset:
        turns.append(Message("down") if y > 0 else Message("up"))
    if abs(x) > least_offset:
        turns.append(Message("to the right") if x > 0 else Message("to the left"))
    if not turns:
        return Message("Step back.")
    way = turns[0] if len(turns) == 1 else Message("{first} and {second}", first=turns[0], second=turns[1])
    if framing.span > TOO_LARGE:
        return Message("Step back and aim {way}.", way=way)
    return Message("Aim more {way}.", way=way)
