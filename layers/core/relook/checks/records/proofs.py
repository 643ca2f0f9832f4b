"""What a check holds beside its comparison: a model's opinion, and in a job what it is to prove."""

from enum import StrEnum

from relook.model.records import Hazard
from relook.platform.i18n import Language
from relook.platform.records import Value


class Purpose(StrEnum):
    FIRST_PHOTO = "first_photo"
    STEP = "step"
    ATTESTATION = "attestation"  # these two have no photo
    ALARM = "alarm"


class Work(StrEnum):
    """What OpenCV found where the work was to be done."""

    UNSEEN = "unseen"  # the photo was refused, or the look failed
    UNCHANGED = "unchanged"
    UNALIGNED = "unaligned"  # the photo is usable, but cannot be laid on the one before
    UNSURE = "unsure"
    CHANGED = "changed"


class Proof(Value):
    purpose: Purpose
    step: int = 0  # counted from 1
    claim: str = ""  # for an alarm, what is wrong
    language: Language = "en"
    keep: tuple[str, ...] = ()  # the step's keep zones, drawn or not
    hazards: tuple[Hazard, ...] = ()  # named by whoever raised an alarm

    work: Work = Work.UNSEEN
    kept: tuple[str, ...] = ()  # keep zones that were compared and are unchanged
    disturbed: tuple[str, ...] = ()
    new_writing: bool = False  # in this photo or since the job began; a model may take it for an instruction
    ticked: tuple[str, ...] = ()  # what the person who answered its review vouched for
