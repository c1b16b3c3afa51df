"""What holds for every format."""

import gzip
from pathlib import Path

import h5py
import nibabel
import numpy as np
import pytest
import tifffile
from scipy.io import loadmat, savemat

from lrtc.io import Stored, read_tensor, write_tensor

pytestmark = pytest.mark.usefixtures("lrtc_complete")

ARRAYS = ("a.npy", "a.npz", "a.mat", "a.nii", "a.NII.GZ", "a.tif", "bands", "a.mkv")
CLIPS = ("a.avi", "a.mp4", "a.mov", "a.webm")


@pytest.mark.parametrize(
    ("name", "kind"),
    [(name, kind) for name in ARRAYS for kind in ("deep", "color")]
    + [(name, "color") for name in CLIPS]
    + [("a.hdr", "deep"), ("a.img", "real"), ("bands", "real"), ("a.avi", "grey")],
)
def test_what_is_written_is_read_back(sample, name, kind):
    values = sample.deep / 7 if kind == "real" else getattr(sample, kind)
    write_tensor(Stored(values), Path(name))
    np.testing.assert_array_equal(read_tensor(Path(name)).values, values, strict=True)


@pytest.mark.parametrize("source", ["a.npy", "a.hdr", "a", "a.mkv", "a.nii"])
@pytest.mark.parametrize("target", ["b.npy", "b.hdr", "b", "b.mkv", "b.tif", "b.mat"])
@pytest.mark.usefixtures("in_pieces")
def test_any_format_goes_into_any_other_piece_by_piece(lrtc_complete, sample, source, target):
    write_tensor(Stored(sample.deep), Path(source))
    lrtc_complete(f"{source} -o {target} --missing hole.png")
    sample.assert_filled(read_tensor(Path(target)).values, sample.deep)
    assert max(call.data.size for call in lrtc_complete.calls) <= 9000


@pytest.mark.parametrize("name", ["npy", "npz", "mat", "nii", "tif", "hdr"])
def test_layers_go_into_any_format_of_numbers(lrtc_complete, sample, name):
    write_tensor(Stored(sample.deep), Path(f"a.{name}"))
    lrtc_complete(
        f"a.{name} -o b.{name} --missing hole.png --uncertainty u.{name} --filled f.{name}"
    )
    filled = np.broadcast_to(sample.hole[..., None], sample.deep.shape)
    errors = read_tensor(Path(f"u.{name}")).values
    np.testing.assert_array_equal(errors, filled * np.float32(1.5), strict=True)
    np.testing.assert_array_equal(read_tensor(Path(f"f.{name}")).values, filled)


@pytest.mark.parametrize("name", ["f.png", "f", "f.mkv"])
def test_in_pictures_the_filled_entries_are_white(lrtc_complete, sample, name):
    np.save("a.npy", sample.deep)
    lrtc_complete(f"a.npy -o b.npy --missing hole.png --filled {name}")
    assert (read_tensor(Path(name)).values == 255 * sample.hole[..., None]).all()


@pytest.mark.parametrize("name", ["u.png", "u.mkv", "u.yuv"])
def test_pictures_cannot_hold_the_uncertainty(lrtc_complete, sample, name):
    np.save("a.npy", sample.color[..., 0])
    error = lrtc_complete.refused(f"a.npy -o b.npy --missing hole.png --uncertainty {name}")
    assert f"{name}: cannot hold float32 errors" in error


@pytest.mark.parametrize("suffix", ["npz", "mat"])
def test_several_arrays_are_listed_chosen_and_kept(lrtc_complete, sample, suffix):
    arrays = {"clip": sample.grey, "gaps": sample.hole, "rate": np.array([[30.0]])}
    np.savez("a.npz", **arrays)
    savemat("a.mat", arrays)
    source, target = f"a.{suffix}", f"b.{suffix}"
    assert "clip 32x48x12, gaps 32x48" in lrtc_complete.refused(f"{source} -o {target}")
    lrtc_complete(f"{source} -o {target} --array=clip --missing={source} --mask-array=gaps")
    saved = np.load(target) if suffix == "npz" else loadmat(target)
    sample.assert_filled(saved["clip"], sample.grey)
    assert saved["rate"] == 30


@pytest.mark.parametrize("name", [*ARRAYS[:6], "a.mkv", "a.mp4", "a.avi", "a.img"])
def test_a_truncated_file_is_named(lrtc_complete, sample, caplog, name):
    write_tensor(Stored(sample.grey), path := Path(name))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert name in lrtc_complete.refused(f"{name} -o b.npy")


@pytest.mark.parametrize("name", ["a.npy", "a.nii.gz", "a.hdr", "a.mat", "a.tif"])
def test_a_small_file_that_claims_a_huge_size_is_refused(lrtc_complete, name):
    shape = (20_000, 20_000, 100)
    with Path("a.npy").open("wb") as file:
        layout = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, layout)
    (header := nibabel.Nifti1Header()).set_data_shape(shape)
    Path("a.nii.gz").write_bytes(gzip.compress(header.binaryblock + bytes(4)))
    Path("a.hdr").write_text("ENVI\nlines = 20000\nsamples = 20000\nbands = 100\ndata type = 4\n")
    Path("a.img").touch()
    with h5py.File("a.mat", "w") as file:
        file.create_dataset("x", shape, "f4", chunks=True).attrs["MATLAB_class"] = "single"
    tifffile.imwrite("a.tif", np.zeros((8, 8), "f4"), metadata=None)
    with tifffile.TiffFile("a.tif", mode="r+") as file:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            file.pages.first.tags[tag].overwrite(60_000)
    cause = {"a.npy": "truncated", "a.hdr": "has 0 bytes"}.get(name, "past the limit")
    assert cause in lrtc_complete.refused(f"{name} -o b.npy")
