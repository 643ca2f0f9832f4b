import pytest

from tests.support.kept import unpacked


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """The test runs in a folder that holds the kept set's `data` and `archive.zip`."""
    monkeypatch.chdir(tmp_path)
    return unpacked(tmp_path)
