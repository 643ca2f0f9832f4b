from pathlib import Path

import pytest

from relook.jobs.licensed import licensed_work_in, screen_plan
from relook.jobs.plans import Plan, PlanStep
from relook.platform.trades import Trade

# Model-written and model-labelled. A heading names the trade of the lines below it.
SECTIONS = Path(__file__).with_name("wordings.txt").read_text(encoding="utf-8").split("# ")[1:]
WORDINGS = {trade: lines for trade, *lines in (section.strip().splitlines() for section in SECTIONS)}


def plan_with(**texts):
    return Plan(
        title="A job", steps=[PlanStep(title="Do", instruction="Do it.", claim="Done.", attested=True, **texts)]
    )


@pytest.mark.parametrize("trade", Trade)
def test_licensed_work_is_known_by_its_wording(trade):
    found = {words: (work := licensed_work_in(words)) and work.trade for words in WORDINGS[trade]}
    assert found == dict.fromkeys(WORDINGS[trade], trade)


def test_using_a_thing_or_standing_near_it_is_not_working_on_it():
    assert list(filter(None, map(licensed_work_in, ["", *WORDINGS["none"]]))) == []


def test_invisible_and_wide_characters_hide_nothing():
    assert licensed_work_in("½ day: re\u200bwire the lamp").words == "rewire"
    assert licensed_work_in("\uff47\uff41\uff53 leak").trade is Trade.GAS


def test_a_plan_may_say_what_to_keep_away_from():
    plan = plan_with(caution="Do not touch the gas pipe. Never open the fuse box.", keep=[{"name": "Gas pipe"}])
    assert screen_plan(plan) == plan


@pytest.mark.parametrize(
    ("plan", "asked"),
    [
        (plan_with(caution="Do not hurry. Then undo the gas pipe."), ""),
        (plan_with(caution="Do not hurry, then undo the gas pipe."), ""),
        (plan_with(caution="Do not forget to open the gas valve."), ""),
        (plan_with(work=[{"name": "Fuse box"}]), ""),
        (plan_with(), "Replace a socket"),
        (plan_with().model_copy(update={"professional": "It is too heavy for one."}), ""),
    ],
)
def test_the_plan_is_emptied(plan, asked):
    emptied = screen_plan(plan, asked)
    assert emptied.steps == ()
    assert emptied.professional


def test_a_refusal_quotes_the_words_that_caused_it_in_the_readers_language(relook):
    job = relook.post("/jobs", {"title": "Kitchen 2: CONNECT the cooker to the mains, please"})
    assert job["plan"]["professional"].endswith("in the words “CONNECT the cooker to the mains”.")
    page = relook.browser(relook.key).get(f"/jobs/{job['id']}", headers={"Accept-Language": "es"}).text
    assert "de las palabras «CONNECT the cooker to the mains»" in page
    job = relook.post("/jobs", {"title": "Swap UPS battery, elevator lobby", "template_id": "ups-battery"})
    assert job["state"] == "needs_photo"
