import os
import subprocess
import sys
from pathlib import Path

import pytest

import relook
from relook.model.settings import DEFAULT_BEDROCK_MODEL, configured, require_ready


@pytest.fixture
def environment(monkeypatch):
    def set_only(**variables):
        monkeypatch.setattr(os, "environ", {f"RELOOK_{name}": value for name, value in variables.items()})

    return set_only


@pytest.mark.parametrize("variables", [{}, {"MODEL": " "}, {"DAILY_JOBS": "nonsense"}])
def test_there_is_no_model_unless_one_is_named(environment, variables):
    environment(**variables)
    require_ready()
    assert configured() is None


def test_bedrock_is_priced_as_the_default_model_and_a_server_as_free_unless_told(environment):
    environment(MODEL="bedrock")
    used = configured().priced(1_000_000, 1_000_000)
    assert (used.model, used.micro_usd) == (DEFAULT_BEDROCK_MODEL, 600_000)
    environment(MODEL="local", MODEL_URL="http://127.0.0.1:8080/v1", MODEL_KEY="hush")
    assert configured().priced(1000, 100).micro_usd == 0
    assert "hush" not in repr(configured())
    environment(MODEL="bedrock", MODEL_USD_IN="3", MODEL_USD_OUT="0")
    assert configured().priced(1000, 100).micro_usd == 3000


@pytest.mark.parametrize(
    ("name", "value"),
    [("MODEL_URL", "localhost:8080"), ("MODEL_TIMEOUT_S", "0"), ("DAILY_CHECKS", "-1"), ("MODEL_USD_IN", "nan")],
)
def test_a_wrong_setting_is_named(environment, name, value):
    environment(MODEL="some", **{name: value})
    with pytest.raises(ValueError, match=f"RELOOK_{name}: "):
        require_ready()


def test_a_server_without_a_model_or_a_model_without_its_libraries_is_explained(environment, monkeypatch):
    environment(MODEL_URL="http://127.0.0.1:8080/v1")
    with pytest.raises(ValueError, match="must name a model"):
        require_ready()
    environment(MODEL="bedrock")
    monkeypatch.setattr("relook.platform.errors.find_spec", lambda _name: None)
    with pytest.raises(ValueError, match=r"models extra.*pip install .*strands"):
        require_ready()


def test_neither_opencv_nor_a_provider_is_loaded_before_a_call():
    code = (
        "import sys, relook.model.verifier, relook.model.settings as s; s.require_ready();"
        "print(*{'cv2', 'numpy', 'strands', 'boto3', 'openai'} & set(sys.modules))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"RELOOK_MODEL": "bedrock"})
    assert not loaded.strip()


def test_only_two_modules_can_mark_bytes_as_blurred_and_only_one_can_reach_a_provider():
    sources = {path: path.read_text() for path in Path(relook.__file__).parent.rglob("*.py")}
    assert {path.name for path, text in sources.items() if "BlurredJpeg(" in text} == {"crops.py", "pictures.py"}
    makers = {path.name for path, text in sources.items() if " Agent(" in text or "model.providers" in text}
    assert makers == {"metered.py"}
