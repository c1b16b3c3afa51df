import numpy as np
import pytest
from PIL import Image
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

from picec.web.painter import painter

FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Painter:
    """The page as a user works it. Places are x and y in the photo's pixels, while it is fitted."""

    def __init__(self, tab, site, folder):
        self.tab, self.site, self.folder, self.size = tab, site, folder, (128, 128)

    def settle(self):
        self.tab.until(f"{FRAMES}.then(() => document.body.dataset.busy === 'false')")

    def visit(self, address=None):
        self.tab.visit(address or self.site.address)
        self.settle()

    def send(self, pixels, name="photo.png", **options):
        Image.fromarray(pixels).save(self.folder / name, **options)
        self.size = pixels.shape[1::-1]
        self.tab.find("#file").send_keys(str(self.folder / name))

    def open(self, pixels, name="photo.png", **options):
        self.send(pixels, name, **options)
        self.tab.until(lambda: self.tab("document.title").startswith(name))
        self.settle()

    def set(self, control, value):
        self.tab(f"$({control!r}).value = arguments[0]", value)

    def on_screen(self, *places):
        box = self.tab("$('canvas').getBoundingClientRect().toJSON()")
        room = np.array([box["width"], box["height"]])
        scale = min(*(room - 24) / self.size, 8)
        corner = [box["x"], box["y"]] + (room - scale * np.array(self.size)) / 2
        return (corner + scale * np.array(places)).round().astype(int).tolist()

    def drag(self, *places, pointer="mouse", settle=True):
        actions = ActionBuilder(self.tab.driver, mouse=PointerInput(pointer, pointer), duration=0)
        first, *rest = self.on_screen(*places)
        actions.pointer_action.move_to_location(*first).pointer_down()
        for place in rest:
            actions.pointer_action.move_to_location(*place)
        actions.pointer_action.pointer_up()
        actions.perform()
        if settle:
            self.settle()

    def press(self, keys, holding=None):
        self.tab.press(keys, holding)
        self.settle()

    def shown(self, place):
        """RGB. The pointer's ring may cover a place half a brush from the last."""
        [[x, y]] = self.on_screen(place)
        pixel = f"{x} - $('canvas').getBoundingClientRect().x, {y} - $('main').offsetTop, 1, 1"
        read = f"[...$('canvas').getContext('2d').getImageData({pixel}).data]"
        return self.tab(f"{FRAMES}.then(() => {read})")[:3]

    def download(self, button="#save"):
        self.tab.find(button).click()

        def whole():
            files = [*self.tab.driver.downloads.iterdir()]
            single = len(files) == 1 and files[0].suffix in (".png", ".jpg", ".tif")
            return single and files[0].stat().st_size and files[0]

        return (file := self.tab.until(whole)).replace(self.folder / file.name)

    def result(self, button="#save"):
        with Image.open(self.download(button)) as image:
            return np.array(image)

    def mask(self):
        return self.result("#save-mask") > 0

    def enabled(self, button):
        return not self.tab(f"$({button!r}).disabled")


@pytest.fixture(scope="session")
def spotted(photo):
    """A photo with green spots at (32, 64) and (96, 64)."""
    pixels = photo.copy()
    pixels[60:68, 28:36] = pixels[60:68, 92:100] = (0, 255, 0)
    return pixels


@pytest.fixture
def empty(tab, host, inpainter, tmp_path):
    """The painter without a photo, with a brush that is 20 px wide on one of 128 px."""
    page = Painter(tab, host(lambda: painter(inpainter)), tmp_path)
    page.visit()
    page.set("#size", 84)
    return page


@pytest.fixture
def page(empty, spotted):
    empty.open(spotted)
    return empty
