from pathlib import Path

import numpy as np
import pytest

from lrtc.io import Stored, write_tensor


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a -o masks --missing masks", "also an input"),
        ("a -o masks --keep-missing masks", "also an input"),
        ("a -o link --missing masks", "also an input"),
        ("a -o b --missing masks --filled masks", "also an input"),
        ("a -o b --missing masks --preview masks/01.png", "also an input"),
        ("a -o b --preview a/01.png", "also an input"),
        ("a -o b --preview b/01.png", "by both --output and --preview"),
        ("a -o b --uncertainty b", "by both --output and --uncertainty"),
        ("a -o b.hdr --filled b.img", "by both --output and --filled"),
        (
            "a -o b.npy --uncertainty u.npy --filled link/../u.npy",
            "by both --uncertainty and --filled",
        ),
        ("a.hdr -o a.img", "also an input"),
        ("a -o a.img --missing a.hdr", "also an input"),
        ("a -o b.npy --filled hole.png --missing hole.png", "also an input"),
    ],
)
def test_no_output_replaces_an_input_or_another(lrtc_complete, sample, line, cause):
    masks = np.repeat(sample.hole[..., None] * np.uint8(255), 12, 2)
    for name, values in {"a": sample.grey, "masks": masks, "a.hdr": masks}.items():
        write_tensor(Stored(values), Path(name))
    Path("link").symlink_to("masks")
    assert cause in lrtc_complete.refused(f"{line} --overwrite")


def test_a_folder_is_replaced_only_on_request(lrtc_complete, sample):
    np.save("a.npy", sample.grey)
    lrtc_complete("a.npy -o b")
    assert "pass --overwrite" in lrtc_complete.refused("a.npy -o b")
    before = Path("b/01.png").read_bytes()
    lrtc_complete("a.npy -o b --missing hole.png --overwrite")
    assert Path("b/01.png").read_bytes() != before
    assert len(list(Path("b").iterdir())) == 12
