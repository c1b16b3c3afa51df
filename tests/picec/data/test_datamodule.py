from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from picec import InputError
from picec.data.crops import split_photos, view
from picec.data.datamodule import PhotoData
from picec.data.settings import DataSettings
from picec.masks import Speckle, Squares


@pytest.fixture
def folder(tmp_path, photo):
    for number in range(4):
        Image.fromarray(np.roll(photo, 20 * number, axis=0)[:70]).save(tmp_path / f"{number}.png")
    return tmp_path


def test_celeba_is_split_as_in_the_paper(recipe):
    photos = [Path(f"{number}.jpg") for number in range(30_000)]
    split = split_photos(photos, recipe("data=celeba_hq", "data.root=x").data.split)
    assert [len(part) for part in split] == [28_000, 1_000, 1_000]
    assert {*split.train, *split.validation, *split.test} == set(photos)


def test_paris_is_split_by_picture_before_its_three_crops(recipe, folder):
    settings = recipe("data=paris_streetview", f"data.root={folder}").data
    data = PhotoData(settings, Squares())
    assert len(data.validation_set) == 3
    assert not set(data.validation_set.photos) & set(data.train_set.photos)
    assert data.train_set[0].truth.image.shape == (3, 256, 256)


def test_paris_crops_are_left_middle_and_right():
    columns = np.broadcast_to(np.arange(936, dtype=np.float32), (537, 936))
    lefts = [view(columns, index, 3, 537)[0, 0] * 255 for index in range(3)]
    assert lefts == pytest.approx([0, 199, 399])


def test_an_example_is_a_function_of_seed_and_index():
    first, again, other = (
        PhotoData(DataSettings(size=64), Squares(), crop=32, seed=[seed]).train_set
        for seed in (0, 0, 1)
    )
    first[3]
    torch.testing.assert_close(first[10**9], again[10**9], rtol=0, atol=0)
    assert first[5].truth.image.shape == (3, 32, 32)
    assert not torch.equal(first[5].truth.image, first[6].truth.image)
    assert not torch.equal(first[5].truth.image, other[5].truth.image)


def test_an_unreadable_photo_is_reported_once(folder, caplog):
    data = PhotoData(DataSettings(str(folder), size=32), Squares())
    data.split.train[0].write_text("damaged")
    for index in range(20):
        data.train_set[index]
    [message] = caplog.messages
    assert str(data.split.train[0]) in message


def test_masks_that_hide_everything_are_refused():
    with pytest.raises(InputError, match="nothing or everything"):
        PhotoData(DataSettings(size=32), Speckle((1, 1))).train_set[0]


def test_one_photo_is_too_few():
    with pytest.raises(InputError, match="too few"):
        split_photos([Path("a.jpg")], [19, 1, 0])
