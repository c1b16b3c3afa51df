"""From the end of a stroke to its result on the painter's page, in Chromium."""

import re
import shutil
import statistics
import subprocess
from pathlib import Path

import inputs
from PIL import Image
from playwright.sync_api import Page, sync_playwright
from timing import row, script, seconds, table

HOLE = 200


def _settle(page: Page) -> None:
    page.wait_for_function("document.body.dataset.busy === 'false'")


def _stroke(page: Page, x: int) -> float:
    page.mouse.move(x, 300)
    page.mouse.down()

    def release() -> None:
        page.mouse.up()
        _settle(page)

    return seconds(release)


def page(folder: Path) -> None:
    table(f"The painter, a stroke of {HOLE} px", "Photo", "First, seconds", "Later ones")
    line = [script("picec"), "paint", "--port=0", "--no-browser"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            [address] = re.findall(r"http\S+", server.stdout.readline())
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                for height, width in ((3000, 4000), (1200, 1600)):
                    Image.fromarray(inputs.photo(height, width)).save(path := folder / "page.jpg")
                    (tab := browser.new_page(bypass_csp=True)).goto(address)
                    _settle(tab)
                    tab.set_input_files("#file", path)
                    _settle(tab)
                    scale = int(tab.inner_text("#zoom").split()[0]) / 100
                    tab.fill("#size", str(round(HOLE * scale)))
                    first, *later = (_stroke(tab, x) for x in range(350, 1000, 150))
                    row(f"{width}x{height}", first, statistics.median(later))
        finally:
            server.kill()
