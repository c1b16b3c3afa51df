import gzip
import tracemalloc
from pathlib import Path

import nibabel
import numpy as np
import pytest


def test_affine_units_and_scaling_are_kept(lrtc_complete, sample):
    scan = nibabel.Nifti1Image(sample.grey.astype("i2"), np.diag([-0.5, 0.7, 3, 1]))
    scan.header.set_xyzt_units("mm")
    scan.header.set_slope_inter(2.5, -10)
    scan.to_filename("a.nii.gz")
    lrtc_complete("a.nii.gz -o b.nii.gz --missing hole.png --uncertainty u.nii")
    before, after, errors = map(nibabel.load, ("a.nii.gz", "b.nii.gz", "u.nii"))
    assert after.header.binaryblock == before.header.binaryblock
    sample.assert_filled(after.get_fdata(), before.get_fdata())
    np.testing.assert_array_equal(errors.affine, before.affine)
    assert (errors.get_fdata() == 1.5 * sample.hole[..., None]).all()


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz"])
def test_a_false_claim_of_size_takes_no_memory(lrtc_complete, name):
    (header := nibabel.Nifti1Header()).set_data_shape((500, 500, 200))
    content = header.binaryblock + bytes(100)
    Path(name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    tracemalloc.start()
    error = lrtc_complete.refused(f"{name} -o b.npy")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "truncated" in error
    assert peak < 20e6
