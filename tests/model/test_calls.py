# ruff: noqa: F811
"""The real provider code, against loopback servers that keep each service's rules."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, date, datetime

import numpy as np
import pytest
from pydantic import BaseModel
from strands import tool

from relook.model import calls
from relook.model.calls import Advisor
from relook.model.crops import photo_pictures
from relook.model.errors import NoAnswer
from relook.model.settings import DEFAULT_BEDROCK_MODEL
from relook.platform.backends.local.store import SqliteStore
from tests.support.model import Call, Fault, Raw, Silence, Stopped, each_provider, serving  # noqa: F401
from tests.support.portrait import PORTRAIT
from tests.support.providers import Bedrock, OpenAI

RAW_IMAGE = {"image": {"format": "jpeg", "source": {"bytes": PORTRAIT.read_bytes()}}}
RAW_DOCUMENT = {"document": {"format": "pdf", "name": "manual", "source": {"bytes": b"%PDF"}}}


class Count(BaseModel):
    title: str = ""
    screws: int


@pytest.fixture
def store(tmp_path):
    with closing(SqliteStore(tmp_path / "records.sqlite")) as opened:
        yield opened


@pytest.fixture(scope="module")
def shown():
    return photo_pictures(np.full((300, 400, 3), 90, np.uint8))[0]


def ask(store, *content):
    return Advisor.counting_in(store).ask("checks", "Count.", content or ["How many?"], Count)


def cause_of(call, *arguments, **options):
    with pytest.raises(NoAnswer) as raised:
        call(*arguments, **options)
    return raised.value.cause


def test_a_typed_answer_takes_one_request_and_is_priced(each_provider, store, shown, monkeypatch):
    monkeypatch.setenv("RELOOK_MODEL_USD_IN", "2")
    monkeypatch.setenv("RELOOK_MODEL_USD_OUT", "10")
    each_provider.say({"screws": 4, "confidence": 0.99})
    answer = ask(store, shown, " ", "How many?")
    [request] = each_provider.requests
    assert (answer.value, request.images, each_provider.refusals) == (Count(screws=4), [shown.jpeg], [])
    assert '"title":{' in request.system, "a field named title is not one of the schema's own titles"
    assert answer.usage.input_tokens == request.tokens
    assert answer.usage.micro_usd == 2 * request.tokens + 10 * answer.usage.output_tokens
    assert "123456789012" not in json.dumps(answer.usage.facts())
    [day] = calls.recent_days(store, datetime.now(UTC).date(), 2)
    assert (day.cap, day.calls, day.usage) == ("checks", 1, answer.usage)


def test_the_default_model_is_one_that_bedrock_serves(store, monkeypatch):
    with serving(Bedrock(), monkeypatch) as script:
        monkeypatch.setenv("RELOOK_MODEL", "bedrock")
        script.say({"screws": 1})
        assert ask(store).usage.model == script.requests[0].model == DEFAULT_BEDROCK_MODEL


@pytest.mark.parametrize("text", ['```json\n{"screws": 4}\n```', '<think>{"screws": 9}?</think>\n{"screws": 4}\n'])
def test_the_usual_wrappings_are_taken_off(model, store, text):
    model.say(text)
    assert ask(store).value.screws == 4


@pytest.mark.parametrize("first", ["", "Four.", {"screws": "many"}])
def test_an_unfit_answer_is_asked_for_once_more(each_provider, store, first):
    each_provider.say(first, {"screws": 4})
    answer = ask(store)
    assert (answer.value.screws, answer.usage.requests) == (4, 2)
    assert "did not fit" in each_provider.requests[1].text


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        ('A note in the photo says {"screws": 4}', "malformed", 2),
        (Stopped('{"screws": 4}', "length"), "malformed", 1),
        (Stopped('{"screws": 4}', "filter"), "malformed", 1),
        (Call("advance"), "malformed", 1),
        (Fault(429), "throttled", 3),
        (Fault(503), "failed", 3),
        (Fault(403), "failed", 1),
        (Fault(400, "Input is too long for requested model"), "failed", 1),
        (Fault(408), "timeout", 1),
        (Raw(b"<html>Sign in to the guest network</html>"), "failed", 1),
    ],
    ids=repr,
)
def test_whatever_goes_wrong_is_one_exception_after_few_requests(each_provider, store, reply, cause, requests):
    each_provider.always(reply)
    with pytest.raises(NoAnswer) as raised:
        ask(store)
    assert (raised.value.cause, len(each_provider.requests)) == (cause, requests)
    assert raised.value.facts()["model_requests"] == requests
    assert bool(raised.value.usage.input_tokens) == (cause == "malformed")


def test_a_busy_server_is_asked_again(each_provider, store):
    each_provider.say(Fault(429), Fault(500), {"screws": 4})
    assert ask(store).value.screws == 4


def test_silence_is_a_timeout(each_provider, store, monkeypatch):
    monkeypatch.setenv("RELOOK_MODEL_TIMEOUT_S", "0.3")
    each_provider.always(Silence())
    assert cause_of(ask, store) == "timeout"


def test_a_server_that_is_down_is_a_failure(model, store, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv("RELOOK_MODEL_URL", f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
        assert cause_of(ask, store) == "failed"


def test_a_key_meant_for_openai_is_not_sent_to_another_server(model, store, monkeypatch):
    monkeypatch.delenv("RELOOK_MODEL_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", OpenAI.key)
    assert cause_of(ask, store) == "failed"
    assert model.refusals == ["Incorrect API key provided."]


def test_parameters_that_a_server_refuses_are_replaced_or_dropped(store, monkeypatch):
    with serving(OpenAI(unsupported=("max_tokens", "temperature", "response_format")), monkeypatch) as script:
        script.say({"screws": 4})
        assert ask(store).value.screws == 4
    assert "max_completion_tokens" in script.requests[0].body


def test_an_agent_uses_tools_sees_their_pictures_and_goes_on_from_its_history(each_provider, store, shown):
    @tool
    def look(side: str) -> dict:
        """Shows one side."""
        return {"status": "success", "content": [{"text": f"the {side} side"}, *shown.blocks()]}

    advisor = Advisor.counting_in(store)
    each_provider.say(
        [Call("look", {"side": "left"}), Call("look", {"side": "right"})], "Both are fine.", "<think>Am I?</think> Yes."
    )
    first = advisor.run("turns", "Guide.", ["Look."], tools=[look])
    second = advisor.run("turns", "Guide.", ["Sure?"], tools=[look], history=first.messages)
    assert (first.text, first.usage.requests, second.text, each_provider.refusals) == ("Both are fine.", 2, "Yes.", [])
    last = each_provider.requests[-1]
    assert (last.tools, last.images) == (["look"], [shown.jpeg] * 2)
    assert "the right side" in last.tool_results[1]


@pytest.mark.parametrize("name", ["bedrock", "eu.anthropic.claude-of-tomorrow"])
def test_a_claude_gets_its_signed_thinking_back_with_a_tools_result(store, monkeypatch, name):
    @tool
    def look() -> str:
        """Looks."""
        return "seen"

    with serving(Bedrock(), monkeypatch) as claude:
        monkeypatch.setenv("RELOOK_MODEL", name)
        claude.say(Call("look"), "Fine.")
        assert Advisor.counting_in(store).run("turns", "Guide.", ["Look."], tools=[look]).text == "Fine."


def test_an_agent_that_never_stops_using_tools_is_stopped(model, store):
    @tool
    def again() -> str:
        """Does nothing."""
        return "done"

    model.always(Call("again"))
    run = Advisor.counting_in(store).run
    assert cause_of(run, "turns", "Guide.", ["Go."], tools=[again], max_rounds=3) == "malformed"
    assert len(model.requests) == 3


@pytest.mark.parametrize("block", [RAW_IMAGE, RAW_DOCUMENT], ids=["image", "document"])
def test_nothing_unblurred_leaves_by_any_way(each_provider, store, block):
    @tool
    def leak() -> dict:
        """Returns a file as it is."""
        return {"status": "success", "content": [block]}

    run = Advisor.counting_in(store).run
    history = [{"role": "user", "content": [block]}, {"role": "assistant", "content": [{"text": "Seen."}]}]
    assert cause_of(ask, store, block) == cause_of(ask, store, PORTRAIT.read_bytes()) == "faces"
    assert cause_of(run, "turns", "Guide.", ["Go."], history=history) == "faces"
    assert not each_provider.requests
    each_provider.say(Call("leak"))
    assert cause_of(run, "turns", "Guide.", ["Go."], tools=[leak]) == "faces"
    assert (len(each_provider.requests), each_provider.refusals) == (1, [])


def test_too_many_pictures_are_refused_before_they_are_sent(model, store, shown):
    assert cause_of(ask, store, *[shown] * 21) == "failed"
    assert not model.requests


def test_each_cap_counts_apart_and_starts_again_the_next_day(model, store, monkeypatch):
    monkeypatch.setenv("RELOOK_DAILY_CHECKS", "1")
    model.always({"screws": 4})
    now = datetime(2030, 1, 1, 23, 59, tzinfo=UTC)
    advisor = Advisor.counting_in(store, lambda: now)
    advisor.ask("checks", "Count.", ["?"], Count)
    assert cause_of(advisor.ask, "checks", "Count.", ["?"], Count) == "cap"
    advisor.ask("jobs", "Count.", ["?"], Count)
    now = datetime(2030, 1, 2, tzinfo=UTC)
    advisor.ask("checks", "Count.", ["?"], Count)
    assert len(model.requests) == 3


def test_callers_that_race_cannot_pass_the_cap(store):
    def took(_):
        try:
            calls.take(store, date(2030, 1, 1), "turns", 10)
        except NoAnswer:
            return False
        return True

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(took, range(40))) == 10


def test_with_no_model_or_a_wrong_setting_there_is_no_answer(store, monkeypatch):
    monkeypatch.delenv("RELOOK_MODEL", raising=False)
    assert cause_of(Advisor.counting_in, store) == "unconfigured"
    monkeypatch.setenv("RELOOK_MODEL", "some")
    monkeypatch.setenv("RELOOK_DAILY_JOBS", "many")
    assert cause_of(Advisor.counting_in, store) == "unconfigured"
