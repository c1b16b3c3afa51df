import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from picec import InputError
from picec.io.picture import Picture
from picec.io.reading import find_images, read_mask, read_picture, read_rgb
from picec.io.writing import write_picture


def test_a_4_bit_grey_keeps_its_transparent_value(tmp_path):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">IIBBBBB", 2, 1, 4, 0, 0, 0, 0)
    chunks = (header, b"tRNS\0\x0f", b"IDAT" + zlib.compress(b"\0\x1f"), b"IEND")
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)))
    assert read_picture(tmp_path / "a.png").pixels.tolist() == [[[17, 255], [255, 0]]]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["8.png", "16.png", "8.tif", "16.tif"])
def test_pictures_are_read_and_written_upright(exif, noise, tmp_path, name, orientation):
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


def test_training_reads_16_bit_grey_without_clipping(noise, tmp_path):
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
def test_a_truncated_file_is_named(noise, tmp_path, dtype):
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


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.ppm"])
@pytest.mark.parametrize("white", [1, 255, 65535])
def test_a_16_bit_colour_mask_need_not_use_its_range(tmp_path, hole, name, white):
    cv2.imwrite(str(tmp_path / name), np.dstack([hole * np.uint16(white)] * 3))
    np.testing.assert_array_equal(read_mask(tmp_path / name), hole)


@pytest.mark.parametrize("dtype", ["f8", "f2", "i8", "i1", "u4", "?"])
def test_a_tiff_mask_may_be_of_any_type(tmp_path, hole, dtype):
    tifffile.imwrite(tmp_path / "a.tif", hole.astype(dtype))
    np.testing.assert_array_equal(read_mask(tmp_path / "a.tif"), hole)


def test_class_codes_are_the_indices_of_a_palette(tmp_path, hole):
    codes = np.uint8(4) + hole + 2 * hole.T.astype("u1")
    image = Image.fromarray(codes)
    image.putpalette([0] * 12 + [0, 160, 0, 255, 230, 90, 0, 0, 255, 128, 128, 128])
    image.save(tmp_path / "a.png")
    with pytest.raises(InputError, match=r"values 4, 5, 6, 7, .*--mask-values"):
        read_mask(tmp_path / "a.png")
    np.testing.assert_array_equal(read_mask(tmp_path / "a.png", (5, 7)), hole)


@pytest.mark.parametrize("kind", ["GIF", "PNG", "AVIF", "WEBP"])
def test_no_part_of_an_animation_passes_for_a_still(noise, tmp_path, kind):
    first, *rest = (Image.fromarray(noise(3, "u1")[:8, :8] + step) for step in (0, 60, 120))
    first.save(path := tmp_path / "a", kind, save_all=True, append_images=rest, duration=40)
    whole = path.read_bytes()
    for end in range(len(whole), 0, -7):
        path.write_bytes(whole[:end])
        with pytest.raises(InputError):
            read_picture(path)


@pytest.mark.parametrize("suffix", [".heic", ".avif", ".tif", ".jpg", ".webp", ".ppm", ".bmp"])
def test_a_cut_file_is_refused(tmp_path, photo, suffix):
    write_picture(Picture(photo), path := tmp_path / f"a{suffix}")
    whole = path.read_bytes()
    for share in (0.001, 0.02, 0.5, 0.98):
        path.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(InputError, match=path.name):
            read_picture(path)


@pytest.mark.parametrize("suffix", [".png", ".webp", ".jpg"])
def test_garbled_exif_does_not_cost_the_photo(tmp_path, suffix):
    Image.new("RGB", (3, 2)).save(path := tmp_path / f"a{suffix}", exif=b"Exif\0\0not a TIFF")
    assert read_picture(path).pixels.shape == (2, 3, 3)
