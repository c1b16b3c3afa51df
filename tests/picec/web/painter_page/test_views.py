"""The screen shows what the download holds."""

import numpy as np
import pytest
from selenium.webdriver import Keys

from picec.inference.inpainter import Inpainter
from picec.inference.pictures import Fill
from picec.web.painter import painter

pytestmark = pytest.mark.slow

A, B, GREEN = (32, 64), (96, 64), [0, 255, 0]


def test_an_object_on_a_clear_ground_leaves_a_checkerboard(empty):
    pixels = np.zeros((128, 128, 4), np.uint8)
    pixels[60:68, 28:36] = (*GREEN, 255)
    empty.open(pixels)
    assert empty.shown(A) == GREEN
    empty.drag(A)
    assert {tuple(empty.shown((x, 64))) for x in range(30, 35)} == {(255,) * 3, (204,) * 3}
    assert not empty.result()[..., 3].any()


def test_a_stroke_or_another_photo_ends_the_before_view(page, spotted):
    page.press("2")
    page.drag(A)
    assert page.shown(A) != GREEN
    page.press("2")
    assert page.shown(A) == GREEN
    page.open(spotted, "other.png")
    assert page.tab("$('[name=view]:checked').value") == "result"


def test_the_split_slider_parts_the_original_from_the_result(page):
    page.drag(A)
    page.press("k")
    page.drag(B)
    page.press("5")

    def spots():
        return [page.shown(place) == GREEN for place in (A, B)]

    assert spots() == [True, False]
    page.drag((64, 20), (70, 20), (110, 20))
    assert spots() == [True, True]
    page.press(Keys.LEFT * 20)
    assert spots() == [False, False]


def test_a_low_range_of_16_bits_is_stretched_on_screen_only(empty):
    pixels = np.tile(np.arange(100, 228, dtype=np.uint16), (128, 1))
    pixels[0, 0] = 65535
    empty.open(pixels, "scan.tif")
    empty.drag(B)
    shades = [empty.shown(place)[0] for place in (A, B)]
    np.testing.assert_allclose(shades, (64, 192), atol=15)
    assert empty.result()[64, 96] == pytest.approx(196, abs=8)


def test_a_phone_has_room_for_the_photo_either_way_up(page):
    for width, height in ((360, 640), (667, 375), (844, 340)):
        page.tab.resize(width, height)
        page.settle()
        controls = "document.querySelectorAll('header button, footer label, #size, #zoom, canvas')"
        boxes = page.tab(f"[...{controls}].map((x) => x.getBoundingClientRect().toJSON())")
        assert max(box["right"] for box in boxes) <= width
        assert max(box["bottom"] for box in boxes) <= height
        assert min(min(box["width"], box["height"]) for box in boxes) >= 16
        assert page.tab("Math.min($('canvas').clientWidth, $('canvas').clientHeight)") >= 340


def test_errors_are_sentences_for_the_page_and_the_work_survives(page):
    page.drag(A)
    repaired = page.result()
    (notes := page.folder / "<b>notes; 1.png").write_text("not a picture")
    page.tab.find("#file").send_keys(str(notes))
    page.tab.until("!$('#message').hidden")
    assert page.tab.text("#message").startswith(f"{notes.name} is not an image in a known format")
    page.press("r")
    page.drag((-1, -1), (130, 130))
    page.tab.find("#save").click()
    page.settle()
    assert page.tab.text("#message").startswith("The whole photo is marked")
    page.press("z", Keys.CONTROL)
    np.testing.assert_array_equal(page.result(), repaired)


class Unguided:
    """A network without maps, as one from an ONNX file is."""

    guided, side, reach = False, 512, 64

    def takes(self, shape):
        return True

    def __call__(self, pictures):
        return [Fill(picture.image) for picture in pictures]


def test_a_model_without_maps_offers_none(empty, host, spotted):
    empty.visit(host(lambda: painter(Inpainter(Unguided(), texture=False))).address)
    empty.open(spotted)
    empty.press("l3")
    assert empty.tab("[...document.querySelectorAll(':checked')].map((x) => x.value)") == [
        "mask",
        "result",
    ]
    empty.drag((32, 62), (32, 66))
    assert empty.shown(A) != GREEN
