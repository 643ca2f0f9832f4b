"""Compares two sets of photos: indexes the before-photos, pairs each after-photo, and accounts for every file."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from relook.conditions import pictures
from relook.conditions.photo_sets import Given, PathLike, PhotoSet, entries_in
from relook.conditions.results import LookAlike, Pair, PhotoFile, SetComparison, Side
from relook.engine import Settings
from relook.engine.pairing import BeforeSet, Pairing
from relook.messages import Message
from relook.platform import pretrained
from relook.platform.backends import utc_now
from relook.platform.records import Value
from relook.policy import Policy
from relook.results import Verdict

MOST_THREADS = 4  # each takes about 150 MB
KEPT_DECODED = 100  # before-photos
_ORDER = (Verdict.CHANGED, Verdict.UNSURE, Verdict.RETAKE, Verdict.SAME)

Progress = Callable[[int, int, str], None]  # how many are done, of how many, and at which step
T = TypeVar("T")
R = TypeVar("R")


def compare_sets(
    before: Given,
    after: Given,
    *,
    policy: Policy | Mapping[str, Any] | None = None,
    thermal: bool = False,
    pdf: PathLike | None = None,
    title: str = "",
    progress: Progress = lambda *_: None,
) -> SetComparison:
    """Pairs the photos of two sets by what they show, and compares each pair.

    A set is a folder, a list of paths, or a mapping from names to paths or bytes. `pdf` is where to write the report,
    under this `title`. `progress` is called with how many are done, of how many, and the step's name. An unreadable
    file is listed in the result. Raises `ValueError` for a set with no photos, and `MissingWeights`.
    """
    settings = Settings(policy=Policy.model_validate(policy or {}), thermal=thermal)
    comparer = SetComparer.of(before, after, settings, progress)
    result = comparer.compare()
    if pdf:
        Path(pdf).write_bytes(comparer.pdf(result, title))
    return result


class Examined(Value):
    """An after-photo's file, and what became of it."""

    file: PhotoFile
    pairing: Pairing


@dataclass(frozen=True)
class SetComparer:
    """Compares two sets on several cores."""

    before: PhotoSet
    after: PhotoSet
    settings: Settings
    progress: Progress

    @classmethod
    def of(cls, before: Given, after: Given, settings: Settings, progress: Progress) -> Self:
        before_set = PhotoSet("before", entries_in(before, after), KEPT_DECODED)
        return cls(before_set, PhotoSet("after", entries_in(after, before)), settings, progress)

    def compare(
        self, earlier: Sequence[Examined] = (), keep: Callable[[Sequence[Examined]], None] = lambda _: None
    ) -> SetComparison:
        """`keep` is given all that was examined so far, after each photo. An interrupted run goes on from `earlier`."""
        pretrained.ensure()
        known, examined = BeforeSet(self.before.photo, self.settings), list(earlier)
        before_files: list[PhotoFile] = []

        def index(name: str) -> PhotoFile:
            file, photo = self.before.read(name)
            if photo:
                known.add(name, photo)
            return file

        def examine(name: str) -> Examined:
            file, photo = self.after.read(name)
            return Examined(file=file, pairing=known.pair(photo) if photo else Pairing())

        def note(one: Examined) -> None:
            examined.append(one)
            keep(examined)

        self._each(Message("Reading the before-photos"), self.before.names, index, before_files.append)
        self._each(Message("Pairing and comparing"), self.after.names, examine, note, skipped=len(examined))
        pairings = {each.file.name: each.pairing for each in examined if not each.file.fault}
        self._unpair_look_alikes(known, pairings)
        self._compare_spares(known, pairings)
        return _account(pairings, [*before_files, *(each.file for each in examined)])

    def draw(self, result: SetComparison, keep: Callable[[dict[str, bytes]], None], skipped: int = 0) -> None:
        """Gives `keep` the JPEGs, by name, of each pair and then each unpaired photo, after the first `skipped`."""

        def drawn(item: Pair | tuple[Side, str]) -> dict[str, bytes]:
            if isinstance(item, Pair):
                return pictures.of_pair(item, self.before.photo(item.before), self.after.photo(item.after))
            side, name = item
            return pictures.of_unpaired(side, name, (self.before if side == "before" else self.after).photo(name))

        items: list[Pair | tuple[Side, str]] = [*result.pairs]
        items += [("before", name) for name in result.only_before]
        items += [("after", name) for name in result.only_after]
        self._each(Message("Drawing the pictures"), items, drawn, keep, skipped)

    def pdf(self, result: SetComparison, title: str) -> bytes:
        """The report, with no change accepted or struck."""
        from relook.conditions.pdf import condition_pdf  # the vision worker has no reportlab

        drawn: dict[str, bytes] = {}
        self.draw(result, drawn.update)
        return condition_pdf(result, drawn.__getitem__, title, utc_now())

    def _unpair_look_alikes(self, known: BeforeSet, pairings: dict[str, Pairing]) -> None:
        """Unpairs a changed photo where another, framed alike, has no sure change and differs from it.

        The two were taken on one walk, so the changed one may be of a thing that only looks like it.
        """
        framed: defaultdict[Verdict, list[str]] = defaultdict(list)
        for name, each in pairings.items():
            if each.comparison and each.framed_alike:
                framed[each.comparison.verdict].append(name)
        unchanged = {pairings[name].before: name for name in (*framed[Verdict.UNSURE], *framed[Verdict.SAME])}
        suspects = [name for name in framed[Verdict.CHANGED] if pairings[name].before in unchanged]

        def judged(name: str) -> dict[str, Pairing]:
            before = pairings[name].before
            differ = known.differ(self.after.photo(unchanged[before]), self.after.photo(name))
            return {name: Pairing(look_alikes=(before,))} if differ else {}

        self._each(Message("Telling look-alikes apart"), suspects, judged, pairings.update)

    def _compare_spares(self, known: BeforeSet, pairings: dict[str, Pairing]) -> None:
        """Compares each before-photo that no pair has used with an after-photo that covers it. `same` adds it."""
        used = _shot_again(pairings)
        spares = {spare: name for name, each in pairings.items() for spare in each.covered if spare not in used}

        def is_same(spare: str) -> tuple[str, bool]:
            return spare, known.compare(spare, self.after.photo(spares[spare])).verdict is Verdict.SAME

        def add(answer: tuple[str, bool]) -> None:
            spare, same = answer
            if same:
                pairing = pairings[spares[spare]]
                pairings[spares[spare]] = replace(pairing, also_before=(*pairing.also_before, spare))

        self._each(Message("Comparing further before-photos"), list(spares), is_same, add)

    def _each(
        self, step: str, items: Sequence[T], work: Callable[[T], R], take: Callable[[R], None], skipped: int = 0
    ) -> None:
        """Works on the items in threads. This thread takes the answers in order, and reports progress."""
        pool = ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1))
        try:
            for done, answer in enumerate(pool.map(work, items[skipped:]), skipped + 1):
                take(answer)
                self.progress(done, len(items), step)
        finally:
            pool.shutdown(cancel_futures=True)


def _shot_again(pairings: Mapping[str, Pairing]) -> set[str]:
    """The before-photos that some pair has used, and of which it shows enough."""
    return {name for each in pairings.values() for name in (each.before, *set(each.also_before) & set(each.covered))}


def _account(pairings: Mapping[str, Pairing], files: Sequence[PhotoFile]) -> SetComparison:
    pairs = [
        Pair(before=each.before, after=name, also_before=each.also_before, comparison=each.comparison)
        for name, each in pairings.items()
        if each.comparison
    ]
    used = _shot_again(pairings)
    return SetComparison(
        pairs=tuple(sorted(pairs, key=_rank)),
        only_before=tuple(f.name for f in files if f.side == "before" and not f.fault and f.name not in used),
        only_after=tuple(name for name, each in pairings.items() if not each.comparison),
        look_alikes=tuple(
            LookAlike(after=name, before=each.look_alikes) for name, each in pairings.items() if each.look_alikes
        ),
        files=tuple(files),
    )


def _rank(pair: Pair) -> tuple[int, int]:
    worst = max((region.severity.rank for region in pair.comparison.regions), default=-1)
    return _ORDER.index(pair.comparison.verdict), -worst
