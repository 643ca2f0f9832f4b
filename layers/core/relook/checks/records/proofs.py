"""What a check holds beside its comparison: a model's opinion, and in a job what it is to prove."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field

from relook.model.records import Hazard
from relook.platform.i18n import Language
from relook.platform.records import OMITTED_IF_EMPTY, Value
from relook.zones import MAX_ZONES, Zone

PHOTO_PATTERN = r"^[0-9a-f]{32}$"  # of a reference photo's id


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


class Reference(Value):
    """A template's own photo, with the places of its plan drawn on it."""

    photo: str = Field(pattern=PHOTO_PATTERN, description="From `POST /api/job-templates/photos`.")
    places: tuple[Zone, ...] = Field(default=(), max_length=MAX_ZONES, description="Each has a place's name.")

    @property
    def picture_key(self) -> str:
        return f"pictures/template-{self.photo}.jpg"


class Proof(Value):
    purpose: Purpose
    step: int = 0  # counted from 1
    claim: str = ""  # for an alarm, what is wrong
    language: Language = "en"
    keep: tuple[str, ...] = ()  # the step's keep zones, drawn or not
    hazards: tuple[Hazard, ...] = ()  # named by whoever raised an alarm
    sign_off: Annotated[bool, OMITTED_IF_EMPTY] = False  # a supervisor judges this photo, as the before or the after
    reference: Annotated[Reference | None, OMITTED_IF_EMPTY] = None  # whose places a first photo is to be given

    work: Work = Work.UNSEEN
    kept: tuple[str, ...] = ()  # keep zones that were compared and are unchanged
    disturbed: tuple[str, ...] = ()
    carried: Annotated[tuple[Zone, ...], OMITTED_IF_EMPTY] = ()  # those of the reference's places that were found
    new_writing: bool = False  # in this photo or since the job began; a model may take it for an instruction
    ticked: tuple[str, ...] = ()  # what the person who answered its review vouched for
