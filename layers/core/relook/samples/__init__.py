"""Sample subjects to try relook on. They are drawn by this package, not photographed, and each picture says so."""

from dataclasses import dataclass
from enum import IntEnum

from relook.messages import Message
from relook.results import Verdict


class Visit(IntEnum):
    """The shots of every sample, in walking order."""

    BASELINE = 0
    RETAKE = 1
    UNCHANGED = 2
    DAMAGE = 3
    FOREIGN_OBJECT = 4


@dataclass(frozen=True)
class SampleShot:
    slug: str
    title: str
    expected: Verdict  # against the baseline; for the foreign object, against the damage, once that is confirmed
    scene: str
    visit: Visit

    def jpeg(self) -> bytes:
        """The shot as a JPEG. It is drawn on demand, and is the same each time."""
        from relook.samples.shoot import shoot  # listing the samples must not load OpenCV

        return shoot(
            self.scene,
            self.visit,
            damaged=self.visit >= Visit.DAMAGE,
            foreign_object=self.visit >= Visit.FOREIGN_OBJECT,
            spoiled=self.visit is Visit.RETAKE,
        )


@dataclass(frozen=True)
class Sample:
    slug: str
    name: str
    thermal: bool
    shots: tuple[SampleShot, ...]


def _sample(slug: str, name: str, retake: str, damage: str, intruder: str, *, thermal: bool = False) -> Sample:
    shots = (
        SampleShot("baseline", Message("The baseline"), Verdict.SAME, slug, Visit.BASELINE),
        SampleShot("retake", retake, Verdict.RETAKE, slug, Visit.RETAKE),
        SampleShot("unchanged", Message("Another visit, nothing new"), Verdict.SAME, slug, Visit.UNCHANGED),
        SampleShot("damage", damage, Verdict.CHANGED, slug, Visit.DAMAGE),
        SampleShot("foreign-object", intruder, Verdict.CHANGED, slug, Visit.FOREIGN_OBJECT),
    )
    return Sample(slug, f"{name} (drawn sample)", thermal, shots)


SAMPLES = (
    _sample(
        "cracked-wall",
        "Rendered wall",
        Message("A shaken photo"),
        Message("A crack"),
        Message("A box left by the wall"),
    ),
    _sample(
        "rusting-tank", "Water tank", Message("Too dark"), Message("Rust at a seam"), Message("A can left by the tank")
    ),
    _sample(
        "solar-cracked-glass",
        "Solar panels, shed",
        Message("Out of focus"),
        Message("Cracked glass"),
        Message("A branch on the glass"),
    ),
    _sample(
        "solar-delamination",
        "Solar panels, garage",
        Message("Washed out"),
        Message("Delamination"),
        Message("A rag on the glass"),
    ),
    _sample(
        "solar-hot-spot",
        "Solar panels, thermal",
        Message("A shaken photo"),
        Message("A hot spot"),
        Message("A wet sack on the glass"),
        thermal=True,
    ),
)
