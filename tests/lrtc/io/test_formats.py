"""Each format through the command: known entries and metadata come back, and the gap is filled."""

import gzip
from fractions import Fraction
from pathlib import Path

import av
import h5py
import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy.io import loadmat, savemat
from spectral.io import envi

from lrtc.cli import main
from lrtc.demo import sample_video
from lrtc.io import Options, Stored, read_tensor, write_tensor

GREY = sample_video(12)[40:72, 60:108]
DEEP = GREY * np.uint16(200)
COLOR = np.stack([GREY, GREY[::-1], 255 - GREY], axis=2)
HOLE = np.zeros(GREY.shape[:2], bool)
HOLE[10:14, 20:24] = True
SIZE = Options(size=(48, 32))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(HOLE).save("hole.png")


def complete(source, target, *more):
    main(["complete", source, "-o", target, "--method=tctv", *(more or ["--missing=hole.png"])])


def assert_filled(result, truth):
    assert (result.shape, result.dtype) == (truth.shape, truth.dtype)
    np.testing.assert_array_equal(result[~HOLE], truth[~HOLE])
    assert 0 < np.abs(result.astype(float) - truth)[HOLE].mean() < 0.15 * truth.max()


def write_movie(name, rate, sound=False):
    with av.open(name, "w") as container:
        stream = container.add_stream("libx264", rate, width=48, height=32)
        if sound:
            track = container.add_stream("aac", 8000, layout="mono")
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 3072), "f4"), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux(track.encode(silence) + track.encode())
        for frame in np.moveaxis(COLOR, 3, 0):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.copy(), "rgb24")))
        container.mux(stream.encode())


ARRAYS = ("a.npy", "a.npz", "a.mat", "a.nii", "a.NII.GZ", "a.tif", "bands", "a.mkv")
CLIPS = ("a.avi", "a.mp4", "a.mov", "a.webm")


@pytest.mark.parametrize(
    ("name", "values"),
    [(name, values) for name in ARRAYS for values in (DEEP, COLOR)]
    + [(name, COLOR) for name in CLIPS]
    + [("a.hdr", DEEP), ("a.img", DEEP / 7), ("bands", DEEP / 7), ("a.avi", GREY)],
)
def test_what_is_written_is_read_back(name, values):
    write_tensor(Stored(values), Path(name))
    np.testing.assert_array_equal(read_tensor(Path(name)).values, values, strict=True)


def test_grey_h264_comes_back_as_three_equal_channels():
    write_tensor(Stored(GREY), Path("a.mp4"))
    assert (read_tensor(Path("a.mp4")).values == GREY[:, :, None]).all()


@pytest.mark.parametrize("suffix", ["npz", "mat"])
def test_several_arrays_are_listed_chosen_and_kept(error_of, suffix):
    arrays = {"clip": GREY, "gaps": HOLE, "rate": np.array([[30.0]])}
    np.savez("a.npz", **arrays)
    savemat("a.mat", arrays)
    source, target = f"a.{suffix}", f"b.{suffix}"
    assert "clip 32x48x12, gaps 32x48" in error_of(main, "complete", source, "-o", target)
    complete(source, target, "--array=clip", f"--missing={source}", "--mask-array=gaps")
    saved = np.load(target) if suffix == "npz" else loadmat(target)
    assert_filled(saved["clip"], GREY)
    assert saved["rate"] == 30


def test_matlab_7_3_keeps_its_axis_order():
    with h5py.File("a.mat", "w", userblock_size=512) as file:
        file.create_dataset("vid", data=COLOR.T).attrs["MATLAB_class"] = np.bytes_("uint8")
    complete("a.mat", "b.mat")
    assert_filled(loadmat("b.mat")["vid"], COLOR)


def test_nifti_keeps_its_affine_units_and_scaling():
    scan = nibabel.Nifti1Image(GREY.astype("i2"), np.diag([-0.5, 0.7, 3, 1]))
    scan.header.set_xyzt_units("mm")
    scan.header.set_slope_inter(2.5, -10)
    scan.to_filename("a.nii.gz")
    complete("a.nii.gz", "b.nii.gz")
    before, after = map(nibabel.load, ("a.nii.gz", "b.nii.gz"))
    assert after.header.binaryblock == before.header.binaryblock
    assert_filled(after.get_fdata(), before.get_fdata())


@pytest.mark.parametrize("interleave", ["bil", "bip", "bsq"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_envi_keeps_its_header_and_honours_no_data(interleave, encoding):
    notes = {"wavelength": list(range(400, 412)), "data ignore value": 7}
    marked = np.where(HOLE[..., None], np.uint16(7), DEEP)
    envi.save_image("a.hdr", marked, interleave=interleave, byteorder=1, metadata=notes)
    header = Path("a.hdr").read_text() + "wavelength units = µm\n"
    Path("a.hdr").write_text(header, encoding, newline="\r\n")
    complete("a.hdr", "b.hdr", "--overwrite")
    assert Path("b.hdr").read_text(encoding) == header.replace("data ignore value = 7\n", "")
    assert_filled(read_tensor(Path("b.img")).values, DEEP)


def test_an_imagej_stack_keeps_its_spacing():
    notes = {"axes": "ZYX", "spacing": 2.5, "unit": "um"}
    tifffile.imwrite("a.tif", np.moveaxis(DEEP, 2, 0), imagej=True, metadata=notes)
    complete("a.tif", "b.tif")
    with tifffile.TiffFile("b.tif") as file:
        assert (file.imagej_metadata["spacing"], file.series[0].axes) == (2.5, "ZYX")
        assert_filled(np.moveaxis(file.asarray(), 0, 2), DEEP)


def test_a_geotiff_marks_its_own_gaps():
    marked = np.where(HOLE[..., None], -9999, DEEP.astype("f4"))
    tags = [(33550, "d", 3, (30, 30, 0)), (42113, "s", 0, "-9999")]
    tifffile.imwrite("a.tif", marked, planarconfig="contig", extratags=tags)
    complete("a.tif", "b.tif", "--overwrite")
    with tifffile.TiffFile("b.tif") as file:
        assert file.pages.first.tags[33550].value == (30, 30, 0)
        assert_filled(file.asarray(), DEEP.astype("f4"))


def test_bands_are_in_natural_order_and_keep_their_names():
    Path("a").mkdir()
    for band in range(12):
        Image.fromarray(DEEP[..., band]).save(f"a/band {band + 1}.png")
    Image.fromarray(COLOR[..., 0]).save("a/preview.bmp")
    Path("a/Thumbs.db").touch()
    complete("a", "b")
    assert_filled(np.dstack([Image.open(f"b/band {band + 1}.png") for band in range(12)]), DEEP)


@pytest.mark.parametrize("target", ["b.mp4", "b.mkv"])
def test_video_keeps_its_pixels_rate_and_sound(target):
    write_movie("a.mp4", Fraction(30000, 1001), sound=True)
    complete("a.mp4", target)
    assert_filled(*(read_tensor(Path(name)).values for name in (target, "a.mp4")))
    with av.open(target) as container:
        assert container.streams.video[0].guessed_rate == pytest.approx(29.97, abs=0.01)
        assert len(container.streams.audio) == 1


def test_video_is_lossy_only_on_request():
    write_tensor(Stored(COLOR), Path("a.mkv"))
    complete("a.mkv", "b.mp4", "--missing=hole.png", "--crf=30")
    assert Path("b.mp4").stat().st_size < Path("a.mkv").stat().st_size / 4


def test_raw_video_needs_its_size_and_keeps_its_bytes(error_of):
    planes = (COLOR[:, :, 0], COLOR[::2, ::2, 1], COLOR[::2, ::2, 2])
    Path("a.yuv").write_bytes(b"".join(p[..., k].tobytes() for k in range(12) for p in planes))
    assert "--size" in error_of(main, "complete", "a.yuv", "-o", "b.yuv")
    assert "no whole number" in error_of(main, "complete", "a.yuv", "-o=b.yuv", "--size=50x30")
    complete("a.yuv", "b.yuv", "--size=48x32", "--missing=hole.png")
    before, after = (read_tensor(Path(name), SIZE).values for name in ("a.yuv", "b.yuv"))
    np.testing.assert_array_equal(before[:, :, 0], GREY)
    assert_filled(after, before)


@pytest.mark.parametrize("name", [*ARRAYS[:6], "a.mkv", "a.mp4", "a.avi", "a.img"])
def test_a_truncated_file_is_named(error_of, name):
    write_tensor(Stored(GREY), path := Path(name))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert name in error_of(main, "complete", name, "-o", "b.npy")
    assert not Path("b.npy").exists()


@pytest.mark.parametrize("name", ["a.npy", "a.nii.gz", "a.hdr", "a.mat", "a.tif"])
def test_a_small_file_that_claims_a_huge_size_is_refused(error_of, name):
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
    cause = "truncated" if name == "a.npy" else "past the limit"
    assert cause in error_of(main, "complete", name, "-o", "b.npy")


def test_the_data_beside_a_header_is_never_overwritten(error_of):
    write_tensor(Stored(GREY), Path("a.hdr"))
    assert "also an input" in error_of(main, "complete", "a.hdr", "-o", "a.img", "--overwrite")
