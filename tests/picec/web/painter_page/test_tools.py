"""What each tool and each kind of pointer does to the download."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

from picec.cli.main import main

pytestmark = pytest.mark.slow

A, B, GREEN = (32, 64), (96, 64), [0, 255, 0]


def test_the_download_is_what_the_command_writes(serve, empty, spotted, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "the photographer"
    Image.fromarray(spotted).save(source := tmp_path / "é, 1.jpg", exif=exif)
    empty.visit(serve("paint", source, "--device=cpu"))
    empty.drag(A, (40, 70))
    result, mask = empty.download(), empty.download("#save-mask")
    main(["inpaint", str(source), str(mask), "-o", str(tmp_path / "out.jpg"), "--device=cpu"])
    assert result.name == "é, 1-repaired.jpg"
    assert result.read_bytes() == (tmp_path / "out.jpg").read_bytes()
    assert b"the photographer" in result.read_bytes()


def test_a_stroke_removes_the_spot_and_nothing_else(page, spotted):
    page.drag(A)
    result, hole = page.result(), page.mask()
    assert hole[60:68, 28:36].all()
    assert hole.mean() < 0.03
    assert_array_equal(result[~hole], spotted[~hole])
    assert (result[hole].astype(int) @ [-1, 1, 0]).max() < 60
    assert page.shown(A) != GREEN
    page.press("z", Keys.CONTROL)
    assert page.shown(A) == GREEN
    page.press("y", Keys.CONTROL)
    assert_array_equal(page.result(), result)
    page.tab.actions().key_down("c").perform()
    assert page.shown(A) == GREEN


def test_the_lasso_and_the_box_mark_all_that_they_enclose(page):
    page.press("s")
    page.drag((12, 74), (32, 44), (52, 74))
    page.press("r")
    page.drag((106, 74), (120, 120), (86, 54))
    mask = page.mask()
    assert GREEN not in (page.shown(A), page.shown(B))
    assert mask[:, :64].sum() == pytest.approx(40 * 30 / 2, rel=0.12)
    assert mask[55:74, 87:106].all()
    assert mask[:, 64:].sum() <= 22**2


def test_the_mask_and_the_eraser_reach_what_was_kept(page, spotted):
    page.drag(A)
    page.press("k")
    page.drag(B)
    result, mask = page.result(), page.mask()
    assert mask[64, [32, 96]].all()
    assert_array_equal(result[~mask], spotted[~mask])
    page.set("#size", 120)
    page.press("e")
    page.drag(A)
    assert page.shown(A) == GREEN
    assert_array_equal(page.result()[:, :64], spotted[:, :64])
    assert page.shown(B) != GREEN
    page.drag(B)
    assert not page.mask().any()


def test_a_stroke_that_changes_nothing_is_no_step(page):
    page.drag(A)
    page.drag(B)
    page.press("z", Keys.CONTROL)
    page.set("#size", 30)
    for tool, place in [("b", (-30, 64)), ("b", A), ("s", B), ("r", B), ("e", B), ("l", B)]:
        page.tab.press(tool)
        page.drag(place, settle=False)
        assert page.enabled("#redo"), (tool, place)


def test_a_dab_steers_only_the_hole_that_it_was_made_in(empty):
    pixels = np.full((512, 512, 3), 255, np.uint8)
    pixels[-40:, -40:] = GREEN
    empty.open(pixels)
    empty.set("#color", "#ff0000")
    empty.set("#size", 30)
    empty.press("d")
    empty.drag((200, 100))
    assert "inside a hole" in empty.tab.text("#message")
    for tool, places in [("r", [(70, 70), (130, 130)]), ("d", [(100, 100), (200, 100)])]:
        empty.press(tool)
        empty.drag(*places)
    empty.press("r")
    empty.drag((180, 80), (220, 120))
    result = empty.result().astype(int)
    assert result[100, 110] @ [1, -1, 0] > 150
    assert result[100, 205].min() > 230
    empty.press("4")
    assert empty.shown((110, 100)) == [255, 0, 0]


def test_another_fill_changes_one_hole_and_is_a_step(page):
    page.drag(A)
    page.drag(B)
    first = page.result()
    page.press("a")
    second = page.result()
    assert set(np.nonzero(first != second)[1] // 64) == {1}
    page.press("h")
    page.drag(A)
    page.press("a")
    assert set(np.nonzero(second != page.result())[1] // 64) == {0}
    page.press("zz", Keys.CONTROL)
    assert_array_equal(page.result(), first)


def test_strokes_land_where_the_zoomed_and_moved_photo_is(page):
    fitted = int(page.tab.text("#zoom").split()[0])
    middle = ScrollOrigin.from_element(page.tab.find("canvas"))
    page.tab.actions().scroll_from_origin(middle, 0, -200).perform()
    page.tab.until(f"parseInt($('#zoom').textContent) > {fitted}")
    page.press("h")
    page.drag((64, 64), (84, 64))
    page.press("b")
    page.drag((64, 64))
    ratio = int(page.tab.text("#zoom").split()[0]) / fitted
    assert_allclose(np.argwhere(page.mask()).mean(axis=0), (64, 64 - 20 / ratio), atol=1.5)


def test_one_finger_paints_and_two_zoom(page):
    page.tab.resize(360, 700)
    page.settle()
    page.drag(A, B, pointer="touch")
    assert page.mask()[64, 32:96].all()
    zoom, actions = page.tab.text("#zoom"), ActionBuilder(page.tab.driver)
    for name, places in {"thumb": [(50, 20), (30, 20)], "index": [(70, 20), (90, 20)]}.items():
        finger = actions.add_pointer_input("touch", name)
        start, end = page.on_screen(*places)
        finger.create_pointer_move(0, *start, "viewport")
        finger.create_pointer_down(button=0)
        finger.create_pointer_move(0, *end, "viewport")
        finger.create_pointer_up(0)
    actions.perform()
    page.settle()
    assert page.tab.text("#zoom") != zoom
    assert not page.mask()[:30].any()


def test_a_pen_paints_past_a_palm_and_its_other_end_erases(page, spotted):
    # No driver has a palm or an eraser, and Firefox's has no pen, so the events are made here.
    def send(*events):
        for kind, pointer, place, button in events:
            [[x, y]] = page.on_screen(place)
            fields = {"clientX": x, "clientY": y, "button": button, "pointerType": pointer}
            event = f"new PointerEvent('pointer{kind}', arguments[0])"
            page.tab(f"$('canvas').dispatchEvent({event})", fields | {"pointerId": len(pointer)})
        page.settle()

    page.tab("$('canvas').setPointerCapture = () => {}")
    palm = ("down", "touch", (110, 110), 0)
    send(palm, ("down", "pen", A, 0), palm, ("move", "pen", B, -1), ("up", "pen", B, 0))
    send(("up", "touch", (110, 110), 0))
    mask = page.mask()
    assert mask[64, 32:96].all()
    assert not mask[90:].any()
    send(("down", "pen", A, 5), ("move", "pen", B, -1), ("up", "pen", B, 5))
    assert_array_equal(page.result(), spotted)
    if page.tab.driver.name != "firefox":
        page.tab("delete $('canvas').setPointerCapture")
        page.drag(A, B, pointer="pen")
        assert_array_equal(page.mask(), mask)
