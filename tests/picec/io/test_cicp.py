import struct
from io import BytesIO

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from picec.io.reading import read_picture
from picec.io.writing import write_picture

# One stored colour for each pair of primaries and transfer, and how it looks in sRGB.
SPACES = {
    (12, 13): ((200, 100, 80), (215, 93, 73)),
    (9, 13): ((200, 100, 80), (240, 77, 73)),
    (1, 8): ((55, 55, 55), (128, 128, 128)),
    (9, 16): ((111, 111, 111), (133, 133, 133)),
    (9, 18): ((128, 128, 128), (137, 137, 137)),
}


def tagged(path, tags):
    pixels = np.full((32, 32, 3), SPACES[tags][0], np.uint8)
    if path.suffix == ".png":
        (chunks := PngImagePlugin.PngInfo()).add(b"cICP", bytes([*tags, 0, 1]))
        Image.fromarray(pixels).save(path, pnginfo=chunks)
    elif path.suffix == ".avif":
        path.write_bytes(imagecodecs.avif_encode(pixels, 90, primaries=tags[0], transfer=tags[1]))
    else:
        named = {"color_primaries": tags[0], "transfer_characteristics": tags[1]}
        Image.fromarray(pixels).save(path, quality=90, **named)
    return read_picture(path)


@pytest.mark.parametrize("tags", [(12, 13), (9, 16)])
@pytest.mark.parametrize("source", ["a.png", "a.heic", "a.avif"])
def test_tags_are_kept_where_they_have_a_place(tmp_path, source, tags):
    picture = tagged(tmp_path / source, tags)
    for name in ("b.png", "b.heic", "b.avif"):
        write_picture(picture, tmp_path / name)
        data = (tmp_path / name).read_bytes()
        if name == "b.png":
            assert b"cICP" + bytes([*tags, 0, 1]) in data
        else:
            assert b"colrnclx" + struct.pack(">HH", *tags) in data
            assert b"colrprof" not in data
        np.testing.assert_allclose(
            Image.open(tmp_path / name).getpixel((9, 9)), SPACES[tags][0], atol=3
        )


@pytest.mark.parametrize("tags", SPACES)
def test_other_formats_show_the_same_colours(tmp_path, tags):
    picture = tagged(tmp_path / "a.png", tags)
    for suffix in ("jpg", "tif", "webp", "bmp", "ppm", "gif"):
        write_picture(picture, path := tmp_path / f"b.{suffix}")
        with Image.open(path) as image:
            seen = image.convert("RGB")
        if profile := seen.info.get("icc_profile"):
            seen = ImageCms.profileToProfile(seen, BytesIO(profile), ImageCms.createProfile("sRGB"))
        np.testing.assert_allclose(seen.getpixel((9, 9)), SPACES[tags][1], atol=3, err_msg=suffix)


@pytest.mark.parametrize("suffix", [".heic", ".avif"])
def test_ten_bits_are_read_in_full(tmp_path, suffix):
    ramp = np.tile(np.arange(400, 464, dtype="u2")[:, None], (64, 1, 3))
    if (path := tmp_path / f"a{suffix}").suffix == ".avif":
        path.write_bytes(imagecodecs.avif_encode(ramp, 100, bitspersample=10))
    else:
        pillow_heif.from_bytes("RGB;16", (64, 64), (ramp << 6).tobytes()).save(path, quality=-1)
    write_picture(read_picture(path), tmp_path / "b.heic")
    for name in (path.name, "b.heic"):
        pixels = read_picture(tmp_path / name).pixels
        assert np.abs(pixels / 65535 * 1023 - ramp).mean() < 0.5
