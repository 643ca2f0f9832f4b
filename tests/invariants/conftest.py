import logging

import pytest

from relook.checks.running import load_stages
from tests.invariants.script import scripted


@pytest.fixture
def script():
    load_stages()  # now, or a module that is first imported under the script would keep its stand-ins
    logging.disable()  # the faults are meant, and writing out their tracebacks is slow
    with scripted():
        yield
    logging.disable(logging.NOTSET)
