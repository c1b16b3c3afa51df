from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lrtc.io import read_tensor


def test_bands_are_in_natural_order_and_keep_their_names(lrtc_complete, sample):
    Path("a").mkdir()
    for band in range(12):
        Image.fromarray(sample.deep[..., band]).save(f"a/band {band + 1}.png")
    Image.fromarray(sample.color[..., 0]).save("a/preview.bmp")
    Path("a/Thumbs.db").touch()
    lrtc_complete("a -o b --missing hole.png --uncertainty u")
    bands = [Image.open(f"b/band {band + 1}.png") for band in range(12)]
    sample.assert_filled(np.dstack(bands), sample.deep)
    assert (np.array(Image.open("u/band 12.tif")) == 1.5 * sample.hole).all()


@pytest.mark.parametrize(
    "names",
    [
        [f"scan1.{at}" for at in range(1, 13)],
        [f"scan1.{at}" for at in (8, 9, 11, 12)],
        ["s1.9", "s1.10", "s2.1"],
        ["z0.25", "z0.5", "z0.75", "z1", "z1.25"],
        [f"t{at / 100}" for at in range(8, 22)],
        ["400.52nm", "409.8nm", "419.57nm", "1000nm"],
        ["e0.001", "e0.01", "e0.1", "e0.5"],
        ["1.2.840.9", "1.2.840.10", "1.2.840.100"],
        ["99999999999999999998", "99999999999999999999", "100000000000000000000"],
    ],
)
def test_digits_after_a_dot_are_a_count_or_a_fraction(tmp_path, names):
    for index, name in enumerate(names):
        Image.new("L", (2, 2), index).save(tmp_path / f"{name}.png")
    assert read_tensor(tmp_path).values[0, 0].tolist() == list(range(len(names)))
