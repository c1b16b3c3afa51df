import numpy as np
import pytest
import rasterio
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from picec import InputError
from picec.io.reading import read_picture
from picec.io.writing import write_picture

LAYOUTS = [
    ("rgb", 3, ()),
    ("rgb", 4, (0,)),
    ("rgb", 4, (1,)),
    ("rgb", 5, (0, 2)),
    ("separated", 4, ()),
    ("separated", 5, (2,)),
    ("miniswhite", 1, ()),
    ("minisblack", 2, (2,)),
    ("minisblack", 6, (0,) * 5),
    ("cielab", 3, ()),
]


def noise(channels, dtype):
    return np.random.default_rng(0).integers(
        np.iinfo(dtype).max, size=(9, 7, channels), dtype=dtype
    )


def stored(path):
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        samples = np.moveaxis(page.asarray(), 0, -1) if page.axes[0] == "S" else page.asarray()
        return np.atleast_3d(samples), (page.photometric, page.planarconfig, page.extrasamples)


@pytest.mark.parametrize(("photometric", "channels", "extra"), LAYOUTS)
@given(st.sampled_from(["u1", "u2"]), st.booleans(), st.sampled_from("<>"), st.booleans())
def test_every_layout_comes_back_as_it_was(
    tmp_path_factory, photometric, channels, extra, dtype, separate, order, big
):
    samples, path = noise(channels, dtype), tmp_path_factory.getbasetemp() / "layout.tif"
    planes = ("separate" if separate else "contig") if channels > 1 else None
    layout = {"photometric": photometric, "planarconfig": planes, "extrasamples": extra or None}
    data = np.moveaxis(samples, 2, 0) if separate else samples
    tifffile.imwrite(path, data.squeeze(), byteorder=order, bigtiff=big, **layout)
    picture, (_, tags) = read_picture(path), stored(path)
    if photometric not in ("miniswhite", "cielab") and extra != (1,):
        np.testing.assert_array_equal(picture.pixels, samples, strict=True)
    picture.pixels[0] = grey = np.iinfo(dtype).max // 5 * 3
    write_picture(picture, path)
    np.testing.assert_array_equal(stored(path)[0][1:], samples[1:], strict=True)
    assert stored(path)[1] == tags
    np.testing.assert_allclose(read_picture(path).pixels[0], grey, rtol=0.01)


@pytest.mark.parametrize(
    ("samples", "options", "seen"),
    [
        ([55], {"photometric": "miniswhite"}, [200]),
        ([50, 20, 0, 51], {"extrasamples": [1]}, [250, 100, 0, 51]),
        ([1, 2, 3, 4], {"extrasamples": [0]}, [1, 2, 3]),
        # (29.57, 68.30, -112.03) under D50 is sRGB's blue.
        ([75, 68, 256 - 112], {"photometric": "cielab"}, [0, 0, 255]),
    ],
)
@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_another_format_shows_the_same_colours(tmp_path, samples, options, seen, scale):
    data = np.full((9, 7, len(samples)), samples, "u1") * scale
    if options.get("photometric") == "cielab" and scale > 1:
        data[..., 1:] &= 0xFF00
    tifffile.imwrite(tmp_path / "a.tif", data.squeeze(), **{"photometric": "rgb"} | options)
    write_picture(read_picture(tmp_path / "a.tif"), tmp_path / "a.png")
    np.testing.assert_allclose(read_picture(tmp_path / "a.png").pixels[0, 0] / scale, seen, atol=5)


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize(
    ("mode", "compression"),
    [("1", "group4"), ("YCbCr", "jpeg"), ("RGB", "jpeg"), ("P", "packbits"), ("PA", "raw")],
)
def test_what_libtiff_wrote_is_seen_as_it_sees_it(tmp_path, photo, mode, compression, orientation):
    tags = {274: orientation} | ({262: 0} if mode == "1" else {})
    image = Image.fromarray(photo[:80]).convert(mode.replace("PA", "P")).convert(mode)
    image.save(tmp_path / "a.tif", compression=compression, tiffinfo=tags)
    write_picture(read_picture(tmp_path / "a.tif"), tmp_path / "b.tif")
    with Image.open(tmp_path / "a.tif") as before, Image.open(tmp_path / "b.tif") as after:
        np.testing.assert_array_equal(after.convert("RGB"), before.convert("RGB"))


def test_a_thumbnail_is_not_a_second_frame(tmp_path, photo):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(photo)
        file.write(photo[::2, ::2], subfiletype=1)
        file.write(photo[::8, ::8])
    np.testing.assert_array_equal(read_picture(tmp_path / "a.tif").pixels, photo)


def test_a_deep_tiff_keeps_exif_xmp_and_resolution(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "someone"
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.LensModel: "50 mm"}
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (1.0, 2.0, 3.5)}
    Image.new("RGB", (7, 9)).save(tmp_path / "a.jpg", exif=exif, xmp=b"<x/>", dpi=(300, 150))
    picture = read_picture(tmp_path / "a.jpg")
    picture.pixels = noise(3, "u2")
    write_picture(picture, tmp_path / "a.tif")
    write_picture(read_picture(tmp_path / "a.tif"), tmp_path / "b.tif")
    with Image.open(tmp_path / "b.tif") as image:
        assert (image.info["xmp"], image.info["dpi"]) == (b"<x/>", (300, 150))
        assert image.getexif()[ExifTags.Base.Artist] == "someone"
        for folder in (ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo):
            assert image.getexif().get_ifd(folder) == exif[folder]


def test_12_bits_stay_12_bits(tmp_path):
    samples = noise(1, "u2")[..., 0] >> 4
    with rasterio.open(tmp_path / "a.tif", "w", "GTiff", 7, 9, 1, dtype="uint16", nbits=12) as file:
        file.write(samples, 1)
    write_picture(read_picture(tmp_path / "a.tif"), tmp_path / "b.tif")
    with tifffile.TiffFile(tmp_path / "b.tif") as file:
        assert file.pages.first.bitspersample == 12
        np.testing.assert_array_equal(file.asarray(), samples)
    write_picture(read_picture(tmp_path / "a.tif"), tmp_path / "b.bmp")
    np.testing.assert_allclose(Image.open(tmp_path / "b.bmp"), samples / 4095 * 255, atol=0.5)


def test_a_cube_is_sent_to_lrtc(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", noise(40, "u1"), planarconfig="contig")
    with pytest.raises(InputError, match=r"40 bands.*lrtc complete"):
        read_picture(tmp_path / "a.tif")
