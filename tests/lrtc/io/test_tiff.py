import numpy as np
import pytest
import tifffile


def test_an_imagej_stack_keeps_its_spacing(lrtc_complete, sample):
    notes = {"axes": "ZYX", "spacing": 2.5, "unit": "um"}
    tifffile.imwrite("a.tif", np.moveaxis(sample.deep, 2, 0), imagej=True, metadata=notes)
    lrtc_complete("a.tif -o b.tif --missing hole.png --uncertainty u.tif")
    for name in ("b.tif", "u.tif"):
        with tifffile.TiffFile(name) as file:
            assert (file.imagej_metadata["spacing"], file.series[0].axes) == (2.5, "ZYX")
    sample.assert_filled(np.moveaxis(tifffile.imread("b.tif"), 0, 2), sample.deep)


def test_a_stack_keeps_its_no_data_value_and_its_tiles(lrtc_complete, sample):
    pages = np.moveaxis(np.where(sample.hole[..., None], np.uint16(7), sample.deep), 2, 0)
    tifffile.imwrite("a.tif", pages, tile=(16, 16), extratags=[(42113, "s", 0, "7")])
    lrtc_complete("a.tif -o b.tif")
    with tifffile.TiffFile("b.tif") as file:
        assert (file.pages.first.nodata, file.pages.first.tile) == (7, (16, 16))
        sample.assert_filled(np.moveaxis(file.asarray(), 0, 2), sample.deep)


@pytest.mark.parametrize(
    ("bands", "saving"),
    [
        (3, {"photometric": "rgb", "planarconfig": "separate"}),
        (4, {"photometric": "rgb", "extrasamples": ["unspecified"]}),
        (4, {"photometric": "rgb", "extrasamples": ["assocalpha"]}),
        (4, {"photometric": "separated"}),
        (3, {"photometric": "cielab"}),
        (1, {"photometric": "miniswhite"}),
    ],
)
@pytest.mark.parametrize("kind", ["grey", "deep"])
def test_a_single_page_keeps_its_samples_and_their_meaning(
    lrtc_complete, sample, bands, saving, kind
):
    pixels, axis = getattr(sample, kind)[..., :bands], 0 if "planarconfig" in saving else 2
    tifffile.imwrite("a.tif", np.moveaxis(pixels, 2, axis).squeeze(), **saving)
    lrtc_complete("a.tif -o b.tif --missing hole.png")
    with tifffile.TiffFile("a.tif") as before, tifffile.TiffFile("b.tif") as after:
        old, new = before.pages.first, after.pages.first
        assert (new.photometric, new.extrasamples) == (old.photometric, old.extrasamples)
        values = np.moveaxis(np.atleast_3d(new.asarray()), new.axes.find("S"), 2)
    changed = (values != pixels).any(axis=2)
    assert not changed[~sample.hole].any()
    assert changed[sample.hole].mean() > 0.9  # a fill can hit a pixel exactly


def test_a_palette_stack_comes_back_with_its_own_labels(lrtc_complete, sample, monkeypatch):
    from lrtc.completion import Completion

    def blurred(data, missing, method=None, **settings):
        return Completion(np.where(missing, np.uint8(8), data))

    monkeypatch.setattr("lrtc.completion.complete", blurred)
    labels = np.array([0, 10, 50], "u1")[np.moveaxis(sample.grey, 2, 0) % 3]
    colors = np.random.default_rng(0).integers(0, 2**16, (3, 256), "u2")
    tifffile.imwrite("a.tif", labels, colormap=colors)
    lrtc_complete("a.tif -o b.tif --missing hole.png")
    with tifffile.TiffFile("b.tif") as file:
        assert set(np.unique(file.asarray())) == {0, 10, 50}
        np.testing.assert_array_equal(file.pages.first.colormap, colors)
