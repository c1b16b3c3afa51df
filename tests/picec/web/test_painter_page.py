"""`picec paint` in Chromium, with real strokes."""

from io import BytesIO

import numpy as np
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from picec.cli.main import main

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def address(serve):
    return serve("paint", "--device=cpu")


@pytest.fixture(scope="module")
def spotted(photo):
    """A photo with a green spot at its centre."""
    pixels = photo.copy()
    pixels[60:68, 60:68] = (0, 255, 0)
    return pixels


def encoded(pixels, kind="PNG", **options):
    Image.fromarray(pixels).save(file := BytesIO(), kind, **options)
    return file.getvalue()


def settle(page):
    expect(page.locator("body")).to_have_attribute("data-busy", "false", timeout=60_000)


def upload(page, content, name="photo.png"):
    settle(page)
    page.set_input_files("#file", {"name": name, "mimeType": "image/png", "buffer": content})
    settle(page)


def centre(page):
    box = page.locator("#canvas").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def stroke(page, down=0, reach=30):
    x, y = centre(page)
    page.mouse.move(x - reach, y + down)
    page.mouse.down()
    page.mouse.move(x + reach, y + down, steps=4)
    page.mouse.up()
    settle(page)


def download(page, button="#save"):
    with page.expect_download() as pending:
        page.click(button)
    return pending.value


def pixels_of(page, button="#save"):
    with Image.open(download(page, button).path()) as image:
        return np.array(image)


def shown_at_centre(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    read = "c => [...c.getContext('2d').getImageData(c.width / 2, c.height / 2, 1, 1).data]"
    return page.locator("#canvas").evaluate(read)[:3]


@pytest.fixture
def page(visit, address, spotted):
    page = visit(address)
    upload(page, encoded(spotted))
    page.fill("#size", "90")
    return page


def test_the_download_is_what_the_command_writes(visit, address, spotted, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "the photographer"
    (source := tmp_path / "é, 1.jpg").write_bytes(encoded(spotted, "JPEG", exif=exif))
    page = visit(address)
    upload(page, source.read_bytes(), source.name)
    stroke(page)
    result = download(page)
    download(page, "#save-mask").save_as(mask := tmp_path / "mask.png")
    main(["inpaint", str(source), str(mask), "-o", str(tmp_path / "out.jpg"), "--device=cpu"])
    assert result.suggested_filename == "é, 1-repaired.jpg"
    assert result.path().read_bytes() == (tmp_path / "out.jpg").read_bytes()
    assert b"the photographer" in result.path().read_bytes()


def test_a_stroke_removes_the_spot_and_nothing_else(page, spotted):
    stroke(page)
    result, hole = pixels_of(page), pixels_of(page, "#save-mask") > 0
    assert hole[60:68, 60:68].all()
    assert hole.mean() < 0.1
    np.testing.assert_array_equal(result[~hole], spotted[~hole])
    assert (result[hole].astype(int) @ [-1, 1, 0]).max() < 60
    assert shown_at_centre(page) != [0, 255, 0]
    page.keyboard.down("c")
    assert shown_at_centre(page) == [0, 255, 0]


def test_undo_redo_erase_and_keep(page, spotted):
    stroke(page)
    repaired = pixels_of(page)
    page.keyboard.press("Control+z")
    np.testing.assert_array_equal(pixels_of(page), spotted)
    page.keyboard.press("Control+y")
    np.testing.assert_array_equal(pixels_of(page), repaired)
    page.keyboard.press("e")
    stroke(page)
    np.testing.assert_array_equal(pixels_of(page), spotted)
    page.click("#undo")
    page.keyboard.press("k")
    expect(page.locator("#keep")).to_be_disabled()
    np.testing.assert_array_equal(pixels_of(page), repaired)


def test_strokes_land_where_the_zoomed_and_moved_photo_is(page):
    page.mouse.move(*centre(page))
    page.mouse.wheel(0, -300)
    page.keyboard.press("h")
    stroke(page, reach=100)
    page.keyboard.press("b")
    stroke(page, reach=0)
    scale = int(page.inner_text("#zoom").split()[0]) / 100
    place = np.argwhere(pixels_of(page, "#save-mask")).mean(axis=0)
    np.testing.assert_allclose(place, (64, 64 - 200 / scale), atol=1.5)


def test_a_dab_steers_the_fill_and_shows_in_the_colour_map(page):
    page.fill("#size", "200")
    stroke(page)
    page.fill("#color", "#0000ff")
    page.fill("#size", "120")
    stroke(page)
    red, _, blue = pixels_of(page)[64, 64].astype(int)
    assert blue > red + 60
    page.keyboard.press("4")
    assert shown_at_centre(page) == [0, 0, 255]


def test_a_finger_paints_on_a_phone(visit, address, spotted):
    page = visit(address, viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True)
    upload(page, encoded(spotted))
    page.touchscreen.tap(*centre(page))
    assert pixels_of(page, "#save-mask")[64, 64]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_bad_upload_is_named_as_text_and_the_work_survives(page):
    stroke(page)
    repaired, name = pixels_of(page), "<b>notes.png"
    upload(page, b"not a picture", name)
    expect(page.locator("#message")).to_have_text(f"{name} is not an image in a known format")
    np.testing.assert_array_equal(pixels_of(page), repaired)


def test_two_tabs_keep_their_own_photos(page, visit, address, spotted):
    other = visit(address)
    upload(other, encoded(255 - spotted))
    np.testing.assert_array_equal(pixels_of(page), spotted)
    np.testing.assert_array_equal(pixels_of(other), 255 - spotted)
