"""A message is English to programs, and stays translatable wherever relook keeps or sends it."""

import copy
import json
import pickle

import pytest
from pydantic import TypeAdapter, ValidationError

from relook.messages import KEEP_TEMPLATES, Message, MessageStr
from relook.parts.audit import audit_result
from relook.platform import i18n
from relook.platform.access import authenticate
from relook.platform.errors import Invalid
from relook.platform.inputs import Days, Name, explain
from relook.platform.tasks import Needs, start_task, task, vision_call
from relook.policy import Policy
from tests.support.parts import GOOD, add_part_type, lot_of, report

SPANISH = i18n.catalog("es")
FIELD = TypeAdapter(MessageStr)
NESTED = Message(
    "The second shot could not be used. {why}", why=Message("Step {number} cites no page of the manual.", number=2)
)
NESTED_IN_SPANISH = "No se ha podido usar la segunda toma. El paso 2 no cita ninguna página del manual."


def limited_to(site):
    return Message("You are limited to the site {site}.", site=site)


@pytest.mark.parametrize(
    ("text", "spanish"),
    [
        ("", ""),
        ("Nobody wrote {this}.", "Nobody wrote {this}."),
        ("There is no such view.", "No existe esa vista."),
        (Message.plural("Found 1 change.", "Found {n} changes.", 1), "Se ha encontrado 1 cambio."),
        (Message.plural("Found 1 change.", "Found {n} changes.", 12), "Se han encontrado 12 cambios."),
        (limited_to("Save"), "Su acceso se limita al sitio Save."),
        (limited_to("{site} 100%. St. Ives"), "Su acceso se limita al sitio {site} 100%. St. Ives."),
        (Message.joined(["Step back.", limited_to("X")], "\n"), "Aléjese.\nSu acceso se limita al sitio X."),
        (str(Invalid(NESTED)), NESTED_IN_SPANISH),
    ],
)
def test_a_message_is_translated_and_a_users_text_in_it_is_not(text, spanish):
    stored = FIELD.validate_json(FIELD.dump_json(text, context=KEEP_TEMPLATES))
    for same in (text, stored, copy.deepcopy(text), pickle.loads(pickle.dumps(text))):
        assert (same, SPANISH.translate(same), i18n.catalog("en").translate(same)) == (text, spanish, text)


def test_public_json_holds_the_english_alone():
    english = "The second shot could not be used. Step 2 cites no page of the manual."
    assert json.loads(FIELD.dump_json(NESTED)) == json.loads(json.dumps(NESTED)) == english
    assert FIELD.json_schema() == FIELD.json_schema(mode="serialization") == {"type": "string"}


def test_a_template_from_outside_cannot_grow_or_reach_into_its_values():
    sent = {"template": "{a}{a}{a.__class__}{a:>9}", "values": {"a": "x"}}
    assert FIELD.validate_python(sent) == "x{a}{a.__class__}{a:>9}"
    for _ in range(20):
        sent = {"template": "{a}", "values": {"a": sent}}
    for bad in (sent, {}, {"template": 1, "values": {}}, {"template": "{a}", "values": {"a": 1}}):
        with pytest.raises(ValidationError, match="template with its values"):
            FIELD.validate_python(bad)


@pytest.mark.parametrize(
    ("kind", "given"),
    [(Name, ""), (Name, "x" * 200), (Days, 0), (Days, 9999), (Policy, {"change": {"changed_score": 0, "other": 1}})],
)
def test_a_faulty_field_is_explained_in_pydantics_english_and_in_spanish(kind, given):
    with pytest.raises(ValidationError) as raised:
        TypeAdapter(kind).validate_python(given)
    for fault in raised.value.errors():
        assert fault["msg"] in explain(raised.value)
        assert fault["msg"] not in SPANISH.translate(explain(raised.value))


@vision_call
def refuse_afar(backend: object, question: int) -> int:
    raise Invalid(NESTED)


@task(Needs.VISION)
def refuse_later(work: object, order: int) -> int:
    raise Invalid(NESTED)


def test_a_workers_refusal_is_read_in_spanish(relook):
    with pytest.raises(Invalid) as raised:
        refuse_afar(relook.backend, 1)
    assert SPANISH.translate(str(raised.value)) == NESTED_IN_SPANISH
    started = start_task(relook.backend, authenticate(relook.backend, relook.key), refuse_later, 1)
    assert relook.finished({"id": started.id})["error"] == NESTED
    seen = relook.browser(relook.key).get(f"/api/tasks/{started.id}", headers={"Accept-Language": "es"})
    assert seen.json()["error"] == NESTED_IN_SPANISH


def test_a_stations_message_is_read_in_spanish_and_signed_in_english(relook):
    part = add_part_type(relook)
    (result_id,) = report(relook, part, GOOD, message=FIELD.dump_python(NESTED, mode="json", context=KEEP_TEMPLATES))
    assert relook.get(f"/reviews/{result_id}/part")["report"]["message"] == NESTED
    address = f"/api/lots/{lot_of(relook, part)['id']}/results"
    (entry,) = relook.browser(relook.key).get(address, headers={"Accept-Language": "es"}).json()["items"]
    assert entry["message"] == NESTED_IN_SPANISH
    assert audit_result(relook.backend, relook.backend.signer.public_key(), result_id).fault is None
