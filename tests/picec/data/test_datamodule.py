from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image
from torch.utils.data import DataLoader

from picec import InputError
from picec.data.crops import view
from picec.data.datamodule import PhotoData, StepSampler
from picec.data.ring import Ring
from picec.data.settings import DataSettings
from picec.masks import Speckle, Squares


@pytest.fixture
def folder(tmp_path, photo):
    for number in range(4):
        Image.fromarray(np.roll(photo, 20 * number, axis=0)[:70]).save(tmp_path / f"{number}.png")
    return tmp_path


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


def test_made_up_pictures_take_their_share():
    plain, mixed = (
        PhotoData(DataSettings(size=32, synthetic=share), None).train_set for share in (0, 0.3)
    )
    changed = [not np.array_equal(plain[index], mixed[index]) for index in range(40)]
    assert 6 <= sum(changed) <= 18


def test_the_ring_uses_each_example_several_times_and_follows_from_the_step():
    def batches(start, count):
        device = SimpleNamespace(root_device=torch.device("cpu"))
        trainer = SimpleNamespace(global_step=start, global_rank=0, world_size=1, strategy=device)
        loader = DataLoader(range(10**4), 2, sampler=StepSampler(trainer, 2))
        return torch.stack(list(islice(Ring(loader, 8, trainer, [0]), count)))

    whole = batches(0, 400)
    assert all(len(batch.unique()) == 8 for batch in whole)
    assert whole.flatten().bincount()[200:700].float().mean() == pytest.approx(4, abs=0.3)
    assert torch.equal(batches(70, 30), whole[70:100])
