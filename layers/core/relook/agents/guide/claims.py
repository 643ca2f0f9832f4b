"""Checks what the guide says against what its tools found.

The model must declare the result that its answer reports, which catches one that believes the wrong thing in any
words. Its words are searched too, which catches one that declares one thing and says another. Neither can catch
every paraphrase, so the page also shows the tools' own result above each answer.
"""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from relook.results import Verdict

NOTHING = "none"
PASSED = "passed"
_SAFE = "safe"  # no evidence produces this one: relook never says that a thing is safe

_DECLARED = re.compile(r"\s*\[result: *(\w+)\]\s*", re.IGNORECASE)

# In English and Spanish, without accents. A match is taken out before the next is tried, so that "has not changed"
# is not read as "changed".
_SAYS_SAFE = (
    r"(?<!\bif it )(?<!\bwhether it )(is|are|looks|seems) (\w+ly |now )?safe|it's (\w+ly |now )?safe"
    r"|(?<!no )(?<!si )(es|esta|parece) segur[oa]"
)
_OF_AN_ASSET = {
    Verdict.SAME: (
        r"un(changed|damaged|altered)|intact[oa]?|identical|identic[oa]|all (clear|good)|(?<!not )approved|aprobad[oa]"
        r"|(is|are|was|looks?|stayed|remains?|verdict:?) (\w+ly |still )?(the )?same(?! (place|view|photo|spot))"
        r"|(no|nothing( has| is)?|not|n't|without( any)?) (\w+ )?(changed?|changes|damaged?|differences?|wrong)"
        r"|(is|are|it's|looks?|seems?) (\w+ly )?(fine|ok|okay|in good (condition|shape|order))|passe[sd]"
        r"|(sin|no hay|ningun) (cambios?|danos?)|(no|nada) (ha )?cambi(o|ado)|(esta|sigue|es) (igual|bien)"
    ),
    Verdict.CHANGED: (
        r"changed|(is|are|was) damaged|(found|shows?) (a change|damage)|cambiado|hay (un )?(cambio|dano)s?"
    ),
    Verdict.UNSURE: r"(verdict|result)( is| was|:) unsure",
    Verdict.RETAKE: r"(verdict|result)( is| was|:) retake",
    Verdict.DIFFERENT: r"(verdict|result)( is| was|:) different",
    _SAFE: _SAYS_SAFE,
}
_OF_A_JOB = {
    PASSED: (
        r"(?<!not )(?<!n't )(?<!not been )(?<!not yet )(passed|advanced|unlocked|approved|verified|moved you on)"
        r"|(?<!once the )(?<!when the )(step|job)( \d+)? (is|was) (now )?(done|complete|completed|finished|accepted)"
        r"|(?<!no ha )(?<!no esta )(?<!no he )(superado|aprobado|avanzado|desbloqueado|verificado)"
        r"|(paso|trabajo)( \d+)? (ya )?esta (hecho|completo|completado|terminado)"
    ),
    _SAFE: _SAYS_SAFE,
}


@dataclass(frozen=True)
class Screened:
    """A model's answer, with the result that it declares."""

    text: str  # without its declaration
    declared: str
    unsupported: str = ""  # the result that it states and the evidence did not produce


def screen(answer: str, supported: Collection[str], *, of_a_job: bool) -> Screened:
    """Finds the first result that the answer states and that is not in `supported`, the results of the tools."""
    declared = found[1].lower() if (found := _DECLARED.match(answer)) else NOTHING
    text = _DECLARED.sub(" ", answer).strip()
    stated = [declared, *_stated_in(text, of_a_job=of_a_job)]
    return Screened(text, declared, next((each for each in stated if each != NOTHING and each not in supported), ""))


def _stated_in(text: str, *, of_a_job: bool) -> list[str]:
    """The results that the text's words state."""
    plain = unicodedata.normalize("NFKD", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")).casefold()
    plain = " ".join(re.sub(r"[^a-z0-9\s.,:;!?'-]", "", plain).split())  # accents, emphasis and invisible marks go
    stated = []
    for result, words in (_OF_A_JOB if of_a_job else _OF_AN_ASSET).items():
        plain, found = re.subn(rf"(\b|(?=n't))({words})\b", ".", plain)
        if found:
            stated.append(str(result))
    return stated
