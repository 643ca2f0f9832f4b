"""Four ways to judge the same cases, with and without a model, under a cap on calls."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from relook.evaluation.cases import Case
from relook.evaluation.running import Examined, Unread
from relook.model import crops
from relook.model.calls import Advisor
from relook.model.errors import NoAnswer
from relook.model.pictures import Picture
from relook.model.records import Usage
from relook.model.settings import Settings
from relook.model.verifier import second_opinion
from relook.platform.errors import BadInput
from relook.results import Verdict

SETUPS = ("model on one photo", "model on two", "OpenCV alone", "OpenCV then model")
CALLS_PER_CASE = 3
_FAILURES_IN_A_ROW = 6  # two whole cases or more: the model is out of reach, and each further try may take minutes
_JUDGED = (Verdict.SAME, Verdict.CHANGED)


@dataclass(frozen=True)
class Score:
    """How one set-up did, and what it cost."""

    setup: str
    model: str
    cases: int
    unchanged: int
    changed: int
    right: int
    false_alarms: int  # of the unchanged
    missed: int  # of the changed
    deferred: int  # left to a person
    unanswered: int  # of the deferred: the model gave no answer that could be used
    calls: int
    input_tokens: int
    output_tokens: int
    usd_per_100: float


@dataclass(frozen=True)
class _SetupAnswer:
    """One set-up's verdict on one case."""

    verdict: str
    usage: Usage | None = None  # None if no model was asked
    failure: NoAnswer | None = None


class Trial:
    """Runs the four set-ups on a sample of the cases.

    All get the same cases and one shot. Only the verdict is graded, since a model draws no boxes.
    """

    def __init__(self, settings: Settings, cases: Sequence[Case], max_calls: int) -> None:
        judged = [case for case in cases if case.label in _JUDGED]
        if not judged:
            raise BadInput("--model needs cases labelled same or changed.")
        # Drawn beforehand, so that the cap cannot favour the first scenes or one set-up. The sample is the cap.
        sample = random.Random(0).sample(judged, min(len(judged), max_calls // CALLS_PER_CASE))
        self._waiting, self._eligible = sample, len(judged)
        self._advisor = Advisor(settings, take=lambda _cap: None)
        self._rows: list[tuple[Case, tuple[_SetupAnswer, ...]]] = []
        self._failures = 0
        self.gave_up = ""

    def add(self, examined: Examined | Unread) -> None:
        if self.gave_up or isinstance(examined, Unread) or examined.case not in self._waiting:
            return
        self._waiting.remove(examined.case)
        before, now, first = examined.baseline.working, examined.photo.working, examined.first
        one = self._ask_model(lambda: crops.photo_pictures(now))
        two = self._ask_model(lambda: crops.unaligned_pictures(before, now))
        alone = both = _SetupAnswer(first.verdict)
        if first.verdict is Verdict.UNSURE and first.regions:
            both = self._ask_model(lambda: crops.doubt_pictures(before, now, first.regions[0]))
        self._rows.append((examined.case, (one, two, alone, both)))

    def scores(self) -> list[Score]:
        return [self._score(name, [(case, row[n]) for case, row in self._rows]) for n, name in enumerate(SETUPS)]

    def note(self) -> str:
        return (
            f"Model {self._model}, on {len(self._rows)} of the {self._eligible} cases labelled same or changed, with "
            "one shot each.\nThe last set-up takes the model's word on a doubtful region; in a check it is only advice."
        )

    @property
    def _model(self) -> str:
        return self._advisor.settings.priced(0, 0).model

    def _ask_model(self, pictures: Callable[[], Sequence[Picture]]) -> _SetupAnswer:
        try:
            answer = second_opinion(self._advisor, pictures())
        except NoAnswer as failure:
            self._failures = 0 if failure.cause == "malformed" else self._failures + 1
            if self._failures >= _FAILURES_IN_A_ROW:
                self.gave_up = f"The set-ups were cut short. {failure} {failure.detail}"
            return _SetupAnswer(Verdict.UNSURE, failure.usage, failure)
        self._failures = 0
        return _SetupAnswer(answer.value.verdict, answer.usage)

    def _score(self, setup: str, rows: Sequence[tuple[Case, _SetupAnswer]]) -> Score:
        pairs = Counter((case.label, answer.verdict) for case, answer in rows)
        used = [answer.usage for _, answer in rows if answer.usage]
        total = sum(used, Usage())
        unchanged = sum(case.label == "same" for case, _ in rows)
        return Score(
            setup=setup,
            model=self._model if used else "",
            cases=len(rows),
            unchanged=unchanged,
            changed=len(rows) - unchanged,
            right=pairs["same", "same"] + pairs["changed", "changed"],
            false_alarms=pairs["same", "changed"],
            missed=pairs["changed", "same"],
            deferred=sum(answer.verdict not in _JUDGED for _, answer in rows),
            unanswered=sum(answer.failure is not None for _, answer in rows),
            calls=len(used),
            input_tokens=total.input_tokens,
            output_tokens=total.output_tokens,
            usd_per_100=round(total.micro_usd / 10_000 / max(1, len(rows)), 4),
        )
