import numpy as np
from PIL import Image

from lrtc.io.preview import write_preview


def test_gaps_and_their_uncertainty_are_drawn_where_they_are(tmp_path):
    values = np.random.default_rng(0).random((7, 160, 200))
    filled, errors = np.zeros(values.shape, bool), np.zeros(values.shape)
    filled[5, 10:20, 30:50], errors[5, 10:20, 40:50] = True, 3
    write_preview(values, filled, tmp_path / "a.png", errors, band_axis=0)
    sheet = np.array(Image.open(tmp_path / "a.png"))[-160:]
    np.testing.assert_array_equal((sheet[:, :200] == (255, 0, 255)).all(axis=2), filled[5])
    np.testing.assert_array_equal(sheet[:, -200:, 0] > 200, errors[5] > 0)


def test_of_a_huge_frame_the_part_with_a_gap_is_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr("lrtc.io.preview.LARGEST_VIEW", 160)
    filled = np.zeros((900, 700), bool)
    filled[800:803, 400:405] = True
    write_preview(np.ones(filled.shape), filled, tmp_path / "a.png")
    assert (np.array(Image.open(tmp_path / "a.png")) == (255, 0, 255)).all(axis=2).sum() == 15
