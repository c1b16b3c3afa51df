import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import rasterio
import tifffile
from PIL import ExifTags, Image, ImageCms

from picec import Inpainter, InputError
from picec.cli.main import main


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


def test_a_file_gives_what_python_gives(inpainter, photo, hole):
    save(~hole, "black.png")
    main(["inpaint", "photo.png", "mask.png", "-o", "a.png", "--device=cpu"])
    main(["inpaint", "photo.png", "black.png", "-o", "b.png", "--device=cpu", "--invert-mask"])
    np.testing.assert_array_equal(load("a.png"), inpainter(photo, hole))
    np.testing.assert_array_equal(load("b.png"), load("a.png"))


def test_weights_from_training_are_used(trained_run, photo, hole):
    weights = trained_run / "weights.safetensors"
    main(["inpaint", "photo.png", "mask.png", "-o", "out.png", "--weights", str(weights)])
    np.testing.assert_array_equal(load("out.png"), Inpainter.load(trained_run)(photo, hole))


def test_a_folder_goes_on_past_bad_files(photo, hole, caplog):
    for name in ("a.png", "a.bmp", "deep/é, x=1.png", "lonely.png"):
        save(photo, f"photos/{name}")
    Path("photos/broken.jpg").write_text("not a photo")
    for name in ("a.PNG", "deep/é, x=1.bmp", "broken.png"):
        save(hole, f"masks/{name}")
    with pytest.raises(SystemExit, match="1"):
        main(["inpaint", "photos", "masks", "-o", "out"])
    written = {str(path.relative_to("out")) for path in Path("out").rglob("*.*")}
    assert written == {"a.png", "a.bmp", "deep/é, x=1.png"}
    assert "broken.jpg is not an image" in caplog.text
    assert "lonely.png: no masks" in caplog.text


def test_a_folder_continues_and_keeps_earlier_results(photo):
    for name in ("photos/a.png", "photos/b.png", "photos/out/a.png"):
        save(photo, name)
    main(["inpaint", "photos", "mask.png", "-o", "photos/out"])
    assert sorted(path.name for path in Path("photos/out").iterdir()) == ["a.png", "b.png"]
    np.testing.assert_array_equal(load("photos/out/a.png"), photo)
    main(["inpaint", "photos", "mask.png", "-o", "photos/out", "--overwrite"])
    assert (load("photos/out/a.png") != photo).any()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.png mask.png -o out.png", "gone.png: no such file"),
        ("photo.png small.png -o out.png", "mask is 20x10 px but the image is 128x128 px"),
        ("photo.png full.png -o out.png", "hides the whole image"),
        ("mask.png photo.png -o out.png", "photo.png: the mask is mostly mid-tones"),
        ("empty mask.png -o out", "empty holds no images"),
        ("photo.png mask.png -o out.xyz", "cannot write an image of this type"),
        ("photo.png mask.png -o small.png", "--overwrite"),
        ("photo.png mask.png -o photo.png --overwrite", "also an input"),
        (". mask.png -o . --overwrite", "holds the input"),
        ("photo.png mask.png -o out.png --weights photo.png", "not a safetensors file"),
        ("photo.png mask.png -o out.png --weights gone", "no such weight file"),
        ("photo.png mask.png -o out.png --device abacus", "'abacus' is not available"),
        ("photo.png . -o . --overwrite", "also an input"),
        ("photo.png --mask-from-alpha --mask-values 2 -o out.png", "there is none"),
        ("photo.png mask.png -o out.png --mask-values cloud", "invalid numbers value"),
        ("photo.png mask.png", "required: -o"),
    ],
)
def test_mistakes_get_one_line_and_write_nothing(error_of, hole, arguments, cause):
    save(np.zeros((10, 20), bool), "small.png")
    save(np.ones_like(hole), "full.png")
    Path("empty").mkdir()
    before = {path: path.stat().st_mtime_ns for path in Path().rglob("*")}
    assert cause in error_of(main, "inpaint", *arguments.split())
    assert {path: path.stat().st_mtime_ns for path in Path().rglob("*")} == before


def test_the_demo_does_both_jobs():
    main(["demo"])
    for name in ("demo-photo.png", "demo-video.png"):
        assert load(f"outputs/{name}").std() > 30


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import picec.cli.main, picec.cli.pairing, lrtc.cli, lrtc.io", {"torch"}),
        ("import picec.training.app, picec.evaluation.app", {"torch"}),
        ("import lrtc.training.app, lrtc.benchmark.app", {"torch"}),
        (
            "from picec.cli.main import main; main('inpaint photo.png mask.png -o a.png'.split())",
            {"lrtc"},
        ),
        ("import lrtc; lrtc.complete([[1, 2], [2, float('nan')]])", {"hydra"}),
    ],
)
def test_imports_stay_light(code, unwanted):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pytorch_lightning", "wandb", "torchmetrics", *unwanted}.intersection(loaded)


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


def test_an_empty_mask_gives_the_same_file_and_is_said_to_be_empty(photo, hole, caplog):
    save(photo, "photo.jpg")
    save(hole & False, "empty.png")
    inpaint("photo.jpg", "empty.png", "-o", "out.jpg")
    assert Path("out.jpg").read_bytes() == Path("photo.jpg").read_bytes()
    assert "the mask is empty" in caplog.text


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
        assert changed[mask].mean() > 0.5  # the black of space is filled exactly
        assert not changed[~mask].any()
    assert Image.open("out/a.jpg").format == "JPEG"


def test_saved_maps_fed_back_give_the_same_fill(hole):
    inpaint("photo.png", "mask.png", "-o", "a.png", "--save-maps", "--smooth")
    maps = ("--edges=a.png.edges.png", "--colors=a.png.colors.png")
    inpaint("photo.png", "mask.png", "-o", "b.png", "--smooth", *maps)
    assert np.abs(load("a.png").astype(int) - load("b.png"))[hole].mean() < 1.5

    save(np.where(hole[..., None], np.uint8([0, 0, 255]), load("a.png.colors.png")), "edited.png")
    inpaint("photo.png", "mask.png", "-o", "c.png", "--colors=edited.png")
    assert load("c.png")[hole, 2].mean() > load("a.png")[hole, 2].mean() + 20


def test_class_codes_are_refused_until_some_are_chosen(error_of, inpainter, photo, hole):
    save(np.where(hole, 4, 255 * hole.T).astype("u1"), "classes.png")
    error = error_of(main, "inpaint", "photo.png", "classes.png", "-o", "out.png")
    assert "values 0, 4, 255" in error
    inpaint("photo.png", "classes.png", "-o", "out.png", "--mask-values=2,4")
    np.testing.assert_array_equal(load("out.png"), inpainter(photo, hole))


def test_a_geotiff_keeps_its_place_and_takes_a_mask_by_its_own(error_of, photo, hole):
    def create(name, values, *transform, **options):
        place = "EPSG:32633", rasterio.Affine(*transform), values.dtype
        with rasterio.open(name, "w", "GTiff", 128, 128, len(values), *place, **options) as file:
            file.write(values)

    bands = np.moveaxis(np.dstack([photo, photo[..., 0]]) * np.uint16(9) + 1, 2, 0)
    bands[:, 5:8, 5:8] = bands[1, 15, 15] = 0
    create("scene.tif", bands, 2, 0, 100, 0, -2, 256, nodata=0)
    create("south.tif", hole[None, ::-1].astype("u1"), 2, 0, 100, 0, 2, 0, nodata=0)
    create("away.tif", hole[None].astype("u1"), 2, 0, 900, 0, -2, 256)
    assert "does not cover" in error_of(main, "inpaint", "scene.tif", "away.tif", "-o", "out.tif")
    inpaint("scene.tif", "south.tif", "-o", "out.tif")
    with rasterio.open("scene.tif") as before, rasterio.open("out.tif") as after:
        assert after.profile == before.profile
        assert after.read_masks().all()
        changed = after.read() != bands
    assert changed[:, hole].mean(axis=1).min() > 0.8
    assert not changed[~hole & (bands > 0)].any()


def test_a_result_never_replaces_the_input_of_another_photo(error_of, photo, hole):
    for name in ("a.png", "done/a.png"):
        save(photo, f"in/{name}")
        save(hole, f"masks/{name}")
    error = error_of(main, "inpaint", "in", "masks", "-o", "masks/done", "--overwrite")
    assert "masks/done/a.png is also an input" in error


def test_a_photo_that_cannot_be_filled_does_not_stop_its_group(photo, caplog, monkeypatch):
    def fill(_, canvases):
        if any(canvas.pixels.shape[2] == 1 for canvas in canvases):
            raise InputError("no grey")
        return [canvas.pixels for canvas in canvases]

    monkeypatch.setattr(Inpainter, "fill", fill)
    save(photo[..., 0], "in/a.tif")
    save(photo, "in/b.tif")
    with pytest.raises(SystemExit, match="1"):
        inpaint("in", "mask.png", "-o", "out")
    assert [path.name for path in Path("out").iterdir()] == ["b.tif"]
    assert "a.tif: no grey" in caplog.text


def test_each_channel_of_cmyk_with_alpha_is_filled(hole):
    inks = np.full((128, 128, 5), (100, 9000, 30000, 500, 40000), "u2")
    damaged = np.where(hole[..., None], 7, inks)
    tifffile.imwrite("a.tif", damaged, photometric="separated", extrasamples=[2])
    inpaint("a.tif", "mask.png", "-o", "out.tif")
    np.testing.assert_array_equal(tifffile.imread("out.tif"), inks, strict=True)
