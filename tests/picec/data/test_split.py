from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from picec import InputError
from picec.data.settings import DataSettings
from picec.data.split import RunSplit, find_photos, split_photos

NAMED = DataSettings(split=[8, 1, 1])


def numbered(count, pattern="{}.jpg"):
    return [Path(pattern.format(number)) for number in range(count)]


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_celeba_is_split_as_in_the_paper(recipe):
    photos = numbered(30_000)
    split = split_photos(photos, recipe("data=celeba_hq", "data.root=x").data)
    assert [len(part) for part in split] == [28_000, 1_000, 1_000]
    assert {*split.train, *split.validation, *split.test} == set(photos)


def test_names_meet_the_ratio_on_average_and_alike_in_every_release():
    split = split_photos(numbered(2000), NAMED)
    assert [len(part) for part in split] == pytest.approx([1600, 200, 200], abs=30)
    assert Path("39.jpg") in split.validation  # its SHA-256 begins with 0b


@given(st.lists(st.text("abcé_ 1", min_size=1), max_size=30))
def test_more_photos_move_none(names):
    before = split_photos(numbered(100), NAMED)
    after = split_photos([*(Path(f"new/{name}.png") for name in names), *numbered(100)], NAMED)
    assert all(set(old) <= set(new) for old, new in zip(before, after, strict=True))


@pytest.mark.parametrize("pattern", ["{}_crop.jpg", "raw/{}.PNG", "{} - Copy.jpg", "{}-crop2.jpg"])
def test_a_picture_stays_with_its_namesake(pattern):
    originals, variants = (split_photos(numbered(60, p), NAMED) for p in ("{}.jpg", pattern))
    assert [[Path(pattern.format(p.stem)) for p in part] for part in originals] == list(variants)


@given(st.lists(st.sampled_from("abcdef"), min_size=2, max_size=6))
def test_a_few_photos_give_both_sides_some(stems):
    photos = [Path(f"{number}/{stem}.jpg") for number, stem in enumerate(stems)]
    split = split_photos(photos, DataSettings())
    assert split.train
    assert split.validation
    assert sorted(split.train + split.validation) == photos


def test_one_photo_is_too_few():
    with pytest.raises(InputError, match="too few"):
        split_photos([Path("a.jpg")], NAMED)


def test_the_pictures_of_runs_are_no_photos(tmp_path):
    photos = ["a.png", "edge/b.png", "outputs/c.png", "set/d.png"]
    touch(tmp_path, *photos, "set/config.yaml", "config.yaml", "train.log")
    touch(tmp_path, "joint/latest.ckpt", "joint/curves.png", "joint/panels/000004.png")
    touch(tmp_path, "wandb/run-1/run.wandb", "wandb/run-1/files/media/panels.png")
    touch(tmp_path / "outputs/scored", "config.yaml", "evaluate.log", "picec/square/a.png")
    assert find_photos(DataSettings(str(tmp_path))) == [tmp_path / name for name in photos]


def test_a_resumed_run_keeps_its_list(tmp_path):
    settings, run = DataSettings(str(tmp_path / "photos")), tmp_path / "run"
    touch(tmp_path / "photos", *numbered(100))
    first = RunSplit.of(settings, run)
    first.save(run)
    touch(tmp_path, "photos/new.jpg", "run/edge/latest.ckpt")
    assert RunSplit.of(settings, run).paths() == first.paths()
    moved = (tmp_path / "photos").rename(tmp_path / "moved")
    again = RunSplit.of(replace(settings, root=str(moved)), run)
    assert set(first.photos["validation"]) <= set(again.photos["validation"])
    assert all(path.exists() for path in again.paths().train)


def test_a_run_of_the_first_release_keeps_its_shuffle(tmp_path):
    touch(tmp_path, *numbered(40), "run/edge/latest.ckpt", "run/edge/curves.png")
    photos = np.random.default_rng(0).permutation(sorted(tmp_path.glob("*.jpg"))).tolist()
    split = RunSplit.of(DataSettings(str(tmp_path)), tmp_path / "run").paths()
    assert split == (photos[2:], photos[:2], [])
