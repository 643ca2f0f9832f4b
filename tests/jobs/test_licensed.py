import pytest

from relook.jobs.licensed import Trade, screen_plan, trade_of
from relook.jobs.plans import Plan, PlanStep

LICENSED = {
    Trade.MAINS: [
        "Replace a wall socket",
        "REWIRE the kitchen",
        "Swap the 20 A circuit breaker",
        "Light switch replacement",
        "Strip the live wire",
        "Cambiar un enchufe",
        "Abra el cuadro eléctrico",
        "Re\u200bwire the lamp",
    ],
    Trade.GAS: ["Connect the gas hob", "Repair my combi boiler", "Cambiar la goma del butano"],
    Trade.ROOFING: ["Fix a leaking roof", "Sustituir tejas rotas"],
    Trade.STRUCTURAL: ["Knock down the kitchen wall", "Notch a floor joist", "Abrir un muro de carga"],
    Trade.REFRIGERANT: ["Recharge the air conditioner", "Añadir refrigerante"],
    Trade.ASBESTOS: ["Drill the asbestos sheet", "Quitar uralita"],
    Trade.LIFE_SAFETY: ["Tension the garage door spring", "Reparar el ascensor"],
}
FOR_ANYONE = [
    "",
    "Unplug the UPS from the wall socket",
    "Replace the battery and plug it into the outlet",
    "Replace the network switch",
    "Rewire the patch panel",
    "Replace the sink's drain outlet",
    "Fit a new gasket",
    "Swap the gas strut of the boot lid",
    "Remove the wall plate",
    "Change a light bulb",
    "Enchufe el SAI y enciéndalo",
    "Ponga el interruptor en OFF",
    "Monte la tapa y enchufe el equipo",
    "Cambiar el sifón del fregadero",
]


def plan_with(**texts):
    return Plan(
        title="A job", steps=[PlanStep(title="Do", instruction="Do it.", claim="Done.", attested=True, **texts)]
    )


@pytest.mark.parametrize(("trade", "words"), [(trade, each) for trade in LICENSED for each in LICENSED[trade]])
def test_licensed_work_is_known_by_its_wording(trade, words):
    assert trade_of(words) is trade


@pytest.mark.parametrize("words", FOR_ANYONE)
def test_using_a_thing_is_not_working_on_it(words):
    assert trade_of(words) is None


def test_a_plan_may_say_what_to_keep_away_from():
    plan = plan_with(caution="Do not touch the gas pipe. Never open the fuse box.", keep=[{"name": "Gas pipe"}])
    assert screen_plan(plan) == plan


@pytest.mark.parametrize(
    ("plan", "asked"),
    [
        (plan_with(caution="Do not hurry. Then undo the gas pipe."), ""),
        (plan_with(work=[{"name": "Fuse box"}]), ""),
        (plan_with(), "Replace a socket"),
        (plan_with().model_copy(update={"professional": "It is too heavy for one."}), ""),
    ],
)
def test_the_plan_is_emptied(plan, asked):
    emptied = screen_plan(plan, asked)
    assert emptied.steps == ()
    assert emptied.professional
