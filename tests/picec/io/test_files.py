import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageCms, ImageOps

from picec import InputError
from picec.io.reading import Picture, find_images, read_mask, read_picture, read_rgb
from picec.io.writing import write_picture

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def noise(channels, dtype):
    shape = (20, 30, channels)
    return np.random.default_rng(0).integers(np.iinfo(dtype).max, size=shape, dtype=dtype)


def exif(orientation):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation], tags[ExifTags.Base.Make] = orientation, "maker"
    return tags.tobytes()


@pytest.mark.parametrize("suffix", [".png", ".TIF"])
@pytest.mark.parametrize(
    ("channels", "dtype"), [(n, "u1") for n in (1, 2, 3, 4)] + [(n, "u2") for n in (1, 3, 4)]
)
def test_lossless_formats_keep_every_bit(tmp_path, suffix, channels, dtype):
    pixels, path = noise(channels, dtype), tmp_path / f"é, a=b{suffix}"
    metadata = {"icc_profile": PROFILE} if channels > 2 else {}
    write_picture(Picture(pixels, metadata=metadata), path)
    back = read_picture(path)
    np.testing.assert_array_equal(back.pixels, pixels, strict=True)
    assert back.metadata.get("icc_profile") == metadata.get("icc_profile")


def test_webp_is_written_losslessly(tmp_path):
    write_picture(Picture(noise(4, "u1")), tmp_path / "a.webp")
    np.testing.assert_array_equal(read_picture(tmp_path / "a.webp").pixels, noise(4, "u1"))


@pytest.mark.parametrize("suffix", [".heic", ".avif"])
def test_lossy_formats_stay_close(tmp_path, photo, suffix):
    write_picture(Picture(photo, metadata={"icc_profile": PROFILE}), tmp_path / f"a{suffix}")
    back = read_picture(tmp_path / f"a{suffix}")
    assert cv2.PSNR(back.pixels, photo) > 35
    assert back.metadata["icc_profile"] == PROFILE


def test_a_gif_keeps_its_colours_and_transparency(tmp_path):
    image = Image.fromarray(noise(1, "u1")[..., 0])
    image.putpalette(noise(3, "u1").tobytes()[:768])
    image.save(tmp_path / "a.gif", transparency=image.getpixel((9, 9)))
    picture = read_picture(tmp_path / "a.gif")
    picture.pixels[:3] = noise(4, "u1")[:3]
    write_picture(picture, tmp_path / "b.gif")
    assert picture.pixels[9, 9, 3] == 0
    np.testing.assert_array_equal(read_picture(tmp_path / "b.gif").pixels[3:], picture.pixels[3:])


def test_a_4_bit_grey_keeps_its_transparent_value(tmp_path):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">IIBBBBB", 2, 1, 4, 0, 0, 0, 0)
    chunks = (header, b"tRNS\0\x0f", b"IDAT" + zlib.compress(b"\0\x1f"), b"IEND")
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)))
    assert read_picture(tmp_path / "a.png").pixels.tolist() == [[[17, 255], [255, 0]]]


def test_the_exif_thumbnail_of_the_unrepaired_photo_is_dropped(tmp_path, photo):
    Image.fromarray(photo).save(tmp_path / "a.jpg", exif=exif(1) + b"thumbnail bytes")
    write_picture(read_picture(tmp_path / "a.jpg"), tmp_path / "b.jpg")
    assert b"maker" in (tmp_path / "b.jpg").read_bytes()
    assert b"thumbnail" not in (tmp_path / "b.jpg").read_bytes()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["8.png", "16.png", "8.tif", "16.tif"])
def test_pictures_are_read_and_written_upright(tmp_path, name, orientation):
    stored, path = noise(3, "u1"), tmp_path / name
    reference = Image.fromarray(stored)
    reference.info["exif"] = exif(orientation)
    upright = np.array(ImageOps.exif_transpose(reference))
    if name.startswith("16"):
        stored, upright = stored * np.uint16(257), upright * np.uint16(257)
    if path.suffix == ".tif":
        tifffile.imwrite(path, stored, extratags=[(274, "H", 1, orientation)])
    else:
        write_picture(Picture(stored, metadata={"exif": exif(orientation)}), path)
    np.testing.assert_array_equal(read_picture(path).pixels, upright)
    write_picture(read_picture(path), path)
    np.testing.assert_array_equal(read_picture(path).pixels, upright)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_a_jpeg_keeps_its_mode_tables_and_exif(tmp_path, photo, mode):
    source, copy = tmp_path / "a.jpg", tmp_path / "b.jpeg"
    Image.fromarray(photo).convert(mode).save(source, quality=70, exif=exif(1))
    write_picture(read_picture(source), copy)
    with Image.open(source) as before, Image.open(copy) as after:
        assert (after.mode, after.quantization) == (mode, before.quantization)
        assert after.getexif()[ExifTags.Base.Make] == "maker"
        assert cv2.PSNR(np.array(before), np.array(after)) > 38


def test_what_a_format_cannot_keep_is_said(tmp_path, caplog):
    write_picture(Picture(noise(4, "u2")), tmp_path / "a.jpg")
    assert "cannot keep the 16-bit depth and transparency" in caplog.text


def test_training_reads_16_bit_grey_without_clipping(tmp_path):
    grey = noise(1, "u1")
    write_picture(Picture(grey * np.uint16(257)), tmp_path / "a.png")
    np.testing.assert_array_equal(read_rgb(tmp_path / "a.png", 16), grey.repeat(3, axis=-1))


def painted(background, stroke, dtype="u1"):
    return lambda hole: Image.fromarray(np.array([background, stroke], dtype)[hole.astype(int)])


MASKS = {
    "zero-one.png": painted(0, 1),
    "one-255.png": painted(1, 255),
    "sixteen-bit.png": painted(0, 65535, "u2"),
    "one-bit.png": Image.fromarray,
    "lossy.jpg": painted(0, 255),
    "palette.gif": painted((0, 0, 0), (255, 255, 255)),
    "red.png": painted((0, 0, 0), (255, 0, 0)),
    "opaque.png": painted((0, 0, 0, 255), (255, 255, 255, 255)),
    "almost-opaque.png": painted((0, 0, 0, 255), (255, 255, 255, 200)),
    "white-on-a-layer.png": painted((0, 0, 0, 0), (255, 255, 255, 255)),
    "black-on-a-layer.png": painted((255, 255, 255, 0), (0, 0, 0, 255)),
    "faint-on-a-layer.png": painted((0, 0, 0, 0), (0, 0, 200, 90)),
}


@pytest.mark.parametrize("name", MASKS)
def test_masks_as_people_save_them(tmp_path, hole, name):
    MASKS[name](hole).save(tmp_path / name)
    np.testing.assert_array_equal(read_mask(tmp_path / name), hole)


def test_hidden_files_are_not_photos(tmp_path):
    for name in ("a.JPG", "sub/b.png", "._a.JPG", ".thumbs/c.png", "notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_images(tmp_path) == [tmp_path / "a.JPG", tmp_path / "sub/b.png"]


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_a_truncated_file_is_named(tmp_path, dtype):
    path = tmp_path / "cut.png"
    write_picture(Picture(noise(3, dtype)), path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match=r"cut\.png cannot be decoded"):
        read_picture(path)


@pytest.mark.parametrize("side", [12_500, 100_000])
def test_a_huge_header_is_refused_before_decoding(tmp_path, side):
    path = tmp_path / "huge.png"
    Image.new("L", (1, 1)).save(path)
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(InputError, match="limit of 150 megapixels"):
        read_picture(path)


def test_further_frames_are_not_dropped(tmp_path):
    tifffile.imwrite(tmp_path / "stack.tif", np.zeros((5, 8, 8), np.uint8))
    with pytest.raises(InputError, match="several frames"):
        read_picture(tmp_path / "stack.tif")


@pytest.mark.parametrize("channels", [2, 3, 4])
def test_a_16_bit_png_keeps_its_channels_and_metadata(tmp_path, channels):
    pixels = np.random.default_rng(0).integers(2**16, size=(5, 6, channels), dtype=np.uint16)
    metadata = {"icc_profile": b"profile", "xmp": b"<x>IDAT</x>"}
    write_picture(Picture(pixels, metadata=metadata), tmp_path / "deep.png")
    picture = read_picture(tmp_path / "deep.png")
    np.testing.assert_array_equal(picture.pixels, pixels)
    assert picture.metadata == metadata
