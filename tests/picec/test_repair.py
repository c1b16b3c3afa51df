"""`picec inpaint` on files and masks as people have them."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from picec.cli import main


def inpaint(*arguments):
    main(["inpaint", *arguments, "--device=cpu"])


def save(array, name, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(array).save(name, **options)


def load(name):
    with Image.open(name) as image:
        return np.array(image)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, photo, hole):
    monkeypatch.chdir(tmp_path)
    save(photo, "photo.png")
    save(hole, "mask.png")


def test_dilate_leaves_no_red_round_a_tight_mask():
    disc, tight = (cv2.circle(np.zeros((96, 96), "u1"), (48, 48), r, 1, -1) > 0 for r in (20, 19))
    save(np.where(disc[..., None], (255, 0, 0), (90, 140, 90)).astype("u1"), "disc.png")
    save(tight, "tight.png")
    inpaint("disc.png", "tight.png", "-o", "out.png", "--dilate=1")
    assert (load("out.png") == (90, 140, 90)).all()


def test_the_photos_transparency_is_the_mask_on_request(inpainter, photo, hole):
    save(np.dstack([photo, np.uint8(255) * ~hole]), "erased.png")
    inpaint("erased.png", "--mask-from-alpha", "-o", "out.png")
    np.testing.assert_array_equal(load("out.png")[..., :3], inpainter(photo, hole))
    assert (load("out.png")[..., 3] == 255).all()


def test_a_mask_is_drawn_on_the_upright_view(inpainter, photo, hole):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    save(np.rot90(photo[:96]), "turned.png", exif=exif)
    save(hole[:96], "mask.png")
    inpaint("turned.png", "mask.png", "-o", "out.png")
    np.testing.assert_array_equal(load("out.png"), inpainter(photo[:96], hole[:96]))
    assert Image.open("out.png").getexif().get(ExifTags.Base.Orientation, 1) == 1


def test_a_mask_that_hides_nearly_everything_names_the_option(hole, caplog):
    save(~hole, "black.png")
    inpaint("photo.png", "black.png", "-o", "out.png")
    assert "--invert-mask" in caplog.text


def test_an_empty_mask_gives_the_same_file(photo, hole):
    save(photo, "photo.jpg")
    save(hole & False, "empty.png")
    inpaint("photo.jpg", "empty.png", "-o", "out.jpg")
    assert Path("out.jpg").read_bytes() == Path("photo.jpg").read_bytes()


def test_five_passes_leave_the_rest_and_the_profile(photo, hole):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    save(photo, "0.png", icc_profile=profile)
    for number in range(5):
        inpaint(f"{number}.png", "mask.png", "-o", f"{number + 1}.png")
    np.testing.assert_array_equal(load("5.png")[~hole], photo[~hole])
    np.testing.assert_array_equal(load("5.png"), load("1.png"))
    assert Image.open("5.png").info["icc_profile"] == profile


def test_folders_pair_by_name_and_nothing_collides(photo, hole):
    names = ["a.jpg", "a.png", "deep/é, b=1.PNG"]
    for name in names:
        save(photo, f"in/{name}")
    save(hole, "masks/A.bmp")
    save(hole.T, "masks/deep/é, b=1.png")
    inpaint("in", "masks", "-o", "out")
    for name, mask in zip(names[1:], (hole, hole.T), strict=True):
        changed = (load(f"out/{name}") != photo).any(axis=2)
        assert changed[mask].mean() > 0.9
        assert not changed[~mask].any()
    assert Image.open("out/a.jpg").format == "JPEG"


def test_saved_maps_fed_back_give_the_same_fill(hole):
    inpaint("photo.png", "mask.png", "-o", "a.png", "--save-maps", "--smooth")
    maps = ("--edges=a.png.edges.png", "--colors=a.png.colors.png")
    inpaint("photo.png", "mask.png", "-o", "b.png", "--smooth", *maps)
    assert np.abs(load("a.png").astype(int) - load("b.png"))[hole].mean() < 1.5

    shutil.copy("a.png.colors.png", "edited.png")
    save(np.where(hole[..., None], np.uint8([0, 0, 255]), load("edited.png")), "edited.png")
    inpaint("photo.png", "mask.png", "-o", "c.png", "--colors=edited.png")
    assert load("c.png")[hole, 2].mean() > load("a.png")[hole, 2].mean() + 20
