import gc

import pytest

from eval.split import PHOTOS

pytest_plugins = [
    f"tests.support.{name}" for name in ("remembered", "receiver", "model", "installation", "manuals", "browsing")
]

gc.set_threshold(50_000)  # once moto and the CDK are loaded, each full collection takes a second


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file stays on one worker. So do all the AWS tests, since each worker would rebuild build/lambda in place."""
    for item in items:
        file = item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group("aws" if file.startswith("tests/aws/") else file))


@pytest.fixture(scope="session")
def photos():
    """The folder of real photos beside the checkout. Tests that ask for it skip where it is absent."""
    if not PHOTOS.is_dir():
        pytest.skip("needs the real photos in ../shared/photos")
    return PHOTOS
