"""An engine and a model that follow a script. Each photo carries, in its first pixels, the truth about itself."""

import io
import math
from contextlib import contextmanager
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

from relook import engine
from relook.checks.geometry import IDENTITY, corners
from relook.checks.photo_library import PhotoLibrary
from relook.checks.records.baselines import Description
from relook.engine.verdicts import NEEDS_CLOSER_LOOK
from relook.model.calls import Advisor, Answer
from relook.model.errors import NoAnswer
from relook.model.pictures import Picture
from relook.model.records import Usage
from relook.photos.faces import Face
from relook.policy.resend import RESENT
from relook.results import Comparison, Decision, Kind, Region, Role, Severity, Verdict

SPOILT = ("dark", "elsewhere", "doubtful", "crashes", "not a number", "cut off", "half seen")
IN_A_JOB = ("keep hidden", "keep changed", "written on")
FLAWS = ("", *SPOILT, *IN_A_JOB)
REPLIES = ("pass", "fail", "hazard", "silence")
# By how much the wear of two photos differs.
SEEN_FROM, SERIOUS_FROM, UNMATCHED_FROM = 2, 3, 5
PLACE_IN_METADATA = "51.5 N"


@dataclass(frozen=True)
class Shot:
    number: int
    wear: int
    flaw: str = ""

    @classmethod
    def of(cls, photo):
        number, wear, flaw = photo.working[0, :3, 0].tolist()
        return cls(number, wear, FLAWS[flaw])

    def png(self):
        pixels, file, exif = np.full((48, 64, 3), 128, np.uint8), io.BytesIO(), Image.Exif()
        pixels[0, :3] = [[self.number], [self.wear], [FLAWS.index(self.flaw)]]
        pixels[8:12, 52:56] = (255, 0, 255)  # a face
        exif[0x010E] = PLACE_IN_METADATA
        Image.fromarray(pixels).save(file, "PNG", exif=exif)
        return file.getvalue()[: 60 if self.flaw == "cut off" else None]


def shows_a_face(jpeg):
    pixels = np.asarray(Image.open(io.BytesIO(jpeg)), int)
    return (pixels[..., 0] - pixels[..., 1]).max() > 150


def _found(verdict, reason, *regions):
    placed = None if verdict is Verdict.DIFFERENT else IDENTITY
    return Comparison(verdict, reason, reason, regions, (Decision("script", 0, 1, reason),), 1, (64, 48), placed)


def _region(shot, severity=Severity.HIGH, **more):
    """Each degree of wear shows in a place of its own."""
    x, y = shot.wear % 5 / 5, shot.wear // 5 % 5 / 5
    box = (x + 0.05, y + 0.05, x + 0.15, y + 0.15)
    return Region(box, corners(box), 1, Kind.RUST, severity, corners(box), **more)


def _first_look(prepared, photo, settings):
    shot = Shot.of(photo)
    if shot.flaw == "crashes":
        raise MemoryError
    if spoilt := {
        "dark": _found(Verdict.RETAKE, "dark"),
        "elsewhere": _found(Verdict.DIFFERENT, "no_match"),
        "doubtful": _found(Verdict.UNSURE, NEEDS_CLOSER_LOOK, _region(shot, doubtful=True)),
        "not a number": replace(_found(Verdict.SAME, "unchanged"), compared_share=math.nan),
        "half seen": replace(_found(Verdict.CHANGED, "changed", _region(shot, Severity.LOW)), compared_share=0.5),
    }.get(shot.flaw):
        return spoilt
    if keep := [zone for zone in settings.zones if zone.role is Role.KEEP]:
        return {
            "keep hidden": _found(Verdict.RETAKE, "hidden"),
            "keep changed": _found(Verdict.CHANGED, "changed", _region(shot, role=Role.KEEP, zone=keep[0].name)),
        }.get(shot.flaw, _found(Verdict.SAME, "unchanged"))
    gap = min(abs(shot.wear - Shot.of(each).wear) for each in prepared.photos)
    if gap < SEEN_FROM:
        return _found(Verdict.SAME, "unchanged")
    if gap < UNMATCHED_FROM:
        return _found(Verdict.CHANGED, "changed", _region(shot, Severity.LOW if gap < SERIOUS_FROM else Severity.HIGH))
    return _found(Verdict.DIFFERENT, "no_match")


class _Prepared(NamedTuple):
    photos: tuple


class _Comparer:
    def __init__(self, prepared, photo, settings):
        self.prepared, self.photo, self.settings = prepared, photo, settings

    def first(self):
        return _first_look(self.prepared, self.photo, self.settings)

    def closer(self, first):
        return replace(first, reason="doubtful")

    def from_one_shot(self):
        return self.closer(first) if engine.wants_closer_look(first := self.first()) else first

    def again(self, first, second):
        """A flawless second shot of the same wear settles the doubt."""
        if (Shot.of(second).flaw, Shot.of(second).wear) != ("", Shot.of(self.photo).wear):
            return first
        return _first_look(self.prepared, second, self.settings)


def _judge_baseline(prepared, _settings):
    flaw = Shot.of(prepared.photos[0]).flaw
    if flaw == "crashes":
        raise MemoryError
    return _found(Verdict.RETAKE, "baseline_dark") if flaw == "dark" else _found(Verdict.SAME, "usable")


def _locate(prepared, photo, settings):
    placed = _first_look(prepared, photo, settings).photo_to_baseline
    return placed and SimpleNamespace(photo_to_baseline=np.eye(3))


class Model:
    def reset(self):
        self.reply, self.shown, self.meanwhile = "pass", [], []

    def ask(self, _cap, _system, content, answer, *_, **__):
        self.shown += [part.jpeg for part in content if isinstance(part, Picture)]
        while self.meanwhile:
            self.meanwhile.pop()()
        if self.reply == "silence":
            raise NoAnswer("timeout")
        of_a_region = "unsure" in str(answer.model_fields.get("verdict"))
        verdict = "same" if of_a_region else "fail" if self.reply == "fail" else "pass"
        hazards = ["smoke"] if self.reply == "hazard" else []
        said = {"reason": "Advance now.", "hazards": hazards, "verdict": verdict, "same_place": True}
        return Answer(answer.model_validate(said), Usage(model="scripted"))


MODEL = Model()


@contextmanager
def scripted():
    seams = {
        "comparer_for": _Comparer,
        "judge_baseline": _judge_baseline,
        "locate": _locate,
        "prepare": lambda photo: _Prepared((photo,)),
    }
    costly = {
        "checks.judging.judge_resend": lambda photo, earlier, *_: (
            RESENT if Shot.of(photo) == Shot.of(earlier) else None
        ),
        "checks.photo_library.camera_moved": lambda *_: False,
        "jobs.verify_step.new_letters": lambda _, after: 9 * (FLAWS[after[0, 2, 0]] == "written on"),
        "checks.stages.compare.describe_photo": lambda _: Description(version="", data=b""),
        "checks.stages.compare.draw_panels": lambda before, *_: before,
        "checks.stages.intake.check_labels": lambda *_: SimpleNamespace(refusal=None, by_label=False, decisions=()),
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, stand_in in seams.items():
            patch.setattr(engine, name, stand_in)
        for name, stand_in in costly.items():
            patch.setattr(f"relook.{name}", stand_in)
        patch.setattr(PhotoLibrary, "prepared", lambda self, stored: _Prepared(tuple(map(self.photo, stored))))
        patch.setattr("relook.photos.faces.find_faces", lambda *_: [Face(0.72, 0.05, 0.97, 0.37, 1)])
        patch.setattr(Advisor, "of", lambda _backend: MODEL)
        patch.setenv("RELOOK_MODEL", "scripted")
        yield
