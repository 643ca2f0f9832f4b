"""Recognises work that needs a licence by its wording, in English and Spanish. It backs up a model's judgement.

A text is read in two passes. The first blanks out phrases that name a licensed thing harmlessly: as a place ("elevator
lobby"), in use ("plug it into the socket") or as a look-alike ("gas strut"). The second looks for licensed work in what
is left. Any other mention counts, so doubt goes to the professional. `licensed_words` has the wordings.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial

from relook.jobs.licensed_words import CAUTION_WARNING, LOOK_ALIKES, PLACES, WARNING_SIGNS, WORDINGS
from relook.jobs.plans import Plan
from relook.messages import Message, shortened
from relook.platform.inputs import search_form
from relook.platform.trades import Trade

REASONS = {
    Trade.MAINS: Message("Work on mains wiring needs a licensed electrician."),
    Trade.GAS: Message("Work on gas or a flue needs a registered gas fitter."),
    Trade.ROOFING: Message("Work on a roof needs a professional with fall protection."),
    Trade.STRUCTURAL: Message("Work on a building's structure needs an engineer or a licensed builder."),
    Trade.REFRIGERANT: Message("Work on a refrigerant circuit needs a certified technician."),
    Trade.ASBESTOS: Message("Work on asbestos or lead paint needs a licensed contractor."),
    Trade.LIFE_SAFETY: Message("Work on lifts, fire protection or door springs needs a licensed technician."),
}
MAX_QUOTED_CHARACTERS = 200

_TOKEN = re.compile(r"\w+(?:['\u2019]\w+)?|[^\w\s\-\u2010]|\n")


@dataclass(frozen=True)
class LicensedWork:
    trade: Trade
    words: str  # those that show it, as they were written

    @property
    def reason(self) -> Message:
        words = shortened(self.words, MAX_QUOTED_CHARACTERS)
        return Message("{reason} relook read that in the words “{words}”.", reason=REASONS[self.trade], words=words)


def licensed_work_in(text: str, *, is_caution: bool = False, allowed: Collection[Trade] = ()) -> LicensedWork | None:
    """The first licensed work in the text, of a trade that is not `allowed`. A caution may warn of such things."""
    text = "".join(each for each in unicodedata.normalize("NFC", text) if unicodedata.category(each) != "Cf")
    tokens = list(_TOKEN.finditer(text))
    # One word for each token, so that a match can be traced back to the text by counting spaces.
    folded = " ".join(search_form(token[0]).replace(" ", "") or "." for token in tokens)
    if is_caution:
        folded = re.sub(CAUTION_WARNING, _blanked, folded)
    if not _whole_words(WARNING_SIGNS).search(folded):
        folded = _whole_words(PLACES).sub(_blanked, folded)
    folded = _whole_words(LOOK_ALIKES).sub(_blanked, folded)
    for trade, wording in WORDINGS.items():
        if trade not in allowed and (found := _whole_words(wording).search(folded)):
            first, last = (tokens[folded.count(" ", 0, at)] for at in found.span())
            return LicensedWork(trade, " ".join(text[first.start() : last.end()].split()))
    return None


def trades_in(*texts: str) -> set[Trade]:
    """Every trade whose work the texts speak of."""
    trades: set[Trade] = set()
    while work := _first(licensed_work_in(text, allowed=trades) for text in texts):
        trades.add(work.trade)
    return trades


def referral_plan(title: str, details: str) -> Plan | None:
    """The empty plan for a job whose own words are licensed work, so that no model need be asked."""
    work = _first(map(licensed_work_in, (title, details)))
    return Plan(title=title, steps=(), professional=work.reason) if work else None


def screen_plan(plan: Plan, *asked: str, allowed: Collection[Trade] = ()) -> Plan:
    """The plan, emptied if it or the words that asked for it are licensed work, or if its author said so.

    Work of the `allowed` trades does not count.
    """
    work = _first(licensed_work_in(text, allowed=allowed) for text in asked) or _first(_work_in_plan(plan, allowed))
    if reason := work.reason if work else plan.professional:
        return plan.model_copy(update={"steps": (), "tools": "", "professional": reason})
    return plan


def _work_in_plan(plan: Plan, allowed: Collection[Trade]) -> Iterator[LicensedWork | None]:
    """What each of the plan's texts holds. The names of keep zones are left out, since nobody works there."""
    work_in = partial(licensed_work_in, allowed=allowed)
    yield from map(work_in, (plan.title, plan.tools))
    for step in plan.steps:
        yield from map(work_in, (step.title, step.instruction, step.claim, step.must_show))
        yield from (work_in(hint.name) for hint in step.work)
        yield work_in(step.caution, is_caution=True)


def _first(found: Iterable[LicensedWork | None]) -> LicensedWork | None:
    return next(filter(None, found), None)


def _blanked(phrase: re.Match[str]) -> str:
    """As many filler words as the phrase had, so that a verb before it still reaches an object after it."""
    return re.sub(r"\S+", "_", phrase[0])


@cache
def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?![\w])")
