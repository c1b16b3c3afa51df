from pathlib import Path

import nibabel
import numpy as np
import pytest
from PIL import Image

from lrtc.io import Options, Stored, write_tensor

LAS = np.array([[-2, 0, 0, 62], [0, 1, 0, -5], [0, 0, 3, 0], [0, 0, 0, 1]])


@pytest.fixture(params=["small", "large"])
def filled(request, lrtc_complete, sample):
    """The entries that the command fills, given these options."""
    if request.param == "large":
        request.getfixturevalue("in_pieces")
    nibabel.Nifti1Image(sample.deep, LAS).to_filename("a.nii")

    def run(options):
        lrtc_complete(f"a.nii -o b.nii --filled f.npy --overwrite {options}")
        return np.load("f.npy")

    return run


@pytest.fixture
def walker(sample):
    """A hole that moves, and leaves the last frames."""
    return np.dstack([np.roll(sample.hole, at, 1) & (at < 9) for at in range(12)])


@pytest.mark.parametrize("turn", [[[0, -1], [1, 1], [2, 1]], [[2, 1], [0, -1], [1, -1]]])
def test_a_nifti_mask_is_turned_by_its_affine(filled, walker, turn):
    nibabel.Nifti1Image(walker.astype("u1"), LAS).as_reoriented(np.array(turn)).to_filename("m.nii")
    np.testing.assert_array_equal(filled("--missing m.nii"), walker)


def test_one_slice_of_a_nifti_marks_all(filled, sample):
    mask = nibabel.Nifti1Image(sample.hole[..., None].astype("u1"), LAS)
    nibabel.as_closest_canonical(mask).to_filename("m.nii")
    assert (filled("--missing m.nii") == sample.hole[..., None]).all()


def test_a_mask_on_another_grid_is_refused(lrtc_complete, sample, walker):
    nibabel.Nifti1Image(sample.deep, LAS).to_filename("a.nii")
    nibabel.Nifti1Image(walker.astype("u1"), LAS * [1.5, 1, 1, 1]).to_filename("m.nii")
    assert "m.nii: by its" in lrtc_complete.refused("a.nii -o b.nii --missing m.nii")


@pytest.mark.parametrize("name", ["m.npy", "m", "m.tif"])
def test_class_codes_are_named_and_chosen(filled, lrtc_complete, walker, name):
    codes = walker * np.uint8(4)
    codes[:4, :4], codes[-4:, :4] = 2, 1
    write_tensor(Stored(codes), Path(name))
    assert "0, 1, 2, 4" in lrtc_complete.refused(f"a.nii -o b.nii --missing {name}")
    np.testing.assert_array_equal(
        filled(f"--missing {name} --mask-values 1,4"), np.isin(codes, [1, 4])
    )
    np.testing.assert_array_equal(
        filled(f"--observed {name} --mask-values 0,2"), np.isin(codes, [1, 4])
    )


def test_frames_without_a_hole_take_their_range_from_the_others(filled, walker):
    write_tensor(Stored(np.where(walker, 255, 1).astype("u1")), Path("m"))
    np.testing.assert_array_equal(filled("--missing m"), walker)
    write_tensor(Stored(walker * np.uint8(255)), Path("m.mp4"), Options(crf=18))
    np.testing.assert_array_equal(filled("--missing m.mp4"), walker)


@pytest.mark.parametrize(
    ("ink", "paper"),
    [([0, 0, 128], [0, 0, 0]), ([255, 0, 0], [255, 255, 255]), ([0, 0, 0, 255], [0, 0, 0, 0])],
)
def test_frames_may_be_painted_as_a_single_mask_may(filled, walker, ink, paper):
    Path("m").mkdir()
    for index, hole in enumerate(np.moveaxis(walker, 2, 0)):
        Image.fromarray(np.where(hole[..., None], ink, paper).astype("u1")).save(f"m/{index}.png")
    np.testing.assert_array_equal(filled("--missing m"), walker)
