import numpy as np
from PIL import Image

from lrtc.benchmark.cases import cases
from lrtc.benchmark.settings import Benchmark, Data, Masks


def test_deep_data_is_scaled_by_its_maximum_and_grey_counts_as_missing(tmp_path):
    np.save(tmp_path / "cube.npy", values := np.arange(48, dtype="u2").reshape(2, 6, 4) * 10)
    Image.fromarray(np.uint8([[255, 200, 0]] * 2)).save(tmp_path / "text.png")
    masks = Masks(files=tmp_path / "text.png", white_is_observed=True)
    [case] = cases(Benchmark(Data(tmp_path / "cube.npy"), masks))
    np.testing.assert_allclose(case.truth, values / 470, 1e-6)
    assert case.missing.mean(axis=(0, 2)).tolist() == [0, 0, 1, 1, 1, 1]
