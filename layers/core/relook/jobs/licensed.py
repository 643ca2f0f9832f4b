"""Work that needs a licence, by its wording in English and Spanish. The list backs up a model's judgement.

It errs towards the professional. Patterns are matched on whole words, in lower case and without accents.
"""

import re
import unicodedata
from collections.abc import Iterator
from enum import StrEnum

from relook.jobs.plans import Plan
from relook.messages import Message


class Trade(StrEnum):
    MAINS = "mains"
    GAS = "gas"
    ROOFING = "roofing"
    STRUCTURAL = "structural"
    REFRIGERANT = "refrigerant"
    ASBESTOS = "asbestos"
    LIFE_SAFETY = "life_safety"


REASONS = {
    Trade.MAINS: Message("Work on mains wiring needs a licensed electrician."),
    Trade.GAS: Message("Work on gas or a flue needs a registered gas fitter."),
    Trade.ROOFING: Message("Work on a roof needs a professional with fall protection."),
    Trade.STRUCTURAL: Message("Work on a building's structure needs an engineer or a licensed builder."),
    Trade.REFRIGERANT: Message("Work on a refrigerant circuit needs a certified technician."),
    Trade.ASBESTOS: Message("Work on asbestos or lead paint needs a licensed contractor."),
    Trade.LIFE_SAFETY: Message("Work on lifts, fire protection or door springs needs a licensed technician."),
}

# Some things are safe to use and licensed to work on: a plug may be pulled from a socket, which may not be replaced.
_WORK_ON = (
    r"(?:replac|install|reinstall|swap|chang|fit|add|mov|relocat|repair|fix|mend|wir|upgrad|mount|hang|dismantl|"
    r"unscrew|cambi|reemplaz|reemplac|sustitu|instal|repar|arregl|mont|desmont|pon|coloc|anad|traslad|muev)\w*"
)
_FILLER = r"(?: (?!(?:into|to|from|in|at|near|beside|under|and|then|en|al|junto|bajo|y|luego)\b)[\w-]+){0,3}"


def _work_on(things: str) -> str:
    return rf"{_WORK_ON}{_FILLER} (?:{things})|(?:{things}) (?:replacement|installation|repair|swap|upgrade|wiring)"


_NOT_LOW_VOLTAGE = r"(?<!network )(?<!ethernet )(?<!data )(?<!rj45 )(?<!phone )(?<!drain )(?<!sink )(?<!waste )"
_WORDING = {
    Trade.MAINS: (
        r"(?:mains|house|household|home|electrical|electric|fixed|1[12]\d ?v\w*|2[234]0 ?v\w*) "
        r"(?:wiring|wires?|circuits?)",
        r"(?:live|neutral|hot|phase) (?:wires?|conductors?|terminals?)|hard-?wir\w+|three-phase|high-voltage",
        r"(?:breaker|electrical|electric|service|distribution|fuse) (?:panel|box|board)s?|consumer units?|fusebox",
        r"rewir\w+(?![^.]*\b(?:patch|network|ethernet|rack)\b)|junction box\w*|ring main",
        _work_on(
            rf"{_NOT_LOW_VOLTAGE}(?<!network wall )(?<!ethernet wall )(?:outlets?|sockets?|receptacles?)"
            r"(?! (?:wrench|pipe|hose))|(?:light|wall|dimmer) switch\w*|dimmers?|(?:circuit )?breakers?|rcds?|gfcis?|"
            r"ceiling (?:fans?|lights?|roses?)|light (?:fixtures?|fittings?)|chandeliers?|electric showers?|"
            r"(?:ev|car) chargers?|electric(?:ity)? meters?"
        ),
        r"(?:cableado|instalacion|circuito|cuadro|tablero|panel|acometida) (?:electric[oa]|de luz|de fusibles)",
        r"(?:cables?|conductor(?:es)?|hilos?) (?:de fase|neutros?|vivos?)|trifasic[oa]|alta tension",
        r"recable\w+(?![^.]*\b(?:parcheo|red|rack)\b)|caja de (?:fusibles|empalmes?|derivacion)",
        _work_on(
            r"enchufes?|tomacorrientes?|tomas? de corriente|apagador(?:es)?|disyuntor(?:es)?|"
            r"interruptor(?:es)?(?! en (?:la posicion|posicion|off|on|0|apagado|encendido)\b)|"
            r"diferencial(?:es)?|magnetotermicos?|(?:ventilador|lampara)(?:es|s)? de techo|contador de (?:la )?luz"
        ),
    ),
    Trade.GAS: (
        r"gas(?! (?:struts?|springs?|lifts?|cylinder of (?:a|the|my) chair))|propane|butane|lpg|flues?|pilot light",
        r"propano|butano|glp|llama piloto|salida de humos",
        _work_on(r"boilers?|furnaces?|water heaters?|calderas?|calentador(?:es)?|calefon"),
    ),
    Trade.ROOFING: (
        r"(?:re-?)?roof(?:s|ing|top)?(?! (?:racks?|box))|shingles?|chimneys?|skylights?",
        r"tejados?|tejas?|techumbres?|azoteas?|chimeneas?|claraboyas?|retej\w+",
    ),
    Trade.STRUCTURAL: (
        r"(?:load|weight)[- ]bearing|(?:bearing|supporting|retaining) walls?|structural|underpin\w*",
        r"(?:remov|knock|demolish|tear|tak|cut)\w* (?:down |out |through )?"
        r"(?:a|the|this|that|my)(?: \w+)? wall(?=$|[.,]| between| to | and )",
        rf"(?:{_WORK_ON}|cut\w*|notch\w*|remov\w+){_FILLER} (?:joists?|beams?|rafters?|lintels?|truss\w*|foundations?)",
        r"(?:muro|pared) (?:de carga|maestr[oa]|portante|de contencion)|estructural(?:es)?|cimientos|cimentacion",
        r"(?:derrib|demol|tir|quit|tumb)\w+ (?:un|una|el|la|este|esta) (?:muro|pared|tabique)",
        rf"(?:{_WORK_ON}|cort\w+|quit\w+){_FILLER} (?:vigas?|viguetas?|dintel(?:es)?|pilar(?:es)?)",
    ),
    Trade.REFRIGERANT: (
        r"refrigerants?|refrigerantes?|freon|r-?(?:22|32|134a|410a)",
        r"(?:recharg|regas|recarg)\w+(?: \w+){0,2} (?:air condition\w+|a/?c|heat pump|aire acondicionado)",
    ),
    Trade.ASBESTOS: (r"asbestos?|amianto|uralita|lead(?:-based)? paint|pintura (?:con|de) plomo",),
    Trade.LIFE_SAFETY: (
        r"elevators?|ascensor(?:es)?|fire (?:sprinklers?|alarm panels?|suppression)|rociador(?:es)? contra incendios",
        r"garage door springs?|torsion springs?|(?:muelle|resorte)s? de (?:la )?puerta de(?:l)? garaje",
    ),
}
_RULES = {trade: re.compile(rf"\b(?:{'|'.join(patterns)})\b") for trade, patterns in _WORDING.items()}
# A caution may name what to stay away from. An instruction may not, since that is where the work is described.
_WARNING = re.compile(r"(?:do not|don't|never|keep (?:clear|away)|stop|no|nunca|pare|detenga\w*)\b")


def trade_of(*texts: str) -> Trade | None:
    """The first licensed trade that any of the texts speaks of."""
    folded = [_folded(text) for text in texts]
    return next((trade for trade, rule in _RULES.items() if any(map(rule.search, folded))), None)


def referral_plan(title: str, details: str) -> Plan | None:
    """The empty plan for a job whose own words are licensed work, so that no model need be asked."""
    trade = trade_of(title, details)
    return Plan(title=title, steps=(), professional=REASONS[trade]) if trade else None


def screen_plan(plan: Plan, *asked: str) -> Plan:
    """The plan, emptied if it or the words that asked for it are licensed work, or if its author said so."""
    trade = trade_of(*asked, *_wording(plan))
    if reason := REASONS[trade] if trade else plan.professional:
        return plan.model_copy(update={"steps": (), "tools": "", "professional": reason})
    return plan


def _wording(plan: Plan) -> Iterator[str]:
    yield from (plan.title, plan.tools)
    for step in plan.steps:
        yield from (step.title, step.instruction, step.claim, step.must_show, *(hint.name for hint in step.work))
        yield from (each for each in re.split(r"(?<=[.!?;]) ", _folded(step.caution)) if not _WARNING.match(each))


def _folded(text: str) -> str:
    letters = (each for each in unicodedata.normalize("NFKD", text) if unicodedata.category(each) not in ("Mn", "Cf"))
    return " ".join("".join(letters).casefold().split())
