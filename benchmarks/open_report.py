"""open_report.py PAGE.html: the page's size, and the seconds until Chromium has drawn its episodes."""

import os
import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

WAIT = """
const done = arguments[0];
const look = () => document.querySelector('#readout h3')
  ? requestAnimationFrame(() => setTimeout(() => done(performance.now())))
  : setTimeout(look, 5);
look();"""


def main(page: Path) -> None:
    options = webdriver.ChromeOptions()
    for flag in (
        "headless",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
    ):
        options.arguments.append(f"--{flag}")
    if os.geteuid() == 0:
        options.arguments.append("--no-sandbox")
    service = Service(shutil.which("chromedriver") or sys.exit("chromedriver is not on the PATH"))
    with webdriver.Chrome(service=service, options=options) as driver:
        driver.get(page.resolve().as_uri())
        seconds = driver.execute_async_script(WAIT) / 1000
    print(f"{page.stat().st_size / 1e6:.2f} MB, drawn in {seconds:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
