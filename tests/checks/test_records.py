from dataclasses import replace

import numpy as np
import pytest

from relook import Comparison, Decision, Verdict
from relook.checks.records.checks import storable

SAME = Comparison(Verdict.SAME, "same", "", (), (Decision("score", 30.4, 50, "pass"),), 0.5, (4, 3))


def test_numpy_numbers_are_stored_as_plain_ones():
    stored = storable(replace(SAME, compared_share=np.float32(0.5), photo_size=(np.int64(4), np.int32(3))))
    assert stored == SAME
    assert [type(number) for number in (stored.compared_share, *stored.photo_size)] == [float, int, int]


@pytest.mark.parametrize("number", [float("nan"), np.float32("inf")])
def test_a_number_that_is_not_finite_is_not_stored(number):
    with pytest.raises(ValueError, match="range"):
        storable(replace(SAME, compared_share=number))
