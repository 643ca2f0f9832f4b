from relook.platform.numbers import meanings_of
from tests.support.readings import MEANINGS


def test_a_typed_number_has_every_meaning_that_it_can_have_and_no_other():
    assert {text: meanings_of(text) for text in MEANINGS} == MEANINGS
