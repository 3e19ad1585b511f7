"""Headless Chromium, and reports for it to open as files. `pilot` must be on the PATH."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(folder, command):
    done = subprocess.run(
        command, shell=True, cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def report_of(folder, policy, rows, options=""):
    (folder / "p.pilot").write_text(policy, encoding="utf-8")
    (folder / "d.csv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    run(folder, f"pilot report p.pilot d.csv -o page.html {options}")
    return folder / "page.html"


class Reader:
    """What a person does with the page."""

    def __init__(self, driver):
        self.driver = driver
        self.script = driver.execute_script

    def open(self, path, width=1200, scheme="light"):
        self.driver.get("about:blank")
        self.driver.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride",
            {"width": width, "height": 1400, "deviceScaleFactor": 1, "mobile": False},
        )
        self.driver.execute_cdp_cmd(
            "Emulation.setEmulatedMedia",
            {"features": [{"name": "prefers-color-scheme", "value": scheme}]},
        )
        self.driver.get(path.as_uri())
        self.wait_for_page()

    def until(self, condition):
        return WebDriverWait(self.driver, 60, 0.02).until(lambda _: condition())

    def wait_for_page(self):
        self.until(lambda: self.all("#readout h3"))

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        found = self.driver.find_element(By.CSS_SELECTOR, selector)
        self.script("arguments[0].scrollIntoView({block: 'center'})", found)
        return found

    def click(self, selector):
        self.one(selector).click()

    def text(self, selector):
        return self.script("return document.querySelector(arguments[0]).textContent", selector)

    def value(self, selector):
        return self.one(selector).get_property("value")

    def go_to(self, frame):
        self.click("#frame")
        self.script("document.activeElement.select()")
        self.one("#frame").send_keys(f"{frame}\n")

    def readout(self):
        rows = self.script(
            "return [...readout.querySelectorAll('dt')].map(dt => [dt.innerText, dt.nextSibling.innerText])"
        )
        return {"frame": int(self.text("#readout h3").split()[1].replace(",", "")), **dict(rows)}

    def pointer_at(self, share, actions=None):
        """Moves along the first lane, of which `share` lies to the left."""
        lane = self.one("#timeline path[fill-opacity='0.06']")
        offset = round((share - 0.5) * lane.rect["width"])
        return (actions or ActionChains(self.driver, duration=0)).move_to_element_with_offset(
            lane, offset, 0
        )

    def box(self, selector):
        return self.script(
            "return document.querySelector(arguments[0]).getBoundingClientRect()", selector
        )


@pytest.fixture(scope="session")
def driver():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or pytest.fail("chromium is not on the PATH")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    for flag in f"{flags} disable-component-update disable-sync disable-dev-shm-usage".split():
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium will not start as root otherwise
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    program = shutil.which("chromedriver") or pytest.fail("chromedriver is not on the PATH")
    with webdriver.Chrome(service=Service(program), options=options) as started:
        yield started


@pytest.fixture
def reader(driver):
    """A script's error, or anything that the page tries to load, fails the test."""
    yield Reader(driver)
    assert [entry["message"] for entry in driver.get_log("browser")] == []


@pytest.fixture(scope="session")
def stop(tmp_path_factory):
    """The folder of a report on 30 synthetic trips, with labels and an output."""
    folder = tmp_path_factory.mktemp("stop")
    run(
        folder,
        f"generate_stop 30 > d.csv && pilot report '{EXAMPLES}/stop/truth.pilot' d.csv -o page.html",
    )
    return folder
