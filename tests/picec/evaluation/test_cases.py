import numpy as np
import pytest
from PIL import Image

from picec.data.settings import DataSettings
from picec.data.split import find_photos, split_photos
from picec.evaluation.cases import case, conditions, sources
from picec.evaluation.settings import Evaluation, Masks


def test_a_method_is_given_nothing_from_under_the_hole(photo):
    sample = case(photo, 0, conditions(Masks(), 128, 0)[0], Evaluation(DataSettings(), noise=10))
    assert not sample.damaged[sample.hole].any()
    assert np.std((sample.damaged - photo.astype(float))[~sample.hole]) == pytest.approx(10, abs=1)


def test_the_test_part_is_the_one_that_training_never_sees():
    data = DataSettings(split=[1, 1, 1])
    test = split_photos(find_photos(data), data).test
    assert [path for path, _ in sources(Evaluation(data))] == test != []


@pytest.mark.parametrize("invert", [False, True])
def test_mask_files_go_into_the_bins_of_their_share(tmp_path, invert):
    for columns in (10, 20):
        hole = np.broadcast_to(np.arange(64) < columns, (64, 64))
        Image.fromarray(hole != invert).save(tmp_path / f"{columns}.png")
    bins = conditions(Masks([], [0.1, 0.2, 0.4], str(tmp_path), invert), 64, 0)
    assert [{each.hole(n)[0].sum() for n in range(2)} for each in bins] == [{10}, {20}]
