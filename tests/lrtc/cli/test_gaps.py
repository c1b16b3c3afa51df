from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lrtc.io import Stored, write_tensor
from lrtc.problem.missing import widened


@pytest.fixture(params=["small", "large"])
def filled(request, lrtc_complete, sample, monkeypatch):
    """The entries that the command fills, given these options."""
    if request.param == "large":
        request.getfixturevalue("in_pieces")
        monkeypatch.setattr("lrtc.pieces.tracking.RUN_ENTRIES", 0)
        monkeypatch.setattr("lrtc.pieces.tracking.LEAST_RUN", 3)
    np.save("a.npy", sample.color)

    def run(options):
        lrtc_complete(f"-o b.npy --filled f.npy --overwrite {options}")
        return np.load("f.npy")

    return run


@pytest.fixture
def drifting(monkeypatch, sample):
    """A tracker that sees everything move right by a pixel a frame. Gives the hole from a frame."""

    def track_mask(frames, marked):
        key = np.flatnonzero(marked.any(axis=(1, 2)))[0]
        return np.stack([np.roll(marked[key], at - key, 1) for at in range(len(frames))])

    monkeypatch.setattr("lrtc.motion.tracking.track_mask", track_mask)
    return lambda key: np.dstack([np.roll(sample.hole, at - key, 1) for at in range(12)])[
        :, :, None
    ]


def test_gaps_are_widened_within_their_frames(filled, sample):
    values = np.moveaxis(sample.grey, 2, 0).astype("f4")
    values[3, 0, 47] = values[7, 20, 5] = np.nan
    np.save("a.npy", values)
    expected = widened(np.isnan(values) | sample.hole, 2, 0)
    np.testing.assert_array_equal(
        filled("a.npy --band-axis 0 --missing hole.png --dilate 2"), expected
    )


def test_what_is_kept_missing_stays_empty(filled, sample):
    values = sample.grey.astype("f4")
    values[sample.hole], values[0, 0, 5] = np.nan, np.nan
    np.save("a.npy", values)
    assert np.argwhere(filled("a.npy --keep-missing hole.png")).tolist() == [[0, 0, 5]]
    assert (np.isnan(np.load("b.npy")) == sample.hole[..., None]).all()


@pytest.mark.parametrize(("option", "key"), [("", 0), ("--mask-frame 8", 7)])
def test_a_picture_is_tracked_from_its_frame(filled, drifting, capsys, option, key):
    assert (filled(f"a.npy --missing hole.png --track {option}") == drifting(key)).all()
    assert f"from frame {key + 1}\n" in capsys.readouterr().out


def test_a_mask_of_full_size_is_tracked_from_where_it_is_drawn(filled, drifting):
    np.save("m.npy", drifting(4)[:, :, 0] & (np.arange(12) == 4))
    assert (filled("a.npy --missing m.npy --track") == drifting(4)).all()


@pytest.mark.parametrize(
    ("data", "names", "key"),
    [("a.npy", {"m5": 4}, 4), ("a.npy", {"0": 0, "9": 9}, 0), ("shots", {"mask_104": 4}, 4)],
)
def test_a_folder_names_the_frames_that_it_has_masks_for(
    filled, drifting, sample, data, names, key
):
    write_tensor(Stored(sample.color), Path("shots"))
    for file in Path("shots").iterdir():
        file.rename(f"shots/{int(file.stem) + 99}.png")
    Path("m").mkdir()
    for name, frame in names.items():
        Image.fromarray(drifting(key)[:, :, 0, frame]).save(f"m/{name}.png")
    assert (filled(f"{data} --missing m --track") == drifting(key)).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--track", "--track needs --missing"),
        ("--missing hole.png --mask-frame 2", "needs --track"),
        ("--missing hole.png --track --mask-frame 13", "there are only 12"),
        ("--missing none.npy --track", "nothing to track"),
        ("--keep-missing small.npy", "small.npy: the mask has the shape (4, 4)"),
        ("--band-axis 4", "one of 0 to 3"),
        ("--uncertainty u.npy --method tnn", "only the method auto"),
    ],
)
def test_mistakes_are_named_before_the_work(lrtc_complete, sample, options, cause):
    for name, values in {
        "a": sample.color,
        "none": sample.hole & False,
        "small": np.eye(4),
    }.items():
        np.save(name, values)
    assert cause in lrtc_complete.refused(f"a.npy -o b.npy {options}")
