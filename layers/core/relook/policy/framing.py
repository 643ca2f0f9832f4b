"""How much of each watched area a photo must show, and which way to move when it shows too little."""

from typing import TYPE_CHECKING

from relook.messages import Message
from relook.policy.ledger import Ledger, Refusal, Thresholds
from relook.results import Role

if TYPE_CHECKING:
    from relook.vision.coverage import Framing

OFF_CENTRE = 0.08  # of the frame; less is not worth a word
TOO_LARGE = 1.15


class FramingPolicy(Thresholds):
    min_watched_share: float = 0.7  # of a whole frame or a watch zone: a hand-held re-shot always loses some rim
    min_strict_share: float = 0.9  # of a work, keep or critical zone
    min_framed_share: float = 0.6  # of a whole frame; with this much, a second shot may make up the rest
    # For a verdict, so many of the textured cells must look alike. Fewer will do if the usual token distance is low,
    # though tokens alone will not: two walls of one pattern have the same tokens.
    min_agreement: float = 0.65  # close re-shots start at 0.7
    min_agreement_with_tokens: float = 0.4
    max_usual_distance: float = 0.16  # another day's sun stays under this; night and snow do not
    # Where the pixels do not line up, a place still counts as compared if its tokens are near, and if some
    # of the texture around it agrees. Unrelated textures agree in about a sixth of their cells.
    max_compared_distance: float = 0.25
    min_local_agreement: float = 0.28
    max_unlike_share: float = 0.07  # of the frame, in one piece where less agrees; more is a doubtful region
    min_outdoor_odds: float = 0.5  # sky, foliage and water need not be compared, unless a zone watches them
    min_searched_share: float = 0.35  # a change in this much of a whole frame is reported, though `same` needs more
    min_span: float = 0.4  # of the photo that the baseline must span, or small changes are lost


def share_floor(role: Role, policy: FramingPolicy) -> float:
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
    x, y = (each - 0.5 for each in framing.middle_xy)
    worth_a_word = max(OFF_CENTRE, abs(x) / 3, abs(y) / 3)
    turns = []
    if abs(y) > worth_a_word:
        turns.append(Message("down") if y > 0 else Message("up"))
    if abs(x) > worth_a_word:
        turns.append(Message("to the right") if x > 0 else Message("to the left"))
    if not turns:
        return Message("Step back.")
    way = turns[0] if len(turns) == 1 else Message("{first} and {second}", first=turns[0], second=turns[1])
    if framing.span > TOO_LARGE:
        return Message("Step back and aim {way}.", way=way)
    return Message("Aim more {way}.", way=way)
