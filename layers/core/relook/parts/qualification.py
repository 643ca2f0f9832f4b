"""Qualifying a part type on the server: its test parts, the task that scores them, and the plot of their scores."""

import math
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from html import escape

from pydantic import Field

from relook.messages import Message
from relook.parts.part_types import PartType, get_part_type, store_picture
from relook.parts.records.part_types import (
    MAX_SAMPLE_NAME_BYTES,
    MAX_SAMPLES,
    Qualification,
    Qualified,
    Sample,
    Samples,
    ScoredPart,
)
from relook.parts.references import calibration_record, ensure_references, store_upload
from relook.platform.access import Caller
from relook.platform.backends import Backend
from relook.platform.errors import Invalid, NotFound
from relook.platform.i18n import _
from relook.platform.limits import MAX_BYTES
from relook.platform.records import Value, find, retrying, save
from relook.platform.records.people import Access
from relook.platform.records.tasks import Task
from relook.platform.tasks import Needs, Work, start_task, task

_BOOKMARK_EVERY = 25  # parts


class NewSample(Value):
    good: bool
    name: str = Field(default="", max_length=255, description="Such as its file's. A long one is shortened.")


class _SampleOrder(NewSample):
    subject_id: str


@dataclass(frozen=True)
class QualificationDetails:
    """A part type's test parts, and the latest qualification if there is one."""

    samples: Samples
    qualification: Qualification | None
    current: bool  # nothing has changed since


def qualification_details(backend: Backend, part_type: PartType) -> QualificationDetails:
    samples = _samples(backend, part_type.subject.id)
    kept = find(backend.store, Qualified, Qualified.at(part_type.subject.id))
    if kept is None:
        return QualificationDetails(samples, None, current=False)
    return QualificationDetails(samples, kept.qualification, kept.revision == _revision(part_type, samples))


def start_adding_sample(backend: Backend, caller: Caller, subject_id: str, new: NewSample) -> Task:
    caller.require(Access.REVIEW)
    get_part_type(backend, caller, subject_id)
    _ensure_room(_samples(backend, subject_id).items, good=new.good)
    return start_task(backend, caller, add_sample, _SampleOrder(subject_id=subject_id, **dict(new)), upload=MAX_BYTES)


@task(Needs.VISION)
def add_sample(work: Work, order: _SampleOrder) -> None:
    """Adds the uploaded photo to the test parts. A picture that is there already gets the new label."""
    work.caller.require(Access.REVIEW)
    subject = get_part_type(work.backend, work.caller, order.subject_id).subject
    printable = "".join(filter(str.isprintable, order.name))
    name = printable.encode()[:MAX_SAMPLE_NAME_BYTES].decode(errors="ignore")
    sample = Sample(sha256=store_upload(work, subject.id), name=name, good=order.good)

    def attempt() -> None:
        samples = _samples(work.backend, subject.id)
        others = tuple(each for each in samples.items if each.sha256 != sample.sha256)
        _ensure_room(others, good=sample.good)
        save(work.backend.store, samples.but(items=(*others, sample)), unchanged=[subject])

    retrying(attempt)


def remove_samples(backend: Backend, caller: Caller, subject_id: str, sha256: str | None) -> None:
    """Removes one test part, or with None all of them."""
    caller.require(Access.REVIEW)
    subject = get_part_type(backend, caller, subject_id).subject

    def attempt() -> None:
        samples = _samples(backend, subject_id)
        left = tuple(each for each in samples.items if sha256 and each.sha256 != sha256)
        if sha256 and left == samples.items:
            raise NotFound("There is no such picture.")
        save(backend.store, samples.but(items=left), unchanged=[subject])

    retrying(attempt)


def start_qualifying(backend: Backend, caller: Caller, subject_id: str) -> Task:
    caller.require(Access.REVIEW)
    ensure_references(get_part_type(backend, caller, subject_id))
    return start_task(backend, caller, qualify, subject_id)


class _Bookmark(Value):
    revision: str
    parts: tuple[ScoredPart, ...]


@task(Needs.VISION)
def qualify(work: Work, subject_id: str) -> None:
    """Scores the references, the known defects and the test parts, and saves the qualification and the calibration."""
    from relook.parts.station import calibration, history

    backend, part_type = work.backend, get_part_type(work.backend, work.caller, subject_id)
    ensure_references(part_type)
    samples = _samples(backend, subject_id)
    revision, bookmark = _revision(part_type, samples), work.bookmark(_Bookmark)
    recipe = history.stored_recipe(backend.blobs, part_type.setup, part_type.subject.policy)
    scorer = calibration.Scorer(recipe)
    labelled = history.labelled_parts(backend.blobs, part_type.setup, samples, recipe)
    scored = list(bookmark.parts) if bookmark and bookmark.revision == revision else []
    for part in labelled[len(scored) :]:
        work.progress(len(scored), len(labelled))
        score, marked = scorer.score(part)
        scored.append(score.but(marked=store_picture(backend, subject_id, marked)) if marked else score)
        if len(scored) % _BOOKMARK_EVERY == 0:
            work.keep(_Bookmark(revision=revision, parts=tuple(scored)))
    qualification = calibration.qualification_of(recipe, scored)

    def attempt() -> None:
        now = get_part_type(backend, work.caller, subject_id)
        if old := find(backend.store, Qualified, Qualified.at(subject_id)):
            record = old.but(revision=revision, qualification=qualification)
        else:
            record = Qualified(subject_id=subject_id, revision=revision, qualification=qualification)
        calibrated = [calibration_record(backend, part_type, recipe)] if now.revision == part_type.revision else []
        save(backend.store, record, *calibrated, unchanged=[now.subject])

    retrying(attempt)


def _samples(backend: Backend, subject_id: str) -> Samples:
    return find(backend.store, Samples, Samples.at(subject_id)) or Samples(subject_id=subject_id)


def _revision(part_type: PartType, samples: Samples) -> str:
    return f"{part_type.revision} {samples.revision}"


def _ensure_room(samples: tuple[Sample, ...], *, good: bool) -> None:
    if sum(each.good == good for each in samples) >= MAX_SAMPLES:
        raise Invalid(
            Message("A part type has at most {most} good test parts, and as many bad ones.", most=MAX_SAMPLES)
        )


@dataclass(frozen=True)
class ScoreBin:
    """The parts whose scores are over `low`, and up to `high`."""

    low: float
    high: float
    good: int
    bad: int


def score_bins(qualification: Qualification, about: int) -> list[ScoreBin]:
    """About so many bins, even on a logarithmic scale. One ends at the present limit, so that none straddles it."""
    limit = qualification.present.limit
    scores = [(max(part.score, 0.01), part.good) for part in qualification.parts if part.score is not None]
    shown = [limit, (qualification.suggested or qualification.present).limit, *(score for score, _ in scores)]
    low, high = math.log(min(shown) / limit) - 0.1, math.log(max(shown) / limit) + 0.1
    step = (high - low) / about
    edges = [limit * math.exp(step * at) for at in range(math.floor(low / step), math.ceil(high / step) + 1)]
    counts = Counter((bisect_left(edges, score) - 1, good) for score, good in scores)
    return [ScoreBin(edges[at], edges[at + 1], counts[at, True], counts[at, False]) for at in range(len(edges) - 1)]


_WIDTH, _MARGIN, _AXIS_Y, _TALLEST_BAR = 480, 16, 130, 85
_GOOD_COLOUR, _BAD_COLOUR = "#1f9d55", "#dc4a41"
_TICKS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 1000, 10_000)


def score_plot(qualification: Qualification) -> str:
    """An SVG of two histograms on one logarithmic axis: good parts upward, bad parts downward, and the limits."""
    bins = score_bins(qualification, about=36)
    low, high = bins[0].low, bins[-1].high
    most = max(1, *(max(each.good, each.bad) for each in bins))

    def x_of(score: float) -> float:
        return round(_MARGIN + (_WIDTH - 2 * _MARGIN) * math.log(score / low) / math.log(high / low), 1)

    def text(x: float, y: int, words: str, anchor: str = "middle") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="currentColor">{escape(words)}</text>'

    def limit_line(limit: float, words: str, top: int, dashes: str) -> str:
        x = x_of(limit)
        line = f'<path d="M{x} {top}V{_AXIS_Y + _TALLEST_BAR + 20}" stroke="currentColor" stroke-dasharray="{dashes}"/>'
        return line + (text(x + 5, top + 11, words, "start") if x < _WIDTH / 2 else text(x - 5, top + 11, words, "end"))

    shapes = [f'<path d="M{_MARGIN} {_AXIS_Y}H{_WIDTH - _MARGIN}" stroke="currentColor"/>']
    for each in bins:
        for count, colour, direction in ((each.good, _GOOD_COLOUR, -1), (each.bad, _BAD_COLOUR, 1)):
            if count:
                height = direction * max(3, round(_TALLEST_BAR * count / most))
                outline = f"M{x_of(each.low)} {_AXIS_Y}v{height}H{x_of(each.high) - 1:.1f}V{_AXIS_Y}z"
                shapes.append(f'<path d="{outline}" fill="{colour}"><title>{count}</title></path>')
    shapes += [text(x_of(tick), 252, f"{tick:g}") for tick in _TICKS if low <= tick <= high]
    shapes.append(limit_line(qualification.present.limit, _("Present limit"), 2, "none"))
    if (suggested := qualification.suggested) and suggested.limit != qualification.present.limit:
        shapes.append(limit_line(suggested.limit, _("Suggested limit"), 22, "4 3"))
    shapes.append(text(_WIDTH - _MARGIN, _AXIS_Y - 60, "▲ " + _("Good parts"), "end"))
    shapes.append(text(_MARGIN, _AXIS_Y + 70, "▼ " + _("Bad parts"), "start"))
    shapes.append(text(_WIDTH / 2, 272, _("Score. The tallest bar holds {n}.", n=most)))
    label = escape(_("The scores of good and bad parts"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} 280" role="img" aria-label="{label}" '
        f'font-family="sans-serif" font-size="14">{"".join(shapes)}</svg>'
    )
