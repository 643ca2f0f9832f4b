"""What comparing two sets of photos answers. Plain values, so that pages and PDFs need no OpenCV to read them."""

from datetime import datetime
from functools import cached_property
from typing import Any, Literal, NamedTuple

from pydantic import Field

from relook.messages import MessageStr
from relook.platform.records import Value, derived_id
from relook.results import Comparison, Region, Verdict

Side = Literal["before", "after"]
SIDES: tuple[Side, ...] = ("before", "after")


class PhotoFile(Value):
    """One file of a set."""

    side: Side
    name: str
    sha256: str = Field(default="", description="Empty if the file could not be opened.")
    taken_at: datetime | None = Field(default=None, description="From the photo. With no zone, the camera's own clock.")
    modified_at: datetime | None = Field(default=None, description="The file's own time, which copying may reset.")
    fault: MessageStr = Field(default="", description="Why it could not be read as a photo.")


class Pair(Value):
    """An after-photo, compared with the before-photo that it shows."""

    before: str
    after: str
    also_before: tuple[str, ...] = Field(description="Other before-photos of that place, with which it was compared.")
    comparison: Comparison


class LookAlike(Value):
    """An after-photo that was left unpaired, because it may show any of these before-photos or a thing like them."""

    after: str
    before: tuple[str, ...]


class Change(NamedTuple):
    """One region of a pair. Its `id` is the pair's number and the region's, such as P2-1."""

    id: str
    pair: Pair
    number: int
    region: Region


class SetComparison(Value):
    """Two sets of photos, compared. Every file is in a pair, in `only_before` or `only_after`, or `unreadable`."""

    pairs: tuple[Pair, ...] = Field(description="Changes first, and the most severe of them first.")
    only_before: tuple[str, ...] = Field(description="Not shot again, or not known to be.")
    only_after: tuple[str, ...] = Field(description="New, or among `look_alikes`.")
    look_alikes: tuple[LookAlike, ...]
    files: tuple[PhotoFile, ...]

    @property
    def unreadable(self) -> list[PhotoFile]:
        return [file for file in self.files if file.fault]

    @property
    def verdict(self) -> Verdict:
        """`changed` if any pair is, `same` if every photo is in a pair that is, and otherwise `unsure`."""
        verdicts = {pair.comparison.verdict for pair in self.pairs}
        if Verdict.CHANGED in verdicts:
            return Verdict.CHANGED
        left_out = self.only_before or self.only_after or self.unreadable
        return Verdict.SAME if verdicts == {Verdict.SAME} and not left_out else Verdict.UNSURE

    @property
    def changes(self) -> list[Change]:
        """Every sure or doubtful region."""
        return [
            Change(f"P{pair_number}-{number}", pair, number, region)
            for pair_number, pair in enumerate(self.pairs, 1)
            for number, region in enumerate(pair.comparison.regions, 1)
        ]

    def file(self, side: Side, name: str) -> PhotoFile:
        return self._files_by_name[side, name]

    @cached_property
    def _files_by_name(self) -> dict[tuple[Side, str], PhotoFile]:
        return {(file.side, file.name): file for file in self.files}

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain JSON values, as `relook compare --json` prints them."""
        pairs = [
            pair.model_dump(mode="json", exclude={"comparison"}) | pair.comparison.to_dict() for pair in self.pairs
        ]
        unreadable = [file.model_dump(include={"side", "name", "fault"}, mode="json") for file in self.unreadable]
        rest = self.model_dump(mode="json", exclude={"pairs"})
        return {"verdict": self.verdict.value, "pairs": pairs, **rest, "unreadable": unreadable}


def picture_name(side: Side, name: str, region: int = 0) -> str:
    """The name of a file's picture: its pair's if it is a paired after-photo, or the close-up of one of its regions."""
    return f"{derived_id(side, name)}-{region}.jpg"
