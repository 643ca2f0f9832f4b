"""The round, its queue and a review in WebKit, the engine of Safari. It has no camera here, so photos are picked."""

import os
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from relook.platform.qr import label_text
from tests.support.browsing import PHONE, listening
from tests.support.client import PATIENCE_S, path_of, until
from tests.support.phone import held_up, qr_cells
from tests.support.scenes import LEFT, shot
from tests.support.server import reserved_port

DRIVER = shutil.which("WebKitWebDriver")
pytestmark = [
    pytest.mark.skipif(not (DRIVER and shutil.which("Xvfb")), reason="needs webkit2gtk-driver and xvfb"),
    pytest.mark.filterwarnings("ignore:setting remote_server_addr:DeprecationWarning"),  # Selenium's call to itself
]


class Page:
    def __init__(self, driver, folder):
        self.driver, self.folder = driver, folder

    def wait(self, probe, wanted):
        ignored = [StaleElementReferenceException]
        return WebDriverWait(self.driver, PATIENCE_S, 0.1, ignored).until(lambda _: probe(), f"waited for {wanted}")

    def find(self, xpath):
        """Once the page's scripts have run."""
        return self.wait(lambda: self.driver.find_element(By.XPATH, f"/html[not(@data-loading)]{xpath}"), xpath)

    def shows(self, text):
        self.wait(lambda: text in self.driver.execute_script("return document.body?.innerText ?? ''"), text)

    def press(self, name):
        self.wait(lambda: self.find(f"//button[contains(., '{name}')]").click() is None, name)

    def pick(self, label, jpeg):
        path = self.folder / f"{hash(jpeg)}.jpg"
        path.write_bytes(jpeg)
        self.find(f"//label[contains(., '{label}')]/input").send_keys(str(path))


@pytest.fixture(scope="module")
def display():
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        yield f":{screen.stdout.readline().strip()}"
        screen.terminate()


@pytest.fixture
def page(display, tmp_path):
    service = webdriver.WebKitGTKService(DRIVER, env=os.environ | {"DISPLAY": display, "HOME": str(tmp_path)})
    with webdriver.WebKitGTK(options=webdriver.WebKitGTKOptions(), service=service) as driver:
        driver.set_window_size(**PHONE)
        yield Page(driver, tmp_path)


def test_the_round_gives_a_verdict_and_with_the_server_gone_scans_and_queues(relook, page):
    near, far = (relook.add_subject(name, interval_days=7) for name in ("Near pump", "Far pump"))
    for view in (near, far):
        assert relook.check(shot(0), view, captured_at="2020-01-01T00:00:00Z")["outcome"] == "baseline"
    with reserved_port() as port:
        with listening(relook.app, port) as origin:
            page.driver.get(f"{origin}/enter#{relook.invite('Tech', 'capture').key}")
            page.find("/body[@data-kept='true']")
            page.shows("Baselines on this phone: 2 of 2")
            page.press("Near pump")
            page.pick("Gallery", shot(1))
            page.shows("Unchanged")
            page.press("Back to the round")
            page.shows("To photograph: 1")

        page.driver.refresh()
        page.shows("No signal")
        page.press("Scan a label")
        page.pick("Photo of the label", held_up(qr_cells(label_text(far["subject_id"]))))
        page.find("//img[@class='camera-ghost']")
        page.pick("Gallery", shot(2))
        page.press("Skip")
        page.shows("Waiting to be sent: 1")
        page.driver.refresh()
        page.shows("Waiting to be sent: 1")

        with listening(relook.app, port):
            page.driver.refresh()
            until(lambda: relook.items(path_of(far) + "/checks")[0]["outcome"] == "unchanged")
    assert len(relook.items(path_of(far) + "/checks")) == 2


def test_a_review_is_decided_from_its_mailed_link(relook, page):
    check = relook.check(shot(1, LEFT), relook.with_baseline())
    with listening(relook.app) as origin:
        page.driver.get(origin + relook.mailed_link().removeprefix(relook.backend.public_url))
        page.find("//form[@id='decision']")
        widths = "return [...document.querySelectorAll('.slider img')].map((image) => image.naturalWidth)"
        page.wait(lambda: min(page.driver.execute_script(widths), default=0) > 0, "the pictures")
        assert page.driver.execute_script("return document.documentElement.scrollWidth <= innerWidth")
        page.press("Real damage")
        page.press("Confirm the damage")
        page.shows("A finding is open")
    assert [finding["id"] for finding in relook.items("/findings")] == [check["id"]]
