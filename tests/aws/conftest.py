import pytest

from eval.aws.template import synthesized
from tests.aws.cloud import running


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    """What `python app.py` writes, with the real arm64 layers. cdk-nag runs in it, and fails it on a finding."""
    return synthesized(tmp_path_factory.mktemp("assembly"))


@pytest.fixture(scope="session")
def assembly(installation):
    return installation.assembly


@pytest.fixture
def cloud(installation):
    with running(installation) as cloud:
        yield cloud
