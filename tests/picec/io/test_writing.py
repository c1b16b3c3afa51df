import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from picec.io.picture import Picture
from picec.io.reading import read_picture
from picec.io.writing import write_picture
from picec.utils.arrays import to_unit

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.mark.parametrize("suffix", [".png", ".TIF"])
@pytest.mark.parametrize(
    ("channels", "dtype"), [(n, "u1") for n in (1, 2, 3, 4)] + [(n, "u2") for n in (1, 3, 4)]
)
def test_lossless_formats_keep_every_bit(noise, tmp_path, suffix, channels, dtype):
    pixels, path = noise(channels, dtype), tmp_path / f"é, a=b{suffix}"
    metadata = {"icc_profile": PROFILE} if channels > 2 else {}
    write_picture(Picture(pixels, metadata=metadata), path)
    back = read_picture(path)
    np.testing.assert_array_equal(back.pixels, pixels, strict=True)
    assert back.metadata.get("icc_profile") == metadata.get("icc_profile")


def test_webp_is_written_losslessly(noise, tmp_path):
    write_picture(Picture(noise(4, "u1")), tmp_path / "a.webp")
    np.testing.assert_array_equal(read_picture(tmp_path / "a.webp").pixels, noise(4, "u1"))


@pytest.mark.parametrize("suffix", [".heic", ".avif"])
def test_lossy_formats_stay_close(tmp_path, photo, suffix):
    write_picture(Picture(photo, metadata={"icc_profile": PROFILE}), tmp_path / f"a{suffix}")
    back = read_picture(tmp_path / f"a{suffix}")
    assert cv2.PSNR(back.pixels, photo) > 35
    assert back.metadata["icc_profile"] == PROFILE


def test_a_gif_keeps_its_colours_and_transparency(noise, tmp_path):
    image = Image.fromarray(noise(1, "u1")[..., 0])
    image.putpalette(noise(3, "u1").tobytes()[:768])
    image.save(tmp_path / "a.gif", transparency=image.getpixel((9, 9)))
    picture = read_picture(tmp_path / "a.gif")
    picture.pixels[:3] = noise(4, "u1")[:3]
    write_picture(picture, tmp_path / "b.gif")
    assert picture.pixels[9, 9, 3] == 0
    np.testing.assert_array_equal(read_picture(tmp_path / "b.gif").pixels[3:], picture.pixels[3:])


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_a_jpeg_keeps_its_mode_tables_and_exif(exif, tmp_path, photo, mode):
    source, copy = tmp_path / "a.jpg", tmp_path / "b.jpeg"
    Image.fromarray(photo).convert(mode).save(source, quality=70, exif=exif(1))
    write_picture(read_picture(source), copy)
    with Image.open(source) as before, Image.open(copy) as after:
        assert (after.mode, after.quantization) == (mode, before.quantization)
        assert after.getexif()[ExifTags.Base.Make] == "maker"
        assert cv2.PSNR(np.array(before), np.array(after)) > 38


def test_what_a_format_cannot_keep_is_said(noise, tmp_path, caplog):
    write_picture(Picture(noise(4, "u2")), tmp_path / "a.jpg")
    assert "cannot keep the transparency and depth of more than 8 bits" in caplog.text


@pytest.mark.parametrize("channels", [2, 3, 4])
def test_a_16_bit_png_keeps_its_channels_and_metadata(tmp_path, channels):
    pixels = np.random.default_rng(0).integers(2**16, size=(5, 6, channels), dtype=np.uint16)
    metadata = {"icc_profile": b"profile", "xmp": b"<x>IDAT</x>"}
    write_picture(Picture(pixels, metadata=metadata), tmp_path / "deep.png")
    picture = read_picture(tmp_path / "deep.png")
    np.testing.assert_array_equal(picture.pixels, pixels)
    assert picture.metadata == metadata


@pytest.mark.parametrize("top", [15, 255, 1023, 65535])
@pytest.mark.parametrize("channels", [1, 3])
def test_a_pnm_keeps_its_samples_and_their_range(noise, tmp_path, top, channels):
    samples = noise(channels, "u2") % np.uint32(top + 1)
    header = f"P{5 + channels // 2}\n30 20\n{top}\n".encode()
    (tmp_path / "a.pnm").write_bytes(
        header + samples.astype(">u2" if top > 255 else "u1").tobytes()
    )
    picture = read_picture(tmp_path / "a.pnm")
    np.testing.assert_allclose(to_unit(picture.pixels), samples / top, atol=0.5 / max(top, 255))
    write_picture(picture, tmp_path / "b.pnm")
    assert (tmp_path / "b.pnm").read_bytes() == (tmp_path / "a.pnm").read_bytes()


@pytest.mark.parametrize("suffix", [".png", ".gif", ".bmp", ".tif"])
def test_a_palette_keeps_its_indices_but_not_the_removed_colours(tmp_path, hole, suffix):
    indices = np.where(hole, 3, np.indices(hole.shape)[1] % 3).astype("u1")
    image = Image.fromarray(indices)
    image.putpalette([9, 9, 9, 90, 90, 90, 9, 9, 9, 201, 17, 33])
    image.save(path := tmp_path / f"a{suffix}")
    picture = read_picture(path)
    picture.pixels[hole] = (150, 50, 50)
    write_picture(picture, path)
    with Image.open(path) as result:
        np.testing.assert_array_equal(result, np.where(hole, 1, indices))
        assert 201 not in result.getpalette()
