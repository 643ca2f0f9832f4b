"""What the executor will not do, whoever proposes it."""

from relook.parts.records.results import Act
from relook.parts.station.planning import Action, Situation, due_ending, remedies_left
from relook.photos.cameras import Control

_REMEDIES = (Act.CAPTURE, Act.ADJUST, Act.INSTRUCT)


def objection(situation: Situation, action: Action) -> str:
    """Empty if the action may be taken. Asking a person always may."""
    if action.act is Act.ASK_PERSON:
        return ""
    if action.act in (*_REMEDIES, Act.CLOSE_UP) and not situation.may_capture:
        return "the budget of captures is spent"
    if action.act in _REMEDIES:
        return _to_remedy(situation, action)
    if situation.bad_picture:
        return "the picture is not good"
    if action.act is Act.INSPECT:
        return "this picture has had its defect check" if situation.found else ""
    if situation.found is None:
        return "there has been no defect check"
    ending = due_ending(situation.found)
    if action.act is Act.CLOSE_UP:
        if Control.CLOSE_UP not in situation.controls:
            return "the camera takes no close-up"
        return "" if ending is None and situation.may_look_closer else "nothing is left to look closer at"
    if ending is action.act:
        return ""
    return "only a person closes a critical defect" if ending is Act.HOLD else "the defect check does not allow it"


def _to_remedy(situation: Situation, action: Action) -> str:
    if not situation.bad_picture:
        return "a good picture is not taken again"  # else a part could be retried until its defect is missed
    if action in situation.spent:
        return "that remedy has been tried"
    if action == Action(Act.CAPTURE) or action in remedies_left(situation):
        return ""
    return "that is no remedy of this camera's for the picture's first fault"
