"""From the end of a stroke to its result on the painter's page, in Chromium."""

import re
import shutil
import statistics
import subprocess
from pathlib import Path

import inputs
from PIL import Image
from selenium.webdriver import ActionChains, Chrome, ChromeOptions, ChromeService
from selenium.webdriver.support.wait import WebDriverWait
from timing import row, script, seconds, table

HOLE = 200
SETTLED = """return new Promise((done) => {
    const look = () => (document.body.dataset.busy === "false" ? done() : setTimeout(look, 5));
    look();
})"""


def _stroke(browser: Chrome, x: int) -> float:
    canvas = browser.find_element("id", "canvas")
    ActionChains(browser, 0).move_to_element_with_offset(canvas, x, 0).click_and_hold().perform()

    def release() -> None:
        ActionChains(browser, 0).release().perform()
        browser.execute_script(SETTLED)

    return seconds(release)


def _open(browser: Chrome, path: Path) -> None:
    browser.execute_script(SETTLED)
    browser.find_element("id", "file").send_keys(str(path))
    WebDriverWait(browser, 60).until(lambda _: browser.title.startswith(path.name))
    browser.execute_script(SETTLED)
    scale = int(browser.find_element("id", "zoom").text.split()[0]) / 100
    browser.execute_script(f"document.getElementById('size').value = {round(HOLE * scale)}")


def page(folder: Path) -> None:
    table(f"The painter, a stroke of {HOLE} px", "Photo", "First, seconds", "Later ones")
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in ("headless", "no-sandbox", "disable-background-networking", "window-size=1280,860"):
        options.add_argument(f"--{flag}")
    line = [script("picec"), "paint", "--port=0", "--no-browser"]
    with (
        Chrome(options, ChromeService(shutil.which("chromedriver") or "chromedriver")) as browser,
        subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            assert server.stdout
            browser.get(*re.findall(r"http\S+", server.stdout.readline()))
            for height, width in ((3000, 4000), (1200, 1600)):
                Image.fromarray(inputs.photo(height, width)).save(path := folder / f"{width}.jpg")
                _open(browser, path)
                first, *later = (_stroke(browser, x) for x in range(-300, 301, 150))
                row(f"{width}x{height}", first, statistics.median(later))
        finally:
            server.kill()
